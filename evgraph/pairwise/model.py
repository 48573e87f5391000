"""The trained pairwise model: text > parse > mentions > pairs > confidences > chains."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from evgraph.document import Document
from evgraph.model import storage
from evgraph.model.analysis import Analysis
from evgraph.model.card import write_card
from evgraph.model.interface import Model, Solver, Source, checked_sources
from evgraph.model.notes import Notes, take_notes
from evgraph.pairwise.clustering.explanation import Resolution
from evgraph.pairwise.mentions.instance import TYPE, Instance
from evgraph.pairwise.recipe import LinkThresholds, PairwiseRecipe
from evgraph.pairwise.resolvers.system import System
from evgraph.text.parse import Parse
from evgraph.text.parser import Parser


class PairwiseModel(Model):
    """Chen et al.'s model, as one recipe sets it up.

    Args:
        thresholds: The user's least probabilities for a mention (`trigger`) and a `link`.
    """

    def __init__(
        self, system: System, metadata: storage.Metadata, thresholds: Mapping[str, float]
    ) -> None:
        self.name, self.types = system.recipe.name, (TYPE,)
        self._system, self.metadata, self._least = system, metadata, thresholds
        self._tuned = LinkThresholds(**metadata.thresholds)
        self._parser = Parser(system.recipe.pipeline)

    def pipe_noted(
        self, sources: Iterable[Source], *, given_mentions: bool = False
    ) -> Iterator[tuple[Document, Callable[[], Notes]]]:
        for document, parse in self._parse(sources):
            result = self._solve(document, parse, given_mentions).document
            yield result, partial(take_notes, result, parse, {})

    def analyse(self, source: Source, *, given_mentions: bool = False) -> Analysis:
        return self._solve(*next(self._parse([source])), given_mentions).analysis()

    def solver(self, document: Document, *, given_mentions: bool = False) -> Solver:
        _, parse = next(self._parse([document]))

        def solve(corrected: Document) -> tuple[Analysis, Callable[[], Notes]]:
            analysis = self._solve(corrected, parse, given_mentions).analysis()
            return analysis, partial(take_notes, analysis.document, parse, {})

        return solve

    def strongest_weights(self, count: int = 20) -> list[tuple[str, float]]:
        weights = (named for resolver in self._system.events for named in resolver.named_weights())
        return heapq.nlargest(count, weights, key=lambda named: abs(named[1]))

    def save(self, folder: str | Path) -> None:
        recipe, arrays = self._system.recipe, self._system.to_arrays()
        card = write_card(self.name, recipe.about, self.metadata)
        storage.write_model(Path(folder), self.metadata, recipe.model_dump(), arrays, card)

    def _parse(self, sources: Iterable[Source]) -> Iterator[tuple[Document, Parse]]:
        storage.check_pipeline(self.name, self._system.recipe.pipeline, self.metadata)
        return self._parser.parse(checked_sources(sources))

    def _solve(self, document: Document, parse: Parse, given: bool) -> Resolution:
        system = self._system.shifted(self._tuned.given_shift) if given else self._system
        threshold = self._least.get("link", self._tuned.given_link if given else self._tuned.link)
        instance = Instance(document, parse, system.recipe, given=given)
        return Resolution(system, instance, threshold, self._least.get("trigger", 0.0))


def load_pairwise(
    folder: Path, metadata: storage.Metadata, thresholds: Mapping[str, float]
) -> PairwiseModel:
    recipe = storage.read_stored_recipe(PairwiseRecipe, folder)
    arrays = storage.read_arrays(folder, metadata)
    try:
        return PairwiseModel(System.from_arrays(recipe, arrays), metadata, thresholds)
    except (KeyError, ValueError) as error:
        raise storage.damaged(folder, "its files do not belong together") from error
