"""Potentials from a pretrained encoder, for the joint model's graph."""
