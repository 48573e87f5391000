"""Random graphs described twice: as a FactorGraph, and as dense tables for brute force."""

import numpy as np
from scipy.special import logsumexp, softmax

import evgraph


class Twin:
    def __init__(self, sizes):
        self.sizes = list(sizes)
        self.graph = evgraph.FactorGraph()
        self.graph.add_variables([f"x{number}" for number in range(len(sizes))], np.array(sizes))
        self.tables = []

    def table(self, scope, table):
        self.graph.add_factor([f"x{number}" for number in scope], table)
        self.tables.append((scope, table))

    def gate(self, selector, state, scope, table):
        self.graph.add_gated_factor(f"x{selector}", state, [f"x{n}" for n in scope], table)
        dense = np.zeros((self.sizes[selector], *table.shape))
        dense[state] = table
        self.tables.append(([selector, *scope], dense))

    def at_most_one(self, scope):
        self.graph.add_at_most_one([f"x{number}" for number in scope])
        active = (np.indices(self.shape(scope)) > 0).sum(axis=0)
        self.tables.append((scope, np.where(active > 1, -np.inf, 0.0)))

    def rule(self, kind, scope):
        """OR, AND or parity. An output comes last."""
        names, on = [f"x{number}" for number in scope], np.indices(self.shape(scope)) > 0
        if kind == "parity":
            self.graph.add_parity(names)
            holds = on.sum(axis=0) % 2 == 0
        else:
            getattr(self.graph, f"add_{kind}")(names[:-1], names[-1])
            holds = on[-1] == (on[:-1].any(axis=0) if kind == "or" else on[:-1].all(axis=0))
        self.tables.append((scope, np.where(holds, 0.0, -np.inf)))

    def shape(self, scope):
        return [self.sizes[number] for number in scope]

    def dense(self):
        twin = Twin(self.sizes)
        for scope, table in self.tables:
            twin.table(scope, table)
        return twin.graph

    def joint(self, evidence=None):
        coordinates = np.indices(self.sizes)
        joint = np.zeros(self.sizes)
        for scope, table in self.tables:
            joint = joint + table[tuple(coordinates[number] for number in scope)]
        for name, states in (evidence or {}).items():
            joint = np.where(np.isin(coordinates[int(name[1:])], states), joint, -np.inf)
        return joint

    def marginal(self, variables, evidence=None):
        """The exact joint probabilities of some variables, with axes in their order."""
        probabilities = softmax(self.joint(evidence))
        return np.einsum(probabilities, range(len(self.sizes)), [int(x[1:]) for x in variables])

    def brute_force(self, evidence=None):
        joint = self.joint(evidence)
        log_partition = logsumexp(joint)
        if log_partition == -np.inf:
            return None, log_partition
        probabilities = np.exp(joint - log_partition)
        axes = set(range(len(self.sizes)))
        return [probabilities.sum(tuple(axes - {axis})) for axis in sorted(axes)], log_partition


def distribution(graph):
    """Any small graph's joint log-weights, with an axis for each variable."""
    twin = Twin([len(graph.states(name)) for name in graph.variables])
    for factor in graph.factors():
        scope = [graph.variables.index(name) for name in factor.variables]
        twin.tables.append((scope, factor.table()))
    return twin.joint()


def weather():
    """One factor of every kind, over named states."""
    graph = evgraph.FactorGraph()
    graph.add_variables(["rain", "sprinkler"], ["no", "yes"])
    graph.add_variable("grass", ["dry", "damp", "wet"])
    graph.add_variable("roof", ["open", "shut"])
    graph.add_variable("dice", 6)
    graph.add_factor(["rain"], [0.0, -1.0], group="priors")
    graph.add_factor(["sprinkler", "grass"], [[0.5, 0.0, -1.0], [-np.inf, 0.0, 1.5]])
    graph.add_gated_factor("roof", "open", ["rain", "grass"], [[1, 0, -1], [-2, 0, 2]])
    graph.add_at_most_one(["rain", "sprinkler"])
    return graph


def describe(graph):
    """Everything that a graph holds, in plain values that can be compared."""
    factors = [(repr(factor), factor.table().tolist()) for factor in graph.factors()]
    return [(name, graph.states(name)) for name in graph.variables], factors


