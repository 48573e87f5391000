"""Print the event chains of a news story."""

from pathlib import Path

import evgraph

story = (Path(__file__).parent / "story.txt").read_text(encoding="utf-8")
document = evgraph.load("en-news")(story)
for chain in document.chains:
    print(" = ".join(f"{mention.text} [{mention.start}:{mention.end}]" for mention in chain))
