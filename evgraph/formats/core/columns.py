"""What all tables share: finding the header and its columns, and making a document of a row."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from evgraph.document import Document, MadeUpId, int_if_whole
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import ReadOptions
from evgraph.formats.core.user_keys import joined, key_named, keys_named, take_date

MOST_TITLE_ROWS = 20


class NoSuchColumn(EvgraphError):
    pass


class Header(NamedTuple):
    """A table's column names, and the places of the text and the id among them."""

    names: list[str]
    text: list[int]
    id: int | None

    @classmethod
    def of(cls, header: Sequence[Any], options: ReadOptions, place: str) -> Self:
        names = _names(header)
        for name, count in Counter(names).items():
            if name and count > 1:
                raise EvgraphError(
                    f"{place}: {count} columns are named {name!r}. Rename all but one."
                )
        text_field = options.text_field or "text"
        wanted = {"text": text_field, "id": options.id_field, "date": options.date_field}
        for option, field in wanted.items():
            if field and not (keys_named if option == "text" else key_named)(names, field):
                raise cls.missing(names, option, field, place)
        texts, id_name = keys_named(names, text_field), key_named(names, options.id_field or "id")
        return cls(names, list(map(names.index, texts)), names.index(id_name) if id_name else None)

    @staticmethod
    def missing(header: Sequence[Any], option: str, field: str, place: str) -> NoSuchColumn:
        found = ", ".join(repr(name[:40]) for name in _names(header[:20])) or "none"
        return NoSuchColumn(
            f"{place}: there is no column {field!r}; the columns are {found}. "
            f"Name the right one with --{option}-field."
        )

    @property
    def are_results(self) -> bool:
        """Whether evgraph wrote this table, in which `text` is a mention's words."""
        return self.names[:4] == ["document", "start", "end", "text"]

    def is_data(self, cells: Sequence[Any]) -> bool:
        """False for an empty row, and for the header, which tables that were joined repeat."""
        return (
            count_filled(cells) > 0
            and [name.strip('\ufeff" ') for name in _names(cells)] != self.names
        )

    def document(
        self, cells: Sequence[Any], default_id: str, options: ReadOptions, place: str
    ) -> Document:
        """A row's cells are values that JSON can hold. A missing text is an empty one."""
        for column in self.text:
            if isinstance(cells[column], list | dict):
                raise EvgraphError(
                    f"{place}: the column {self.names[column]!r} holds a list, not a text. "
                    "Join its parts, or name another with --text-field."
                )
        extra = {
            name or f"column_{column + 1}": cell
            for column, (name, cell) in enumerate(zip(self.names, cells, strict=False))
            if column != self.text[-1]
            and (name or count_filled([cell]))
            and not (column == self.id and name.lower() == "id")
        }
        document = Document(joined([_as_text(cells[at]) for at in self.text]), extra=extra)
        document.id = (self.id is not None and _as_text(cells[self.id]).strip()) or MadeUpId(
            default_id
        )
        take_date(document, options, place)
        return document


def count_filled(cells: Sequence[Any]) -> int:
    return sum(bool(name) for name in _names(cells))


def is_header(cells: Sequence[Any], widest_above: int, options: ReadOptions) -> bool:
    """A title is narrower than the header. So a row of data with the cell `text` is not one."""
    has_text = bool(keys_named(_names(cells), options.text_field or "text"))
    return has_text and count_filled(cells) > widest_above


def _names(cells: Sequence[Any]) -> list[str]:
    return [_as_text(cell).strip() for cell in cells]


def _as_text(cell: Any) -> str:
    return "" if cell is None else str(int_if_whole(cell))
