"""CorefUD's `Entity` brackets, read into mentions."""

import logging
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from evgraph.document import GoldParse, Mention, by_position
from evgraph.errors import EvgraphError
from evgraph.formats.core.entities import ENTITY_TYPE, chain_types
from evgraph.formats.core.input_file import InputFile
from evgraph.formats.core.offsets import words_at

logger = logging.getLogger(__name__)

DEFAULT_HEADER = "eid-etype-head-other"
TYPE_KEY = "evgraph_type"
"""The key, in the field `other`, for a type that CorefUD has no place for."""

_BRACKET = re.compile(r"\((?P<opens>[^()]+)(?P<alone>\))?|(?P<closes>[^()]+)\)|.")
_LABEL = re.compile(r"(.*?)(?:\[(\d{1,4})/(\d{1,4})\])?")


class Node(NamedTuple):
    """A row: its word's number in the document, or None for an empty node, and its brackets."""

    word: int | None
    brackets: str
    line: int


@dataclass
class _Bracketed:
    chain: str
    fields: dict[str, str]
    line: int
    expected: int
    pieces: list[list[int]] = field(default_factory=list)
    """Each piece's first node and, once it has closed, the one after its last."""


def mentions_of(
    nodes: list[Node], header: str | None, text: str, parse: GoldParse, file: InputFile
) -> list[Mention]:
    mentions, verbs, wordless = [], [], []
    for marked in _bracketed(nodes, (header or _implied_header(nodes)).split("-"), file):
        pieces = [[node.word for node in nodes[start:end]] for start, end in marked.pieces]
        words = [kept for piece in pieces if (kept := [word for word in piece if word is not None])]
        if not words:
            wordless.append(str(marked.line))
            continue
        spans = tuple((parse.tokens[piece[0]][0], parse.tokens[piece[-1]][1]) for piece in words)
        head = _head(marked, [word for piece in pieces for word in piece], parse)
        mentions.append(
            Mention(
                spans[0][0],
                spans[-1][1],
                words_at(text, spans),
                chain=marked.chain,
                pieces=spans if len(spans) > 1 else None,
                head=None if head is None else parse.tokens[head],
                attributes=_attributes(marked.fields),
            )
        )
        verbs.append(head is not None and parse.pos is not None and parse.pos[head] == "VERB")
    for mention, kind in zip(mentions, chain_types(mentions, verbs), strict=True):
        mention.type = mention.attributes.pop(TYPE_KEY, kind) or None
    if wordless:
        logger.warning("%s: skipped mentions with no text on line %s", file, ", ".join(wordless))
    return by_position(mentions)


def _implied_header(nodes: list[Node]) -> str:
    """GUM before 2.8 has no header, and writes the type before the id: `(event-4`."""
    labels = [label for node in nodes for label in re.findall(r"\(([^()]+)", node.brackets)]
    is_old_gum = all(re.match(r"[a-z]+-\d+(-|$)", label) for label in labels)
    return "etype-GRP-identity" if is_old_gum else DEFAULT_HEADER


def _bracketed(nodes: list[Node], names: list[str], file: InputFile) -> list[_Bracketed]:
    found: list[_Bracketed] = []
    open_pieces: dict[str, list[list[int]]] = {}
    unfinished: dict[tuple[str, int], list[_Bracketed]] = {}
    id_name = next((name for name in names if name in ("eid", "GRP")), names[0])

    def fault(line: int, problem: str) -> EvgraphError:
        return EvgraphError(f"{file}, line {line}: {problem}. Correct its `Entity` value.")

    for place, node in enumerate(nodes):
        for bracket in _BRACKET.finditer(node.brackets):
            label = bracket["closes"]
            if label and not open_pieces.get(label):  # older GUM closes with the whole label
                label = dict(zip(names, label.split("-"), strict=False)).get(id_name, label)
            if bracket["opens"]:
                values = bracket["opens"].split("-", len(names) - 1)
                fields = dict(zip(names, values, strict=False))
                label = fields.pop(id_name, "")
                chain, number, count = _LABEL.fullmatch(label).groups("1")  # type: ignore[union-attr]
                if int(number) == 1:
                    found.append(marked := _Bracketed(chain, fields, node.line, int(count)))
                elif waiting := unfinished.get((chain, int(number))):
                    marked = waiting.pop()
                else:
                    raise fault(node.line, f"the piece {label} follows no piece before it")
                if int(number) < marked.expected:
                    unfinished.setdefault((chain, int(number) + 1), []).append(marked)
                marked.pieces.append([place])
                open_pieces.setdefault(label, []).append(marked.pieces[-1])
            if not label:
                raise fault(node.line, "a bracket has no id")
            if bracket["closes"] or bracket["alone"]:
                if not open_pieces.get(label):
                    raise fault(node.line, f"the mention {label} closes, but is not open")
                open_pieces[label].pop().append(place + 1)
    for marked in found:
        if len(marked.pieces) < marked.expected or any(len(piece) < 2 for piece in marked.pieces):
            raise fault(marked.line, f"the mention {marked.chain} opens here, and never ends")
    return found


def _head(marked: _Bracketed, nodes: list[int | None], parse: GoldParse) -> int | None:
    """The word that the file names, or else the first whose parent lies outside the mention."""
    stated = dict(zip(map(str, range(1, len(nodes) + 1)), nodes, strict=True))
    if (head := stated.get(marked.fields.get("head", ""))) is not None:
        return head
    words = [word for word in nodes if word is not None]
    return top_word(words, parse) if parse.parents or len(words) == 1 else None


def top_word(words: list[int], parse: GoldParse) -> int:
    """The first word whose parent lies outside these or, with no syntax, simply the first."""
    if (parents := parse.parents) is None:
        return words[0]
    inside = set(words)
    tops = (word for word in words if parents[word] == word or parents[word] not in inside)
    return next(tops, words[0])


def _attributes(fields: dict[str, str]) -> dict[str, str]:
    named = {
        ENTITY_TYPE if name in ("etype", "entity") else name: value
        for name, value in fields.items()
        if value and name not in ("head", "other")
    }
    others = (entry.partition(":")[::2] for entry in fields.get("other", "").split(",") if entry)
    return {unquote(name): unquote(value) for name, value in (*named.items(), *others)}
