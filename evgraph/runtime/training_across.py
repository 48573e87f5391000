"""`train_across`: a model's graph across documents, and the cells of its incidents."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console

from evgraph.across.annotated_pile import Pile
from evgraph.across.baseline import baseline_events
from evgraph.across.incidents.records import Record, read_records, score_table, topic_of
from evgraph.across.incidents.table import Incidents
from evgraph.across.incidents.training import train_cells
from evgraph.across.linking_run import link_store
from evgraph.across.profiles import Profile
from evgraph.across.store import open_store
from evgraph.across.training import train_scorer, with_events
from evgraph.across.weights import LinkWeights
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.joint.model import JointModel
from evgraph.model.corpora import Corpora, by_corpus, flattened
from evgraph.model.evaluation import inputs_for
from evgraph.model.figures import numbered
from evgraph.model.interface import Model
from evgraph.model.shipped import DEFAULT_MODEL
from evgraph.model.storage import read_across
from evgraph.runtime.loading import load
from evgraph.scoring.across import has_events, score_across

Records = Mapping[str, Record]
Report = Callable[[str], None]


class Reading(NamedTuple):
    """A corpus, and a model's reading of it in one setting."""

    label: str
    gold: list[Document]
    articles: list[Profile]
    for_cells: bool


def train_across(
    model: Model | str | Path,
    documents: Corpora,
    *,
    dev: Corpora = (),
    test: Corpora = (),
    records: Iterable[str | Path] = (),
    seed: int = 0,
    quiet: bool = False,
) -> Model:
    """A copy of a joint model, with new weights for linking events across documents.

    Args:
        documents: Their mentions have an `event`. Each named corpus is linked alone: from raw text
            if the model knows its types, and otherwise with its mentions given.
        dev, test: Scored for the card.
        records: Files of incident records, from which the cells of incidents are learnt. Without
            them those weights stay as they are.
    """
    model = model if isinstance(model, Model) else load(model)
    if not isinstance(model, JointModel):
        raise EvgraphError(f"Only a joint model can learn this, and {model.name} is none.")
    known = read_records(records)
    report = Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True).print
    train, *held_out = [
        readings(model, flattened(at), known, report) for at in (documents, dev, test)
    ]
    if not train:
        raise EvgraphError("No training mention has an `event`. Give those of one event the same.")
    scorer = train_scorer([Pile.of(one.gold, one.articles) for one in train], seed, report)
    if articles := [
        (topic_of(gold), article)
        for reading in train
        if reading.for_cells
        for gold, article in zip(reading.gold, reading.articles, strict=True)
    ]:
        scorer = replace(scorer, cells=train_cells(articles, known))
    else:
        scorer = replace(
            scorer, cells=LinkWeights.from_arrays(model.across or read_across(DEFAULT_MODEL)).cells
        )

    figures: dict[str, dict[str, Any]] = {"across": {}, "incidents": {}}
    for part, corpora in zip(("dev", "test"), held_out, strict=True):
        for reading in corpora:
            found = (
                incident_figures(reading, scorer, known)
                if reading.for_cells
                else event_figures(reading, scorer)
            )
            figures["incidents" if reading.for_cells else "across"] |= {
                f"{part}, {name}": at for name, at in found.items()
            }
    counts = "; ".join(f"{len(reading.gold):,} ({reading.label})" for reading in train)
    facts = model.metadata.training | {"documents for the graph across documents": counts}
    trained = copy(model)
    trained.across = scorer.to_arrays()
    trained.metadata = model.metadata.model_copy(update=figures | {"training": facts})
    return trained


def readings(
    model: Model, documents: Sequence[Document], records: Records, report: Report
) -> list[Reading]:
    documents, found = numbered(list(filter(has_events, documents))), []
    for name, places in by_corpus(documents).items():
        gold = [documents[place] for place in places]
        types = {mention.type for document in gold for mention in document.mentions or []}
        settings = [(not types <= set(model.types), False)]
        if all(str(document.extra.get("topic")) in records for document in gold):
            settings.append((False, True))
        for given, for_cells in settings:
            label = f"{name or 'all'}, {'given mentions' if given else 'raw text'}"
            report(f"reading {len(gold):,} documents: {label}")
            inputs = inputs_for(gold, typed=False, given_mentions=given)
            results = model.pipe_noted(inputs, given_mentions=given)
            articles = [Profile(result, notes(), given=given) for result, notes in results]
            found.append(Reading(label, gold, articles, for_cells))
    return found


def event_figures(reading: Reading, scorer: LinkWeights) -> dict[str, dict[str, Any]]:
    systems = {
        reading.label: with_events(reading.articles, scorer),
        f"{reading.label}, TF-IDF and same stem": baseline_events(reading.articles),
    }
    scores = {name: score_across(reading.gold, found) for name, found in systems.items()}
    return {name: replace(at, details={}, classes={}).to_dict() for name, at in scores.items()}


def incident_figures(
    reading: Reading, scorer: LinkWeights, records: Records
) -> dict[str, dict[str, Any]]:
    with open_store(None) as store:
        for article in reading.articles:
            store.add(article.document, article.document, article.notes, given=False, model="")
        for _ in link_store(store, scorer):
            pass
        rows = Incidents(store).rows(scorer.cells, everything=True)
        return {reading.label: score_table(rows, reading.gold, records)}
