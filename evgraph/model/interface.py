"""What every model can do, whichever system is behind it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from evgraph.document import Correction, Document, Span
from evgraph.model.analysis import Analysis, Explanation, remember

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from evgraph.graph.factor_graph import FactorGraph

Source: TypeAlias = "str | Document | Doc"


class Model(ABC):
    """Finds events and their chains. Get one from `evgraph.load` or `evgraph.train`.

    Attributes:
        name: The name in its recipe.
        types: The event types that it predicts.
    """

    name: str
    types: tuple[str, ...]

    def __call__(
        self,
        source: Source,
        *,
        given_mentions: bool = False,
        corrections: Iterable[Correction] = (),
    ) -> Document:
        """A new Document with the events of a text, a Document or a spaCy Doc.

        With `given_mentions`, the Document's own mentions are linked, and no others are sought.
        `corrections` are added to the Document's own, and the result obeys them all.
        """
        if corrections := tuple(corrections):
            if not isinstance(source, Document):
                source = Document(source if isinstance(source, str) else source.text)
            source = replace(source, corrections=(*source.corrections, *corrections))
        document = next(self.pipe([source], given_mentions=given_mentions))
        remember(document, partial(self.analyse, source, given_mentions=given_mentions))
        return document

    def explain(
        self,
        source: Source,
        span: Span,
        antecedent: Span | None = None,
        *,
        given_mentions: bool = False,
    ) -> Explanation:
        """Why a span is or is not an event or, with `antecedent`, why the two are linked or not."""
        return self.analyse(source, given_mentions=given_mentions).explain(span, antecedent)

    def analyse(self, source: Source, *, given_mentions: bool = False) -> Analysis:
        """The result for one source, with all that led to it."""
        raise NotImplementedError(f"{self.name} does not show its workings.")

    def strongest_weights(self, count: int = 20) -> list[tuple[str, float]]:
        """The names and values of the weights that are furthest from zero."""
        raise NotImplementedError(f"{self.name} has no named weights.")

    def __repr__(self) -> str:
        return f"<evgraph model {self.name!r}: {', '.join(self.types)}>"

    @abstractmethod
    def pipe(
        self, sources: Iterable[Source], *, given_mentions: bool = False
    ) -> Iterator[Document]:
        """Resolve many sources, in order, holding only a few at a time."""

    @abstractmethod
    def graph(self, source: Source, *, given_mentions: bool = False) -> "FactorGraph":
        """The factor graph that inference runs on."""

    @abstractmethod
    def save(self, folder: str | Path) -> None:
        """Write the model and its card to a folder that is new, empty or holds a model."""
