"""A graph's structure as a pytree, and the checks on the arrays that go with it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.core import Tracer
from jax.typing import ArrayLike

from evgraph.graph.inference.logic_stage import LogicStage
from evgraph.graph.inference.numerics import everywhere
from evgraph.graph.inference.stages import AtMostOneStage, GatedStage, States, TableStage
from evgraph.graph.inference.two_pass.plans import TwoPass

Stage = TableStage | GatedStage | AtMostOneStage | LogicStage

Potentials = Mapping[str, ArrayLike] | ArrayLike
"""Log-potentials by group, as `FactorGraph.log_potentials`, or as one `flatten`ed vector."""


@dataclass(frozen=True)
class _TraceHint:
    """The last `shapes` that were not traced. All hints are equal, so none forces a new trace."""

    shapes: Any = field(default=None, compare=False, repr=False)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class PackedGraph:
    """A graph's structure without its log-potentials: a pytree, made by `FactorGraph.pack`.

    Graphs of one size class share their compiled code, and stack for `jax.vmap`.
    """

    states: States
    unary_state: Array  # [cell], the state that each unary cell scores
    stages: tuple[Stage, ...]
    shapes: Array  # of the states, then of each group's tables; padded with -1
    sections: tuple[tuple[tuple[str, ...], int], ...] = field(metadata={"static": True})
    """The groups and the padded length of each part of a flat vector: unary, then the others."""
    stage_sections: tuple[int, ...] = field(metadata={"static": True})
    """Each stage's section. Stages that share one are batches of it, and are updated at once."""
    two_pass: TwoPass | None = None
    hint: _TraceHint = field(default=_TraceHint(), metadata={"static": True})

    def __post_init__(self) -> None:
        if isinstance(self.shapes, np.ndarray | Array) and not isinstance(self.shapes, Tracer):
            object.__setattr__(self, "hint", _TraceHint(self.shapes))

    @property
    def exact(self) -> bool:
        """Whether it has a plan for exact inference, which the pure functions then use."""
        return self.two_pass is not None

    def group_slices(self) -> dict[str, slice]:
        """Where each group lies among the `flatten`ed log-potentials. Not for use under `jit`."""
        counts = iter(np.abs(np.asarray(self.shapes)[1:]).prod(axis=1).tolist())
        slices: dict[str, slice] = {}
        start = 0
        for names, capacity in self.sections:
            ends = list(accumulate((next(counts) for _ in names), initial=start))
            slices.update(zip(names, map(slice, ends, ends[1:]), strict=True))
            start += capacity
        return slices

    def flatten(self, potentials: Potentials) -> Any:
        """All groups' log-potentials in one padded vector, whose length is the size class's.

        NumPy arrays stay NumPy arrays, so this costs no compilation outside `jit`.
        """
        if not isinstance(potentials, Mapping):
            return self._checked_flat(potentials)
        parts = self.sectioned(potentials)
        return _library(*parts).concatenate(parts)

    def sectioned(self, potentials: Potentials) -> list[Any]:
        """The padded log-potentials of each section."""
        if not isinstance(potentials, Mapping):
            flat = self._checked_flat(potentials)
            ends = accumulate((capacity for _, capacity in self.sections), initial=0)
            return [flat[start:end] for start, end in pairwise(ends)]
        names = [name for section, _ in self.sections for name in section]
        if set(potentials) != set(names):
            raise ValueError(f"Log-potentials are needed for {names}, not {list(potentials)}.")
        tables = {
            name: self.checked(potentials[name], row, f"The log-potentials of {name!r} need")
            for row, name in enumerate(names, 1)
        }
        parts = []
        for section, capacity in self.sections:
            xp = _library(*(tables[name] for name in section))
            cells = [xp.ravel(tables[name]) for name in section]
            padding = xp.full(capacity - sum(map(len, cells)), -np.inf, np.float32)
            parts.append(xp.concatenate([*cells, padding], dtype=jnp.result_type(float)))
        return parts

    def _checked_flat(self, potentials: Any) -> Any:
        expected = (sum(capacity for _, capacity in self.sections),)
        if np.shape(potentials) != expected:
            raise ValueError(
                f"Flat log-potentials for this graph have shape {expected}, not "
                f"{np.shape(potentials)}. Pass a dict like graph.log_potentials."
            )
        return potentials

    def checked(self, values: Any, row: int, subject: str) -> Any:
        """`values`, provided that they have the shape `shapes[row]`, or are that flattened."""
        given, rank = np.shape(values), self.shapes.shape[-1]

        def require(rows: Any) -> Any:
            shapes = [tuple(axes[axes >= 0].tolist()) for axes in np.array(rows).reshape(-1, rank)]
            if not any(given in (shape, (math.prod(shape),)) for shape in shapes):
                raise ValueError(f"{subject} shape {shapes[0]}, not {given}.")
            return np.True_

        require(np.asarray(self.hint.shapes)[..., row, :])
        if not isinstance(self.shapes, Tracer):
            return values
        # Other graphs of the size class will reuse this trace, so the compiled code checks too.
        axes = self.shapes[row]
        fits = (axes == np.pad(given, (0, rank - len(given)), constant_values=-1)).all()
        fits |= given[1:] == () and abs(axes).prod() == given[0]
        refuse = partial(jax.pure_callback, require, np.True_, vmap_method="sequential")
        return jnp.where(lax.cond(everywhere(fits), lambda _: True, refuse, axes), values, False)


def require_packed(packed: object, function: str) -> None:
    if not isinstance(packed, PackedGraph):
        raise ValueError(f"{function} takes graph.pack(), not a {type(packed).__name__}.")


def per_state(packed: PackedGraph, values: ArrayLike, name: str) -> Any:
    """A value for each state of the graph, padded to the size class if it is not already."""
    if isinstance(values, Mapping):
        raise ValueError(
            f"{name} is an array with a value for each state, not a dict. "
            "graph.allowed_states(evidence) makes one from evidence."
        )
    if np.shape(values) == (packed.states.capacity,):
        return values
    values = packed.checked(values, 0, f"{name} needs a value for each state,")
    values = _library(values).asarray(values)
    padding = np.zeros(packed.states.capacity - len(values), values.dtype)
    return _library(values).concatenate([values, padding])


def clamps(packed: PackedGraph, allowed: ArrayLike | None, name: str) -> Any:
    """The offsets that forbid each state that is not `allowed`."""
    if allowed is None:
        return np.zeros(packed.states.capacity, jnp.result_type(float))
    allowed = per_state(packed, allowed, name)
    xp = _library(allowed)
    if xp.asarray(allowed).dtype != bool:
        raise ValueError(f"{name} must be Boolean, as graph.allowed_states(evidence) is.")
    return xp.where(allowed, 0.0, -np.inf).astype(jnp.result_type(float))


def _library(*arrays: Any) -> Any:
    return jnp if any(isinstance(array, Array) for array in arrays) else np
