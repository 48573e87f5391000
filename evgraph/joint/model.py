"""The trained joint model: text > parse > candidates > graph > beliefs > chains."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import jax
from jax import Array
from numpy.typing import NDArray

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.joint.candidates.annotation import annotate
from evgraph.joint.candidates.combined_types import merged
from evgraph.joint.candidates.evidence import corrected_candidates
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.decoding.analysis import analyse
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.decoding.solution import SolvedDocument
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.spans import Passage, UserAttribute
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.features.table import KeyTable
from evgraph.joint.naming import Names, strongest_weights
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.scorers.examples import Example, whole_example
from evgraph.joint.scorers.parameters import check_params, params_of, with_params
from evgraph.joint.scorers.potentials import Objective, Params
from evgraph.joint.settings import JointSettings, Thresholds
from evgraph.model import storage
from evgraph.model.analysis import Analysis
from evgraph.model.card import write_card
from evgraph.model.interface import Model, Solver, Source, checked_sources
from evgraph.model.notes import Notes
from evgraph.text.parser import Parser

_AHEAD, _PER_PASSAGE = 10_000, 1_000  # characters; the second keeps many short ones from waiting


class JointModel(Model):
    """Lu and Ng's model, as one recipe sets it up.

    Args:
        attributes: The functions behind the `user.` attributes of the recipe's templates.
        thresholds: The user's least probabilities for a trigger and a link.
    """

    def __init__(
        self,
        finder: CandidateFinder,
        weights: KeyTable,
        names: Names,
        metadata: storage.Metadata,
        attributes: Mapping[str, UserAttribute],
        thresholds: Mapping[str, float] | None = None,
        across: Mapping[str, NDArray] | None = None,
    ) -> None:
        check_attributes(finder.recipe, attributes)
        self.name, self.types = finder.recipe.name, tuple(metadata.types)
        self.finder, self.weights, self.names = finder, weights, names
        self.metadata, self.attributes, self.across = metadata, attributes, across or {}
        self._decoder = replace(
            Decoder.of(finder),
            thresholds=Thresholds(**metadata.thresholds),
            least=thresholds or {},
        ).calibrated(metadata.calibration, finder.recipe.inference)
        self._parser = Parser(finder.recipe.pipeline)

    def pipe_noted(
        self, sources: Iterable[Source], *, given_mentions: bool = False
    ) -> Iterator[tuple[Document, Callable[[], Notes]]]:
        for document, passage in self._read_ahead(self._passages(sources)):
            solution = self._solve(document, passage, given_mentions)
            yield solution.output, solution.notes

    def analyse(self, source: Source, *, given_mentions: bool = False) -> Analysis:
        return analyse(self._solve(*next(self._passages([source])), given_mentions))

    def solver(self, document: Document, *, given_mentions: bool = False) -> Solver:
        _, passage = next(self._passages([document]))

        def solve(corrected: Document) -> tuple[Analysis, Callable[[], Notes]]:
            solution = self._solve(corrected, passage, given_mentions)
            return analyse(solution), solution.notes

        return solve

    def strongest_weights(self, count: int = 20) -> list[tuple[str, float]]:
        return strongest_weights(self.finder, self.weights, self.names, count)

    def save(self, folder: str | Path) -> None:
        recipe = self.finder.recipe
        arrays = self.weights.to_arrays("graph") | self.finder.to_arrays()
        arrays |= {f"{table}.names": names for table, names in self.names.items()}
        arrays |= {storage.ACROSS + name: values for name, values in self.across.items()}
        card = write_card(self.name, recipe.about, self.metadata)
        unused = None if recipe.encoder.base else {"encoder"}
        settings = recipe.model_dump(exclude=unused, exclude_none=True)
        storage.write_model(Path(folder), self.metadata, settings, arrays, card)

    def example(self, source: Source, *, given_mentions: bool = False) -> Example:
        finder, (document, passage) = self.finder, next(self._passages([source]))
        if document.mentions is None:
            gold = None
            _, candidates, evidence = corrected_candidates(
                finder, passage, document, given=given_mentions
            )
            graph = DocumentGraph(candidates, finder, evidence)
        else:
            gold = annotate(passage, merged(document, finder.combined), finder.types)
            candidates = finder.given(gold) if given_mentions else finder.find(passage, gold)
            graph = DocumentGraph(candidates, finder)
        return whole_example(graph, gold, finder, self.weights)

    @property
    def params(self) -> Params:
        return params_of(self.finder, self.weights)

    def potentials(self, params: Params, example: Example) -> Array:
        check_params(params, self._shapes)
        return Objective.of(self.finder).potentials(params, example)

    def loss(
        self,
        params: Params,
        example: Example,
        *,
        iterations: int | None = None,
        unroll: bool = False,
    ) -> Array:
        check_params(params, self._shapes)
        objective = Objective.of(self.finder)
        if iterations is not None:
            objective = replace(objective, iterations=iterations)
        return objective(params, example, unroll=unroll)

    def with_params(self, params: Params) -> "JointModel":
        origin = {"weights": f"changed from those of {self.name}, whose thresholds are kept"}
        metadata = self.metadata.model_copy(
            update={"figures": {}, "across": {}, "incidents": {}, "training": origin}
        )
        finder, weights = with_params(self.finder, self.weights, params)
        return JointModel(
            finder, weights, self.names, metadata, self.attributes, self._decoder.least, self.across
        )

    @cached_property
    def _shapes(self) -> Params:
        with jax.ensure_compile_time_eval():  # this may first be asked for under `jit`
            return jax.tree.map(lambda leaf: jax.ShapeDtypeStruct(leaf.shape, float), self.params)

    def _passages(self, sources: Iterable[Source]) -> Iterator[tuple[Document, Passage]]:
        storage.check_pipeline(self.name, self.finder.recipe.pipeline, self.metadata)
        for document, parse in self._parser.parse(checked_sources(sources)):
            syntax = Syntax(parse, self.finder.synonyms, self.finder.recipe.cue_index)
            yield document, Passage(document.text, syntax, self.attributes, document.date)

    def _read_ahead(
        self, passages: Iterator[tuple[Document, Passage]]
    ) -> Iterator[tuple[Document, Passage]]:
        """An encoder works on the next passages while this one's graph is built."""
        if not (encoder := self.finder.encoder):
            yield from passages
            return
        waiting: deque[tuple[Document, Passage]] = deque()
        for following in passages:
            encoder.start(following[1])
            waiting.append(following)
            while (
                sum(len(one.text) + _PER_PASSAGE for one, _ in islice(waiting, 1, None)) >= _AHEAD
            ):
                yield waiting.popleft()
        yield from waiting

    def _solve(self, document: Document, passage: Passage, given: bool) -> SolvedDocument:
        return SolvedDocument(
            document, passage, self.finder, self.weights, self._decoder, given=given
        )


