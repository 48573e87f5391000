"""What every model can do, whichever system is behind it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from evgraph.document import Document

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

    def __call__(self, source: Source, *, given_mentions: bool = False) -> Document:
        """A new Document with the events of a text, a Document or a spaCy Doc.

        With `given_mentions`, the Document's own mentions are linked, and no others are sought.
        """
        return next(self.pipe([source], given_mentions=given_mentions))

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
