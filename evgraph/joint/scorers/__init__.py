"""From parameters and an example to log-potentials, as pure JAX functions."""
