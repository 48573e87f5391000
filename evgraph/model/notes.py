"""What a model knows of a document besides its mentions, and work across documents needs."""

import base64
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evgraph.arrays import Floats
from evgraph.document import Document, Mention, Span

if TYPE_CHECKING:
    from evgraph.text.parse import Parse


class Tree(NamedTuple):
    """For each token: its offsets, its parent, its relation to that, and its tag."""

    starts: list[int]
    ends: list[int]
    parents: list[int]
    relations: list[str]
    tags: list[str]


@dataclass(frozen=True)
class Notes:
    """Plain values, since workers send them and stores keep them as JSON.

    Attributes:
        entities: The start, end and spaCy's kind of each.
        stems, classes: For each mention: its head's verb or lemma, and its part of speech.
        neighbours: For each mention, the lemmas of its head's parent and children.
        vectors: By name, a unit vector for each mention, as `packed` gives them.
    """

    tree: Tree
    sentences: list[Span]
    entities: list[tuple[int, int, str]]
    stems: list[str]
    classes: list[str]
    neighbours: list[list[str]]
    vectors: dict[str, str] = field(default_factory=dict)

    def sentence_at(self, offset: int) -> int:
        return max(bisect_right(self.sentences, offset, key=lambda span: span[0]) - 1, 0)

    def sentence_around(self, offset: int) -> Span:
        return self.sentences[self.sentence_at(offset)] if self.sentences else (0, 0)

    def unpacked(self, name: str) -> Floats:
        """`[mention, width]`, of no particular length."""
        values = np.frombuffer(base64.b64decode(self.vectors[name]), np.int8)
        return values.reshape(len(self.stems), -1).astype(np.float32)


def head_tokens(mentions: Sequence[Mention], starts: ArrayLike) -> list[int]:
    """The last token of each one's head, given where the tokens start."""
    ends = [(mention.head or (mention.start, mention.end))[1] for mention in mentions]
    return (np.searchsorted(starts, ends) - 1).clip(0).tolist()


def take_notes(document: Document, parse: "Parse", vectors: Mapping[str, Floats]) -> Notes:
    from evgraph.text import wordnet

    mentions, strings = document.mentions or [], parse.vocab.strings
    if not len(parse):
        return Notes(
            Tree([], [], [], [], []),
            [],
            [],
            [""] * len(mentions),
            [""] * len(mentions),
            [[] for _ in mentions],
        )

    def spans(labels: np.ndarray) -> list[tuple[int, int, int]]:
        """The first token, start and end of each run of equal labels."""
        firsts = np.flatnonzero(np.append([True], labels[1:] != labels[:-1]))
        ends = parse.ends[np.append(firsts[1:], [len(labels)]) - 1]
        return list(zip(firsts.tolist(), parse.starts[firsts].tolist(), ends.tolist(), strict=True))

    kinds, lemmas = parse.labels["entity"], parse.labels["lemma"].tolist()
    heads = head_tokens(mentions, parse.starts)
    neighbours: dict[int, list[str]] = {head: [] for head in heads}
    is_content = parse.has("pos", "NOUN", "PROPN", "VERB", "ADJ", "NUM")
    for token, parent in enumerate(parse.parents.tolist()):
        above = parent if is_content[parent] else int(parse.parents[parent])  # past a preposition
        for head, other in ((token, above), (above, token)):
            if head in neighbours and head != other and is_content[other]:
                neighbours[head].append(strings[lemmas[other]])
    words = [strings[lemmas[head]] for head in heads]
    relations, tags = (
        [strings[at] for at in parse.labels[name].tolist()] for name in ("dep", "tag")
    )
    return Notes(
        Tree(parse.starts.tolist(), parse.ends.tolist(), parse.parents.tolist(), relations, tags),
        [(start, end) for _, start, end in spans(parse.sentences)],
        [
            (start, end, strings[int(kinds[first])])
            for first, start, end in spans(kinds + parse.sentences.astype(np.uint64))
            if kinds[first]
        ],
        [wordnet.look_up(word).stem or word for word in words],
        [strings[int(parse.labels["pos"][head])] for head in heads],
        [neighbours[head] for head in heads],
        {name: _packed(rows) for name, rows in vectors.items() if len(rows)},
    )


def _packed(vectors: Floats) -> str:
    """A byte a value, which moves a cosine by less than 0.005."""
    scaled = 127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)
    return base64.b64encode(scaled.round().astype(np.int8).tobytes()).decode()
