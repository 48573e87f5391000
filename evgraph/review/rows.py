"""Changes to the table of incidents. Each gives the reviews that are to be written."""

import re
from collections.abc import Sequence
from dataclasses import replace

from evgraph.across.incidents.cells import COLUMNS
from evgraph.across.incidents.reviews import FACTS, RowReview
from evgraph.across.incidents.table import Incidents
from evgraph.across.profiles import days_of
from evgraph.errors import EvgraphError
from evgraph.tables.rows import Cell, Row

Changes = dict[str, RowReview | None]


def edited(incidents: Incidents, name: str, column: str, text: str) -> Changes:
    review = _current(incidents, name)
    cells = review.cells | {column: _cell(column, text.strip())}
    return {name: replace(review, cells=cells, edited=sorted({*review.edited, column}))}


def verified(incidents: Incidents, row: Row, own: Row) -> Changes:
    """`row` is what the user sees, and `own` is the model's."""
    review = _current(incidents, row.id)
    cells, seen = ({column: one[column] for column in FACTS} for one in (row, own))
    return {row.id: replace(review, cells=cells, seen=seen, verified_members=review.members)}


def unverified(incidents: Incidents, name: str) -> Changes:
    return {name: _only_edits(_current(incidents, name))}


def merged(incidents: Incidents, name: str, other: str) -> Changes:
    """The first row keeps its id, unless only the other is verified. The edits of both are kept."""
    if name == other:
        raise EvgraphError("Choose another row to merge this one with.")
    kept, gone = (_current(incidents, one) for one in (name, other))
    if kept.seen is None and gone.seen is not None:
        return merged(incidents, other, name)
    edits = _only_edits(gone).cells
    differing = [at for at, cell in edits.items() if kept.cells.get(at, cell) != cell]
    if clashes := [column for column in differing if column in kept.edited]:
        raise EvgraphError(
            f"You have given these rows another {clashes[0]}. Make them agree first."
        )
    kept = _only_edits(kept) if differing else kept
    review = replace(
        kept,
        members=list(dict.fromkeys([*kept.members, *gone.members])),
        cells=kept.cells | edits,
        edited=sorted({*kept.edited, *edits}),
        apart=sorted({*kept.apart, *gone.apart} - {name, other}),
    )
    return {name: review, other: None}


def split(incidents: Incidents, name: str, keys: Sequence[str]) -> Changes:
    """The reports with these keys become a row of their own."""
    review = _current(incidents, name)
    present = {member.key for member in incidents.members[name]}
    if not (keys and set(keys) < present):
        raise EvgraphError("Choose some of the row's articles to split off, but not all.")
    new = next((key for key in keys if key not in incidents.members), keys[0])
    while new in incidents.members:
        new += "+"
    staying = [key for key in review.members if key not in keys]
    return {name: replace(review, members=staying), new: RowReview(list(keys), apart=[name])}


def kept_apart(incidents: Incidents, name: str, other: str) -> Changes:
    review = _current(incidents, name)
    return {name: replace(review, apart=[*review.apart, other]), other: _current(incidents, other)}


def _only_edits(review: RowReview) -> RowReview:
    cells = {column: review.cells[column] for column in review.edited}
    return replace(review, cells=cells, seen=None, verified_members=[])


def _current(incidents: Incidents, name: str) -> RowReview:
    """With the row's present members, which from now on stay in it."""
    review = incidents.reviews.get(name, RowReview([]))
    keys = [*review.members, *(member.key for member in incidents.members[name])]
    return replace(review, members=list(dict.fromkeys(keys)))


def _cell(column: str, text: str) -> Cell:
    if column not in FACTS:
        raise EvgraphError(f"{column} cannot be edited. These can: {', '.join(FACTS)}.")
    if COLUMNS[column] is list:
        return [part.strip() for part in text.split(";") if part.strip()]
    if not text:
        if column == "label":
            raise EvgraphError("A row needs a label.")
        return None
    if COLUMNS[column] is int:
        if not re.fullmatch(r"[0-9]{1,9}|[0-9]{1,3}(,[0-9]{3}){1,2}", text):
            raise EvgraphError(f"{column} is a whole number, or empty if it is not known.")
        return int(text.replace(",", ""))
    if column == "date" and days_of(text)[0] is None:
        raise EvgraphError("Write the date as 2024-03-04, 2024-03 or 2024, or leave it empty.")
    return text
