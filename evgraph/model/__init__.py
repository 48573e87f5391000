"""What every kind of model shares: the interface, recipes, storage and cards."""
