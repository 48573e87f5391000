"""The trained joint model: text > parse > candidates > graph > beliefs > chains."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.graph.factor_graph import FactorGraph
from evgraph.joint.annotation import annotate
from evgraph.joint.blueprint import Blueprint
from evgraph.joint.candidates import CandidateFinder
from evgraph.joint.decoding import decode, infer, link_given
from evgraph.joint.features.spans import Passage, UserAttribute
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.features.table import KeyTable
from evgraph.joint.lexicon import Lexicon
from evgraph.joint.proposer import Proposer
from evgraph.joint.recipe import JointRecipe, Thresholds
from evgraph.model import storage
from evgraph.model.card import write_card
from evgraph.model.evaluation import require_mentions
from evgraph.model.interface import Model, Source
from evgraph.model.recipes import read_recipe
from evgraph.text.parse import Parse
from evgraph.text.parser import Parser
from evgraph.text.pipelines import pipeline_version


class JointModel(Model):
    """Lu and Ng's model, as one recipe sets it up.

    Args:
        names: For each table of weights, the readable names of its rows, as lines of UTF-8.
        attributes: The functions behind the `user.` attributes of the recipe's templates.
    """

    def __init__(
        self,
        finder: CandidateFinder,
        weights: KeyTable,
        names: Mapping[str, NDArray[np.uint8]],
        metadata: storage.Metadata,
        attributes: Mapping[str, UserAttribute],
    ) -> None:
        check_attributes(finder.recipe, attributes)
        self.name, self.types = finder.recipe.name, finder.types
        self._finder, self._weights, self._names = finder, weights, names
        self._metadata, self._attributes = metadata, attributes
        self._thresholds = Thresholds(**metadata.thresholds)
        self._parser = Parser(finder.recipe.pipeline)

    def pipe(
        self, sources: Iterable[Source], *, given_mentions: bool = False
    ) -> Iterator[Document]:
        if isinstance(sources, str | Document | Doc):
            raise TypeError("pipe takes many texts. For one, call the model: model(text).")
        for document, parse in self._parser.parse(map(_as_document, sources)):
            blueprint = self._blueprint(document, parse, given_mentions)
            graph = blueprint.graph(blueprint.log_potentials(self._weights))
            packed = blueprint.pack(graph)
            verdicts = infer(blueprint, packed, packed.flatten(graph.log_potentials))
            if given_mentions:
                mentions = link_given(document, verdicts, self._thresholds)
            else:
                mentions = decode(document.text, verdicts, self._thresholds)
            yield replace(document, mentions=mentions, extra=dict(document.extra))

    def graph(self, source: Source, *, given_mentions: bool = False) -> FactorGraph:
        document, parse = next(self._parser.parse([_as_document(source)]))
        blueprint = self._blueprint(document, parse, given_mentions)
        return blueprint.graph(blueprint.log_potentials(self._weights))

    def save(self, folder: str | Path) -> None:
        finder, recipe = self._finder, self._finder.recipe
        arrays = self._weights.to_arrays("graph") | finder.lexicon.to_arrays()
        arrays |= finder.proposer.to_arrays() if finder.proposer else {}
        arrays |= {f"{table}.names": names for table, names in self._names.items()}
        card = write_card(self.name, recipe.about, self._metadata)
        storage.write_model(Path(folder), self._metadata, recipe.model_dump(), arrays, card)

    def _blueprint(self, document: Document, parse: Parse, given_mentions: bool) -> Blueprint:
        if (found := pipeline_version(self._finder.recipe.pipeline)) != self._metadata.pipeline:
            raise EvgraphError(
                f"{self.name} learnt from the vectors of spaCy's {self._metadata.pipeline}, not "
                f"{found}. Install that version, or train the model again."
            )
        passage = Passage(document.text, Syntax(parse), self._attributes)
        if given_mentions:
            require_mentions(document, "linking given mentions")
            candidates = self._finder.given(annotate(passage, document, self.types))
        else:
            candidates = self._finder.find(passage)
        return Blueprint(candidates, self._finder.recipe, self.types)


def load_joint(
    folder: Path, metadata: storage.Metadata, attributes: Mapping[str, UserAttribute]
) -> JointModel:
    recipe = read_recipe(JointRecipe, folder / storage.RECIPE_FILE)
    arrays = storage.read_arrays(folder, metadata)
    try:
        proposer = Proposer.from_arrays(arrays) if recipe.candidates.source == "proposer" else None
        lexicon, weights = Lexicon.from_arrays(arrays), KeyTable.from_arrays(arrays, "graph")
        Thresholds(**metadata.thresholds)
    except (KeyError, ValueError) as error:
        raise storage.damaged(folder, "its files do not belong together") from error
    if lexicon.types.values.shape[1] != len(metadata.types):
        raise storage.damaged(folder, "its event types do not match its weights")
    finder = CandidateFinder(recipe, tuple(metadata.types), lexicon, proposer)
    names = {
        key.removesuffix(".names"): own for key, own in arrays.items() if key.endswith(".names")
    }
    return JointModel(finder, weights, names, metadata, attributes)


def check_attributes(recipe: JointRecipe, attributes: Mapping[str, UserAttribute]) -> None:
    if missing := sorted(recipe.user_attributes - set(attributes)):
        raise EvgraphError(
            f"The templates of {recipe.name!r} use user.{missing[0]}, which is a Python function. "
            f"Pass it to evgraph.train and evgraph.load as attributes={{{missing[0]!r}: function}}."
        )


def _as_document(source: Source) -> Document | Doc:
    if isinstance(source, str):
        return Document(source)
    if not isinstance(source, Document | Doc):
        raise TypeError(f"Expected a str, a Document or a spaCy Doc, not {type(source).__name__}.")
    return source
