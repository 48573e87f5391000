"""The text formats of the UAI inference competitions: a model, and its evidence."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import MIN_EMIN, Context, Decimal, InvalidOperation
from os import PathLike
from pathlib import Path

import numpy as np

from evgraph.errors import EvgraphError
from evgraph.files import refuse_protected, replacing
from evgraph.graph.build.base_graph import BaseGraph, Graph
from evgraph.graph.build.checking import LARGEST_POTENTIAL
from evgraph.graph.build.factors import MOST_CELLS, Factor, scaled
from evgraph.graph.build.variables import Evidence
from evgraph.graph.exchange.storage import refuse_folder

logger = logging.getLogger(__name__)

_COMMENT = re.compile(r"^\s*c(\s.*|$)|#.*")
_SMALLEST_NORMAL = np.finfo(float).tiny
_WIDE_RANGE = Context(prec=17, Emin=MIN_EMIN)
_MOST_AXES = 32
_TOO_LARGE = "That is more than evgraph reads."


def read_into(graph: Graph, path: Path) -> Graph:
    tokens = _UaiTokens(path)
    if (kind := tokens.next("MARKOV or BAYES")).upper() not in ("MARKOV", "BAYES"):
        raise tokens.error(f"a UAI file starts with MARKOV or BAYES, not {kind[:40]!r}")
    count = tokens.integer("the number of variables")
    sizes = [tokens.integer(f"the size of variable {n}", least=1) for n in range(count)]
    if sum(sizes) > MOST_CELLS:
        raise tokens.error(f"the variables have more than {MOST_CELLS:,} states", _TOO_LARGE)
    scopes = []
    room = MOST_CELLS
    for number in range(tokens.integer("the number of factors")):
        arity = tokens.integer(f"the arity of factor {number}", most=min(count, _MOST_AXES))
        scope = [
            tokens.integer(f"a variable of factor {number}", most=count - 1) for _ in range(arity)
        ]
        if len(set(scope)) < arity:
            raise tokens.error(f"factor {number} names a variable twice")
        if (room := room - math.prod(sizes[variable] for variable in scope)) < 0:
            raise tokens.error(f"the tables have more than {MOST_CELLS:,} cells", _TOO_LARGE)
        scopes.append(scope)

    by_arity: dict[int, tuple[list[list[int]], list[float]]] = defaultdict(lambda: ([], []))
    constant = 0.0
    for number, scope in enumerate(scopes):
        size = math.prod(sizes[variable] for variable in scope)
        tokens.integer(f"the size of table {number}", least=size, most=size)
        cells = [tokens.log_weight(number) for _ in range(size)]
        if scope:
            by_arity[len(scope)][0].append(scope)
            by_arity[len(scope)][1].extend(cells)
        else:
            constant += cells[0]
    tokens.finish("the last table")
    if constant and sizes:  # it counts towards log Z, so the narrowest variable carries it
        by_arity[1][0].append([sizes.index(min(sizes))])
        by_arity[1][1].extend([constant] * min(sizes))

    graph.add_variables([str(number) for number in range(count)], np.array(sizes, int))
    for _, (alike, cells) in sorted(by_arity.items()):
        graph.add_factors(np.array(alike), cells)
    return graph


def read_uai_evidence(path: str | PathLike[str]) -> dict[str, int]:
    """Read a `.evid` file, in the form of 2008 and 2014 or that of 2010 with one sample."""
    tokens = _UaiTokens(Path(path))
    length = sum(1 for _ in tokens.scan())
    if length and length % 2 == 0:
        tokens.integer("the number of samples (or a number is missing)", least=1, most=1)
    evidence: dict[str, int] = {}
    for _ in range(tokens.integer("the number of observed variables")):
        variable, state = str(tokens.integer("a variable")), tokens.integer("a state")
        if evidence.setdefault(variable, state) != state:
            raise tokens.error(f"variable {variable} is given two states")
    tokens.finish("the last observation")
    return evidence


def write_uai(
    graph: BaseGraph, path: str | PathLike[str], evidence: Evidence | None = None
) -> None:
    """Write a MARKOV file, and any evidence beside it with `.evid` added to the name.

    Variables and states are numbered in their order, and every factor becomes a table. Without
    evidence, a `.evid` file that is already there is left as it is.
    """
    refuse_folder(Path(path))
    beside = Path(f"{Path(path)}.evid")
    if evidence is not None:
        refuse_protected(beside)
    numbers = {name: number for number, name in enumerate(graph.variables)}
    observations = []
    allowed = graph.by_variable(graph.allowed_states(evidence or {}))
    for name, mask in allowed.items():
        if mask.sum() == 1 and name in (evidence or {}):
            observations.append(f"{numbers[name]} {mask.argmax()}")
        elif not mask.all():
            raise ValueError(f"UAI evidence holds one state a variable; {name!r} has {mask.sum()}.")
    factors = graph.factors()
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="ascii") as file:
        print("MARKOV", len(numbers), sep="\n", file=file)
        print(*map(len, allowed.values()), file=file)
        print(len(factors), file=file)
        for factor in factors:
            print(len(factor.variables), *map(numbers.get, factor.variables), file=file)
        for factor in factors:
            weights = _weights(factor)
            print("", len(weights), " ".join(weights), sep="\n", file=file)
    if evidence is None and beside.is_file():
        logger.warning("%s is left as it was, and may not fit the new model.", beside)
    if evidence is not None:
        with replacing(beside) as scratch:
            scratch.write_text(" ".join([str(len(observations)), *observations]) + "\n", "ascii")


def _weights(factor: Factor) -> list[str]:
    """Each cell's weight in digits, also where it is too small for a float."""
    logs = scaled(factor.table()).ravel()
    weights = np.exp(logs)
    words = list(map(repr, weights.tolist()))
    for cell in np.flatnonzero((weights < _SMALLEST_NORMAL) & (logs > -np.inf)):
        words[cell] = f"{_WIDE_RANGE.exp(Decimal(logs[cell])) or 0.0:.16e}"
    return words


