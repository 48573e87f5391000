"""Writes the cards, and the README's table of accuracy, from the shipped models' records."""

import re
import tomllib
from pathlib import Path

from evgraph.model.card import write_card
from evgraph.model.recipes import About
from evgraph.model.storage import read_metadata

ROOT = Path(__file__).parents[1]
MODELS = {
    "en-events": ("the default: whole articles", "news, model-labelled", "conll"),
    "en-news": ("excerpts of news", "ECB+, untyped", "conll"),
    "en-news-neural": ("the same", "the same", "conll"),
    "en-cyber": ("security news", "CASIE", "average"),
    "en-cyber-neural": ("the same", "the same", "average"),
    "zh-news": ("Chinese emergency news", "CEC, model-labelled chains", "average"),
    "en-anaphora": ("verbs, noun phrases and pronouns", "GUM", "bcub"),
}
MEASURES = {"conll": "CoNLL", "average": "AVG-F", "bcub": "B³"}


def accuracy_table() -> str:
    lines = [
        "| model | for | test set | trigger F1 | coreference |",
        "| --- | --- | --- | ---: | ---: |",
    ]
    for name, (purpose, corpus, measure) in MODELS.items():
        metadata = read_metadata(ROOT / "models" / name)
        scores = metadata.figures["test, raw text"]
        trigger = f"{scores['trigger']['f1']:.1f} " if metadata.system == "joint" else ""
        coreference = f"{MEASURES[measure]} {(scores | scores['coref'])[measure]:.1f}"
        link = f"[`{name}`](models/{name}/README.md)"
        lines.append(f"| {link} | {purpose} | {corpus} | {trigger}| {coreference} |")
    return "\n".join(lines)


def pages() -> dict[Path, str]:
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    table = f"<!-- accuracy -->\n{accuracy_table()}\n<!-- /accuracy -->"
    made = {ROOT / "README.md": re.sub("(?s)<!-- accuracy -->.*<!-- /accuracy -->", table, readme)}
    for folder in (ROOT / "models" / name for name in MODELS):
        about = tomllib.loads((folder / "recipe.toml").read_text(encoding="utf-8"))["about"]
        made[folder / "README.md"] = write_card(folder.name, About(**about), read_metadata(folder))
    return made


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
