"""Learning a pairwise model from annotated documents."""
