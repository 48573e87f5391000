"""Figures from tallies, cut and rounded as the official scorer prints them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from evgraph.scoring.details import TYPES
from evgraph.scoring.pairing import SETTINGS
from evgraph.scoring.tally import Tally
from evgraph.wording import plain

METRIC_NAMES = {
    "muc": "MUC",
    "bcub": "B-cubed",
    "ceafe": "CEAF-e",
    "ceafm": "CEAF-m",
    "blanc": "BLANC",
}


class Figures(NamedTuple):
    """Precision, recall and their harmonic mean."""

    p: float
    r: float
    f1: float


@dataclass(frozen=True)
class Scores:
    """The result of `score`, in percent. `str` gives a table.

    Attributes:
        trigger: Mentions with exactly the right outer span, and the right type if typed.
        anaphoricity: Mentions that are not the first of their chains.
        nugget: The official micro figures, with partial credit, for `plain`, `type`, `realis`
            and `type+realis`. A figure that would divide by zero is nan.
        nugget_macro: The same, averaged over documents.
        coref: `muc`, `bcub`, `ceafe`, `ceafm` and `blanc`.
        average: AVG-F, the mean F1 of MUC, B³, CEAF-e and BLANC.
        conll: The mean F1 of MUC, B³ and CEAF-e.
        protocol: How the mentions were matched, in one line.
        details: On the correct mentions, as far as both sides have them: `linked pairs`; each
            attribute, such as `status`, as the mean over its labels; `main events`; `arguments`
            by role and overlap, and `arguments, exact`; and of those arguments, the
            `calendar values` in dated documents and the `pronouns' names`.
        classes: For `type` and each attribute, each label's figures and its count in gold.
    """

    trigger: Figures
    anaphoricity: Figures
    nugget: Mapping[str, Figures]
    nugget_macro: Mapping[str, Figures]
    coref: Mapping[str, Figures]
    average: float
    conll: float
    protocol: str
    details: Mapping[str, Figures] = field(default_factory=dict)
    classes: Mapping[str, Mapping[str, tuple[Figures, int]]] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """The figures for JSON, with None for nan. `coref` holds F1 values and their `average`."""
        return {
            "protocol": self.protocol,
            "trigger": _for_json(self.trigger),
            "anaphoricity": _for_json(self.anaphoricity),
            "nugget": {key: _for_json(figures) for key, figures in self.nugget.items()},
            "nugget_macro": {key: _for_json(figures) for key, figures in self.nugget_macro.items()},
            "coref": {key: figures.f1 for key, figures in self.coref.items()}
            | {"average": self.average},
            "conll": self.conll,
            "details": {key: _for_json(figures) for key, figures in self.details.items()},
            "classes": {
                name: {label: _for_json(at) | {"count": n} for label, (at, n) in labels.items()}
                for name, labels in self.classes.items()
            },
        }

    def __str__(self) -> str:
        return "\n".join(
            [
                f"Protocol: {self.protocol}",
                "",
                f"{'':20}{'P':>8}{'R':>8}{'F1':>8}",
                _row("Trigger", *self.trigger),
                _row("Anaphoricity", *self.anaphoricity),
                "",
                *(_row(f"Nugget, {key}", *figures) for key, figures in self.nugget.items()),
                "",
                *(_row(METRIC_NAMES[key], *figures) for key, figures in self.coref.items()),
                "",
                _row("AVG-F", self.average),
                _row("CoNLL", self.conll),
                *(["", "On correct mentions:"] if self.details else []),
                *(_row(plain(key.capitalize()), *at) for key, at in self.details.items()),
            ]
        )


def scores_from(
    totals: Mapping[str, Tally],
    protocol: str,
    details: Mapping[tuple[str, ...], Tally] | None = None,
) -> Scores:
    whole: dict[str, Figures] = {}
    classes: dict[str, dict[str, tuple[Figures, int]]] = {}
    for (name, *label), tally in (details or {}).items():
        figures = _rounded(_figures(tally), scale=100)
        if label:
            classes.setdefault(name, {})[label[0]] = figures, int(tally.gold_total)
        else:
            whole[name] = figures
    for name in sorted(classes.keys() - {TYPES}):
        of_labels = [figures for figures, count in classes[name].values() if count]
        whole[name] = _rounded(Figures(*map(fmean, zip(*of_labels, strict=True))))

    fractions = {metric: _figures(totals[metric]) for metric in ("muc", "bcub", "ceafe", "ceafm")}
    fractions["blanc"] = _blanc(totals["links"], totals["non-links"])
    # The official scorer cuts these, floating-point error and all, before it averages them.
    coref = {
        metric: Figures(*(int(value * 10000) / 100 for value in figures))
        for metric, figures in fractions.items()
    }
    conll_sum = coref["bcub"].f1 + coref["ceafe"].f1 + coref["muc"].f1
    return Scores(
        trigger=_rounded(_figures(totals["trigger"]), scale=100),
        anaphoricity=_rounded(_figures(totals["anaphoricity"]), scale=100),
        nugget={key: _rounded(_figures(totals[f"micro {key}"], math.nan)) for key in SETTINGS},
        nugget_macro={
            key: _rounded(_figures(totals[f"macro {key}"], math.nan)) for key in SETTINGS
        },
        coref=coref,
        average=round((conll_sum + coref["blanc"].f1) / 4, 2),
        conll=round(conll_sum / 3, 2),
        protocol=protocol,
        details=whole,
        classes=classes,
    )


def _figures(tally: Tally, undefined: float = 0.0) -> Figures:
    p = tally.system_credit / tally.system_total if tally.system_total else undefined
    r = tally.gold_credit / tally.gold_total if tally.gold_total else undefined
    return Figures(p, r, 2 * p * r / (p + r) if p + r else undefined)


def _blanc(links: Tally, non_links: Tally) -> Figures:
    """The mean over the kinds of link that the gold side has."""
    kinds = [_figures(tally) for tally in (links, non_links) if tally.gold_total]
    if not kinds:
        return Figures(0.0, 0.0, 0.0)
    return Figures(*(sum(values) / len(kinds) for values in zip(*kinds, strict=True)))


def _rounded(figures: Figures, scale: int = 1) -> Figures:
    return Figures(*(round(value * scale, 2) for value in figures))


def _for_json(figures: Figures) -> dict[str, float | None]:
    return {key: None if math.isnan(value) else value for key, value in figures._asdict().items()}


def _row(name: str, *values: float) -> str:
    cells = "".join(f"{'-':>8}" if math.isnan(value) else f"{value:8.2f}" for value in values)
    return f"{name:20}{cells:>24}"
