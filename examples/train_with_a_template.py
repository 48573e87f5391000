"""Train the joint model with a feature template of your own, on a few invented documents."""

from pathlib import Path

import evgraph


def follows_possessive(text, start, end):
    """A mention after "his" or "her" is probably of an event that the reader knows already."""
    return text[max(start - 4, 0) : start].lower() in ("his ", "her ")


documents = list(evgraph.read(Path(__file__).parent / "annotated.jsonl"))
model = evgraph.train(
    "joint",
    documents[:9],
    dev=documents[9:],
    settings={
        "features.link": ["...", "later.user.possessed & sentence_distance"],
        "training.epochs": 3,
    },
    attributes={"possessed": follows_possessive},
)
for chain in model("A singer from Rome died in June. Her death was sudden.").chains:
    print(chain[0].type, [mention.text for mention in chain])
