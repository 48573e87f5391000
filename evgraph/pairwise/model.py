"""The trained pairwise model: text > parse > mentions > pairs > confidences > chains."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from evgraph.document import Document
from evgraph.model import storage
from evgraph.model.analysis import Analysis
from evgraph.model.card import write_card
from evgraph.model.interface import Model, Source, checked_sources
from evgraph.pairwise.clustering.decoding import believed, decode
from evgraph.pairwise.clustering.explanation import Workings
from evgraph.pairwise.clustering.instance import TYPE, Instance
from evgraph.pairwise.clustering.links import Links
from evgraph.pairwise.recipe import PairwiseRecipe, Thresholds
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
        self._system, self._metadata, self._least = system, metadata, thresholds
        self._tuned = Thresholds(**metadata.thresholds)
        self._parser = Parser(system.recipe.pipeline)

    def pipe_parsed(
        self, sources: Iterable[Source], *, given_mentions: bool = False
    ) -> Iterator[tuple[Document, Parse]]:
        for document, parse in self._parse(sources):
            yield self._solve(document, parse, given_mentions).document, parse

    def analyse(self, source: Source, *, given_mentions: bool = False) -> Analysis:
        return self._solve(*next(self._parse([source])), given_mentions).analysis()

    def strongest_weights(self, count: int = 20) -> list[tuple[str, float]]:
        weights = (own for resolver in self._system.events for own in resolver.named_weights())
        return heapq.nlargest(count, weights, key=lambda own: abs(own[1]))

    def save(self, folder: str | Path) -> None:
        recipe, arrays = self._system.recipe, self._system.to_arrays()
        card = write_card(self.name, recipe.about, self._metadata)
        storage.write_model(Path(folder), self._metadata, recipe.model_dump(), arrays, card)

    def _parse(self, sources: Iterable[Source]) -> Iterator[tuple[Document, Parse]]:
        storage.check_pipeline(self.name, self._system.recipe.pipeline, self._metadata)
        return self._parser.parse(checked_sources(sources))

    def _solve(self, document: Document, parse: Parse, given: bool) -> Workings:
        recipe = self._system.recipe
        case = Instance.of(document, parse, recipe, given=given)
        system = self._system.shifted(self._tuned.given_shift) if given else self._system
        reading = case.reading(system)
        verdicts = system.verdicts(reading)
        judged, stated = Links.of(verdicts), case.stated_links()
        links = Links.join([stated, judged])
        final = offered = believed(links, recipe.chains)
        if recipe.chains.method != "bp":  # a stated link must not displace an anaphor's own best
            offered = Links.join([stated[stated.confidences == 0], judged])
        threshold = self._least.get("link", self._tuned.given_link if given else self._tuned.link)
        mentions = decode(case, offered, recipe.chains, threshold, self._least.get("trigger", 0.0))
        return Workings(recipe, case, reading, verdicts, links, final, threshold, mentions)


def load_pairwise(
    folder: Path, metadata: storage.Metadata, thresholds: Mapping[str, float]
) -> PairwiseModel:
    recipe = storage.read_stored_recipe(PairwiseRecipe, folder)
    arrays = storage.read_arrays(folder, metadata)
    try:
        return PairwiseModel(System.from_arrays(recipe, arrays), metadata, thresholds)
    except (KeyError, ValueError) as error:
        raise storage.damaged(folder, "its files do not belong together") from error
