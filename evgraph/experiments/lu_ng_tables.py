"""The systems of Lu and Ng's Tables 2 and 3, and those tables as Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

from evgraph.document import Document
from evgraph.experiments.markdown import table
from evgraph.scoring import Comparison, compare
from evgraph.scoring.comparison import COMPARED

_FACTORS = {
    "CorefTrigger": "subtype_antecedent",
    "CorefAnaph": "anaphoricity_antecedent",
    "TriggerAnaph": "subtype_anaphoricity",
}
SYSTEMS: dict[str, set[str]] = {"INDEP": {*_FACTORS.values()}, "JOINT": set()}
"""The groups of factors that each system lacks."""
ABLATIONS = {f"INDEP+{name}": SYSTEMS["INDEP"] - {group} for name, group in _FACTORS.items()}
ABLATIONS |= {f"JOINT-{name}": {group} for name, group in _FACTORS.items()}
TUNED = ", tuned"
"""Ends the name of a system whose beliefs are decoded by chain, with thresholds from dev."""

_TABLE_2 = ("muc", "bcub", "ceafe", "blanc", "average", "trigger", "anaphoricity")
_TABLE_3 = ("average", "trigger", "anaphoricity")


def tables(
    gold: Sequence[Document],
    outputs: Mapping[str, Sequence[Document]],
    settings: Mapping[str, Any],
    *,
    typed: bool,
) -> str:
    def against(baseline: str, names: Sequence[str]) -> Comparison:
        systems = {name: outputs[name] for name in names}
        anaphors = {
            name: {str(own.id): list(map(tuple, own.extra["anaphors"])) for own in documents}
            for name, documents in systems.items()
            if not name.startswith("PIPELINE")
        }
        return compare(gold, systems, baseline=baseline, anaphors=anaphors, typed=typed)

    def table_2(ending: str) -> str:
        indep, pipeline, joint = (name + ending for name in ("INDEP", "PIPELINE", "JOINT"))
        rivals = {"INDEP": against(indep, [indep, joint])}
        rivals["PIPELINE"] = against(pipeline, [pipeline, joint])
        rows = [[name, *_figures(own, own.baseline, _TABLE_2)] for name, own in rivals.items()]
        rows += [["JOINT", *_figures(rivals["INDEP"], joint, _TABLE_2)]]
        rows += [[f"Δ over {name}", *_gains(own, joint, _TABLE_2)] for name, own in rivals.items()]
        return table(["", *map(COMPARED.__getitem__, _TABLE_2)], rows)

    main = against("INDEP", [name for name in outputs if name in SYSTEMS | ABLATIONS])
    chosen = ", ".join(f"{key} = {value}" for key, value in settings.items())
    parts = [
        f"F scores on {len(gold):,} test documents: {main.scores['INDEP'].protocol}.\n"
        f"Intervals are 95%, from {main.samples:,} paired resamples of the documents.\n"
        f"Chosen on dev: {chosen or 'the settings of the recipe'}.",
        "Table 2: the three tasks",
        table_2(""),
    ]
    if "JOINT" + TUNED in outputs:
        parts += ["Table 2, decoded by chain with thresholds tuned on dev", table_2(TUNED)]
    if ABLATIONS.keys() <= outputs.keys():
        rows = [["INDEP", *_figures(main, "INDEP", _TABLE_3)]]
        rows += [[name, *_gains(main, name, _TABLE_3)] for name in (*ABLATIONS, "JOINT")]
        parts += [
            "Table 3: changes from INDEP",
            table(["", *map(COMPARED.__getitem__, _TABLE_3)], rows),
        ]
    return "\n\n".join(parts) + "\n"


def _figures(comparison: Comparison, name: str, keys: Sequence[str]) -> list[str]:
    return [f"{comparison.f1(name)[key]:.2f}" for key in keys]


def _gains(comparison: Comparison, name: str, keys: Sequence[str]) -> list[str]:
    differences = (comparison.differences[name][key] for key in keys)
    return [f"{own.difference:+.2f} ({own.low:+.1f}, {own.high:+.1f})" for own in differences]
