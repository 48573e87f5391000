"""The systems that Chen et al. (2011) compare, and their Tables 2 to 6 as Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.stats import ttest_rel

from evgraph.document import Document
from evgraph.experiments.markdown import table
from evgraph.pairwise.features.pairs import OBJECT_PAIR_TYPES, event_pair_types
from evgraph.pairwise.mentions.instance import is_event
from evgraph.pairwise.mentions.table import head_or_span
from evgraph.pairwise.recipe import PairwiseRecipe

Results = Sequence[Mapping[str, np.ndarray]]
"""For each split, precision, recall and F by name."""

MEASURES = ("best candidate", "coreferent link")

RESOLVERS: dict[str, dict[str, Any]] = {
    "BL": {"competing.enabled": False, "instances": "closest"},
    "BL+CC": {"instances": "closest"},
    "BL+CC+RIS": {"instances": "all"},
}
"""The ways to train the event resolvers, as changes to the recipe."""

_APART = {"chains.method": "spectral", "chains.pronouns": False}
_PRON = {"chains.method": "spectral", "chains.pronouns": True}
CHAINS: dict[str, tuple[str, dict[str, Any]]] = {
    "BL": ("BL", _APART),
    "BL+CC": ("BL+CC", _APART),
    "BL+CC+Pron": ("BL+CC", _PRON),
    "BL+CC+RIS": ("BL+CC+RIS", _APART),
    "BL+CC+RIS+Pron": ("BL+CC+RIS", _PRON),
    "BL+CC+RIS, best link": ("BL+CC+RIS", {"chains.method": "best-link"}),
    "BL+CC+RIS, BP": ("BL+CC+RIS", {"chains.method": "bp"}),
}
"""Each system's resolvers, and how it forms chains."""


def tables(documents: Sequence[Document], recipe: PairwiseRecipe, results: Results) -> str:
    def compared(*rows: tuple[str, str | None]) -> str:
        headings = ["", "P", "R", "F", "± sd", "against", "gain", "p"]
        return table(headings, [_row(results, name, base) for name, base in rows])

    events = [pair_type.name for pair_type in event_pair_types(recipe)]
    resolvers = [*events, *(pair_type.name for pair_type in OBJECT_PAIR_TYPES)]
    best, full = MEASURES[0], "BL+CC+RIS+Pron"
    sections = {
        "Table 2. Chains of two mentions or more": _distribution(documents, recipe),
        "Table 3. Mention pairs, and B³ of event chains": compared(
            *((f"BL, {name}, {best}", None) for name in resolvers), ("BL", None)
        ),
        "Table 4. Competing classifiers' results (CC)": compared(
            *((f"BL+CC, {name}, {best}", f"BL, {name}, {best}") for name in events), ("BL+CC", "BL")
        ),
        "Table 5. Revised instance selection (RIS)": compared(
            *(
                (f"BL+CC+RIS, {name}, {measure}", f"BL+CC, {name}, {measure}")
                for measure in MEASURES
                for name in events
            ),
            ("BL+CC+RIS", "BL+CC"),
        ),
        "Table 6. Pronouns in the partitioned graph (Pron): B³ of event chains": compared(
            ("BL", None),
            ("BL+CC", "BL"),
            ("BL+CC+Pron", "BL+CC"),
            (full, "BL+CC+RIS"),
            (full, "BL"),
        ),
        "Other ways to form chains": compared(
            ("BL+CC+RIS, best link", full), ("BL+CC+RIS, BP", full)
        ),
    }
    protocol = (
        f"Means of {len(results)} random splits, in percent; p is from a two-sided paired t-test. "
        "Mentions match by head word, and singletons are dropped. Mention pairs are scored among "
        "those within the windows. Every threshold is chosen on dev.\n"
    )
    return "\n".join([*(f"## {title}\n\n{body}\n" for title, body in sections.items()), protocol])


def _row(results: Results, name: str, base: str | None) -> list[str]:
    figures = np.array([split[name] for split in results])
    cells = [name, *(f"{mean:.2f}" for mean in figures.mean(axis=0))]
    cells.append(f"{figures[:, 2].std(ddof=1):.2f}")
    if base is None:
        return [*cells, "", "", ""]
    others = np.array([split[base][2] for split in results])
    gains = figures[:, 2] - others
    p = f"{ttest_rel(figures[:, 2], others).pvalue:.3f}" if np.ptp(gains) > 1e-9 else "-"
    return [*cells, base.partition(",")[0], f"{gains.mean():+.2f}", p]


def _distribution(documents: Sequence[Document], recipe: PairwiseRecipe) -> str:
    """Mentions are counted by distinct head, as they are scored."""
    counts = {"Event": np.zeros(3, int), "Object": np.zeros(3, int), "Total": np.zeros(3, int)}
    for document in documents:
        chains = [chain for chain in document.chains if len(chain) > 1]
        events = [chain for chain in chains if is_event(chain[0], recipe)]
        objects = [chain for chain in chains if not is_event(chain[0], recipe)]
        for row, chosen in zip(counts.values(), (events, objects, chains), strict=True):
            heads = {head_or_span(mention) for chain in chosen for mention in chain}
            row += bool(chosen), len(chosen), len(heads)
    rows = [[kind, *(f"{count:,}" for count in row)] for kind, row in counts.items()]
    return table(["", "articles", "chains", "mentions"], rows)
