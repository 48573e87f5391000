"""The factor graph that users build and that documents are compiled into."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evgraph.graph.groups import FactorGroup, common_shape, join_groups
from evgraph.graph.packing import PackedGraph, pack
from evgraph.graph.ragged import Ints, row_and_place
from evgraph.graph.variables import Domain, Evidence, State, Variables

Scope = Sequence[str | int] | Ints
"""Variables, by name or by the numbers that `add_variables` returns."""


class FactorGraph:
    """Discrete variables, and factors that score them: p(x) ∝ exp Σ_f θ_f(x_f).

    Every factor belongs to a named group, which holds factors of one kind and arity in arrays.
    Inference updates the groups one after another, in the order in which they were first used.

    >>> graph = FactorGraph()
    >>> graph.add_variable("rain", ["no", "yes"])
    >>> graph.add_variable("wet", ["no", "yes"])
    >>> graph.add_factor(["rain", "wet"], [[1.0, -1.0], [-np.inf, 0.0]])
    >>> graph
    <FactorGraph: 2 variables, 1 factor (pairwise: 1)>
    """

    def __init__(self) -> None:
        self._variables = Variables()
        self._parts: dict[str, list[FactorGroup]] = {}

    def __repr__(self) -> str:
        counts = {name: len(group) for name, group in self._groups().items()}
        by_group = ", ".join(f"{name}: {count}" for name, count in counts.items())
        return (
            f"<FactorGraph: {_plural(len(self._variables), 'variable')}, "
            f"{_plural(sum(counts.values()), 'factor')}{f' ({by_group})' if counts else ''}>"
        )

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
                shape = common_shape(self._variables.sizes[group.scopes])
                tables[name] = group.cells.reshape((-1, *shape) if shape else -1)
                tables[name].flags.writeable = False
        return tables

    def add_variable(self, name: str, states: Domain) -> None:
        """Add a variable, with its states' names or their count."""
        self._variables.add([name], [states])

    def add_variables(self, names: Sequence[str], states: Domain | Sequence[Domain] | Ints) -> Ints:
        """Add variables that share their states, or have one entry of `states` each.

        Returns their numbers, which may stand for their names wherever factors are added.
        """
        if isinstance(names, str):
            raise ValueError(f"add_variables takes a list of names, not the string {names!r}.")
        names = list(names)
        domains: Any = list(states) if np.iterable(states) and not isinstance(states, str) else None
        if domains is None or any(isinstance(state, str) for state in domains):
            domains = [states] * len(names)
        if len(domains) != len(names):
            raise ValueError(f"There are {len(names)} names, but states for {len(domains)}.")
        return self._variables.add(names, domains)

    def add_factor(
        self, variables: Scope, log_potentials: ArrayLike, *, group: str | None = None
    ) -> None:
        """Add a table with an axis for each variable, in the order given. -inf forbids."""
        self._add(group, self._single(variables, log_potentials))

    def add_factors(
        self, variables: Sequence[Scope] | Ints, log_potentials: Any, *, group: str | None = None
    ) -> None:
        """Add many tables of one arity.

        Args:
            variables: `[factor, axis]`.
            log_potentials: `[factor, *shape]`, or one table that all share. Where the shapes
                differ: a list of tables, or all their cells in one flat array.
        """
        self._add(group, self._tables(variables, log_potentials))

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
        self._add(group, self._gate([selector], [state], self._single(variables, log_potentials)))

    def add_gated_factors(
        self,
        selectors: Scope,
        states: Sequence[State] | Ints,
        variables: Sequence[Scope] | Ints,
        log_potentials: Any,
        *,
        group: str | None = None,
    ) -> None:
        """Add many gated factors: a selector and a state each, and the rest as `add_factors`."""
        self._add(group, self._gate(selectors, states, self._tables(variables, log_potentials)))

    def add_at_most_one(self, variables: Scope, *, group: str | None = None) -> None:
        """Let at most one of the variables leave its first state."""
        self.add_at_most_ones([variables], group=group)

    def add_at_most_ones(self, sets: Sequence[Scope] | Ints, *, group: str | None = None) -> None:
        """Add an `add_at_most_one` factor for each set of variables."""
        scopes = [self._scope(variables) for variables in sets]
        lengths = np.array([len(scope) for scope in scopes], int)
        members = np.concatenate([np.zeros(0, int), *scopes])
        self._refuse_repeats(row_and_place(lengths)[0], members)
        self._add(group, FactorGroup("at-most-one", 0, lengths, members, np.zeros(0)))

    def allowed_states(self, evidence: Evidence) -> NDArray[np.bool_]:
        """Whether the evidence allows each state, variable after variable."""
        return self._variables.allowed(evidence)

    def pack(self, shares: Mapping[str, float] | None = None) -> PackedGraph:
        """The graph's structure as padded arrays, for use under `jit`, `grad` and `vmap`.

        Args:
            shares: The room for `"variables"` and for each non-unary group, relative to one
                another (1 where not given). By default they follow this graph. With fixed
                shares, graphs with the same groups differ in their size class alone.
        """
        return pack(self._variables.sizes, self._groups(), shares)

    def _groups(self) -> dict[str, FactorGroup]:
        for parts in self._parts.values():
            parts[:] = [join_groups(parts)]
        return {name: parts[0] for name, parts in self._parts.items()}

    def _add(self, name: str | None, part: FactorGroup) -> None:
        name = _default_name(part) if name is None else name
        if not isinstance(name, str) or name == "variables":
            raise ValueError(f"A group needs a string other than 'variables' as a name: {name!r}.")
        parts = self._parts.get(name, [part])
        if (parts[0].kind, parts[0].arity) != (part.kind, part.arity):
            raise ValueError(
                f"The group {name!r} holds {_default_name(parts[0])} factors, not "
                f"{_default_name(part)} ones. Choose another name."
            )
        self._parts.setdefault(name, []).append(part)

    def _scope(self, variables: Scope) -> Ints:
        scope = self._variables.numbers(variables)
        if scope.ndim != 1 or not len(scope):
            raise ValueError(f"A factor needs a list of variables, not {variables!r}.")
        return scope

    def _single(self, variables: Scope, log_potentials: ArrayLike) -> FactorGroup:
        return self._tables(self._scope(variables)[None], [log_potentials], flat_allowed=False)

    def _tables(self, variables: Any, tables: Any, flat_allowed: bool = True) -> FactorGroup:
        scopes = self._variables.numbers(variables)
        if scopes.ndim != 2 or not scopes.shape[1]:
            raise ValueError("Give the variables as [factor, axis], with one arity for all.")
        count, arity = scopes.shape
        self._refuse_repeats(np.repeat(np.arange(count), arity), scopes.ravel())
        shapes = self._variables.sizes[scopes]
        cells = self._cells(scopes, shapes, tables, flat_allowed)
        if not (usable := cells < np.inf).all():
            factor = np.searchsorted(shapes.prod(axis=1).cumsum(), usable.argmin(), "right")
            raise ValueError(
                f"The factor over {self._names(scopes[factor])} has a log-potential of "
                f"{cells[usable.argmin()]}. Use finite numbers, or -inf to forbid."
            )
        return FactorGroup("table", arity, np.full(count, arity), scopes.ravel(), cells)

    def _cells(self, scopes: Ints, shapes: Ints, tables: Any, flat_allowed: bool) -> NDArray:
        """A copy of the tables, in any of the forms that `add_factors` takes, made flat."""
        if flat_allowed and (array := _as_array(tables)) is not None:
            shape = common_shape(shapes)
            if shape and array.shape in (shape, (len(scopes), *shape)):
                return np.broadcast_to(array, (len(scopes), *shape)).flatten()
            if array.shape == (shapes.prod(axis=1).sum(),):
                return array.copy()
            if array.ndim != shapes.shape[1] + 1 and len(scopes):
                tables = [array] * len(scopes)
        if not np.iterable(tables) or len(tables) != len(scopes):
            raise ValueError(f"{len(scopes)} factors need as many tables, or one that they share.")
        cells = [np.zeros(0)]
        for scope, sizes, table in zip(scopes, shapes.tolist(), tables, strict=True):
            array = _as_array(table)
            if array is None or list(array.shape) != sizes:
                found = "this" if array is None else array.shape
                raise ValueError(
                    f"The factor over {self._names(scope)} needs a table of numbers of shape "
                    f"{tuple(sizes)}, not {found}."
                )
            cells.append(array.ravel())
        return np.concatenate(cells)

    def _gate(self, selectors: Any, states: Any, tables: FactorGroup) -> FactorGroup:
        numbers = self._variables.numbers(selectors)
        if numbers.shape != (len(tables),) or np.shape(states) != numbers.shape:
            raise ValueError(f"{len(tables)} gated factors need as many selectors and states.")
        by_place = isinstance(states, np.ndarray) and states.dtype.kind in "iu"
        if not (by_place and ((states >= 0) & (states < self._variables.sizes[numbers])).all()):
            states = [self._variables.place(*pair) for pair in zip(numbers, states, strict=True)]
        if (inside := (tables.scopes == numbers[:, None]).any(axis=1)).any():
            name = self._variables.names[numbers[inside.argmax()]]
            raise ValueError(f"{name!r} cannot be both a gate's selector and in its table.")
        return replace(
            tables, kind="gated", selectors=numbers, selector_states=np.array(states, int)
        )

    def _refuse_repeats(self, factors: Ints, variables: Ints) -> None:
        pairs = np.sort(factors * len(self._variables) + variables)
        if len(repeats := pairs[1:][pairs[1:] == pairs[:-1]]):
            name = self._variables.names[repeats[0] % len(self._variables)]
            raise ValueError(f"The variable {name!r} is given twice in one factor.")

    def _names(self, scope: Ints) -> list[str]:
        return [self._variables.names[number] for number in scope]


def _as_array(values: Any) -> NDArray[np.floating] | None:
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError):
        return None


def _default_name(group: FactorGroup) -> str:
    if group.kind == "at-most-one":
        return group.kind
    size = {1: "unary", 2: "pairwise", 3: "ternary"}.get(group.arity, f"{group.arity}-ary")
    return f"gated {size}" if group.kind == "gated" else size


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
