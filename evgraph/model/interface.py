"""What every model can do, whichever system is behind it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from evgraph.document import Correction, Document, Span
from evgraph.errors import EvgraphError
from evgraph.forks import require_jax
from evgraph.model.analysis import Analysis, Explanation

if TYPE_CHECKING:
    from jax import Array
    from spacy.tokens import Doc

    from evgraph.graph.factor_graph import FactorGraph
    from evgraph.model.notes import Notes
    from evgraph.model.storage import Metadata

Source: TypeAlias = "str | Document | Doc"
Solver = Callable[[Document], tuple[Analysis, Callable[[], "Notes"]]]
"""Takes one text under any corrections."""


class Model(ABC):
    """Finds events and their chains. Get one from `evgraph.load` or `evgraph.train`.

    Attributes:
        name: The name in its recipe.
        types: The event types that it predicts.
        metadata: What its `model.json` holds.
        across: The weights of its graph across documents, if it has any.
    """

    name: str
    types: tuple[str, ...]
    metadata: "Metadata"
    across: Mapping[str, Any] = {}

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
        document._analyse = partial(self.analyse, source, given_mentions=given_mentions)
        return document

    def explain(
        self,
        source: Source,
        span: Span,
        antecedent: Span | None = None,
        *,
        task: str | None = None,
        given_mentions: bool = False,
    ) -> Explanation:
        """Why a span is or is not an event or, with `antecedent`, why the two are linked or not.

        With `task`, it is why that task chose as it did for the span.
        """
        return self.analyse(source, given_mentions=given_mentions).explain(span, antecedent, task)

    @abstractmethod
    def analyse(self, source: Source, *, given_mentions: bool = False) -> Analysis:
        """The result for one source, with all that led to it."""

    @abstractmethod
    def solver(self, document: Document, *, given_mentions: bool = False) -> Solver:
        """It reads the text once, so that each further correction is quick."""

    def strongest_weights(self, count: int = 20) -> list[tuple[str, float]]:
        """The names and values of the weights that are furthest from zero."""
        raise EvgraphError(f"{self.name} has no named weights. Ask about a span instead.")

    def __repr__(self) -> str:
        return f"<evgraph model {self.name!r}: {', '.join(self.types)}>"

    def pipe(
        self, sources: Iterable[Source], *, given_mentions: bool = False
    ) -> Iterator[Document]:
        """Resolve many sources, in order, holding only a few at a time.

        They may be a data frame with a column `text`, or one column. An empty cell has no events.
        """
        return (own for own, _ in self.pipe_noted(sources, given_mentions=given_mentions))

    def graph(self, source: Source, *, given_mentions: bool = False) -> "FactorGraph":
        """The factor graph that inference runs on."""
        return self.analyse(source, given_mentions=given_mentions).graph

    @abstractmethod
    def pipe_noted(
        self, sources: Iterable[Source], *, given_mentions: bool = False
    ) -> Iterator[tuple[Document, Callable[[], "Notes"]]]:
        """As `pipe`, with the way to each result's notes."""

    @abstractmethod
    def save(self, folder: str | Path) -> None:
        """Write the model and its card to a folder that is new, empty or holds a model."""

    def example(self, source: Source, *, given_mentions: bool = False) -> Any:
        """A document for `potentials` and `loss`: a pytree, padded to its size class.

        Its mentions, or else its corrections, are what is observed. Pruning happens here, under
        the model's present weights.
        """
        raise self._not_differentiable()

    @property
    def params(self) -> dict[str, Any]:
        """A copy of the weights, as a pytree of JAX arrays."""
        raise self._not_differentiable()

    def potentials(self, params: dict[str, Any], example: Any) -> "Array":
        """`[cell]`, the flat log-potentials of `example.packed`. A pure function."""
        raise self._not_differentiable()

    def loss(
        self,
        params: dict[str, Any],
        example: Any,
        *,
        iterations: int | None = None,
        unroll: bool = False,
    ) -> "Array":
        """The softmax-margin loss of the potentials. A pure function.

        Args:
            iterations: Sweeps of belief propagation, in place of the recipe's.
            unroll: Differentiate through the sweeps, as in `softmax_margin`.
        """
        raise self._not_differentiable()

    def with_params(self, params: dict[str, Any]) -> "Model":
        """A model with these weights, the same thresholds, and no figures on its card."""
        raise self._not_differentiable()

    def _not_differentiable(self) -> EvgraphError:
        return EvgraphError(f"{self.name} cannot be trained by gradients. Use a joint model.")


def checked_sources(sources: Iterable[Source]) -> Iterator["Document | Doc"]:
    """The sources, with each string, and each row of a data frame or column, as a Document."""
    from spacy.tokens import Doc

    from evgraph.formats import read
    from evgraph.formats.articles.frames import as_frame, is_column
    from evgraph.formats.core.user_keys import is_missing

    require_jax()
    if isinstance(sources, str | Document | Doc):
        raise TypeError("pipe takes many texts. For one, call the model: model(text).")
    if isinstance(sources, Mapping):
        raise TypeError("pipe would take a dictionary's keys for texts. Pass its values().")
    may_be_missing = is_column(sources)
    for number, source in enumerate(sources if as_frame(sources) is None else read(sources)):
        if may_be_missing and is_missing(source):
            source = ""
        if not isinstance(source, str | Document | Doc):
            kind = type(source).__name__
            fault = f"is the missing value {source}" if is_missing(source) else "is at fault"
            raise TypeError(
                f"Expected a str, a Document or a spaCy Doc, not {kind}. Item {number} {fault}."
            )
        yield Document(source) if isinstance(source, str) else source
