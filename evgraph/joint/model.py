"""The trained joint model: text > parse > candidates > graph > beliefs > chains."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.graph.factor_graph import FactorGraph
from evgraph.graph.inference.marginals import marginals
from evgraph.graph.inference.packing import PackedGraph
from evgraph.joint.candidates.annotation import annotate
from evgraph.joint.candidates.combined_types import merged
from evgraph.joint.candidates.evidence import local_evidence
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.decoding.explanations import Explainer
from evgraph.joint.decoding.marginals import CandidateMarginals, infer
from evgraph.joint.document_graph import TASKS, DocumentGraph
from evgraph.joint.features.spans import Passage, UserAttribute
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import JointRecipe, Thresholds
from evgraph.joint.training.naming import strongest_weights
from evgraph.model import storage
from evgraph.model.analysis import Analysis, Candidate
from evgraph.model.calibration import calibrated
from evgraph.model.card import write_card
from evgraph.model.corrections import check_words, read_constraints
from evgraph.model.evaluation import require_mentions
from evgraph.model.interface import Model, Source, checked_sources
from evgraph.text.parse import Parse
from evgraph.text.parser import Parser


class _Solution(NamedTuple):
    output: Document
    blueprint: DocumentGraph
    graph: FactorGraph
    packed: PackedGraph
    cells: tuple[Floats, Floats]  # with the stated links as evidence, and without
    verdicts: list[CandidateMarginals]


class JointModel(Model):
    """Lu and Ng's model, as one recipe sets it up.

    Args:
        names: For each table of weights, the readable names of its rows, as lines of UTF-8.
        attributes: The functions behind the `user.` attributes of the recipe's templates.
        thresholds: The user's least probabilities for a trigger and a link.
    """

    def __init__(
        self,
        finder: CandidateFinder,
        weights: KeyTable,
        names: Mapping[str, NDArray[np.uint8]],
        metadata: storage.Metadata,
        attributes: Mapping[str, UserAttribute],
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        check_attributes(finder.recipe, attributes)
        self.name, self.types = finder.recipe.name, tuple(metadata.types)
        self._finder, self._weights, self._names = finder, weights, names
        self._metadata, self._attributes = metadata, attributes
        self._decoder = replace(
            Decoder.of(finder.recipe, metadata.combined_types),
            thresholds=Thresholds(**metadata.thresholds),
            calibrate=partial(_calibrated, metadata.calibration),
            least=thresholds or {},
        )
        self._parser = Parser(finder.recipe.pipeline)

    def pipe_parsed(
        self, sources: Iterable[Source], *, given_mentions: bool = False
    ) -> Iterator[tuple[Document, Parse]]:
        for document, parse in self._parse(sources):
            yield self._solve(document, parse, given_mentions).output, parse

    def analyse(self, source: Source, *, given_mentions: bool = False) -> Analysis:
        output, blueprint, graph, packed, cells, verdicts = self._solve(
            *next(self._parse([source])), given_mentions
        )
        beliefs = marginals(graph, iterations=blueprint.recipe.inference.iterations)
        ids = [f"m{row}" for row in range(len(verdicts))]
        if given_mentions:
            by_span = defaultdict(list)
            for mention in output.mentions or []:
                by_span[mention.start, mention.end].append(str(mention.id))
            ids = [by_span[own.span].pop(0) for own in verdicts]
        certain = set(range(len(ids)) if given_mentions else blueprint.evidence.events)
        candidates = []
        for row, verdict in enumerate(verdicts):
            types = zip(graph.states(f"t{row}"), beliefs[f"t{row}"].tolist(), strict=True)
            candidates.append(
                Candidate(
                    ids[row],
                    verdict.span,
                    1.0 if row in certain else self._decoder.probability(verdict),
                    {str(kind): belief for kind, belief in list(types)[1:]},
                    verdict.anaphoric,
                    {ids[earlier]: belief for earlier, belief in verdict.antecedents.items()},
                    {task: f"{letter}{row}" for task, letter in zip(TASKS, "tac", strict=True)},
                )
            )
        explain = Explainer(output, self._finder, self._weights, blueprint, packed, cells, verdicts)
        return Analysis(output, graph, beliefs, candidates, explain)

    def strongest_weights(self, count: int = 20) -> list[tuple[str, float]]:
        return strongest_weights(self._finder, self._weights, self._names, count)

    def save(self, folder: str | Path) -> None:
        finder, recipe = self._finder, self._finder.recipe
        arrays = self._weights.to_arrays("graph") | finder.to_arrays()
        arrays |= {f"{table}.names": names for table, names in self._names.items()}
        card = write_card(self.name, recipe.about, self._metadata)
        settings = recipe.model_dump(exclude=None if recipe.encoder.base else {"encoder"})
        storage.write_model(Path(folder), self._metadata, settings, arrays, card)

    def _parse(self, sources: Iterable[Source]) -> Iterator[tuple[Document, Parse]]:
        storage.check_pipeline(self.name, self._finder.recipe.pipeline, self._metadata)
        return self._parser.parse(checked_sources(sources))

    def _solve(self, document: Document, parse: Parse, given_mentions: bool) -> _Solution:
        finder = self._finder
        passage = Passage(document.text, Syntax(parse, finder.synonyms), self._attributes)
        constraints = read_constraints(document, finder.types)
        check_words(document, constraints, parse)
        if given_mentions:
            require_mentions(document, "linking given mentions")
            document = constraints.applied_to(document)
            once = merged(document, self._decoder.combined)
            candidates = finder.given(annotate(passage, once, finder.types))
        else:
            candidates = finder.find(passage)
            if constraints.events:
                stated = constraints.applied_to(replace(document, mentions=[]))
                candidates = finder.including(candidates, annotate(passage, stated, finder.types))
        evidence = local_evidence(candidates, constraints)
        blueprint = DocumentGraph(candidates, finder.recipe, finder.types, evidence)
        potentials = blueprint.log_potentials(self._weights)
        graph = blueprint.graph(blueprint.clamped(potentials))
        packed = blueprint.pack(graph)
        cells = packed.flatten(graph.log_potentials)
        verdicts = infer(blueprint, packed, cells)

        # A variable holds one antecedent, yet a stated link must not undo the model's own.
        linkable, unlinked = list(verdicts), cells
        if evidence.links:
            unlinked = packed.flatten(blueprint.clamped(potentials, links=False))
            free = infer(blueprint, packed, unlinked)
            for _, later in evidence.links:
                linkable[later] = replace(verdicts[later], antecedents=free[later].antecedents)
        decode = self._decoder.link_given if given_mentions else self._decoder.decode
        mentions = decode(document, linkable, constraints)
        output = replace(document, mentions=mentions, extra=dict(document.extra))
        constraints.warn_of_misses(output)
        return _Solution(output, blueprint, graph, packed, (cells, unlinked), verdicts)


def _calibrated(coefficients: Mapping[str, list[float]], kind: str, *beliefs: float) -> float:
    return calibrated(coefficients.get(kind), *beliefs)


def load_joint(
    folder: Path,
    metadata: storage.Metadata,
    attributes: Mapping[str, UserAttribute],
    thresholds: Mapping[str, float],
) -> JointModel:
    recipe = storage.read_stored_recipe(JointRecipe, folder)
    arrays = storage.read_arrays(folder, metadata)
    types = (*metadata.types, *metadata.combined_types)
    try:
        finder = CandidateFinder.from_arrays(arrays, recipe, types)
        weights = KeyTable.from_arrays(arrays, "graph")
        Thresholds(**metadata.thresholds)
    except EvgraphError:  # about the encoder's base, which is no part of the folder
        raise
    except (KeyError, ValueError) as error:
        raise storage.damaged(folder, "its files do not belong together") from error
    if finder.lexicon.types.values.shape[1] != len(types):
        raise storage.damaged(folder, "its event types do not match its weights")
    names = {
        key.removesuffix(".names"): own for key, own in arrays.items() if key.endswith(".names")
    }
    return JointModel(finder, weights, names, metadata, attributes, thresholds)


def check_attributes(recipe: JointRecipe, attributes: Mapping[str, UserAttribute]) -> None:
    if missing := sorted(recipe.user_attributes - set(attributes)):
        raise EvgraphError(
            f"The templates of {recipe.name!r} use user.{missing[0]}, which is a Python function. "
            f"Pass it to evgraph.train and evgraph.load as attributes={{{missing[0]!r}: function}}."
        )
