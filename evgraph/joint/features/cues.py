"""Words that suggest an event type, as a recipe lists them."""

from collections.abc import Mapping, Sequence

import numpy as np
from spacy.strings import get_string_id

from evgraph.arrays import Flags, Hashes
from evgraph.text import wordnet
from evgraph.text.tree import DependencyTree

CUES = ("cue", "cue2", "cue3")
"""The properties of a word that hold the types that it suggests."""

_LONGEST = 9  # tokens of a word with hyphens


class Cues:
    """`lists` has words for each type. `step_down` is two words, and `hit-and-run` one."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self._types: dict[str, list[str]] = {}
        for kind, words in lists.items():
            for word in words.lower().split():
                self._types.setdefault(word, []).append(kind.casefold())

    def __bool__(self) -> bool:
        return bool(self._types)

    def of(self, tree: DependencyTree, is_joint: Flags) -> Hashes:
        """`[token, cue]`, the string ids of the types that it suggests, padded with 0."""
        words, lemmas, particles = tree.strings("word"), tree.strings("lemma"), tree.child("prt")
        wholes = np.cumsum(~(is_joint | np.roll(is_joint, 1)))
        first, after = (np.searchsorted(wholes, wholes, side) for side in ("left", "right"))
        add, found = tree.parse.vocab.strings.add, np.zeros((len(words), len(CUES)), np.uint64)
        for token, (word, lemma) in enumerate(zip(words, lemmas, strict=True)):
            beside = token + 1 if particles[token] < 0 else particles[token]
            listed = (  # the longer spellings first, as they say more
                f"{lemma}_{''.join(words[beside : beside + 1])}",
                f"{words[token - 1]}_{lemma}",
                f"{words[token - 1]}_{word}",
                "".join(words[first[token] : min(after[token], first[token] + _LONGEST)]),
                word,
                lemma,
                wordnet.look_up(lemma).stem,
            )
            if kinds := next(filter(None, map(self._types.get, listed)), None):
                found[token, : len(kinds)] = list(map(add, kinds[: len(CUES)]))
        return found


def type_keys(types: Sequence[str]) -> Hashes:
    """What `Cues.of` gives for each type."""
    return np.array([get_string_id(name.casefold()) for name in types], np.uint64)
