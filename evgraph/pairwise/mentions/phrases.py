"""Constituency trees, from a corpus or made from dependencies, and the paths between words."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id

from evgraph.arrays import Hashes
from evgraph.document import GoldParse
from evgraph.errors import EvgraphError
from evgraph.pairwise.mentions.kernel import PathTrees, mix
from evgraph.pairwise.mentions.words import Words

DEPTH = 12
"""The most nodes in a path. A longer one loses those nearest the root."""

_BRACKETS = re.compile(r"\(\s*([^\s()]*)(?:\s+([^\s()]+)\s*\))?|\)")
_INDEX = re.compile(r"[-=]\d+")
_PHRASES = {"JJ": "ADJP", "RB": "ADVP", "IN": "PP", "WP": "WHNP", "WD": "WHNP", "UH": "INTJ"}
_SUBJECTS = ("nsubj", "csubj", "expl")
_MARKS = np.array([get_string_id("ANTECEDENT"), get_string_id("ANAPHOR")], np.uint64)


@dataclass
class Phrases:
    """The nodes of a document's tree. Node 0 joins its sentences.

    Attributes:
        leaves: For each of the document's `Words`, the node of its tag.
    """

    labels: list[str] = field(default_factory=lambda: ["TOP"])
    parents: list[int] = field(default_factory=lambda: [0])
    leaves: list[int] = field(default_factory=list)

    def add(self, label: str, parent: int) -> int:
        self.labels.append(label)
        self.parents.append(parent)
        return len(self.labels) - 1


def dependency_phrases(words: Words) -> Phrases:
    """Each word heads a phrase, with PP above it for a preposition, and S and SBAR for a clause."""
    phrases = Phrases(leaves=[0] * len(words.parents))
    waiting = [(token, 0) for token, parent in enumerate(words.parents) if parent == token]
    while waiting:
        token, node = waiting.pop()
        tag, relation = words.tags[token], words.relations[token]
        function = "-SBJ" if relation.startswith(_SUBJECTS) else ""
        relations = {words.relations[child] for child in words.children[token]}
        clause = None
        if tag.startswith("VB") or "cop" in relations:
            if "mark" in relations or relation == "acl:relcl":
                node = phrases.add("SBAR", node)
            clause = phrases.add(f"S{function}", node)
            node, function = phrases.add("VP", clause), "-PRD"
        predicate = node
        if not tag.startswith("VB"):
            if "case" in relations and relation != "nmod:poss":
                node = phrases.add("PP", node)
            if relations or relation not in ("compound", "nmod:poss"):
                node = phrases.add(_PHRASES.get(tag[:2], "NP") + function, node)
        phrases.leaves[token] = phrases.add(tag, node)
        for child in words.children[token]:
            role = words.relations[child]
            if clause is None or role.startswith(("nmod", "compound", "acl", "appos")):
                waiting.append((child, node))
            elif role.startswith((*_SUBJECTS, "parataxis")) or child < token:
                waiting.append((child, clause))
            else:
                waiting.append((child, predicate))
    return phrases


def gold_phrases(gold: GoldParse, words: Words) -> Phrases:
    phrases, leaves = Phrases(), []
    for tree in gold.trees or ():
        open_nodes = [0]
        for bracket in _BRACKETS.finditer(tree):
            label, word = bracket.groups()
            if label is None:
                open_nodes.pop()
            elif word is not None:
                leaves.append(phrases.add(label, open_nodes[-1]))
            elif label in ("", "ROOT", "TOP"):
                open_nodes.append(open_nodes[-1])
            else:
                open_nodes.append(phrases.add(_INDEX.sub("", label), open_nodes[-1]))
    if len(leaves) != len(gold.tokens):
        raise EvgraphError(
            f"A gold parse has {len(gold.tokens)} tokens, and its trees have {len(leaves)} leaves. "
            'Correct the trees, or set trees = "parsed" in the recipe.'
        )
    tokens = np.searchsorted([start for start, _ in gold.tokens], words.parse.starts, "right") - 1
    phrases.leaves = [leaves[token] for token in tokens.clip(0)]
    return phrases


@dataclass(frozen=True)
class Spines:
    """The way up from each mention's word, as `[mention, height]`, ending in node 0 repeated.

    Attributes:
        nodes: Their numbers. The word itself has none, so height 0 is its tag.
        labels: Their hashes.
        words: `[mention]`, the hash of its lemma.
    """

    nodes: NDArray[np.int32]
    labels: Hashes
    words: Hashes

    @classmethod
    def of(cls, phrases: Phrases, words: Words, heads: list[int]) -> "Spines":
        parents = np.array(phrases.parents, np.int32)
        nodes = np.zeros((len(heads), DEPTH), np.int32)
        nodes[:, 0] = [phrases.leaves[head] for head in heads]
        for height in range(1, DEPTH - 1):
            nodes[:, height] = parents[nodes[:, height - 1]]
        labels = np.array([get_string_id(label) for label in phrases.labels], np.uint64)
        lemmas = np.array([get_string_id(f"={words.lemmas[head]}") for head in heads], np.uint64)
        return cls(nodes, labels[nodes], lemmas)

    def between(self, antecedents: NDArray, anaphors: NDArray) -> PathTrees:
        """The minimum-expansion trees: the paths from two words up to where they meet."""
        pairs = np.column_stack([antecedents, anaphors])
        nodes = self.nodes[pairs]
        meets = nodes[:, 0, 1:, None] == nodes[:, 1, None, 1:]
        first = meets.reshape(len(pairs), (DEPTH - 1) ** 2).argmax(axis=1)
        heights = 1 + np.column_stack(np.divmod(first, DEPTH - 1))

        # From the word upwards, with the tag marked; then turned over below the meeting point.
        labels = self.labels[pairs]
        roots = labels[np.arange(len(pairs)), 0, heights[:, 0]]
        labels[:, :, 0] = mix(labels[:, :, 0], _MARKS)
        upwards = np.concatenate([self.words[pairs][:, :, None], labels], axis=2)
        places = heights[:, :, None] - np.arange(DEPTH)
        paths = np.take_along_axis(upwards, places.clip(0), axis=2) * (places >= 0)
        return PathTrees(roots, paths)
