"""Training documents, with the tables that are learnt from them before any weight."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress

import numpy as np
from rich.progress import Progress

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.joint.candidates.annotation import Annotation, annotate
from evgraph.joint.candidates.combined_types import commonest_combinations, merged
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.candidates.lexicon import Lexicon
from evgraph.joint.candidates.proposer import Proposer
from evgraph.joint.candidates.subwords import SubwordTriggers
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.spans import Passage, UserAttribute
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.scorers.examples import FeaturisedGraph, draft, feature_table
from evgraph.joint.training.proposer import ProposerTrainer
from evgraph.learn.checkpoints import Arrays, Checkpoints
from evgraph.text.parser import Parser
from evgraph.text.synonyms import Synonyms

log = logging.getLogger(__name__)


class TrainingSet:
    """Attributes:
    types: The event types of the corpus.
    combined: The further types of the graph, with their parts.
    finder: Has the tables that were learnt from all the documents.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        recipe: JointRecipe,
        seed: int,
        attributes: Mapping[str, UserAttribute],
        progress: Progress,
        checkpoints: Checkpoints,
    ) -> None:
        self._recipe, self._attributes, self._progress = recipe, attributes, progress
        self._synonyms = _synonyms(recipe)
        self.types = _event_types(documents)
        self.combined = commonest_combinations(
            documents, self.types, recipe.candidates.combined_types
        )
        types = (*self.types, *self.combined)
        if recipe.encoder.base:  # before the parsing, so that a wrong setting shows at once
            from evgraph.joint.neural.span_encoder import set_up  # these need the extra
            from evgraph.joint.training.encoders import train_readers

            encoder = set_up(recipe, len(types))
        documents = [merged(document, self.combined) for document in documents]
        self.annotations = [
            annotate(passage, document, types)
            for passage, document in zip(self.parse(documents, "training"), documents, strict=True)
        ]
        if not any(map(len, self.annotations)):
            raise EvgraphError("The training documents have no event mentions. Annotate some.")
        self.finder, self._fold_finders = self._learn_tables(types, seed, checkpoints)
        if recipe.encoder.base:
            readers = train_readers(*encoder, self.annotations, recipe, seed, checkpoints, progress)
            finders = self.finder, *self._fold_finders
            self.finder, *self._fold_finders = map(CandidateFinder.reading_with, finders, readers)
        if recipe.candidates.parts_of_words:
            self.finder = replace(
                self.finder, trimmer=SubwordTriggers.count(documents, self.annotations)
            )

    def parse(self, documents: Sequence[Document], part: str) -> list[Passage]:
        parser = Parser(self._recipe.pipeline)
        return [
            Passage(
                document.text,
                Syntax(parser.parse_cached(document), self._synonyms),
                self._attributes,
            )
            for document in self._progress.track(documents, description=f"Parsing {part} documents")
        ]

    def blueprints(
        self, recipe: JointRecipe, purpose: str, *, found: bool = True
    ) -> Iterator[tuple[DocumentGraph, Annotation]]:
        """Graphs over the candidates that are `found` and, if the recipe asks, the gold ones."""
        documents = self._progress.track(self.annotations, description=purpose)
        for gold, finder in zip(documents, self._fold_finders, strict=True):
            choices = [finder.find(gold.spans.passage, gold)] if found else []
            choices += [finder.given(gold)] if recipe.training.given_mentions or not found else []
            yield from ((DocumentGraph(own, recipe, finder.types), gold) for own in choices)

    def compile(
        self, recipe: JointRecipe, *, found: bool = True
    ) -> tuple[KeyTable, list[FeaturisedGraph], str]:
        """The table of features, the graphs, and a line on what pruning kept."""
        drafts = []
        reach: Counter[str] = Counter()
        for blueprint, gold in self.blueprints(recipe, "Building graphs", found=found):
            drafts.append(draft(blueprint, gold))
            if blueprint.candidates.given != found:
                reach.update(drafts[-1].supervision.reach, candidates=len(blueprint.candidates))
        kept = (
            f"{reach['mentions_kept'] / reach['mentions']:.1%} of the mentions, with "
            f"{reach['candidates'] / len(self.annotations):.0f} candidates a document; an "
            f"antecedent for {reach['anaphors_kept']:,} of their {reach['anaphors']:,} anaphors"
        )
        table = feature_table(drafts, recipe.training.least_count)
        return table, [drafts.pop().numbered(table) for _ in range(len(drafts))], kept

    def _learn_tables(
        self, types: tuple[str, ...], seed: int, checkpoints: Checkpoints
    ) -> tuple[CandidateFinder, list[CandidateFinder]]:
        """A finder that knows all documents, and for each document one that lacks its fold.

        Tables flatter the documents that they came from, and weights would trust them too much.
        """
        recipe, count = self._recipe, len(self.annotations)
        trainer = cache(partial(ProposerTrainer, self.annotations, recipe, seed))
        folds = min(recipe.training.folds, count)
        # Neighbours often tell the same story, so a fold is a run of them.
        fold_of = np.arange(count) * folds // count
        subsets = [np.ones(count, bool), *(fold_of != fold for fold in range(folds) if folds > 1)]

        def fit(subset: np.ndarray) -> Arrays:
            return trainer().fit(subset).to_arrays()

        finders: list[CandidateFinder] = []
        for subset in self._progress.track(subsets, description="Learning to find candidates"):
            lexicon = Lexicon.count(list(compress(self.annotations, subset)))
            finder = CandidateFinder(recipe, types, lexicon, None, synonyms=self._synonyms)
            if recipe.candidates.source == "proposer":
                arrays = checkpoints.kept(f"proposer-{len(finders)}", partial(fit, subset))
                finder = replace(finder, proposer=Proposer.from_arrays(arrays))
            finders.append(finder)
        trainer.cache_clear()
        whole, *of_folds = finders
        return whole, [(of_folds or [whole])[fold] for fold in fold_of]


def _synonyms(recipe: JointRecipe) -> Synonyms | None:
    if recipe.synonyms:
        return Synonyms.read(recipe.synonyms)
    if any("synonym" in template for _, own in recipe.features for template in own):
        log.warning(
            "The recipe names no file of synonyms, so its synonym features are left out. "
            "Set synonyms=PATH."
        )
    return None


def _event_types(documents: Sequence[Document]) -> tuple[str, ...]:
    """The commonest spelling of each type, or one type if the corpus has none."""
    counts = Counter(
        own.type for document in documents for own in document.mentions or [] if own.type
    )
    spellings = {name.casefold(): name for name, _ in reversed(counts.most_common())}
    return tuple(sorted(spellings.values())) or ("event",)
