"""What `compare` returns: each system's figures, and its differences from the baseline."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from evgraph.scoring.scores import METRIC_NAMES, Scores

COMPARED = {
    "trigger": "Trigger",
    "anaphoricity": "Anaphoricity",
    **{key: METRIC_NAMES[key] for key in ("muc", "bcub", "ceafe", "blanc")},
    "average": "AVG-F",
    "conll": "CoNLL",
}
"""The keys of the figures that are compared, and their names in a table."""


class Difference(NamedTuple):
    """A system's F1 less the baseline's, its 95% interval, and the two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`, in percent. `str` gives a table for each rival of the baseline.

    Attributes:
        baseline: The name of the system that the others are measured against.
        scores: By system, the baseline included.
        differences: By system, the baseline excluded, and then by `trigger`, `anaphoricity`,
            `muc`, `bcub`, `ceafe`, `blanc`, `average` and `conll`.
        documents, samples, seed: What was resampled, how often, and from which seed.
    """

    baseline: str
    scores: Mapping[str, Scores]
    differences: Mapping[str, Mapping[str, Difference]]
    documents: int
    samples: int
    seed: int

    def f1(self, system: str) -> dict[str, float]:
        """A system's own figures, with the keys of `differences`."""
        return compared_figures(self.scores[system])

    def to_dict(self) -> dict[str, Any]:
        """The attributes, for JSON."""
        return vars(self) | {
            "scores": {name: scores.to_dict() for name, scores in self.scores.items()},
            "differences": {
                name: {key: difference._asdict() for key, difference in differences.items()}
                for name, differences in self.differences.items()
            },
        }

    def __str__(self) -> str:
        heading = (
            f"Protocol: {self.scores[self.baseline].protocol}\n"
            f"Paired bootstrap: {self.samples:,} resamples of {self.documents:,} documents"
        )
        return "\n\n".join([heading, *map(self._table, self.differences)])

    def _table(self, system: str) -> str:
        before, after = self.f1(self.baseline), self.f1(system)
        lines = [
            f"A: {self.baseline}",
            f"B: {system}",
            "",
            f"{'F1':14}{'A':>8}{'B':>8}{'B - A':>9}{'95% interval':>20}{'p':>9}",
        ]
        for key, (difference, low, high, p_value) in self.differences[system].items():
            interval = f"{low:+.2f} to {high:+.2f}"
            p = "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
            lines.append(
                f"{COMPARED[key]:14}{before[key]:8.2f}{after[key]:8.2f}"
                f"{difference:+9.2f}{interval:>20}{p:>9}"
            )
        return "\n".join(lines)


def compared_figures(scores: Scores) -> dict[str, float]:
    figures = {key: metric.f1 for key, metric in scores.coref.items()} | {
        "trigger": scores.trigger.f1,
        "anaphoricity": scores.anaphoricity.f1,
        "average": scores.average,
        "conll": scores.conll,
    }
    return {key: figures[key] for key in COMPARED}
