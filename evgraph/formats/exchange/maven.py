"""MAVEN-ERE (Wang et al. 2022): its JSON Lines in, and submissions to its leaderboard out."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import BaseModel, StrictStr

from evgraph.document import Document, Mention, Span, by_position, name_of
from evgraph.errors import EvgraphError
from evgraph.files import replacing
from evgraph.formats.core.input_file import InputFile, OnError, ReadOutcome
from evgraph.formats.core.offsets import check_ids, checked_words
from evgraph.formats.core.records import (
    Label,
    Offset,
    SpanRecord,
    first_object,
    json_lines,
    parse_record,
)
from evgraph.formats.core.token_layout import bare_parse, spaced_text
from evgraph.formats.core.writer import Writer

SUBMISSION = "test_prediction.jsonl"
_ID_KEY = "maven_id"
_REMEDY = "Use MAVEN-ERE's files as they are published."
_TEMPORAL = ("BEFORE", "OVERLAP", "CONTAINS", "SIMULTANEOUS", "ENDS-ON", "BEGINS-ON")
_CAUSAL = ("CAUSE", "PRECONDITION")


class _Trigger(BaseModel):
    id: Label
    trigger_word: StrictStr | None = None
    sent_id: Offset
    offset: SpanRecord
    type: StrictStr | None = None


class _MavenEvent(BaseModel):
    type: StrictStr | None = None
    mention: list[_Trigger]


class _MavenArticle(BaseModel):
    id: Label
    title: StrictStr | None = None
    tokens: list[list[StrictStr]]
    events: list[_MavenEvent] | None = None
    event_mentions: list[_Trigger] | None = None


def recognises(file: InputFile) -> bool:
    keys = first_object(file).keys()
    has_text = file.options.text_field or "text" in keys
    return not has_text and "tokens" in keys and bool(keys & {"events", "event_mentions"})


def read(file: InputFile) -> Iterator[ReadOutcome]:
    return json_lines(file, _document)


def _document(line: str, number: int, file: InputFile) -> Document:
    place = f"{file}, line {number}"
    article = parse_record(file.checked(line, number), _MavenArticle, place, _REMEDY)
    text, spans = spaced_text(article.tokens)
    extra = {} if article.title is None else {"title": article.title}
    document = Document(
        text, id=article.id, language="en", gold_parse=bare_parse(spans), extra=extra
    )
    labelled: list[tuple[_Trigger, str | None, str | None]]
    if article.events is not None:
        labelled = [
            (trigger, event.type, str(chain))
            for chain, event in enumerate(article.events)
            for trigger in event.mention
        ]
    elif article.event_mentions is not None:
        labelled = [(trigger, trigger.type, None) for trigger in article.event_mentions]
    else:
        return document
    mentions = [_mention(*labels, text, spans, place) for labels in labelled]
    check_ids(mentions, place)
    document.mentions = by_position(mentions)
    return document


def _mention(
    trigger: _Trigger,
    kind: str | None,
    chain: str | None,
    text: str,
    spans: list[list[Span]],
    place: str,
) -> Mention:
    place, (first, after) = f"{place}, mention {trigger.id}", trigger.offset
    tokens = spans[trigger.sent_id] if 0 <= trigger.sent_id < len(spans) else []
    if not 0 <= first < after <= len(tokens):
        raise EvgraphError(
            f"{place}: sentence {trigger.sent_id} has no tokens {first} to {after}. {_REMEDY}"
        )
    start, end = tokens[first][0], tokens[after - 1][1]
    claimed = trigger.trigger_word
    if claimed and claimed.lower().split() == text[start:end].lower().split():
        claimed = None
    words = checked_words(text, [(start, end)], claimed, place, _REMEDY)
    attributes = {_ID_KEY: trigger.id}
    return Mention(start, end, words, kind, chain, id=trigger.id, attributes=attributes)


class SubmissionWriter(Writer):
    """The relations that evgraph does not predict are left empty."""

    def lines(self, document: Document, name: str) -> Iterator[str]:
        ids = [mention.attributes.get(_ID_KEY) for mention in document.mentions or []]
        if document.mentions is None or None in ids or len(set(ids)) < len(ids):
            raise EvgraphError(
                f"{name_of(document)} cannot go in a submission, which lists each of MAVEN-ERE's "
                "own mentions once. Resolve the corpus's file with --given-mentions."
            )
        chains = [[mention.attributes[_ID_KEY] for mention in chain] for chain in document.chains]
        yield json.dumps(
            {
                "id": name,
                "coreference": [chain for chain in chains if len(chain) > 1],
                "temporal_relations": {label: [] for label in _TEMPORAL},
                "causal_relations": {label: [] for label in _CAUSAL},
                "subevent_relations": [],
            }
        )


def write_archive(documents: Iterable[Document], path: Path, on_error: OnError) -> None:
    with (
        replacing(path) as scratch,
        ZipFile(scratch, "w", ZIP_DEFLATED) as archive,
        archive.open(SUBMISSION, "w") as file,
    ):
        SubmissionWriter().write(documents, file, on_error)
