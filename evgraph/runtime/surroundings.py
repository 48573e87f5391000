"""What a spreadsheet shows beside a mention: its sentence, and the names and dates in that."""

from collections import defaultdict
from dataclasses import replace

from evgraph.document import Document
from evgraph.model.notes import Notes

_COLUMNS = dict.fromkeys(
    ("PERSON", "NORP", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "EVENT"), "names"
) | dict.fromkeys(("DATE", "TIME"), "dates")


def with_surroundings(document: Document, notes: Notes) -> Document:
    """Each mention gains `sentence`, `names` and `dates` in its `extra`."""
    if not notes.sentences:
        return document

    def words(start: int, end: int) -> str:
        return " ".join(document.text[start:end].split())

    found: dict[tuple[int, str | None], dict[str, None]] = defaultdict(dict)
    for start, end, kind in notes.entities:
        found[notes.sentence_at(start), _COLUMNS.get(kind)][words(start, end)] = None
    mentions = []
    for mention in document.mentions or []:
        sentence = notes.sentence_at(mention.start)
        around = {column: list(found[sentence, column]) for column in ("names", "dates")}
        extra = mention.extra | {"sentence": words(*notes.sentences[sentence])} | around
        mentions.append(replace(mention, extra=extra))
    return replace(document, mentions=mentions)
