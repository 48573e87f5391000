"""To and from pgmpy, which is imported on use because that takes seconds."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from evgraph.graph.build.base_graph import BaseGraph, Graph
from evgraph.graph.build.factors import MOST_CELLS, scaled
from evgraph.graph.exact.cliques import Cliques
from evgraph.graph.exact.junction_tree import SumTree
from evgraph.graph.exact.ordering import best_elimination
from evgraph.graph.exact.planning import ImpossibleError, too_large
from evgraph.graph.exact.tables import ScopedTable

_LARGEST_LOG_PRODUCT = 300  # a float ends near 709, and sums over assignments need room too


def export(graph: BaseGraph, kind: str) -> Any:
    if kind not in ("factor", "markov", "bayesian"):
        raise ValueError(f"The kind must be 'factor', 'markov' or 'bayesian', not {kind!r}.")
    if kind == "bayesian":
        return _bayesian_network(graph)
    tables = _merged_tables(graph)
    # pgmpy multiplies the tables in any order, so maxima of opposite signs need not cancel.
    extreme = sum(abs(values.max()) for _, values in tables) > _LARGEST_LOG_PRODUCT

    from pgmpy import models
    from pgmpy.factors.discrete import DiscreteFactor

    model = models.FactorGraph() if kind == "factor" else models.DiscreteMarkovNetwork()
    model.add_nodes_from(graph.variables)
    for scope, values in tables:
        states = {name: graph.states(name) for name in scope}
        weights = np.exp(scaled(values, always=extreme))
        factor = DiscreteFactor(scope, values.shape, weights, state_names=states)
        if kind == "factor":
            model.add_edges_from([(name, factor) for name in scope])
        else:
            model.add_edges_from(itertools.combinations(scope, 2))
        model.add_factors(factor)
    return model


def _bayesian_network(graph: BaseGraph) -> Any:
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_nodes_from(graph.variables)
    for (child, *parents), values in _conditionals(graph):
        states = {name: graph.states(name) for name in (child, *parents)}
        model.add_edges_from([(parent, child) for parent in parents])
        columns = values.reshape(len(values), -1)
        model.add_cpds(TabularCPD(child, len(values), columns, parents, values.shape[1:], states))
    return model


def _conditionals(graph: BaseGraph) -> Iterator[ScopedTable]:
    """Each variable's probabilities given its neighbours when it is eliminated."""
    names, sizes = graph.variables, graph._variables.sizes.tolist()
    factors = graph.factors()
    scopes = [
        tuple(v for v in map(graph._variables.number, f.variables) if sizes[v] > 1) for f in factors
    ]
    if (found := best_elimination(sizes, scopes, MOST_CELLS, MOST_CELLS**2)).cells > MOST_CELLS:
        raise too_large(found, MOST_CELLS)
    cliques = Cliques(sizes, found.families, merge=False)
    parts, constants = cliques.share_out(
        map(ScopedTable, scopes, (f.table().squeeze() for f in factors))
    )
    tree = SumTree(cliques, parts, float(sum(constants)))
    if tree.log_partition == -np.inf:
        raise ImpossibleError(has_evidence=False)
    for clique, weights in zip(cliques.members, tree.weights, strict=True):
        weights[:, ~weights.any(axis=0)] = 1  # given parents that cannot occur, anything will do
        family = tuple(names[variable] for variable in clique.scope)
        yield ScopedTable(family, (weights / weights.sum(axis=0)).reshape(clique.shape))
    yield from (
        ScopedTable((name,), np.ones(1))
        for name, size in zip(names, sizes, strict=True)
        if size == 1
    )


def import_into(graph: Graph, model: Any) -> Graph:
    from pgmpy import models
    from pgmpy.factors.discrete import DiscreteFactor

    if isinstance(model, models.DiscreteBayesianNetwork):
        factors = model.cpds
        described = {cpd.variable for cpd in factors}
    elif isinstance(model, models.FactorGraph | models.DiscreteMarkovNetwork):
        factors = model.factors
        described = {variable for factor in factors for variable in factor.variables}
    else:
        raise ValueError(
            "from_pgmpy takes a FactorGraph, a DiscreteMarkovNetwork or a "
            f"DiscreteBayesianNetwork, not a {type(model).__name__}."
        )
    states: dict[Any, list[Any]] = {}
    for factor in factors:
        states = {name: list(factor.state_names[name]) for name in factor.variables} | states
    for node in model.nodes:
        if isinstance(node, DiscreteFactor):
            continue
        if node not in described:
            raise ValueError(f"The pgmpy model has no table for {node!r}. Add one.")
        labels = states[node]
        numbered = all(str(state) == str(place) != state for place, state in enumerate(labels))
        graph.add_variable(str(node), len(labels) if numbered else [str(state) for state in labels])
    for factor in factors:
        values = np.asarray(factor.values, float)
        if not ((values >= 0) & (values < np.inf)).all():
            raise ValueError(f"The table over {factor.variables} has negative or undefined values.")
        for axis, name in enumerate(factor.variables):
            labels = list(factor.state_names[name])
            if set(labels) != set(states[name]):
                raise ValueError(f"The tables disagree on {name!r}: {states[name]} and {labels}.")
            values = values.take([labels.index(state) for state in states[name]], axis)
        with np.errstate(divide="ignore"):
            graph.add_factor([str(name) for name in factor.variables], np.log(values))
    return graph


def _merged_tables(graph: BaseGraph) -> list[ScopedTable]:
    """One table for each set of variables, and at least one on each variable.

    pgmpy takes equal factors for one, and knows a variable's states only from its factors.
    """
    merged: dict[frozenset[str], ScopedTable] = {}
    for factor in graph.factors():
        table, key = ScopedTable(factor.variables, factor.table()), frozenset(factor.variables)
        if earlier := merged.get(key):
            table = ScopedTable(earlier.scope, earlier.values + table.along(earlier.scope))
        merged[key] = table
    covered = set().union(*merged)
    bare = [name for name in graph.variables if name not in covered]
    return [
        *merged.values(),
        *(ScopedTable((name,), np.zeros(len(graph.states(name)))) for name in bare),
    ]
