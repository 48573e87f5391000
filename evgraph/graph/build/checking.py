"""From the factors that a user gives, in any accepted form, to a checked `FactorGroup`."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import Any

import numpy as np
from jax.errors import JAXTypeError
from numpy.typing import ArrayLike, NDArray

from evgraph.arrays import Ints
from evgraph.graph.build.groups import FactorGroup, Kind, common_shape
from evgraph.graph.build.variables import Variables
from evgraph.graph.ragged import row_and_place

Scope = Sequence[str | int] | Ints
"""Variables, by name or by the numbers that `add_variables` returns."""

LARGEST_POTENTIAL = 1e15  # sums of larger ones would cancel the engine's stand-in for log 0


def one_table(known: Variables, variables: Scope, table: ArrayLike) -> FactorGroup:
    scopes = _scope(known, variables)[None]
    return _group(known, scopes, _listed_cells(known, scopes, [table]))


def no_scopes(variables: Any) -> bool:
    """Whether it is an empty list. An array `[0, axis]` has an arity, and makes an empty group."""
    return (
        getattr(variables, "ndim", 1) == 1 and isinstance(variables, Sized) and not len(variables)
    )


def many_tables(known: Variables, variables: Any, tables: Any) -> FactorGroup:
    if isinstance(variables, Sequence):
        lists = (scope for scope in variables if isinstance(scope, list | tuple | np.ndarray))
        if len(arities := sorted(set(map(len, lists)))) > 1:
            raise ValueError(
                f"These factors have different arities, {arities}. Add each arity in its own call."
            )
    scopes = known.numbers(variables)
    if scopes.ndim != 2 or not scopes.shape[1]:
        raise ValueError("Give the variables as [factor, axis], with one arity for all.")
    return _group(known, scopes, _cells(known, scopes, tables))


def gated(known: Variables, selectors: Any, states: Any, tables: FactorGroup) -> FactorGroup:
    numbers = known.numbers(selectors)
    if not np.ndim(states):
        states = [states] * len(tables)
    if numbers.shape != (len(tables),) or np.shape(states) != numbers.shape:
        raise ValueError(f"{len(tables)} gated factors need as many selectors and states.")
    by_place = isinstance(states, np.ndarray) and states.dtype.kind in "iu"
    if not (by_place and ((states >= 0) & (states < known.sizes[numbers])).all()):
        states = [
            known.place(*pair) for pair in zip(numbers, np.array(states, object), strict=True)
        ]
    if (inside := (tables.scopes == numbers[:, None]).any(axis=1)).any():
        name = known.names[numbers[inside.argmax()]]
        raise ValueError(f"{name!r} cannot be both a gate's selector and in its table.")
    return replace(tables, kind="gated", selectors=numbers, selector_states=np.array(states, int))


def rules(known: Variables, kind: Kind, sets: Sequence[Scope] | Ints) -> FactorGroup:
    scopes = [_scope(known, variables) for variables in sets]
    lengths = np.array([len(scope) for scope in scopes], int)
    members = np.concatenate([np.zeros(0, int), *scopes])
    _refuse_repeats(known, row_and_place(lengths)[0], members)
    if kind != "at-most-one" and len(wrong := members[known.sizes[members] != 2]):
        raise ValueError(
            f"The variables of {kind!r} factors need two states, off and then on. "
            f"{known.names[wrong[0]]!r} has {known.sizes[wrong[0]]}."
        )
    return FactorGroup(kind, 0, lengths, members, np.zeros(0))


def with_outputs(known: Variables, inputs: Sequence[Scope] | Ints, outputs: Scope) -> list[Ints]:
    """Each set of inputs, followed by its output."""
    numbers = known.numbers(outputs)
    if numbers.shape != (len(inputs),):
        raise ValueError(f"Each set of inputs needs one output, a variable, not {outputs!r}.")
    return [
        np.append(_scope(known, one), [last]) for one, last in zip(inputs, numbers, strict=True)
    ]


def _scope(known: Variables, variables: Scope) -> Ints:
    if (
        isinstance(variables, str)
        or (scope := known.numbers(variables)).ndim != 1
        or not len(scope)
    ):
        raise ValueError(f"A factor needs a list of variables, not {variables!r}.")
    return scope


def _group(known: Variables, scopes: Ints, cells: NDArray[np.floating]) -> FactorGroup:
    count, arity = scopes.shape
    _refuse_repeats(known, np.repeat(np.arange(count), arity), scopes.ravel())
    group = FactorGroup("table", arity, np.full(count, arity), scopes.ravel(), cells)
    if not (usable := cells < LARGEST_POTENTIAL).all():
        factor = np.searchsorted(group.cell_counts(known.sizes).cumsum(), usable.argmin(), "right")
        raise ValueError(
            f"The factor over {_names(known, scopes[factor])} has a log-potential of "
            f"{cells[usable.argmin()]}. Use numbers below {LARGEST_POTENTIAL:g}, or -inf to forbid."
        )
    return group


def _cells(known: Variables, scopes: Ints, tables: Any) -> NDArray[np.floating]:
    """A flat copy of the tables, given in any of the forms that `add_factors` takes."""
    shapes = known.sizes[scopes]
    if (array := _as_array(tables)) is not None:
        shape = common_shape(shapes)
        if shape and array.shape in (shape, (len(scopes), *shape)):
            return np.broadcast_to(array, (len(scopes), *shape)).flatten()
        if array.shape == (shapes.prod(axis=1).sum(),):
            return array.copy()
        if array.ndim != shapes.shape[1] + 1:
            tables = [array] * len(scopes)
    if not isinstance(tables, Sized) or len(tables) != len(scopes):
        raise ValueError(f"{len(scopes)} factors need as many tables, or one that they share.")
    return _listed_cells(known, scopes, tables)


def _listed_cells(known: Variables, scopes: Ints, tables: Any) -> NDArray[np.floating]:
    cells: list[NDArray[np.floating]] = [np.zeros(0)]
    for scope, sizes, table in zip(scopes, known.sizes[scopes].tolist(), tables, strict=True):
        array = _as_array(table)
        if array is None or list(array.shape) != sizes:
            found = "this" if array is None else array.shape
            raise ValueError(
                f"The factor over {_names(known, scope)} needs a table of numbers of shape "
                f"{tuple(sizes)}, not {found}."
            )
        cells.append(array.ravel())
    return np.concatenate(cells)


def _as_array(values: Any) -> NDArray[np.floating] | None:
    try:
        return np.asarray(values, float)
    except JAXTypeError:
        raise ValueError(
            "A graph holds plain numbers, not values traced by jit, grad or vmap. Build it "
            "outside, and give the traced tables to packed_marginals or softmax_margin."
        ) from None
    except (TypeError, ValueError):
        return None


def _refuse_repeats(known: Variables, factors: Ints, variables: Ints) -> None:
    pairs = np.sort(factors * len(known) + variables)
    if len(repeats := pairs[1:][pairs[1:] == pairs[:-1]]):
        name = known.names[repeats[0] % len(known)]
        raise ValueError(f"The variable {name!r} is given twice in one factor.")


def _names(known: Variables, scope: Ints) -> list[str]:
    return [known.names[number] for number in scope]
