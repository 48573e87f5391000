"""The answer of inference, by name."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from evgraph.graph.build.base_graph import BaseGraph
from evgraph.graph.build.factors import Factor, views

Probabilities = NDArray[np.floating]


class Beliefs(Mapping[str, Probabilities]):
    """Each variable's probabilities, in state order, for the graph as it was at inference."""

    exact: bool
    """Whether they come from a junction tree. Belief propagation never claims to be exact."""

    def __init__(self, graph: BaseGraph, states: Probabilities) -> None:
        self._variables, self._groups = graph._variables, graph._groups()
        self._count, self._states = len(self._variables), states

    @property
    @abstractmethod
    def log_partition(self) -> float:
        """log Z, given the evidence. From belief propagation it is the Bethe estimate."""

    @property
    def converged(self) -> bool:
        """Whether they are exact, or the sweeps have settled."""
        return True

    @property
    def residual(self) -> float:
        """The largest change of any probability in the last sweep; 0 if they are exact."""
        return 0.0

    @property
    def iterations(self) -> int:
        """The sweeps that were run; 0 if they are exact."""
        return 0

    def of_factor(self, factor: Factor) -> Probabilities:
        """The joint probabilities of a factor's variables, shaped like `factor.table()`."""
        group = self._groups.get(factor.group) if isinstance(factor, Factor) else None
        if group is not None and factor.index < len(group):
            (stored,) = views(self._variables, factor.group, group, np.array([factor.index]))
            if repr(stored) == repr(factor):
                return self._of_factor(stored)
        raise ValueError(f"{factor!r} is not a factor of the graph that these beliefs are about.")

    def __getitem__(self, variable: str) -> Probabilities:
        number, starts = self._variables.by_name[variable], self._variables.starts
        if number >= self._count:
            raise KeyError(variable)
        return self._states[starts[number] : starts[number + 1]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables.names[: self._count])

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        how = f"{'' if self.converged else 'not '}converged, residual={self.residual:.2g}"
        return f"<Beliefs of {len(self)} variables: {'exact' if self.exact else how}>"

    @abstractmethod
    def _of_factor(self, factor: Factor) -> Probabilities: ...
