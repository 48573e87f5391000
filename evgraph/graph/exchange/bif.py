"""The Bayesian Interchange Format, in which the well-known Bayesian networks are published."""

import gzip
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from evgraph.arrays import Floats
from evgraph.errors import EvgraphError
from evgraph.graph.build.base_graph import BaseGraph, Graph
from evgraph.graph.build.factors import MOST_CELLS

_MOST_CHARACTERS = 2**28
_MOST_PARENTS = 31
_ROUNDING = 0.05  # by which the printed probabilities of a distribution may miss 1
_MARKS = set("{}()[]|;")
# Commas and comments are matched so that they are passed over.
_TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?(?:\*/|\Z) | ,
    | ( "[^"\n]*" | [{}()\[\]|;] | (?:[^\s,{}()\[\]|;/] | /(?![/*]))+ )""",
    re.DOTALL | re.VERBOSE,
)


def read_into(graph: Graph, path: Path) -> Graph:
    tokens = _BifTokens(path)
    described: set[str] = set()
    room = MOST_CELLS
    tokens.expect("network")
    tokens.until("{")
    for keyword in tokens.statements():
        raise tokens.error(f"a network holds only properties, not {keyword[:40]!r}")
    while tokens.remain():
        if tokens.expect("variable", "probability") == "variable":
            _read_variable(graph, tokens)
        else:
            room -= _read_probability(graph, tokens, described, room)
    if bare := [name for name in graph.variables if name not in described]:
        raise tokens.error(f"{bare[0]!r} has no probabilities", "The file may have been cut short.")
    return graph


def _read_variable(graph: BaseGraph, tokens: "_BifTokens") -> None:
    name, states = " ".join(tokens.until("{")), []
    for keyword in tokens.statements():
        if keyword.lower() != "type":
            raise tokens.error(f"{name!r} needs a type, not {keyword[:40]!r}")
        tokens.expect("discrete")
        tokens.expect("[")
        count = tokens.until("]")
        tokens.expect("{")
        if count != [str(len(states := tokens.until("}")))]:
            raise tokens.error(f"{name!r} lists {len(states)} states, not {' '.join(count)[:40]}")
    try:
        graph.add_variable(name, states)
    except ValueError as error:
        raise tokens.error(str(error).rstrip(".")) from None


def _read_probability(
    graph: BaseGraph, tokens: "_BifTokens", described: set[str], room: int
) -> int:
    """Add a factor over the parents and then the child. Returns its cells."""
    tokens.expect("(")
    child, *parents = family = tokens.until(")", skip="|") or [""]
    tokens.expect("{")
    for name in family:
        if name not in graph._variables.by_name:
            raise tokens.error(f"{name[:40]!r} has not been declared as a variable")
    if child in described or len(set(family)) < len(family):
        raise tokens.error(f"{child!r} has two tables, or a variable twice in one")
    described.add(child)
    places = [{state: n for n, state in enumerate(graph.states(name))} for name in parents]
    shape = [*map(len, places), len(graph.states(child))]
    if math.prod(shape) > room or len(parents) > _MOST_PARENTS:
        raise tokens.error(
            f"the tables have over {MOST_CELLS:,} cells", "That is too many to read."
        )
    table, default = np.full(shape, np.nan), np.full(shape[-1], np.nan)
    for keyword in tokens.statements():
        if keyword == "(":
            states = tokens.until(")")
            if len(states) != len(parents) or not all(map(dict.__contains__, places, states)):
                raise tokens.error(f"({', '.join(states)[:80]}) are not states of {parents}")
            table[tuple(map(dict.__getitem__, places, states))] = tokens.numbers(shape[-1])
        elif keyword.lower() == "table":  # the child's state changes slowest
            table = np.moveaxis(tokens.numbers(table.size).reshape(-1, *shape[:-1]), 0, -1)
        elif keyword.lower() == "default":
            default = tokens.numbers(shape[-1])
        else:
            raise tokens.error(f"{keyword[:40]!r} has no place in the table of {child!r}")
    table = np.where(np.isnan(table), default, table)
    if np.isnan(table).any():
        raise tokens.error(f"the table of {child!r} lacks a row")
    if abs(table.sum(axis=-1) - 1).max() > _ROUNDING:
        raise tokens.error(f"the probabilities of {child!r} do not add up to 1")
    with np.errstate(divide="ignore"):
        graph.add_factor([*parents, child], np.log(table))
    return table.size


class _BifTokens:
    def __init__(self, path: Path) -> None:
        self._path, self._offset = path, 0
        try:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(
                path, "rt", encoding="utf-8-sig"
            ) as file:
                self._text = file.read(_MOST_CHARACTERS + 1)
        except (UnicodeDecodeError, EOFError, zlib.error, gzip.BadGzipFile):
            raise EvgraphError(
                f"{path}: this is damaged, or is not UTF-8 text. Save it as plain text."
            ) from None
        except OSError as error:
            raise EvgraphError(
                f"{path}: cannot be read ({error.strerror}). Check the path."
            ) from None
        if len(self._text) > _MOST_CHARACTERS:
            raise EvgraphError(
                f"{path}: over {_MOST_CHARACTERS:,} characters are too many to read."
            )
        self._rest = (match for match in _TOKEN.finditer(self._text) if match[1])
        self._ahead = next(self._rest, None)

    def remain(self) -> bool:
        return self._ahead is not None

    def next(self) -> str:
        if (match := self._ahead) is None:
            raise self.error("the file ends too soon", "It may have been cut short.")
        self._offset, self._ahead = match.start(), next(self._rest, None)
        return match[1]

    def expect(self, *words: str) -> str:
        if (word := self.next()).lower() not in words:
            raise self.error(f"{' or '.join(map(repr, words))} should come, not {word[:40]!r}")
        return word.lower()

    def until(self, end: str, skip: str = "") -> list[str]:
        """The words before the mark `end`, without their quotes."""
        words = []
        while (word := self.next()) != end:
            if word not in _MARKS:
                words.append(word.strip('"'))
            elif word != skip:
                raise self.error(f"{end!r} should come, not {word!r}")
        return words

    def statements(self) -> Iterator[str]:
        """The first word of each statement up to the closing brace. Properties are passed over."""
        while (word := self.next()) != "}":
            if word.lower() == "property":
                while self.next() != ";":
                    pass
            elif word != ";":
                yield word

    def numbers(self, count: int) -> Floats:
        words = self.until(";")
        try:
            values = [*map(float, words)]
        except ValueError:
            values = []
        if len(values) != count or not all(0 <= value < math.inf for value in values):
            raise self.error(f"{count} probabilities should come, not {' '.join(words)[:40]!r}")
        return np.array(values)

    def error(self, cause: str, remedy: str = "Correct the file.") -> EvgraphError:
        line = self._text.count("\n", 0, self._offset) + 1
        return EvgraphError(f"{self._path}, line {line}: {cause}. {remedy}")
