"""What a card says of a model's quality: its scores beside trivial baselines, and leaks."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from evgraph.document import Document, Mention
from evgraph.model.repeats import repeats
from evgraph.scoring import score

if TYPE_CHECKING:
    from evgraph.text.parse import Parse


def figures(
    label: str,
    gold: Sequence[Document],
    outputs: Sequence[Document],
    parses: Sequence["Parse"],
    **scoring: Any,
) -> dict[str, dict[str, Any]]:
    """Entries for `Metadata.figures`: the model's under `label`, then those of the baselines.

    A baseline keeps the model's mentions and their types, and replaces only the chains.

    Args:
        label: Such as `dev, raw text`.
        outputs, parses: One for each gold document, in its order. Ids play no part.
        scoring: The arguments of `evgraph.score`.
    """
    systems = {
        label: outputs,
        f"{label}, same lemma": [
            _relinked(output, [_head_lemma(mention, parse) for mention in output.mentions or []])
            for output, parse in zip(outputs, parses, strict=True)
        ],
        f"{label}, one chain a type": [
            _relinked(output, [mention.type for mention in output.mentions or []])
            for output in outputs
        ],
    }
    entries = {
        name: score(numbered(gold), numbered(documents), **scoring).to_dict()
        for name, documents in systems.items()
    }
    for name in systems.keys() - {label}:
        del entries[name]["details"], entries[name]["classes"]
    return entries


def overlap(
    train: Sequence[Document], dev: Sequence[Document], test: Sequence[Document]
) -> dict[str, str]:
    """The entry for `Metadata.training` on held-out texts that training saw, if any is held out."""
    counts = [
        f"{len(repeats({'train': train, part: documents})[1]):,} of {len(documents):,} in {part}"
        for part, documents in (("dev", dev), ("test", test))
        if documents
    ]
    return {"texts wholly or mostly in train too": ", ".join(counts)} if counts else {}


def numbered(documents: Sequence[Document]) -> list[Document]:
    """Copies that `score` pairs by their order."""
    return [replace(document, id=str(place)) for place, document in enumerate(documents)]


def _relinked(document: Document, keys: Sequence[Hashable]) -> Document:
    """The document with one chain for each key."""
    chains = {key: str(place) for place, key in enumerate(keys)}
    mentions = [
        replace(mention, chain=chains[key], antecedent=None, link_probability=None)
        for mention, key in zip(document.mentions or [], keys, strict=True)
    ]
    return replace(document, mentions=mentions)


def _head_lemma(mention: Mention, parse: "Parse") -> Hashable:
    """A mention that touches no token has no head, and gets a key that no other has."""
    start, end = mention.head or (mention.start, mention.end)
    first, last = parse.covering(np.asarray(start), np.asarray(end))
    return parse.labels["lemma"][last] if first <= last else object()
