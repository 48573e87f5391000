"""Running spaCy over documents, in bounded batches."""

import logging
import re
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from spacy.tokens import Doc

from evgraph.document import Document, name_of
from evgraph.errors import EvgraphError
from evgraph.formats.core.offsets import check_spans
from evgraph.headway import noting
from evgraph.text.languages import readable
from evgraph.text.normalise import normalised_pieces
from evgraph.text.parse import Parse, join_parses
from evgraph.text.pieces import Piece, compose
from evgraph.text.pipelines import load_pipeline

LONGEST_TEXT = 1_000_000
"""In characters."""

_BATCH_CHARACTERS = 3000  # larger batches take more memory and no less time

log = logging.getLogger(__name__)

_parses: weakref.WeakValueDictionary[tuple, Parse] = weakref.WeakValueDictionary()
_one_at_a_time = threading.Lock()  # spaCy does not promise that threads can share a pipeline


class Parser:
    """Parses documents with one spaCy pipeline, which is loaded on first use.

    Text that is plainly in another language is left out, with a warning.
    """

    def __init__(self, pipeline: str) -> None:
        self._pipeline = pipeline

    def parse(self, sources: Iterable[Document | Doc]) -> Iterator[tuple[Document, Parse]]:
        """Each source as a Document, with its parse. A spaCy Doc keeps a usable parse."""
        waiting: list[tuple[Document, list[Piece], Doc | None]] = []
        characters = 0
        for source in sources:
            document = Document(source.text) if isinstance(source, Doc) else source
            pieces = self._pieces(document)
            if isinstance(source, Doc) and _is_usable(source, pieces, self._language):
                waiting.append((document, [Piece.verbatim(document.text)], source))
            else:
                waiting.append((document, pieces, None))
            characters += len(document.text) + 100
            if characters >= _BATCH_CHARACTERS:
                yield from self._finish(waiting)
                waiting, characters = [], 0
        yield from self._finish(waiting)

    def parse_cached(self, document: Document) -> Parse:
        """The parse of a document, kept in memory for as long as the document is."""
        regions = document.regions and tuple((start, end) for start, end in document.regions)
        vocab = load_pipeline(self._pipeline).vocab
        key = id(vocab), document.text, regions, document.language, document.skeleton
        if (parse := _parses.get(key)) is None:
            parse = _parses[key] = next(self.parse([document]))[1]
        weakref.finalize(document, id, parse)  # which holds on to it until then
        return parse

    @property
    def _language(self) -> str:
        return load_pipeline(self._pipeline).meta["lang"]

    def _pieces(self, document: Document) -> list[Piece]:
        _check_text(document)
        pieces = normalised_pieces(document.text, document.regions, self._language)
        if document.language == self._language:
            return pieces
        pieces, problem = readable(pieces, self._language)
        if problem:
            log.warning("%s %s", name_of(document), problem)
        return pieces

    def _finish(
        self, waiting: Sequence[tuple[Document, list[Piece], Doc | None]]
    ) -> Iterator[tuple[Document, Parse]]:
        parsed = self._run([piece for _, part, doc in waiting if doc is None for piece in part])
        for document, pieces, doc in waiting:
            docs = [next(parsed) for _ in pieces] if doc is None else [self._adopt(doc)]
            yield document, join_parses(docs, pieces, load_pipeline(self._pipeline).vocab)

    def _run(self, pieces: Sequence[Piece]) -> Iterator[Doc]:
        batch: list[str] = []
        characters, total = 0, sum(len(piece.text) for piece in pieces)
        for number, piece in enumerate(noting(pieces, total, "parsed"), 1):
            batch.append(piece.text)
            characters += len(piece.text)
            if characters >= _BATCH_CHARACTERS or number == len(pieces):
                with _one_at_a_time:
                    docs = list(load_pipeline(self._pipeline).pipe(batch, batch_size=len(batch)))
                yield from map(_with_small_tensor, docs)
                batch, characters = [], 0

    def _adopt(self, doc: Doc) -> Doc:
        """A copy of a user's Doc with this pipeline's tensor, which is what a model learnt from."""
        nlp = load_pipeline(self._pipeline)
        copy = Doc(nlp.vocab).from_bytes(doc.to_bytes(exclude=["tensor", "user_data"]))
        with _one_at_a_time:
            return _with_small_tensor(nlp.get_pipe("tok2vec")(copy))


def _with_small_tensor(doc: Doc) -> Doc:
    doc.tensor = doc.tensor.astype(np.float16)
    return doc


def _is_usable(doc: Doc, pieces: Sequence[Piece], language: str) -> bool:
    """Whether a Doc has a parse, of the same words as its cleaned text has."""
    layers = ["DEP", "TAG", "POS"] + ([] if language == "zh" else ["LEMMA"])
    if not (len(doc) and doc.lang_ == language and all(map(doc.has_annotation, layers))):
        return False
    words = re.compile(r"\w" if language == "zh" else r"\w+").findall
    return words(compose(doc.text)) == words(compose(" ".join(piece.text for piece in pieces)))


def _check_text(document: Document) -> None:
    name = name_of(document)
    if document.skeleton:
        raise EvgraphError(f"{name} has annotations but no text. Name its folder with --sources.")
    check_spans(document.regions or (), len(document.text), f"{name}, regions")
    if len(document.text) > LONGEST_TEXT:
        raise EvgraphError(
            f"{name} has {len(document.text):,} characters, and the limit is {LONGEST_TEXT:,}. "
            "Split it: chains are found within one document."
        )
