"""A graph packed for `marginals` and `most_probable`, and kept for their next call."""

from typing import Any, ClassVar

import jax
import jax.numpy as jnp

from evgraph.graph.build.base_graph import BaseGraph
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.graph.inference.packing import pack

_OFTEN = 8  # calls after a refit


def prepared(graph: BaseGraph) -> tuple[PackedGraph, Any]:
    """The packed graph and its flat log-potentials."""
    key = "prepared", jnp.result_type(float)
    return graph._remembered(key, _Prepared).for_a_call(graph)


class _Prepared:
    """The first call takes a layout whose compiled code similar graphs share. The second fits one
    to the graph, which runs several times quicker but must be compiled.

    That is a loss to a program that solves many graphs a few times each. So each refit doubles the
    calls that the next one waits for, until some refitted graph turns out to be solved often.
    """

    patience: ClassVar[int] = 1

    def __init__(self) -> None:
        self._arrays: Any = None
        self._calls, self._is_fitted = 0, False

    def for_a_call(self, graph: BaseGraph) -> Any:
        if self._arrays is None:
            self._arrays = _packed(graph, single_run=True)
        elif not self._is_fitted and self._calls >= _Prepared.patience:
            self._arrays, self._calls, self._is_fitted = _packed(graph, single_run=False), 0, True
            _Prepared.patience = min(2 * _Prepared.patience, 2**8)
        elif self._is_fitted and self._calls == _OFTEN:
            _Prepared.patience = 1
        self._calls += 1
        return self._arrays


def _packed(graph: BaseGraph, *, single_run: bool) -> Any:
    packed = pack(graph._variables.sizes, graph._groups(), single_run=single_run)
    with jax.ensure_compile_time_eval():  # what is kept must not belong to a caller's trace
        return jax.device_put((packed, packed.flatten(graph.log_potentials)))
