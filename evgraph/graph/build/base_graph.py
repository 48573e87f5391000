"""Adding variables and factors to a graph, and looking at them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evgraph.arrays import Ints
from evgraph.graph.build import checking
from evgraph.graph.build.checking import Scope
from evgraph.graph.build.columns import VariableColumn, within
from evgraph.graph.build.factors import Factor, views
from evgraph.graph.build.groups import FactorGroup, join_groups
from evgraph.graph.build.variables import Domain, Evidence, State, Variables, is_integer
from evgraph.graph.ragged import row_starts
from evgraph.wording import counted

_Value = TypeVar("_Value")


class BaseGraph:
    """A `FactorGraph` without the methods that need inference or files."""

    def __init__(self) -> None:
        self._variables = Variables()
        self._parts: dict[str, list[FactorGroup]] = {}
        self._memory: dict[Hashable, Any] = {}
        self.columns: tuple[VariableColumn, ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_memory": {}}

    def __repr__(self) -> str:
        counts = {name: len(group) for name, group in self._groups().items()}
        by_group = ", ".join(f"{name}: {count}" for name, count in counts.items())
        return (
            f"<FactorGraph: {counted(len(self._variables), 'variable')}, "
            f"{counted(sum(counts.values()), 'factor')}{f' ({by_group})' if counts else ''}>"
        )

    def __copy__(self) -> Self:
        return self.with_log_potentials({})

    @property
    def variables(self) -> list[str]:
        """The variables' names, in the order of adding."""
        return list(self._variables.names)

    def states(self, variable: str) -> list[State]:
        """A variable's states: their names, or 0, 1, ... if it was given a count."""
        return list(self._variables.states(self._variables.number(variable)))

    @property
    def log_potentials(self) -> dict[str, NDArray[np.floating]]:
        """Each group's tables, read-only: `[factor, *shape]`, or flat if their shapes differ."""
        tables = {}
        for name, group in self._groups().items():
            if group.arity:
                tables[name] = group.cells.reshape(group.potentials_shape(self._variables.sizes))
                tables[name].flags.writeable = False
        return tables

    def add_variable(self, name: str, states: Domain) -> None:
        """Add a variable, with its states' names or their count."""
        self._variables.add([name], [states])
        self._memory = {}

    def add_variables(
        self, names: Sequence[str], states: Domain | Sequence[Sequence[str]] | Ints
    ) -> Ints:
        """Add variables that share their states, or have one entry of `states` each.

        An entry each is a list of lists of names, or a NumPy array of counts.
        Returns their numbers, which may stand for their names wherever factors are added.
        """
        if isinstance(names, str):
            raise ValueError(f"add_variables takes a list of names, not the string {names!r}.")
        names = list(names)
        domains: Any = list(states) if np.iterable(states) and not isinstance(states, str) else None
        if domains is None or any(isinstance(state, str) for state in domains):
            domains = [states] * len(names)
        elif not isinstance(states, np.ndarray) and any(map(is_integer, domains)):
            raise ValueError(
                "A list of integers could be the states' labels or each variable's count. "
                "Give labels as strings, or counts as a NumPy array."
            )
        if len(domains) != len(names):
            raise ValueError(f"There are {len(names)} names, but states for {len(domains)}.")
        self._memory = {}
        return self._variables.add(names, domains)

    def add_factor(
        self, variables: Scope, log_potentials: ArrayLike, *, group: str | None = None
    ) -> None:
        """Add a table with an axis for each variable, in the order given. -inf forbids."""
        self._add(group, checking.one_table(self._variables, variables, log_potentials))

    def add_factors(
        self, variables: Sequence[Scope] | Ints, log_potentials: Any, *, group: str | None = None
    ) -> None:
        """Add many tables of one arity.

        Args:
            variables: `[factor, axis]`.
            log_potentials: `[factor, *shape]`, or one table that all share. Where the shapes
                differ: a list of tables, or all their cells in one flat array.
        """
        if not checking.no_scopes(variables):
            self._add(group, checking.many_tables(self._variables, variables, log_potentials))

    def add_gated_factor(
        self,
        selector: str,
        state: State,
        variables: Scope,
        log_potentials: ArrayLike,
        *,
        group: str | None = None,
    ) -> None:
        """Add a table over `variables` that counts only while `selector` is in `state`."""
        table = checking.one_table(self._variables, variables, log_potentials)
        self._add(group, checking.gated(self._variables, [selector], [state], table))

    def add_gated_factors(
        self,
        selectors: Scope,
        states: State | Sequence[State] | Ints,
        variables: Sequence[Scope] | Ints,
        log_potentials: Any,
        *,
        group: str | None = None,
    ) -> None:
        """Add many gated factors: a selector each, a state each or one for all, and tables.

        `variables` and `log_potentials` are as in `add_factors`.
        """
        if checking.no_scopes(variables) and checking.no_scopes(selectors):
            return
        tables = checking.many_tables(self._variables, variables, log_potentials)
        self._add(group, checking.gated(self._variables, selectors, states, tables))

    def add_at_most_one(self, variables: Scope, *, group: str | None = None) -> None:
        """Let at most one of the variables leave its first state."""
        self.add_at_most_ones([variables], group=group)

    def add_at_most_ones(self, sets: Sequence[Scope] | Ints, *, group: str | None = None) -> None:
        """Add an `add_at_most_one` factor for each set of variables."""
        self._add(group, checking.rules(self._variables, "at-most-one", sets))

    def add_or(self, inputs: Scope, output: str | int, *, group: str | None = None) -> None:
        """Let `output` be on just when any input is. Each variable's states are off, then on."""
        self.add_ors([inputs], [output], group=group)

    def add_ors(
        self, inputs: Sequence[Scope] | Ints, outputs: Scope, *, group: str | None = None
    ) -> None:
        """Add an `add_or` factor for each set of inputs and its output."""
        sets = checking.with_outputs(self._variables, inputs, outputs)
        self._add(group, checking.rules(self._variables, "or", sets))

    def add_and(self, inputs: Scope, output: str | int, *, group: str | None = None) -> None:
        """Let `output` be on just when all inputs are. Each variable's states are off, then on."""
        self.add_ands([inputs], [output], group=group)

    def add_ands(
        self, inputs: Sequence[Scope] | Ints, outputs: Scope, *, group: str | None = None
    ) -> None:
        """Add an `add_and` factor for each set of inputs and its output."""
        sets = checking.with_outputs(self._variables, inputs, outputs)
        self._add(group, checking.rules(self._variables, "and", sets))

    def add_parity(self, variables: Scope, *, group: str | None = None) -> None:
        """Let an even number of the variables be on. Each one's states are off, then on."""
        self.add_parities([variables], group=group)

    def add_parities(self, sets: Sequence[Scope] | Ints, *, group: str | None = None) -> None:
        """Add an `add_parity` factor for each set of variables."""
        self._add(group, checking.rules(self._variables, "parity", sets))

    def factors(self, variable: str | None = None, *, group: str | None = None) -> list[Factor]:
        """The factors, group by group: all of them, or those on one variable or in one group."""
        groups = self._groups()
        if group is not None:
            if group not in groups:
                raise ValueError(f"The graph has no group {group!r}. It has {list(groups)}.")
            groups = {group: groups[group]}
        chosen = np.ones(len(self._variables), bool) if variable is None else self._mark([variable])
        found: list[Factor] = []
        for name, members in groups.items():
            found += views(self._variables, name, members, np.flatnonzero(members.touches(chosen)))
        return found

    def neighbours(self, variable: str) -> list[str]:
        """The other variables that share a factor with this one, in the order of adding."""
        centre = self._mark([variable])
        return [self._variables.names[n] for n in np.flatnonzero(self._grow(centre) & ~centre)]

    def subgraph(self, around: str | Sequence[str], *, radius: int = 1) -> Self:
        """The variables up to `radius` factors from `around`, and the factors among them."""
        if radius < 0:
            raise ValueError(f"The radius must be at least 0, not {radius}.")
        kept = self._mark([around] if isinstance(around, str) else around)
        for _ in range(radius):
            before, kept = kept, self._grow(kept)
            if (kept == before).all():
                break
        sizes = self._variables.sizes
        parts = {name: group.within(kept, sizes) for name, group in self._groups().items()}
        return self._rebuilt(kept, {name: part for name, part in parts.items() if len(part)})

    def with_log_potentials(self, log_potentials: Mapping[str, ArrayLike]) -> Self:
        """A copy of the graph in which the groups named have new tables, such as learnt ones."""
        groups = self._groups()
        for name, tables in log_potentials.items():
            if name not in groups or not groups[name].arity:
                known = list(self.log_potentials)
                raise ValueError(f"The groups with tables are {known}, not {name!r}.")
            cells = checking.many_tables(self._variables, groups[name].scopes, tables).cells
            groups[name] = replace(groups[name], cells=cells)
        return self._rebuilt(np.ones(len(self._variables), bool), groups)

    def by_variable(self, values: Any) -> dict[str, Any]:
        """Split a NumPy or JAX array, whose last axis is `[state]`, into each variable's part."""
        sizes = self._variables.sizes
        if not values.ndim or values.shape[-1] < sizes.sum():
            raise ValueError(f"The graph has {sizes.sum()} states, too many for {values.shape}.")
        places = zip(self._variables.names, row_starts(sizes).tolist(), sizes.tolist(), strict=True)
        return {name: values[..., start : start + size] for name, start, size in places}

    def allowed_states(self, evidence: Evidence) -> NDArray[np.bool_]:
        """Whether the evidence allows each state, variable after variable."""
        return self._variables.allowed(evidence)

    def _groups(self) -> dict[str, FactorGroup]:
        for parts in self._parts.values():
            parts[:] = [join_groups(parts)]
        return {name: parts[0] for name, parts in self._parts.items()}

    def _add(self, name: str | None, part: FactorGroup) -> None:
        name = part.description if name is None else name
        if not isinstance(name, str) or name == "variables":
            raise ValueError(f"A group needs a string other than 'variables' as a name: {name!r}.")
        parts = self._parts.get(name, [part])
        if (parts[0].kind, parts[0].arity) != (part.kind, part.arity):
            raise ValueError(
                f"The group {name!r} holds {parts[0].description} factors, not "
                f"{part.description} ones. Choose another name."
            )
        self._parts.setdefault(name, []).append(part)
        self._memory = {}

    def _remembered(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """What inference has worked out about the graph, kept until the graph changes."""
        if key not in self._memory:
            self._memory[key] = make()
        return self._memory[key]

    def _mark(self, variables: Sequence[str]) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self._variables)), self._variables.numbers(variables))

    def _grow(self, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The chosen variables and their neighbours."""
        grown = chosen.copy()
        for group in self._groups().values():
            factors, variables = group.edges()
            grown[variables[group.touches(chosen)[factors]]] = True
        return grown

    def _rebuilt(self, kept: NDArray[np.bool_], groups: dict[str, FactorGroup]) -> Self:
        graph, numbers = type(self)(), np.flatnonzero(kept).tolist()
        names = [self._variables.names[number] for number in numbers]
        graph._variables.add(names, [self._variables.domain(number) for number in numbers])
        graph._parts = {name: [group] for name, group in groups.items()}
        graph.columns = within(self.columns, set(names)) if not kept.all() else self.columns
        return graph


def require_graph(graph: object, function: str) -> None:
    if not isinstance(graph, BaseGraph):
        hint = " For graph.pack(), use packed_marginals." if hasattr(graph, "stages") else ""
        raise ValueError(f"{function} takes a FactorGraph, not a {type(graph).__name__}.{hint}")


Graph = TypeVar("Graph", bound=BaseGraph)
