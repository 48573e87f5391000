"""The benchmark's graphs as plain NumPy arrays, from which each library builds its own."""

from dataclasses import dataclass, field

import numpy as np

# How both libraries run when their answers are compared.
MOST_SWEEPS, DAMPING, CONVERGED = 500, 0.5, 1e-5


@dataclass
class Factors:
    """A group of factors. Tables lie end to end in `cells`; a gate is (selector, state)."""

    kind: str
    scopes: np.ndarray | list[np.ndarray]
    cells: np.ndarray | None = None
    gates: np.ndarray | None = None


@dataclass
class Problem:
    sizes: np.ndarray
    groups: dict[str, Factors]
    evidence: dict[int, int] = field(default_factory=dict)


def document(seed: int, mentions: int, antecedents: int, subtypes: range) -> Problem:
    """Lu and Ng's graph: a subtype t, an anaphoricity a and an antecedent c for each mention."""
    rng = np.random.default_rng(seed)
    t, a, c = np.arange(3 * mentions).reshape(3, mentions)
    choices = np.minimum(t, antecedents)
    sizes = np.concatenate([rng.choice(subtypes, mentions), np.full(mentions, 2), choices + 1])
    later, back = np.nonzero(np.arange(antecedents) < choices[:, None])

    def factors(kind: str, *axes: np.ndarray, gates: np.ndarray | None = None) -> Factors:
        scopes = np.stack(axes, axis=1)
        return Factors(kind, scopes, rng.normal(size=sizes[scopes].prod(axis=1).sum()), gates)

    gates = np.stack([c[later], back + 1], axis=1)
    groups = {
        "unary": factors("table", np.arange(len(sizes))),
        "subtype and anaphoricity": factors("table", t, a),
        "anaphoricity and antecedent": factors("table", a, c),
        "links": factors("gated", t[later - back - 1], t[later], gates=gates),
    }
    return Problem(sizes, groups)


def documents(count: int, seed: int) -> list[Problem]:
    lengths = np.random.default_rng(seed).integers(100, 301, count)
    return [document(seed + n, length, 8, range(2, 6)) for n, length in enumerate(lengths)]


def grid(rows: int, columns: int) -> Problem:
    rng = np.random.default_rng(0)
    nodes = np.arange(rows * columns).reshape(rows, columns)
    across = np.stack([nodes[:, :-1].ravel(), nodes[:, 1:].ravel()], axis=1)
    down = np.stack([nodes[:-1].ravel(), nodes[1:].ravel()], axis=1)
    pairs = np.concatenate([across, down])
    groups = {
        "unary": Factors("table", nodes.reshape(-1, 1), rng.normal(size=2 * nodes.size)),
        "pairwise": Factors("table", pairs, rng.normal(0, 0.5, 4 * len(pairs))),
    }
    return Problem(np.full(nodes.size, 2), groups)


def with_switches(problem: Problem) -> Problem:
    """Each gate as two small tables, joined by a binary variable that says whether it is open."""
    sizes, groups = problem.sizes.tolist(), {}
    for name, group in problem.groups.items():
        if group.kind != "gated":
            groups[name] = group
            continue
        switches = len(sizes) + np.arange(len(group.scopes))
        sizes += [2] * len(switches)
        is_open = [np.arange(sizes[selector]) == state for selector, state in group.gates]
        ties = [np.where(np.column_stack([~on, on]), 0, -np.inf).ravel() for on in is_open]
        scopes = np.column_stack([group.gates[:, 0], switches])
        groups[f"{name}, switches"] = Factors("table", scopes, np.concatenate(ties))
        tables = np.split(group.cells, problem.sizes[group.scopes].prod(axis=1).cumsum()[:-1])
        cells = np.concatenate([np.pad(table, (len(table), 0)) for table in tables])
        groups[name] = Factors("table", np.column_stack([switches, group.scopes]), cells)
    return Problem(np.array(sizes), groups, problem.evidence)


def tilted(problem: Problem) -> Problem:
    """The problem with slight random unary factors, which leave it no symmetry."""
    cells = np.random.default_rng(0).normal(0, 0.01, problem.sizes.sum())
    tilt = Factors("table", np.arange(len(problem.sizes))[:, None], cells)
    return Problem(problem.sizes, problem.groups | {"tilt": tilt}, problem.evidence)
