"""`compare`: the paired bootstrap over documents (Efron and Tibshirani 1993, Koehn 2004).

Every figure is a function of tallies that add up over documents. So each document is scored once,
and a resample is a weighted sum of tallies.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Literal

import numpy as np

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.scoring.comparison import COMPARED, Comparison, Difference, compared_figures
from evgraph.scoring.corpus import Anaphors, tallies_by_document
from evgraph.scoring.details import detail_tallies
from evgraph.scoring.documents import pair_documents
from evgraph.scoring.protocol import Protocol
from evgraph.scoring.scores import scores_from
from evgraph.scoring.tally import Tally, add_up

logger = logging.getLogger(__name__)

_TALLIED = ("trigger", "anaphoricity", "muc", "bcub", "ceafe", "links", "non-links")
_FEW_DOCUMENTS = 20
_DRAWS_AT_ONCE = 2**20


def compare(
    gold: Iterable[Document],
    systems: Mapping[str, Iterable[Document]],
    *,
    baseline: str | None = None,
    anaphors: Mapping[str, Anaphors] | None = None,
    samples: int = 10_000,
    seed: int = 0,
    typed: bool = True,
    singletons: bool = True,
    match: Literal["span", "head"] = "span",
    types: Iterable[str] | None = None,
    threshold: float = 1.0,
) -> Comparison:
    """Score several systems, and test each one's difference from a baseline.

    Args:
        gold: Annotated documents, two at least.
        systems: Each system's documents, by a name of your choice.
        baseline: One of those names. Default: the first.
        anaphors: For a system that decides anaphoricity apart from its chains, the spans that it
            calls anaphoric: `{system: {document id: [(start, end), ...]}}`.
        samples: How many times the documents are resampled. All systems share the resamples.
        seed: Fixes the resamples.
        typed, singletons, match, types, threshold: As in `score`.

    Raises:
        EvgraphError: As `score` does, or there is too little to compare.
    """
    gold, anaphors = list(gold), anaphors or {}
    _check(systems, [*anaphors, *([] if baseline is None else [baseline])], len(gold), samples)
    baseline = next(iter(systems)) if baseline is None else baseline
    systems = {name: list(documents) for name, documents in systems.items()}
    protocol = Protocol.of(typed, singletons, match, types, threshold)
    tallies = {
        name: tallies_by_document(
            gold, documents, protocol, anaphors.get(name), partial(logger.warning, "%s: %s", name)
        )
        for name, documents in systems.items()
    }
    scores = {}
    for name, rows in tallies.items():
        pairs = pair_documents(gold, systems[name], warn=lambda said_already: None)
        scores[name] = scores_from(add_up(rows), str(protocol), detail_tallies(pairs, protocol))
    observed = {name: compared_figures(system) for name, system in scores.items()}
    resampled = dict(zip(tallies, _resampled(tallies.values(), samples, seed), strict=True))
    differences = {
        name: {
            key: _difference(
                observed[name][key] - observed[baseline][key],
                resampled[name][column] - resampled[baseline][column],
            )
            for column, key in enumerate(COMPARED)
        }
        for name in systems
        if name != baseline
    }
    return Comparison(baseline, scores, differences, len(gold), samples, seed)


def _check(systems: Mapping[str, object], named: list[str], documents: int, samples: int) -> None:
    if not isinstance(systems, Mapping) or len(systems) < 2:
        raise EvgraphError('Give two systems or more, by name: {"old": documents, "new": others}.')
    if unknown := [name for name in named if name not in systems]:
        raise EvgraphError(f"No system is named {unknown[0]!r}. Choose from {list(systems)}.")
    if samples < 1:
        raise EvgraphError(f"The number of samples is {samples}. Give 1 or more.")
    if documents < 2:
        raise EvgraphError(
            f"The test resamples documents, and gold has {documents}. "
            "Give more, or score each system alone."
        )
    if documents < _FEW_DOCUMENTS:
        logger.warning(
            "With only %d documents, the intervals tend to be too narrow and p too small.",
            documents,
        )


def _resampled(systems: Iterable[list[dict[str, Tally]]], samples: int, seed: int) -> np.ndarray:
    """The compared figures in percent, uncut: [systems, figures, samples]."""
    tallies = np.array(
        [[[tally[key] for key in _TALLIED] for tally in documents] for documents in systems], float
    )
    figures = [
        _figures(np.tensordot(tallies, counts, axes=(1, 1)))
        for counts in _draws(tallies.shape[1], samples, seed)
    ]
    return 100 * np.concatenate(figures, axis=-1)


def _draws(documents: int, samples: int, seed: int) -> Iterator[np.ndarray]:
    """How often each document is drawn, [samples, documents], in blocks that bound the memory."""
    random = np.random.default_rng(seed)
    block = max(_DRAWS_AT_ONCE // documents, 1)
    for done in range(0, samples, block):
        drawn = random.integers(documents, size=(min(block, samples - done), documents))
        yield np.stack([np.bincount(row, minlength=documents) for row in drawn])


def _figures(totals: np.ndarray) -> np.ndarray:
    """From [systems, metrics, a tally's 4 counts, samples] to [systems, figures, samples]."""
    system_credit, system_total, gold_credit, gold_total = totals.transpose(2, 1, 0, 3)
    p, r = _ratio(system_credit, system_total), _ratio(gold_credit, gold_total)
    f1 = dict(zip(_TALLIED, _ratio(2 * p * r, p + r), strict=True))
    in_gold = dict(zip(_TALLIED, np.sign(gold_total), strict=True))
    f1["blanc"] = _ratio(f1["links"] + f1["non-links"], in_gold["links"] + in_gold["non-links"])
    conll_sum = f1["muc"] + f1["bcub"] + f1["ceafe"]
    f1 |= {"average": (conll_sum + f1["blanc"]) / 4, "conll": conll_sum / 3}
    return np.stack([f1[key] for key in COMPARED], axis=1)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)


def _difference(observed: float, resampled: np.ndarray) -> Difference:
    """The percentile interval, and the p-value at which such an interval would reach zero."""
    resampled = resampled.round(9)  # a tie stays a tie, whatever the order of the sums
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    rarer_side = int(min(np.sum(resampled <= 0), np.sum(resampled >= 0)))
    p_value = min(2 * (rarer_side + 1) / (len(resampled) + 1), 1.0)
    # Adding zero turns -0.0 into 0.0.
    return Difference(round(observed, 2) + 0, round(low, 2) + 0, round(high, 2) + 0, p_value)
