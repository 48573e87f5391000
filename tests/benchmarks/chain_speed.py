"""Time a chain CRF's loss and gradient beside a forward algorithm that is written by hand."""

import time

import jax
import jax.numpy as jnp
import numpy as np

import evgraph


def by_hand(emissions, transitions, labels):
    def step(forward, scores):
        return jax.nn.logsumexp(forward[:, None] + transitions, axis=0) + scores, None

    forward, _ = jax.lax.scan(step, emissions[0], emissions[1:])
    gold = emissions[jnp.arange(len(labels)), labels].sum()
    return jax.nn.logsumexp(forward) - gold - transitions[labels[:-1], labels[1:]].sum()


def with_evgraph(length, count):
    graph = evgraph.FactorGraph()
    chain = graph.add_variables([f"y{place}" for place in range(length)], count)
    graph.add_factors(chain[:, None], np.zeros(count), group="emission")
    pairs = np.column_stack([chain[:-1], chain[1:]])
    graph.add_factors(pairs, np.zeros((count, count)), group="transition")
    packed = graph.pack()

    def loss(emissions, transitions, labels):
        shared = jnp.broadcast_to(transitions, (length - 1, count, count))
        observed = (labels[:, None] == jnp.arange(count)).ravel()
        tables = {"emission": emissions, "transition": shared}
        return evgraph.softmax_margin(packed, tables, observed)

    return loss


def compiled(loss):
    def mean(*arrays):
        return jax.vmap(loss, (0, None, 0))(*arrays).mean()

    return jax.jit(jax.value_and_grad(mean, (0, 1)))


def main():
    print("| batch | length | labels | by hand | evgraph | ratio |\n|" + " ---: |" * 6)
    for size, length, count in ((64, 12, 3), (32, 50, 10), (32, 100, 20), (1, 500, 40)):
        rng = np.random.default_rng(0)
        scores = rng.normal(size=(size, length, count)), rng.normal(size=(count, count))
        arrays = jax.device_put((*scores, rng.integers(count, size=(size, length))))
        steps = [compiled(loss) for loss in (by_hand, with_evgraph(length, count))]
        for theirs, ours in zip(*(jax.tree.leaves(step(*arrays)) for step in steps), strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-2, atol=1e-2)
        times = np.zeros((50, 2))
        for turn, which in np.ndindex(times.shape):
            start = time.perf_counter()
            jax.block_until_ready(steps[which](*arrays))
            times[turn, which] = 1000 * (time.perf_counter() - start)
        theirs, ours = np.median(times, axis=0)
        taken = f"{theirs:.2f} ms | {ours:.2f} ms | {ours / theirs:.2f}×"
        print(f"| {size} | {length} | {count} | {taken} |")


if __name__ == "__main__":
    main()
