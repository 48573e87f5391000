"""Training documents, with the tables that are learnt from them before any weight."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress, zip_longest

import numpy as np
from rich.progress import Progress

from evgraph.arrays import Ints
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.joint.candidates.annotation import Annotation, annotate
from evgraph.joint.candidates.combined_types import commonest_combinations, merged
from evgraph.joint.candidates.evidence import corrected_candidates
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.candidates.lexicon import Lexicon
from evgraph.joint.candidates.proposer import Proposer
from evgraph.joint.candidates.subwords import SubwordTriggers
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.spans import Passage, UserAttribute
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.features.table import KeyTable
from evgraph.joint.neural.span_encoder import set_up
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.scorers.examples import FeaturisedGraph
from evgraph.joint.tasks.catalogue import tasks_named
from evgraph.joint.training.fine_tuning import FineTuner
from evgraph.joint.training.proposer import ProposerTrainer
from evgraph.joint.training.warm_start import remembered, widened, widened_network
from evgraph.learn.checkpoints import Arrays, Checkpoints
from evgraph.model.corpora import Scheme, corpus_of, schemes_of
from evgraph.model.corrections import stated_constraints
from evgraph.model.folds import fold_numbers
from evgraph.model.lessons import is_partial, stated_mentions
from evgraph.text.parser import Parser
from evgraph.text.synonyms import Synonyms

log = logging.getLogger(__name__)


class TrainingSet:
    """Attributes:
    types: The event types of the corpora, after those of `start`, a trained model's finder.
    combined: The further types of the graph, with their parts.
    is_little: They are corrections, or too few to fine-tune an encoder: `start` is only adjusted.
    finder: After `learn_tables`, it has those that were learnt from all the documents.
    """

    finder: CandidateFinder

    def __init__(
        self,
        documents: Sequence[Document],
        recipe: JointRecipe,
        attributes: Mapping[str, UserAttribute],
        progress: Progress,
        start: CandidateFinder | None = None,
    ) -> None:
        self._recipe, self._attributes, self._progress = recipe, attributes, progress
        self._start, self._synonyms = start, (start and start.synonyms) or _synonyms(recipe)
        whole = [one for one in documents if not is_partial(one)]
        self._schemes = schemes_of(recipe.corpora, whole, adding=start is not None)
        are_partial = list(map(is_partial, documents))
        self._documents = documents = [
            replace(one, mentions=stated_mentions(stated_constraints(one)))
            if is_partial(one)
            else self.scheme(one).restricted(one)
            for one in documents
        ]

        known = [name for name in start.types if name not in start.combined] if start else []
        mentions = [mention for document in documents for mention in document.mentions or []]
        self.types = _spellings((mention.type for mention in mentions), known) or ["event"]
        self.combined = dict(start.combined if start else {}) | commonest_combinations(
            documents, self.types, recipe.candidates.combined_types
        )
        self._types = (*self.types, *self.combined)
        self._labels = self._read_labels()
        if recipe.encoder.base:  # before the parsing, so that a wrong setting shows at once
            base = start.encoder.base if start and start.encoder else None
            self._network, self._base = set_up(recipe, self._types, self._labels, base)
        self.annotations = [
            (self._corrected if is_corrected else self._annotate)(*pair)
            for is_corrected, pair in zip(
                are_partial, self.parse(documents, "training", whole=are_partial), strict=True
            )
        ]
        is_reviewed = any(are_partial) or any(one.mentions_checked for one in documents)
        self.is_little = bool(
            start
            and (start.encoder or (is_reviewed and not recipe.encoder.base))
            and start.labels.keys() == self._labels.keys()
            and len(mentions) < recipe.training.few_mentions
        )
        if not (any(map(len, self.annotations)) or (start and is_reviewed)):
            raise EvgraphError("The training documents have no event mentions. Annotate some.")

    @property
    def has_links(self) -> bool:
        return any(
            stated_constraints(gold.corrected).same if gold.corrected else gold.anaphoric.any()
            for gold in self.annotations
        )

    def scheme(self, document: Document) -> Scheme:
        if document.mentions_checked:
            return Scheme()
        return self._schemes.get(corpus_of(document), Scheme())

    def parse(
        self, documents: Sequence[Document], part: str, whole: Sequence[bool] = ()
    ) -> list[tuple[Document, Passage]]:
        """Each document as far as its corpus labels it, unless it is to stay `whole`."""
        parser, parsed = Parser(self._recipe.pipeline), []
        shown = self._progress.track(documents, description=f"Parsing {part} documents")
        for document, is_whole in zip_longest(shown, whole):
            document = document if is_whole else self.scheme(document).applied(document, parser)
            syntax = Syntax(parser.parse_cached(document), self._synonyms, self._recipe.cue_index)
            parsed.append(
                (document, Passage(document.text, syntax, self._attributes, document.date))
            )
        return parsed

    def learn_tables(self, seed: int, checkpoints: Checkpoints) -> None:
        """A finder that knows all documents, and for each document one that lacks its fold.

        Tables flatter the documents that they came from, and weights would trust them too much.
        """
        recipe, start = self._recipe, self._start
        fold_of = fold_numbers(self._documents, recipe.training.folds)
        whole, *of_folds = self._sparse_finders(fold_of, seed, checkpoints)
        finders = [whole, *((of_folds or [whole])[fold] for fold in fold_of)]
        if recipe.encoder.base and not self.is_little:
            tuner = FineTuner(
                self._network, self._base, recipe, self._labels, seed, checkpoints, self._progress
            )
            learnt = widened_network(start, recipe, self._types, self._labels) if start else {}
            golds = [
                remembered(start, one, self._types) if start else one for one in self.annotations
            ]
            encoders = tuner.run(golds, fold_numbers(self._documents, 2), learnt)
            finders = list(map(CandidateFinder.with_encoder, finders, encoders))
        self.finder, *self._fold_finders = finders
        if recipe.candidates.parts_of_words:
            subwords = SubwordTriggers.count(self.annotations, start.subwords if start else None)
            self.finder = replace(self.finder, subwords=subwords)

    def graphs(
        self, recipe: JointRecipe, purpose: str, *, found: bool = True
    ) -> Iterator[tuple[DocumentGraph, Annotation | None]]:
        """Over the candidates that are `found` and, if the recipe asks, over the gold ones."""
        documents = self._progress.track(self.annotations, description=purpose)
        for gold, finder in zip(documents, self._fold_finders, strict=True):
            finder = replace(finder, recipe=recipe)
            if gold.corrected:
                yield from _corrected_graph(finder, gold)
                continue
            if found:
                yield DocumentGraph(finder.find(gold.spans.passage, gold), finder), gold
            if recipe.training.given_mentions or not found:
                yield DocumentGraph(finder.given(gold), finder), gold

    def featurise(
        self, recipe: JointRecipe, known: KeyTable | None = None, *, found: bool = True
    ) -> tuple[KeyTable, list[FeaturisedGraph], str]:
        """The weights to start from, the graphs, and a line on what pruning kept.

        The weights are the `known` ones, and zeros for other features that are common enough.
        """
        graphs = []
        kept: Counter[str] = Counter()
        for graph, gold in self.graphs(recipe, "Building graphs", found=found):
            graphs.append(FeaturisedGraph(graph, gold))
            if graph.candidates.given != found:
                kept.update(graphs[-1].kept_by_pruning)
        line = (
            f"{kept['mentions_kept'] / max(kept['mentions'], 1):.1%} of the mentions, with "
            f"{kept['candidates'] / len(self.annotations):.0f} candidates a document; an "
            f"antecedent for {kept['anaphors_kept']:,} of their {kept['anaphors']:,} anaphors"
        )
        if not graphs and known is not None:
            return known, [], ""
        fired = np.concatenate([graph.distinct_keys for graph in graphs])
        keys, counts = np.unique(fired, return_counts=True)
        keys = keys[counts >= recipe.training.least_count]
        table = KeyTable(keys, np.zeros(len(keys), np.float32))
        for dense in graphs[0].dense:
            rows = table.rows(dense.keys)
            is_new = True if known is None else known.rows(dense.keys) == len(known)
            table.values[rows[(rows < len(table)) & is_new]] = dense.start
        table = table if known is None else table + known
        line = line if kept["mentions"] else ""
        return table, [graph.number(table) for graph in reversed(graphs)], line

    def _corrected(self, document: Document, passage: Passage) -> Annotation:
        starts, ends = np.array([*stated_constraints(document).non_events], int).reshape(-1, 2).T
        first, last = passage.syntax.parse.covering(starts, ends)
        return replace(
            annotate(passage, document, self._types),
            unlabelled_types=np.ones(len(self._types), bool),
            corrected=replace(document, mentions=None),
            rejected=[at for ends in zip(first, last + 1, strict=True) for at in range(*ends)],
        )

    def _annotate(self, document: Document, passage: Passage) -> Annotation:
        scheme = self.scheme(document)
        parts = (self.combined.get(name, [name]) for name in self._types)
        # Without types, a corpus still says which words are events.
        tasks = {task.name for task in tasks_named(self._recipe.tasks)} - {"subtype"}
        return replace(
            annotate(passage, merged(document, self.combined), self._types),
            unlabelled_types=np.array([not any(map(scheme.has_type, names)) for names in parts]),
            unlabelled_tasks=frozenset(name for name in tasks if not scheme.has_task(name)),
        )

    def _read_labels(self) -> dict[str, list[str]]:
        labels = {}
        for task in tasks_named(self._recipe.tasks):
            if task.reads_labels:
                found = (
                    label
                    for document in self._documents
                    if self.scheme(document).has_task(task.name)
                    for mention in document.mentions or []
                    for label in task.labels_of(mention)
                )
                known = self._start.labels.get(task.name, []) if self._start else []
                labels[task.name] = _spellings(found, known)
                if not labels[task.name]:
                    raise EvgraphError(
                        f"No training mention has a label for the task {task.name!r}. "
                        "Annotate some, or take it out of the recipe's tasks."
                    )
        return labels

    def _sparse_finders(
        self, fold_of: Ints, seed: int, checkpoints: Checkpoints
    ) -> list[CandidateFinder]:
        """Of all the documents and, if there are several folds, of all but each."""
        recipe, folds = self._recipe, fold_of.max() + 1
        start = widened(self._start, recipe, self._types) if self._start else None
        if start and self._start and self._start.encoder and self.is_little:
            learnt = widened_network(self._start, recipe, self._types, self._labels)
            top = {name: values for name, values in learnt.items() if name.startswith("top.")}
            start = start.with_encoder(self._start.encoder.with_top(top, self._network))
        known = (start.proposer, len(self._start.types)) if start and self._start else (None, 0)
        trainer = cache(partial(ProposerTrainer, self.annotations, recipe, seed, *known))

        def fit(subset: np.ndarray) -> Arrays:
            return trainer().fit(subset).to_arrays()

        finders: list[CandidateFinder] = []
        subsets = [fold_of != fold for fold in range(-1, folds if folds > 1 else 0)]
        for subset in self._progress.track(subsets, description="Learning to find candidates"):
            lexicon, proposer = Lexicon.count(list(compress(self.annotations, subset))), None
            if start and start.encoder:  # it is quick, and no arrays alone would hold it
                proposer = trainer().fit(subset)
            elif recipe.candidates.source == "proposer":
                arrays = checkpoints.kept(f"proposer-{len(finders)}", partial(fit, subset))
                proposer = Proposer.from_arrays(arrays)
            finders.append(
                CandidateFinder(
                    recipe,
                    self._types,
                    start.lexicon + lexicon if start else lexicon,
                    proposer,
                    synonyms=self._synonyms,
                    combined=self.combined,
                    labels=self._labels,
                )
            )
        trainer.cache_clear()
        return finders


def _corrected_graph(
    finder: CandidateFinder, gold: Annotation
) -> Iterator[tuple[DocumentGraph, None]]:
    """If links, labels or roles are stated. What is an event is for the proposer to learn."""
    assert gold.corrected
    _, candidates, evidence = corrected_candidates(
        finder, gold.spans.passage, gold.corrected, given=False
    )
    if evidence.links or evidence.non_links or evidence.attributes or evidence.arguments:
        yield DocumentGraph(candidates, finder, replace(evidence, non_events=[])), None


def _synonyms(recipe: JointRecipe) -> Synonyms | None:
    if recipe.synonyms:
        return Synonyms.read(recipe.synonyms)
    if any("synonym" in name for name in recipe.attributes):
        log.warning(
            "The recipe names no file of synonyms, so its synonym features are left out. "
            "Set synonyms=PATH."
        )
    return None


def _spellings(names: Iterable[str | None], known: Sequence[str]) -> list[str]:
    """The `known` labels, then the commonest spelling of each other one."""
    counts = Counter(filter(None, names))
    spellings = {name.casefold(): name for name, _ in reversed(counts.most_common())}
    new = spellings.keys() - set(map(str.casefold, known))
    return [*known, *sorted(spellings[name] for name in new)]
