"""Send a word of a low-density parity-check code through noise, and recover it."""

import jax
import numpy as np

import evgraph

BITS, BITS_A_CHECK, CHECKS_A_BIT = 1200, 6, 3
NOISE, WORDS = 0.75, 20

# Gallager's construction: each band of checks covers the bits once, in an order of its own.
rng = np.random.default_rng(0)
graph = evgraph.FactorGraph()
bits = graph.add_variables([f"x{place}" for place in range(BITS)], 2)
graph.add_factors(bits[:, None], np.zeros(2), group="channel")
for band in range(CHECKS_A_BIT):
    graph.add_parities(rng.permutation(bits).reshape(-1, BITS_A_CHECK), group=f"band {band}")
packed = graph.pack(method="bp")


@jax.jit
@jax.vmap
def decode(received):
    channel = received[:, None] * np.array([1, -1]) / NOISE**2  # a 0 is sent as +1
    beliefs = evgraph.packed_marginals(packed, {"channel": channel}, iterations=30)
    return beliefs.states[: 2 * BITS].reshape(BITS, 2).argmax(axis=1)


# The code is linear, so the word of zeros is as hard to recover as any other.
received = 1 + rng.normal(0, NOISE, (WORDS, BITS))
print(f"Wrong bits as received: {(received < 0).mean():.1%}")
print(f"Wrong bits after decoding: {decode(received).mean():.1%}")
