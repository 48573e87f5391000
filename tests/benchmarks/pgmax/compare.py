"""Time evgraph beside PGMax on the same graphs, and print the table of docs/graph-speed.md."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import problems
from problems import Problem
from with_evgraph import as_problem
from worker import Remote

import evgraph

DOCUMENT_SWEEPS, OTHER_SWEEPS = 5, 50
ROUNDS, BURST_SECONDS = 7, 0.05
AGREEMENT = 2e-3
SWITCHED = "PGMax's gates through binary variables"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the interpreter of an environment with PGMax")
    parser.add_argument("--uai", type=Path, help="a folder of .uai files, with .uai.evid files")
    parser.add_argument("--corpus", type=Path, help="documents whose graphs to time")
    parser.add_argument("--model", default="en-cyber", help="the model that makes those graphs")
    parser.add_argument("--every", type=int, default=5, help="time one in so many documents")
    parser.add_argument("--documents", type=int, default=10, help="how many invented ones")
    parser.add_argument("--stream", type=int, default=100, help="how many new graphs to time cold")
    parser.add_argument("--only", default="", help="run the rows whose names contain this")
    options = parser.parse_args()

    print("| graphs | sweeps | PGMax | evgraph | ratio | both converge | largest difference |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    differences = [0.0]
    for name, sweeps, make in rows(options):
        if options.only in name:
            with peers(options.python) as both:
                differences += steady_state(name, make(), sweeps, both)
    if options.only in (name := f"a stream of {options.stream} new documents, cold"):
        with peers(options.python) as both:
            stream(name, problems.documents(options.stream, seed=1000), both)
    if max(differences) > AGREEMENT:
        sys.exit("The libraries converged to different marginals.")


def rows(options: argparse.Namespace) -> Iterator[tuple[str, int, Callable[[], list[Problem]]]]:
    def real() -> list[Problem]:
        model, documents = evgraph.load(options.model), list(evgraph.read(options.corpus))
        return [as_problem(model.graph(document), {}) for document in documents[:: options.every]]

    def invented() -> list[Problem]:
        return problems.documents(options.documents, seed=0)

    def uai(path: Path) -> list[Problem]:
        return [as_problem(evgraph.read_uai(path), evgraph.read_uai_evidence(f"{path}.evid"))]

    yield "100-300 mentions", DOCUMENT_SWEEPS, invented
    yield f"the same, {SWITCHED}", DOCUMENT_SWEEPS, invented
    if options.corpus:
        yield "real documents", DOCUMENT_SWEEPS, real
    yield "19 subtypes", DOCUMENT_SWEEPS, lambda: [problems.document(0, 50, 30, range(19, 20))]
    yield "100×100 grid", OTHER_SWEEPS, lambda: [problems.grid(100, 100)]
    for path in sorted(options.uai.glob("*.uai")) if options.uai else []:
        yield path.stem, OTHER_SWEEPS, lambda path=path: uai(path)


@contextmanager
def peers(python: str) -> Iterator[list[Remote]]:
    with Remote(python, "with_pgmax") as theirs, Remote(sys.executable, "with_evgraph") as ours:
        yield [theirs, ours]


def steady_state(name: str, graphs: list[Problem], sweeps: int, both: list[Remote]) -> list[float]:
    """Print a row, and return the difference on each graph where both converge."""
    medians, differences = [], []
    for problem in graphs:
        rewritten = problems.with_switches(problem) if SWITCHED in name else problem
        for peer, own in zip(both, (rewritten, problem), strict=True):
            peer.ask("warm", own, sweeps)
        times: list[list[float]] = [[], []]
        for _ in range(ROUNDS):  # in turns, so that both meet the same noise
            for peer, own in zip(both, times, strict=True):
                own += peer.ask("time", BURST_SECONDS)
        medians.append([np.median(own) for own in times])
        apart = difference(both)
        if apart is not None and apart > AGREEMENT:
            # In a symmetric graph, rounding decides among the fixed points.
            print(f"{name}: {apart:.2g} apart, so compared again with a tilt", file=sys.stderr)
            for peer in both:
                peer.ask("warm", problems.tilted(problem), sweeps)
            if (tilted := difference(both)) is not None:
                apart = tilted
        if apart is not None:
            differences.append(apart)
    theirs, ours = 1000 * np.mean(medians, axis=0)
    ratios = np.divide(*np.transpose(medians))
    spread = f" ({ratios.min():.1f} to {ratios.max():.1f})" if len(graphs) > 1 else ""
    largest = f"{max(differences):.0e}" if differences else ""
    print(
        f"| {name} | {sweeps} | {theirs:.4g} ms | {ours:.3g} ms | {theirs / ours:.1f}×{spread} "
        f"| {len(differences)} of {len(graphs)} | {largest} |",
        flush=True,
    )
    return differences


def difference(both: list[Remote]) -> float | None:
    theirs, ours = (peer.ask("converge") for peer in both)
    return None if theirs is None or ours is None else np.abs(theirs[: len(ours)] - ours).max()


def stream(name: str, graphs: list[Problem], both: list[Remote]) -> None:
    times = [
        [peer.ask("time_from_scratch", own, DOCUMENT_SWEEPS) for peer in both] for own in graphs
    ]
    theirs, ours = np.sum(times, axis=0)
    print(
        f"| {name} | {DOCUMENT_SWEEPS} | {theirs:.3g} s | {ours:.3g} s | {theirs / ours:.1f}× | | |"
    )


if __name__ == "__main__":
    main()
