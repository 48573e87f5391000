"""What learning and a call by name cost beside packed inference, and how the costs grow."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any

import jax
import numpy as np
import problems
from problems import Problem
from with_evgraph import Peer
from worker import timings

import evgraph

SWEEPS = 5


def medians(*runs: Callable[[], Any]) -> list[float]:
    """The median time of each in milliseconds, warm and taken in turns."""
    for run in runs:
        jax.block_until_ready(run())
    bursts = [[timings(run, 0.05) for run in runs] for _ in range(15)]
    return [1000 * np.median(np.concatenate(own)) for own in zip(*bursts, strict=True)]


def learning(name: str, problem: Problem) -> None:
    peer = Peer(problem, SWEEPS)
    packed, cells, _ = peer.arrays
    half = dict.fromkeys(peer.graph.variables[::2], 0)
    observed = jax.device_put(peer.graph.allowed_states(half))
    loss = jax.jit(jax.value_and_grad(partial(evgraph.softmax_margin, iterations=SWEEPS), 1))
    forward, both = medians(peer.run, partial(loss, packed, cells, observed, ~observed))
    print(f"| {name} | {forward:.3g} ms | {both:.3g} ms | {both / forward:.2f}× |", flush=True)


def by_name(name: str, problem: Problem, sweeps: int) -> None:
    """Each call has other evidence than the last, and both end with numbers in NumPy."""
    peer = Peer(problem, sweeps)
    graph, (packed, cells, _) = peer.graph, peer.arrays
    evidence = [{variable: 0} for variable in graph.variables[:20]]
    named, allowed = cycle(evidence), cycle(map(graph.allowed_states, evidence))

    def plain() -> np.ndarray:
        return evgraph.marginals(graph, next(named), iterations=sweeps)[graph.variables[-1]]

    for _ in evidence:  # a graph that is solved often gets a layout of its own
        plain()
    fitted, own = medians(lambda: np.asarray(peer.compiled(packed, cells, next(allowed))), plain)
    print(f"| {name} | {sweeps} | {fitted:.3g} ms | {own:.3g} ms | {own / fitted:.2f}× |")


def megabytes(problem: Problem) -> float:
    """The peak of building and packing, plus every buffer of the compiled run."""
    tracemalloc.start()
    peer = Peer(problem, SWEEPS)
    arrays = peer.arrays
    building = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    used = peer.compiled.lower(*arrays).compile().memory_analysis()
    running = used.argument_size_in_bytes + used.temp_size_in_bytes + used.output_size_in_bytes
    return (building + running) / 1e6


def growth(name: str, *pair: Problem) -> None:
    running = medians(*(Peer(problem, SWEEPS).run for problem in pair))
    building = medians(*(lambda problem=problem: Peer(problem, SWEEPS).arrays for problem in pair))
    figures = (running, "ms"), (building, "ms"), ([megabytes(problem) for problem in pair], "MB")
    cells = [f"{a:.3g} → {b:.3g} {unit}, {b / a:.1f}×" for (a, b), unit in figures]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    def document(mentions: int) -> Problem:
        return problems.document(0, mentions, 8, range(2, 6))

    print("| graph | marginals | loss and gradient | ratio |\n| --- | --- | --- | --- |")
    learning("200 mentions", document(200))
    learning("19 subtypes", problems.document(0, 50, 30, range(19, 20)))
    learning("100×100 grid", problems.grid(100, 100))
    print("\n| graph | sweeps | packed | by name | ratio |\n| --- | --- | --- | --- | --- |")
    by_name("200 mentions", document(200), SWEEPS)
    by_name("19 subtypes", problems.document(0, 50, 30, range(19, 20)), SWEEPS)
    by_name("10×10 grid", problems.grid(10, 10), 50)
    by_name("100×100 grid", problems.grid(100, 100), 50)
    print("\n| graph | marginals | building and packing | memory |\n| --- | --- | --- | --- |")
    growth("200 → 2,000 mentions", document(200), document(2000))
    growth("2,000 → 20,000 mentions", document(2000), document(20000))
    growth("100×100 → 100×1,000 grid", problems.grid(100, 100), problems.grid(100, 1000))


if __name__ == "__main__":
    main()
