"""Learning a joint model from annotated documents."""
