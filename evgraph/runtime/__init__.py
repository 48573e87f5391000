"""Loading and training models by name."""
