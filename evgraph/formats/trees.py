"""Constituency trees in Penn brackets."""

import re
from collections.abc import Iterator

from evgraph.errors import EvgraphError
from evgraph.formats.input_file import InputFile

LEAF = re.compile(r"\([^\s()]+\s+[^()\s][^()]*\)")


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
    if (leaves := len(LEAF.findall(tree))) != words:
        raise EvgraphError(
            f"{place}: the sentence has {words} words, but its tree has {leaves} leaves. "
            "Give each sentence a tree over the same words."
        )


def leaf(tag: str, word: str) -> str:
    parts = (part.replace("(", "-LRB-").replace(")", "-RRB-") for part in (tag, word))
    return f"({' '.join(parts)})"


def parse_bits(tree: str) -> list[str]:
    """The tree cut into one part a word, with `*` for the word's leaf."""
    return re.findall(r"[^*]*\*\)*", "".join(LEAF.sub("*", tree).split()))
