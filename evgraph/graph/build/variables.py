"""A graph's variables: their names, their states, and the look-up of both."""

import operator
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Ints

State = str | int
"""A state's name, or its place among its variable's states."""

Evidence = Mapping[str, State | Sequence[State]]
"""For some variables, the state that each is in, or the states that it may be in."""

Domain = int | Sequence[str]
"""A variable's states: their names, or how many there are."""


class Variables:
    """Variables are numbered in the order of adding, and their states are laid end to end."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.by_name: dict[str, int] = {}
        self.starts = [0]  # each variable's first state, and the end of the last
        self._domains: list[range | tuple[str, ...]] = []
        self._sizes = np.zeros(64, int)  # grows by doubling, so that adding singly is linear

    def __len__(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> Ints:
        return self._sizes[: len(self)]

    def add(self, names: Sequence[str], domains: Sequence[Domain]) -> Ints:
        for name in names:
            if not isinstance(name, str):
                raise ValueError(f"A variable's name must be a string, not {name!r}.")
            if name in self.by_name:
                raise ValueError(f"The graph already has a variable {name!r}.")
        if len(set(names)) < len(names):
            raise ValueError(f"The variable {_repeated(names)!r} is given twice.")
        checked = [_check_domain(*pair) for pair in zip(names, domains, strict=True)]
        start, end = len(self), len(self) + len(names)
        if end > len(self._sizes):
            self._sizes = np.resize(self._sizes, 2 * end)
        self._sizes[start:end] = [len(domain) for domain in checked]
        self.by_name.update(zip(names, range(start, end), strict=True))
        self.starts[-1:] = accumulate(map(len, checked), initial=self.starts[-1])
        self._domains += checked
        self.names += names
        return np.arange(start, end)

    def number(self, variable: str | int) -> int:
        if is_integer(variable):
            number = int(variable)
            if self.by_name.get(str(number), number) != number:
                raise ValueError(
                    f"The integer {number} is a place among the variables, but '{number}' names "
                    "another variable. Give the name as a string."
                )
            if 0 <= number < len(self):
                return number
        if isinstance(variable, str) and variable in self.by_name:
            return self.by_name[variable]
        raise ValueError(f"The graph has no variable {variable!r}.")

    def numbers(self, variables: Any) -> Ints:
        """The numbers of an array or nested list of variables, given by name or by number."""
        if isinstance(variables, np.ndarray) and variables.dtype.kind in "iu":
            if len(unknown := variables[(variables < 0) | (variables >= len(self))]):
                raise ValueError(f"The graph has no variable {unknown[0]}.")
            return variables.astype(int)
        given = np.array(variables, object)
        return np.array([self.number(item) for item in given.flat], int).reshape(given.shape)

    def states(self, number: int) -> Sequence[State]:
        return self._domains[number]

    def domain(self, number: int) -> Domain:
        """A variable's states, as `add` takes them."""
        states = self._domains[number]
        return len(states) if isinstance(states, range) else states

    def place(self, number: int, state: State) -> int:
        domain = self._domains[number]
        if is_integer(state):
            place = int(state)
            # pandas names the states of a column with gaps 1.0, 2.0 and so on.
            spellings = re.compile(rf"\+?0*{place}(\.0*)?")
            names = domain if isinstance(domain, tuple) else ()
            alike = [name for name in names if spellings.fullmatch(name)]
            if alike and not (0 <= place < len(names) and names[place] in alike):
                raise ValueError(
                    f"The integer {place} is a place among the states of {self.names[number]!r}, "
                    f"but {alike[0]!r} names another of them. Give the name as a string."
                )
            if 0 <= place < len(domain):
                return place
        if isinstance(state, str) and isinstance(domain, tuple) and state in domain:
            return domain.index(state)
        known = list(domain) if isinstance(domain, tuple) else f"0 to {len(domain) - 1}"
        raise ValueError(f"{self.names[number]!r} has no state {state!r}. Its states are {known}.")

    def allowed(self, evidence: Evidence) -> NDArray[np.bool_]:
        """For each state of each variable, whether the evidence allows it."""
        if not isinstance(evidence, Mapping):
            raise ValueError(f"Evidence is a dict from variables to states, not {evidence!r}.")
        is_free, chosen = np.ones(len(self), bool), []
        for name, given in evidence.items():
            number = self.by_name[name] if name in self.by_name else self.number(name)
            is_free[number] = False
            is_one = isinstance(given, str | int)
            several = not is_one and (
                isinstance(given, list | tuple | Set | range) or np.ndim(given)
            )
            options: Any = given if several else [given]
            chosen += [self.starts[number] + self.place(number, state) for state in options]
        allowed = is_free.repeat(self.sizes)
        allowed[chosen] = True
        return allowed


def is_integer(value: Any) -> bool:
    """Whether it is a Python, NumPy or JAX integer. A Boolean is not."""
    if type(value) is int:
        return True
    if isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
        return False
    try:
        operator.index(value)
    except TypeError:
        return False
    return True


def _check_domain(name: str, domain: Any) -> range | tuple[str, ...]:
    if is_integer(domain):
        states: range | tuple[str, ...] = range(domain)
    elif isinstance(domain, str | Set) or not np.iterable(domain):
        raise ValueError(f"The states of {name!r} must be a count or a list, not {domain!r}.")
    else:
        states = tuple(domain)
        if not all(isinstance(state, str) for state in states):
            raise ValueError(f"The states of {name!r} must be strings, or give their count.")
        if len(set(states)) < len(states):
            raise ValueError(f"{name!r} has the state {_repeated(states)!r} twice.")
    if not states:
        raise ValueError(f"{name!r} needs at least one state.")
    return states


def _repeated(items: Sequence[str]) -> str:
    return Counter(items).most_common(1)[0][0]
