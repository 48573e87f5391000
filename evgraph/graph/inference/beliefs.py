"""The answer of inference, by name."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from evgraph.graph.build.base_graph import BaseGraph
from evgraph.graph.build.factors import Factor, views

Probabilities = NDArray[np.floating]


class Beliefs(Mapping[str, Probabilities]):
    """Each variable's probabilities, in state order, for the graph as it was at inference.

    Attributes:
        residual: The largest change of any probability in the last sweep; near 0 once converged.
        iterations: The sweeps that were run. Both are 0 for exact inference.
    """

    residual = 0.0
    iterations = 0

    def __init__(self, graph: BaseGraph) -> None:
        self._variables, self._groups = graph._variables, graph._groups()
        self._numbers = {name: number for number, name in enumerate(graph.variables)}

    @property
    @abstractmethod
    def log_partition(self) -> float:
        """log Z, given the evidence. From belief propagation it is the Bethe estimate."""

    def of_factor(self, factor: Factor) -> Probabilities:
        """The joint probabilities of a factor's variables, shaped like `factor.table()`."""
        group = self._groups.get(factor.group) if isinstance(factor, Factor) else None
        if group is not None and factor.index < len(group):
            (stored,) = views(self._variables, factor.group, group, np.array([factor.index]))
            if repr(stored) == repr(factor):
                return self._of_factor(stored)
        raise ValueError(f"{factor!r} is not a factor of the graph that these beliefs are about.")

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, variable: object) -> bool:
        return variable in self._numbers

    def __repr__(self) -> str:
        return f"<Beliefs of {len(self)} variables: residual={self.residual:.2g}>"

    @abstractmethod
    def _of_factor(self, factor: Factor) -> Probabilities: ...
