"""Exact inference that JAX compiles, in a time that does not depend on the graph's depth."""