def random_table(rng, shape, scale, zeros):
    return np.where(rng.random(shape) < zeros, -np.inf, rng.normal(0, scale, shape))


def random_tree(seed, scale=1.0, zeros=0.0):
    """Ten variables joined by one factor of every kind, always in one order of groups."""
    rng = np.random.default_rng(seed)
    twin = Twin(rng.integers(1, 4, 10) + (rng.random(10) < 0.5))
    for number in range(10):
        twin.table([number], random_table(rng, twin.shape([number]), scale, zeros / 2))
    used = 1
    for kind, fresh in [("table", 1), ("table", 2), ("gate", 2), ("gate", 2), ("at most one", 2)]:
        scope = rng.permutation([rng.integers(used), *range(used, used + fresh)]).tolist()
        used += fresh
        if kind == "table":
            twin.table(scope, random_table(rng, twin.shape(scope), scale, zeros))
        elif kind == "gate":
            table = random_table(rng, twin.shape(scope[1:]), scale, zeros)
            twin.gate(scope[0], int(rng.integers(twin.sizes[scope[0]])), scope[1:], table)
        else:
            twin.at_most_one(scope)
    return twin


def possible_trees(count, **options):
    trees = (random_tree(seed, **options) for seed in range(count))
    return [twin for twin in trees if twin.joint().max() > -np.inf]


def random_document(seed, mentions=4, scale=0.5):
    """Subtype and antecedent variables joined by gates, which make cycles."""
    rng = np.random.default_rng(seed)
    twin = Twin([*rng.integers(2, 4, mentions), *range(1, mentions + 1)])
    for number, size in enumerate(twin.sizes):
        twin.table([number], rng.normal(0, scale, size))
    for later in range(mentions):
        for earlier in range(later):
            table = rng.normal(0, scale, twin.shape([earlier, later]))
            twin.gate(mentions + later, earlier + 1, [earlier, later], table)
    twin.at_most_one([0, 1, 2])
    return twin


def random_tangle(seed, scale=1.0, zeros=0.1):
    """Eleven variables in cycles of factors of every kind. The last has none, and one state."""
    rng = np.random.default_rng(seed)
    twin = Twin([2] * 7 + [*rng.integers(1, 5, 3), 1])
    for arity in (1, 1, 1, 2, 2, 2, 2, 3, 3):
        scope = rng.choice(10, arity, replace=False).tolist()
        twin.table(scope, random_table(rng, twin.shape(scope), scale, zeros / 2))
    selector, *scope = rng.choice(10, 3, replace=False).tolist()
    twin.gate(selector, 0, scope, random_table(rng, twin.shape(scope), scale, zeros))
    twin.at_most_one(rng.choice(10, 2 + seed % 5, replace=False).tolist())
    twin.rule(["or", "and", "parity"][seed % 3], rng.permutation(7)[: 2 + seed % 6].tolist())
    return twin


def possible_tangles(count, **options):
    tangles = (random_tangle(seed, **options) for seed in range(count))
    return [twin for twin in tangles if twin.joint().max() > -np.inf]


def grid(rows, columns, scale=1.0, seed=0):
    """Binary variables with a random table on each, and a coupling with each neighbour."""
    rng = np.random.default_rng(seed)
    twin, nodes = Twin([2] * (rows * columns)), np.arange(rows * columns).reshape(rows, columns)
    for node in nodes.flat:
        twin.table([node], rng.normal(0, 0.5, 2))
    for lines in (nodes, nodes.T):
        for pair in zip(lines[:, :-1].flat, lines[:, 1:].flat, strict=True):
            twin.table(list(pair), rng.normal(0, scale) * np.eye(2))
    return twin


def complete(count, scale, seed=0):
    """Binary variables that are all coupled, so that no junction tree is small."""
    rng, twin = np.random.default_rng(seed), Twin([2] * count)
    twin.graph.add_factors(np.arange(count)[:, None], rng.normal(0, 0.5, (count, 2)))
    pairs = np.column_stack(np.triu_indices(count, 1))
    twin.graph.add_factors(pairs, rng.normal(0, scale, (len(pairs), 1, 1)) * np.eye(2))
    return twin
