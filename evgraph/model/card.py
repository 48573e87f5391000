"""A model's card: what it learnt from, how well it does, and where it falls short."""

from collections.abc import Iterator, Mapping
from typing import Any

from evgraph.model.recipes import About
from evgraph.model.storage import Metadata


def write_card(name: str, about: About, metadata: Metadata) -> str:
    facts = {"spaCy pipeline": metadata.pipeline} | metadata.training
    limits = about.limits + ["Status and arguments are not predicted."] * (not metadata.labels)
    sections = {
        f"# {name}": about.summary or "An evgraph model.",
        "## Data": about.data or "The recipe does not say.",
        "## Terms": about.terms or "The recipe does not say.",
        "## Event types": ", ".join(metadata.types),
        **{f"## Labels: {task}": ", ".join(labels) for task, labels in metadata.labels.items()},
        "## Figures": "\n".join(_figures(metadata)),
        **dict(_details(metadata)),
        **({"### Across documents": "\n".join(_across(metadata))} if metadata.across else {}),
        **({"### Incidents": "\n".join(_incidents(metadata))} if metadata.incidents else {}),
        "## Training": "\n".join(f"- {key}: {value}" for key, value in facts.items()),
        "## Limits": "\n".join(f"- {limit}" for limit in limits) or "The recipe does not say.",
    }
    return "\n".join(f"{heading}\n\n{text.strip()}\n" for heading, text in sections.items())


def _figures(metadata: Metadata) -> Iterator[str]:
    if not metadata.figures:
        yield "None: the model was trained without a development or test set."
        return
    yield "| data | trigger F1 | MUC | B³ | CEAF-e | BLANC | AVG-F | CoNLL |"
    yield "| --- |" + " ---: |" * 7
    for data, scores in metadata.figures.items():
        coreference = [
            scores["coref"].get(key) for key in ("muc", "bcub", "ceafe", "blanc", "average")
        ]
        values = [scores["trigger"]["f1"], *coreference, scores["conll"]]
        yield f"| {data} | {' | '.join(map(_percent, values))} |"
    yield f"\nProtocol: {scores['protocol']}."
    if any(data.endswith("same lemma") for data in metadata.figures):
        yield (
            "The baselines relink the model's mentions: `same lemma` joins those whose head words "
            "have one lemma, and `one chain a type` those of one type."
        )
    if any(data.startswith("dev") for data in metadata.figures):
        yield "Settings and thresholds were chosen on dev, so its figures are optimistic."


def _across(metadata: Metadata) -> Iterator[str]:
    yield "| data | MUC | B³ | CEAF-e | CoNLL |"
    yield "| --- |" + " ---: |" * 4
    for data, scores in metadata.across.items():
        values = [*(scores["coref"][key] for key in ("muc", "bcub", "ceafe")), scores["conll"]]
        yield f"| {data} | {' | '.join(map(_percent, values))} |"
    yield "\nEach set is linked and scored as a whole: untyped, exact spans, singletons scored."


def _incidents(metadata: Metadata) -> Iterator[str]:
    names = list(next(iter(metadata.incidents.values())))
    yield f"| data | {' | '.join(names)} |"
    yield "| --- |" + " ---: |" * len(names)
    for data, figures in metadata.incidents.items():
        yield f"| {data} | {' | '.join(_percent(figures[name]) for name in names)} |"


def _details(metadata: Metadata) -> Iterator[tuple[str, str]]:
    """Sections on the last data that was scored from raw text, or on each corpus of it."""
    raw = {data: at for data, at in metadata.figures.items() if data.endswith("raw text")}
    part = "test" if any(data.startswith("test") for data in raw) else "dev"
    for data, scores in raw.items():
        if data.startswith(part) and (details := scores.get("details")):
            yield f"### On the correct mentions of {data}", _table("figure", details)
        for name, labels in scores.get("classes", {}).items() if data.startswith(part) else ():
            yield f"### Each {name} in {data}", _table(name, labels)


def _table(heading: str, rows: Mapping[str, Mapping[str, Any]]) -> str:
    counted = all("count" in row for row in rows.values())
    lines = [f"| {heading} | F1 | P | R |" + " in gold |" * counted]
    lines.append("| --- |" + " ---: |" * (3 + counted))
    for name, row in rows.items():
        cells = [_percent(row[key]) for key in ("f1", "p", "r")]
        lines.append(
            f"| {name} | {' | '.join(cells)} |" + (f" {row['count']} |" if counted else "")
        )
    return "\n".join(lines)


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"