class _UaiTokens:
    """The words of a file. Lines mean nothing in this format, but messages name them."""

    def __init__(self, path: Path) -> None:
        self._path, self._line = path, 1
        self._rest = self.scan()

    def scan(self) -> Iterator[tuple[int, str]]:
        try:
            with self._path.open(encoding="utf-8-sig") as file:
                for number, line in enumerate(file, 1):
                    yield from ((number, word) for word in _COMMENT.sub("", line).split())
        except OSError as error:
            raise EvgraphError(
                f"{self._path}: cannot be read ({error.strerror}). Check the path."
            ) from None
        except UnicodeDecodeError:
            raise EvgraphError(
                f"{self._path}: this is not UTF-8 text. Save it as plain text."
            ) from None

    def next(self, expected: str) -> str:
        self._line, word = next(self._rest, (self._line, ""))
        if not word:
            raise self.error(f"the file ends before {expected}", "It may have been cut short.")
        return word

    def integer(self, expected: str, least: int = 0, most: float = math.inf) -> int:
        word = self.next(expected)
        if not (re.fullmatch(r"[0-9]{1,30}", word) and least <= int(word) <= most):
            limits = f"{least} or more" if most == math.inf else f"from {least} to {most}"
            raise self.error(
                f"{expected} must be {least if least == most else limits}, not {word[:40]!r}"
            )
        return int(word)

    def log_weight(self, table: int) -> float:
        word = self.next("the end of the tables")
        try:
            if _SMALLEST_NORMAL <= (weight := float(word)) < math.inf:
                return math.log(weight)
            # Zero, or beyond the range of a float.
            if (log_weight := float(Decimal(word).ln())) < LARGEST_POTENTIAL:
                return log_weight
        except (ValueError, InvalidOperation):
            pass
        raise self.error(f"table {table} needs weights of 0 or more, not {word[:40]!r}")

    def finish(self, last: str) -> None:
        self._line, word = next(self._rest, (self._line, ""))
        if word:
            raise self.error(f"{word[:40]!r} follows {last}")

    def error(self, cause: str, remedy: str = "Correct the file.") -> EvgraphError:
        return EvgraphError(f"{self._path}, line {self._line}: {cause}. {remedy}")
