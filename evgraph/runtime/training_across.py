"""`train_across`: a model's graph across documents, from mentions that have an `event`."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console

from evgraph.across.baseline import baseline_events
from evgraph.across.profiles import Profile
from evgraph.across.training import Pile, train_scorer, with_events
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.joint.model import JointModel
from evgraph.model.corpora import Corpora, by_corpus, flattened
from evgraph.model.evaluation import inputs_for
from evgraph.model.figures import numbered
from evgraph.model.interface import Model
from evgraph.runtime.loading import load
from evgraph.scoring.across import has_events, score_across

Readings = dict[str, list[tuple[Document, Profile]]]


def train_across(
    model: Model | str | Path,
    documents: Corpora,
    *,
    dev: Corpora = (),
    test: Corpora = (),
    seed: int = 0,
    quiet: bool = False,
) -> Model:
    """A copy of a joint model, with new weights for linking events across documents.

    Args:
        documents: Or those of each corpus by its name. Each corpus is linked alone: from raw text
            if the model knows its types, and otherwise with its mentions given.
        dev, test: Scored for the card.
    """
    model = model if isinstance(model, Model) else load(model)
    if not isinstance(model, JointModel):
        raise EvgraphError(
            f"Only a joint model has a graph across documents, and {model.name} is none."
        )
    console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
    train, of_dev, of_test = [
        readings(model, flattened(part), console.print) for part in (documents, dev, test)
    ]
    if not train:
        raise EvgraphError("No training mention has an `event`. Give those of one event the same.")
    return with_linker(model, train, of_dev, of_test, seed, console.print)


def readings(
    model: Model, documents: Sequence[Document], report: Callable[[str], None]
) -> Readings:
    """By corpus and setting: each annotated document, and the model's reading of it."""
    documents, found = numbered(list(filter(has_events, documents))), {}
    for name, places in by_corpus(documents).items():
        gold = [documents[place] for place in places]
        given = not {one.type for document in gold for one in document.mentions or []} <= set(
            model.types
        )
        label = f"{name or 'across documents'}, {'given mentions' if given else 'raw text'}"
        report(f"reading {len(gold):,} documents ({label})")
        results = model.pipe_noted(
            inputs_for(gold, typed=False, given_mentions=given), given_mentions=given
        )
        profiles = (Profile(result, notes(), given=given) for result, notes in results)
        found[label] = list(zip(gold, profiles, strict=True))
    return found


def with_linker(
    model: JointModel,
    train: Readings,
    dev: Readings,
    test: Readings,
    seed: int,
    report: Callable[[str], None],
) -> JointModel:
    scorer = train_scorer([Pile.of(read) for read in train.values()], seed, report)
    figures: dict[str, dict[str, Any]] = {}
    for part, corpora in (("dev", dev), ("test", test)):
        for name, read in corpora.items():
            gold, articles = [document for document, _ in read], [article for _, article in read]
            systems = {
                "": with_events(articles, scorer),
                ", TF-IDF and same stem": baseline_events(articles),
            }
            for system, found in systems.items():
                scores = replace(score_across(gold, found), details={}, classes={})
                figures[f"{part}, {name}{system}"] = scores.to_dict()
                report(f"{part}, {name}{system}: CoNLL {scores.conll:.1f}")
    counts = "; ".join(f"{len(read):,} ({name})" for name, read in train.items())
    facts = model.metadata.training | {"documents for the graph across documents": counts}
    trained = copy(model)
    trained.across = scorer.to_arrays()
    trained.metadata = model.metadata.model_copy(update={"across": figures, "training": facts})
    return trained
