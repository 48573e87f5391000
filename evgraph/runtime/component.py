"""The spaCy component. spaCy imports this module whenever it starts, so the model waits for use."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

import evgraph
from evgraph.errors import EvgraphError

if TYPE_CHECKING:
    from evgraph.document import Mention
    from evgraph.model.interface import Model

_first_process: int | None = None


class EventChains:
    """Writes each event's mentions to `doc.spans`, under `PREFIX_1`, `PREFIX_2` and so on.

    A span's label is its event type. The group's `attrs` list the mentions' `probabilities`.
    """

    def __init__(self, source: str | Path, prefix: str) -> None:
        self._source, self._prefix = source, prefix

    @cached_property
    def _model(self) -> "Model":
        # Not sooner: `spacy.load` makes the component before it says where the saved model is.
        # Nor is it called `model`, which spaCy may read to see whether that is a neural network.
        return evgraph.load(self._source)

    def __call__(self, doc: Doc) -> Doc:
        _refuse_after_fork()
        chains = self._model(doc).chains
        for key in list(doc.spans):
            prefix, _, number = key.rpartition("_")
            if prefix == self._prefix and number.isdecimal():
                del doc.spans[key]
        for number, chain in enumerate(chains, 1):
            key = f"{self._prefix}_{number}"
            spans = [_span(doc, mention) for mention in chain]
            attrs = {"probabilities": [mention.probability for mention in chain]}
            doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs=attrs)
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the model itself, so that the pipeline outlives its folder or a new release."""
        self._model.save(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "EventChains":
        self._source = Path(path).absolute()
        self._model = evgraph.load(self._source)
        return self


@Language.factory(
    "evgraph", default_config={"model": "en-news", "prefix": "event"}, assigns=["doc.spans"]
)
def make_component(nlp: Language, name: str, model: str, prefix: str) -> EventChains:
    """Args:
    model: A shipped name, or a model's folder.
    prefix: What the keys in `doc.spans` start with.
    """
    return EventChains(model, prefix)


def _refuse_after_fork() -> None:
    """A fork copies none of JAX's threads, and the child would wait for them for ever."""
    global _first_process
    _first_process = _first_process or os.getpid()
    if _first_process != os.getpid():
        raise EvgraphError(
            "evgraph cannot run in a fork of a process where it has run already. Before using "
            "n_process, call multiprocessing.set_start_method('spawn')."
        )


def _span(doc: Doc, mention: "Mention") -> Span:
    # The tokens of a Doc that came without a parse may be longer than the model's.
    span = doc.char_span(mention.start, mention.end, mention.type or "", alignment_mode="expand")
    return cast(Span, span)
