"""`regions` as a comment, in the formats that have no place of their own for them."""

import re
from collections.abc import Iterable

from evgraph.document import Span
from evgraph.errors import EvgraphError

COMMENT = re.compile(r"#\s*annotated_regions\s*=(.*)")


def regions_comment(regions: Iterable[Span]) -> str:
    return " ".join(["# annotated_regions =", *(f"{start},{end}" for start, end in regions)])


def parse_regions(value: str, place: str) -> tuple[Span, ...]:
    """The spans that follow the comment's equals sign."""
    if not all(re.fullmatch(r"\d{1,9},\d{1,9}", pair) for pair in value.split()):
        raise EvgraphError(f"{place}: these are not regions. Write pairs such as 0,40 95,130.")
    numbers = [int(digits) for digits in re.findall(r"\d+", value)]
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))
