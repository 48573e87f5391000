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
