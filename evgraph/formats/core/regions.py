"""`regions` as a comment or an attribute, in formats that have no place for them."""

import re
from collections.abc import Iterable

from evgraph.document import Span
from evgraph.errors import EvgraphError
from evgraph.formats.core.offsets import check_spans

ATTRIBUTE = "annotated_regions"
COMMENT = re.compile(rf"#\s*{ATTRIBUTE}\s*=(.*)")


def regions_comment(regions: Iterable[Span]) -> str:
    return f"# {ATTRIBUTE} = {regions_value(regions)}".rstrip()


def regions_value(regions: Iterable[Span]) -> str:
    return " ".join(f"{start},{end}" for start, end in regions)


def parse_regions(value: str | None, length: int, place: str) -> tuple[Span, ...] | None:
    if value is None:
        return None
    if not all(re.fullmatch(r"\d{1,9},\d{1,9}", pair) for pair in value.split()):
        raise EvgraphError(f"{place}: `{ATTRIBUTE}` must be pairs, such as 0,40 95,130.")
    numbers = [int(digits) for digits in re.findall(r"\d+", value)]
    spans = tuple(zip(numbers[::2], numbers[1::2], strict=True))
    check_spans(spans, length, f"{place}, {ATTRIBUTE}")
    return spans