def load_joint(
    folder: Path,
    metadata: storage.Metadata,
    attributes: Mapping[str, UserAttribute],
    thresholds: Mapping[str, float],
) -> JointModel:
    recipe = storage.read_stored_recipe(JointRecipe, folder)
    arrays = storage.read_arrays(folder, metadata)
    try:
        finder = CandidateFinder.from_arrays(arrays, recipe, metadata)
        weights = KeyTable.from_arrays(arrays, "graph")
        Thresholds(**metadata.thresholds)
    except EvgraphError:  # about the encoder's base, which is no part of the folder
        raise
    except (KeyError, ValueError) as error:
        raise storage.damaged(folder, "its files do not belong together") from error
    if finder.lexicon.types.values.shape[1] != len(finder.types):
        raise storage.damaged(folder, "its event types do not match its weights")
    names = {key.removesuffix(".names"): arrays[key] for key in arrays if key.endswith(".names")}
    across = storage.across_among(arrays)
    return JointModel(finder, weights, names, metadata, attributes, thresholds, across)


def check_attributes(recipe: JointSettings, attributes: Mapping[str, UserAttribute]) -> None:
    if missing := sorted(recipe.user_attributes - set(attributes)):
        raise EvgraphError(
            f"The templates of {recipe.name!r} use user.{missing[0]}, which is a Python function. "
            f"Pass it to evgraph.train and evgraph.load as attributes={{{missing[0]!r}: function}}."
        )
