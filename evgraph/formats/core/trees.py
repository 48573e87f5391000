"""Constituency trees in Penn brackets."""

import re
from collections.abc import Iterator

from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile

_LEAF = re.compile(r"\([^\s()]+\s+[^()\s][^()]*\)")
_PARSE_BITS = re.compile(r"(?:(?:\([^()*]*+)*+\*\)*+)++")


def trees_in(file: InputFile) -> Iterator[str]:
    """A treebank file's trees, each on one line."""
    lines, depth = [], 0
    for number, line in file.lines():
        if line := line.strip():
            lines.append(line)
            depth += line.count("(") - line.count(")")
            if depth < 0 or not lines[0].startswith("("):
                raise EvgraphError(f"{file}, line {number}: this is not a tree in brackets.")
            if depth == 0:
                yield " ".join(" ".join(lines).split())
                lines = []
    if lines:
        raise EvgraphError(f"{file}: its last tree never closes. Check that the file is complete.")


def check_tree(tree: str, words: int, place: str) -> None:
    if tree.count("(") != tree.count(")"):
        raise EvgraphError(f"{place}: the tree's brackets do not balance. Correct the tree.")
    if (leaves := len(_LEAF.findall(tree))) != words:
        raise EvgraphError(
            f"{place}: the sentence has {words} words, but its tree has {leaves} leaves. "
            "Give each sentence a tree over the same words."
        )
    if not _PARSE_BITS.fullmatch(_without_leaves(tree)):
        raise EvgraphError(f"{place}: the tree has a bare word or an empty bracket. Correct it.")


def leaf(tag: str, word: str) -> str:
    parts = (part.replace("(", "-LRB-").replace(")", "-RRB-") for part in (tag, word))
    return f"({' '.join(parts)})"


def parse_bits(tree: str) -> list[str]:
    """The tree cut into one part a word, with `*` for the word's leaf."""
    return re.findall(r"[^*]*\*\)*", _without_leaves(tree))


def _without_leaves(tree: str) -> str:
    return "".join(_LEAF.sub("*", tree).split())
