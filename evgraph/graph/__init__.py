"""Factor graphs: building, packing and belief propagation. Knows nothing of text."""
