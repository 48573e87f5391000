"""Factor graphs: building, exact inference and belief propagation. Knows nothing of text."""
