"""Training the joint model: tables, then examples, then epochs, keeping the best on dev."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import compress

import numpy as np
import optax
from rich.progress import Progress

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.joint.annotation import Annotation, annotate
from evgraph.joint.blueprint import Blueprint
from evgraph.joint.candidates import CandidateFinder
from evgraph.joint.examples import draft, feature_table
from evgraph.joint.features.pairs import Floats
from evgraph.joint.features.spans import Passage, UserAttribute
from evgraph.joint.features.syntax import Syntax
from evgraph.joint.features.table import KeyTable
from evgraph.joint.lexicon import Lexicon
from evgraph.joint.model import JointModel, check_attributes
from evgraph.joint.naming import name_weights
from evgraph.joint.proposer_training import ProposerTrainer
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.tuning import HeldOut, Result
from evgraph.learn.linear import Example, descend
from evgraph.learn.optimisers import named_optimiser
from evgraph.model.evaluation import require_mentions
from evgraph.model.storage import Metadata
from evgraph.text.parser import Parser
from evgraph.text.pipelines import pipeline_version

_LARGEST_WEIGHT = 1e6

log = logging.getLogger(__name__)


class JointTrainer:
    """One training run. `progress` shows its bars, and its console gets the reports."""

    def __init__(
        self,
        recipe: JointRecipe,
        seed: int,
        optimiser: optax.GradientTransformation | None,
        attributes: Mapping[str, UserAttribute],
        progress: Progress,
    ) -> None:
        check_attributes(recipe, attributes)
        options = recipe.training
        self._optimiser = optimiser or named_optimiser(
            options.optimiser, options.learning_rate, options.l1, options.optimiser_options
        )
        self._recipe, self._seed, self._attributes = recipe, seed, attributes
        self._progress = progress
        self._facts = {"seed": str(seed)}

    def run(
        self, train: Sequence[Document], dev: Sequence[Document], test: Sequence[Document]
    ) -> JointModel:
        for document in (*train, *dev, *test):
            require_mentions(document, "training")
        types = _event_types(train)
        passages = self._parse(train, "training")
        annotations = [annotate(*pair, types) for pair in zip(passages, train, strict=True)]
        if not any(map(len, annotations)):
            raise EvgraphError("The training documents have no event mentions. Annotate some.")
        self._note("documents", f"{len(train):,}, with {sum(map(len, annotations)):,} mentions")

        finder, fold_finders = self._learn_tables(annotations, types)
        table, examples = self._compile(annotations, fold_finders)
        held_out = HeldOut(dev, self._parse(dev, "dev"), finder, table) if dev else None
        weights, best = self._optimise(examples, len(table), held_out)

        thresholds = best.thresholds if best else self._recipe.thresholds
        if not any(gold.anaphoric.any() for gold in annotations):
            log.warning("No two training mentions share a chain, so the model will link none.")
            thresholds = thresholds.model_copy(update={"link": 1.0, "given_link": 1.0})
        results = {"dev": best} if best else {}
        if test:
            unseen = HeldOut(test, self._parse(test, "test"), finder, table)
            results["test"] = unseen.result(weights, thresholds, tune=False)
            self._report(f"test: {self._summary(results['test'])}")

        kept = KeyTable(table.keys[weights != 0], weights[weights != 0])
        self._note("non-zero weights in the graph", f"{len(kept):,} of {len(table):,}")
        blueprints = (
            own for own, _ in self._blueprints(annotations, fold_finders, "Naming weights")
        )
        names = name_weights(finder, kept, annotations, blueprints)
        metadata = Metadata(
            system=self._recipe.system,
            pipeline=pipeline_version(self._recipe.pipeline),
            types=list(types),
            thresholds=thresholds.model_dump(),
            typed_scoring=self._recipe.evaluation.typed,
            training=self._facts,
            figures={
                f"{part}, {setting}": scores.to_dict()
                for part, result in results.items()
                for setting, scores in (("raw text", result.raw), ("given mentions", result.given))
            },
        )
        return JointModel(finder, kept, names, metadata, self._attributes)

    def _parse(self, documents: Sequence[Document], part: str) -> list[Passage]:
        parser = Parser(self._recipe.pipeline)
        return [
            Passage(document.text, Syntax(parser.parse_cached(document)), self._attributes)
            for document in self._progress.track(documents, description=f"Parsing {part} documents")
        ]

    def _learn_tables(
        self, annotations: Sequence[Annotation], types: tuple[str, ...]
    ) -> tuple[CandidateFinder, list[CandidateFinder]]:
        """A finder that knows all documents, and for each document one that lacks its fold.

        Tables flatter the documents that they came from, and weights would trust them too much.
        """
        recipe, count = self._recipe, len(annotations)
        uses_proposer = recipe.candidates.source == "proposer"
        proposers = ProposerTrainer(annotations, recipe, self._seed) if uses_proposer else None
        folds = min(recipe.training.folds, count)
        # Neighbours often tell the same story, so a fold is a run of them.
        fold_of = np.arange(count) * folds // count
        subsets = [np.ones(count, bool), *(fold_of != fold for fold in range(folds) if folds > 1)]
        whole, *partial_finders = [
            CandidateFinder(
                recipe,
                types,
                Lexicon.count(list(compress(annotations, subset))),
                proposers.fit(subset) if proposers else None,
            )
            for subset in self._progress.track(subsets, description="Learning to find candidates")
        ]
        return whole, [(partial_finders or [whole])[fold] for fold in fold_of]

    def _blueprints(
        self, annotations: Sequence[Annotation], finders: Sequence[CandidateFinder], purpose: str
    ) -> Iterator[tuple[Blueprint, Annotation]]:
        for gold, finder in zip(
            self._progress.track(annotations, description=purpose), finders, strict=True
        ):
            choices = [finder.find(gold.spans.passage, gold)]
            choices += [finder.given(gold)] if self._recipe.training.given_mentions else []
            yield from ((Blueprint(own, self._recipe, finder.types), gold) for own in choices)

    def _compile(
        self, annotations: Sequence[Annotation], finders: Sequence[CandidateFinder]
    ) -> tuple[KeyTable, list[Example]]:
        drafts = []
        reach: Counter[str] = Counter()
        for blueprint, gold in self._blueprints(annotations, finders, "Building graphs"):
            drafts.append(draft(blueprint, gold, self._recipe.loss))
            if not blueprint.candidates.given:
                reach.update(drafts[-1].reach, candidates=len(blueprint.candidates))
        self._note(
            "kept by pruning",
            f"{reach['mentions_kept'] / reach['mentions']:.1%} of the mentions, with "
            f"{reach['candidates'] / len(annotations):.0f} candidates a document; an antecedent "
            f"for {reach['anaphors_kept']:,} of their {reach['anaphors']:,} anaphors",
        )
        table = feature_table(drafts, self._recipe.training.least_count)
        return table, [drafts.pop().finish(table) for _ in range(len(drafts))]

    def _optimise(
        self, examples: Sequence[Example], weight_count: int, held_out: HeldOut | None
    ) -> tuple[Floats, Result | None]:
        epochs = self._recipe.training.epochs
        task = self._progress.add_task("Training", total=epochs * len(examples))
        run = descend(
            examples,
            weight_count,
            self._optimiser,
            iterations=self._recipe.inference.iterations,
            seed=self._seed,
            after_step=partial(self._progress.advance, task),
        )
        best, best_merit = None, -np.inf
        for epoch, (weights, loss) in zip(range(1, epochs + 1), run, strict=False):
            if not (np.isfinite(loss) and np.abs(weights).max(initial=0) < _LARGEST_WEIGHT):
                raise EvgraphError("Training diverged. Lower training.learning_rate.")
            line = f"epoch {epoch}/{epochs}: loss {loss:.2f}"
            result, merit = None, float(epoch)
            if held_out:
                start = best.thresholds if best else self._recipe.thresholds
                result = held_out.result(weights, start, tune=True)
                merit = held_out.merit(result.raw) + held_out.merit(result.given) / 2
                line += f"; dev: {self._summary(result)}"
            self._report(line)
            if merit > best_merit:
                best, best_merit, best_weights, best_epoch = result, merit, weights, epoch
        self._note("epoch kept", f"{best_epoch} of {epochs}")
        return best_weights, best

    def _summary(self, result: Result) -> str:
        key = self._recipe.evaluation.coreference
        return (
            f"trigger F1 {result.raw.trigger.f1:.1f}, {'AVG-F' if key == 'average' else 'CoNLL'} "
            f"{getattr(result.raw, key):.1f} ({getattr(result.given, key):.1f} with given mentions)"
        )

    def _note(self, name: str, value: str) -> None:
        """Report a fact, and keep it for the card."""
        self._facts[name] = value
        self._report(f"{name}: {value}")

    def _report(self, line: str) -> None:
        self._progress.console.print(line, markup=False, highlight=False, soft_wrap=True)


def _event_types(documents: Sequence[Document]) -> tuple[str, ...]:
    """The commonest spelling of each type, or one type if the corpus has none."""
    counts = Counter(
        own.type for document in documents for own in document.mentions or [] if own.type
    )
    spellings = {name.casefold(): name for name, _ in reversed(counts.most_common())}
    return tuple(sorted(spellings.values())) or ("event",)
