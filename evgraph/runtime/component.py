"""The spaCy component. spaCy imports this module whenever it starts, so the model waits for use."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from evgraph.forks import jax_is_lost
from evgraph.model.shipped import DEFAULT_MODEL
from evgraph.version import __version__

if TYPE_CHECKING:
    from evgraph.document import Argument, Mention
    from evgraph.model.interface import Model
    from evgraph.runtime.processes import WorkerProcess


class EventChains:
    """Writes each event's mentions to `doc.spans`, under `PREFIX_1`, `PREFIX_2` and so on.

    A span's label is its event type. The group's `attrs` list the mentions' `probabilities`,
    `attributes`, `saliences` and `arguments`, the last as JSON Lines has them.
    """

    def __init__(self, source: str, prefix: str) -> None:
        self._source, self._prefix = source, prefix
        self._helpers: dict[int, WorkerProcess] = {}

    @cached_property
    def _files(self) -> dict[str, bytes]:
        # Not sooner: `spacy.load` makes the component before it says where the saved model is.
        from evgraph.runtime.model_files import read_files

        return read_files(self._source)

    @cached_property
    def _model(self) -> "Model":
        # It is not called `model`, which spaCy may read to see whether that is a neural network.
        from evgraph.runtime.model_files import load_files

        return load_files(self._files, self._source)

    def __call__(self, doc: Doc) -> Doc:
        chains = self._chains_from_helper(doc) if jax_is_lost() else self._model(doc).chains
        for key in list(doc.spans):
            prefix, _, number = key.rpartition("_")
            if prefix == self._prefix and number.isdecimal():
                del doc.spans[key]
        for number, chain in enumerate(chains, 1):
            key = f"{self._prefix}_{number}"
            spans = [_span(doc, mention) for mention in chain]
            attrs = {
                "probabilities": [mention.probability for mention in chain],
                "attributes": [mention.attributes for mention in chain],
                "saliences": [mention.salience for mention in chain],
                "arguments": [list(map(_record, mention.arguments or ())) for mention in chain],
            }
            doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs=attrs)
        return doc

    def _chains_from_helper(self, doc: Doc) -> "list[list[Mention]]":
        """`n_process` forks, and a child that has lost JAX starts a process that has not."""
        from evgraph.runtime import worker
        from evgraph.runtime.batches import Job
        from evgraph.runtime.processes import WorkerProcess

        if os.getpid() not in self._helpers:
            parcel = worker.Parcel.of(Job(self._source), self._files)
            self._helpers[os.getpid()] = WorkerProcess(parcel)
        request = doc.lang_, doc.to_bytes(exclude=["tensor", "user_data", "spans"])
        chains, warnings = self._helpers[os.getpid()](worker.chains, request)
        worker.Relay().warn(warnings)
        return chains

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key != "_model"}
        return state | {"_helpers": {}}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The model itself, so that the pipeline outlives its folder or a new release."""
        from evgraph.runtime.model_files import pack

        return pack(self._files)

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> "EventChains":
        from evgraph.runtime.model_files import unpack

        return self._with_files(unpack(content))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._model.save(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "EventChains":
        from evgraph.runtime.model_files import read_files

        self._source = str(path)
        return self._with_files(read_files(Path(path)))

    def _with_files(self, files: dict[str, bytes]) -> "EventChains":
        from evgraph.runtime.model_files import load_files

        self._model = load_files(files, self._source)
        self._files, self._helpers = files, {}
        return self


@Language.factory(
    "evgraph", default_config={"model": DEFAULT_MODEL, "prefix": "event"}, assigns=["doc.spans"]
)
def make_component(nlp: Language, name: str, model: str, prefix: str) -> EventChains:
    """Args:
    model: A shipped name, or a model's folder.
    prefix: What the keys in `doc.spans` start with.
    """
    # `spacy package` finds a factory's package only if setuptools built that.
    requirements = nlp.meta.get("requirements", [])
    if not any(line.startswith("evgraph") for line in requirements):
        nlp.meta["requirements"] = [*requirements, f"evgraph>={__version__}"]
    return EventChains(model, prefix)


def _record(argument: "Argument") -> dict[str, Any]:
    return {key: value for key, value in vars(argument).items() if value not in (None, {})}


def _span(doc: Doc, mention: "Mention") -> Span:
    # The tokens of a Doc that came without a parse may be longer than the model's.
    span = doc.char_span(mention.start, mention.end, mention.type or "", alignment_mode="expand")
    return cast(Span, span)
