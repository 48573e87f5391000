"""Variable elimination in NumPy and log space: nothing here waits for a compiler."""
