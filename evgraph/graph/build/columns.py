"""How a graph's variables line up in a drawing."""

from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple


class VariableColumn(NamedTuple):
    """Variables that are drawn one above another, as those of one candidate mention are.

    Attributes:
        name: A state or a row with this name stands for the column, and is shown as its heading.
        variables: Their names, by row. The first state of each means "no".
    """

    name: str
    heading: str
    variables: Mapping[str, str]


def within(columns: Iterable[VariableColumn], kept: Container[str]) -> tuple[VariableColumn, ...]:
    """The columns with only these variables. Emptied ones stay, as states may stand for them."""
    return tuple(
        old._replace(variables={row: name for row, name in old.variables.items() if name in kept})
        for old in columns
    )
