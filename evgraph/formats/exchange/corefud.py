"""Reading CoNLL-U: words, syntax and, with `corefud_entities`, CorefUD's mentions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from conllu.exceptions import ParseException
from conllu.models import Token
from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS, parse_line, parse_pair_value

from evgraph.document import Document, GoldParse, Span
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import (
    InputFile,
    ReadOutcome,
    at_end,
    attempt,
    file_in,
    uncompressed,
)
from evgraph.formats.core.regions import ATTRIBUTE, parse_regions
from evgraph.formats.core.trees import check_tree, trees_in
from evgraph.formats.exchange.corefud_entities import Node, mentions_of

SPACE_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPES = {escape: character for character, escape in SPACE_ESCAPES.items()}
_TWO_LETTERS = re.compile(r"(?:(?=[\0-\u052f])[^\W_]){2}")  # of the scripts that have spaces
# These are left as text: the library would cut a value at its second `=`, and takes its time.
_PARSERS = DEFAULT_FIELD_PARSERS | dict.fromkeys(("feats", "deps", "misc"), list.__getitem__)


@dataclass
class _Sentence:
    line: int = 0
    comments: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[int, str]] = field(default_factory=list)
    tree: str | None = None
    last_line: str = ""


def recognises(file: InputFile) -> bool:
    """Parsers often name their CoNLL-U `.conll`."""
    for _, line in islice(file.rows(), 200):
        if re.match(r"(?i)\s*#\s*begin document", line):
            break
        if line.strip() and not line.startswith("#"):
            return line.count("\t") == 9 and bool(re.match(r"1(-\d+)?\t", line))
    return False


def companions(files: list[Path], found: list[Path]) -> set[Path]:
    return {treebank for path in files if (treebank := _treebank(path))}


def _treebank(path: Path) -> Path | None:
    return file_in(path.parent, [f"{uncompressed(path).stem}.ptb"])


def read(file: InputFile) -> Iterator[ReadOutcome]:
    header = None
    for number, sentences in enumerate(_documents(file), 1):
        stated = (sentence.comments.get("global.Entity") for sentence in sentences)
        header = next(filter(None, stated), header)
        name = sentences[0].comments.get("newdoc id")
        name = name or (file.id if number == 1 else f"{file.id}-{number}")
        outcome = attempt(sentences[0].line, _document, sentences, name, header, file)
        yield at_end(outcome, sentences[-1].last_line)


def _documents(file: InputFile) -> Iterator[list[_Sentence]]:
    treebank = _treebank(file.path) if file.stream is None else None
    trees = trees_in(file.companion(treebank)) if treebank else None
    sentences: list[_Sentence] = []
    for sentence in _sentences(file):
        if sentences and {"newdoc", "newdoc id"} & sentence.comments.keys():
            yield sentences
            sentences = []
        sentence.tree = sentence.comments.get("constituency")
        if trees and sentence.rows:
            sentence.tree = next(trees, None)
            if sentence.tree is None:
                raise EvgraphError(f"{treebank}: it has fewer trees than {file} has sentences.")
        sentences.append(sentence)
    if trees and next(trees, None):
        raise EvgraphError(f"{treebank}: it has more trees than {file} has sentences.")
    if sentences:
        yield sentences


def _sentences(file: InputFile) -> Iterator[_Sentence]:
    sentence = _Sentence()
    for number, raw in file.rows():
        line = raw.removeprefix("\ufeff").strip(" \t\r\n")  # MISC may end in a no-break space
        line = "" if line.isspace() else line
        is_comment = line.startswith("#")
        key, value = parse_pair_value(line[1:]) if is_comment else ("", None)
        key = re.sub(r"^(newdoc|newpar)[ _]+id$", r"\1 id", key)
        # Comments belong to the next sentence, unless they stand for a document with no words.
        after_empty = key.startswith("newdoc") and key in sentence.comments
        if after_empty or (sentence.rows and (is_comment or not line)):
            yield sentence
            sentence = _Sentence()
        sentence.line, sentence.last_line = sentence.line or number, raw
        if is_comment:
            sentence.comments[key] = value or ""
        elif line:
            sentence.rows.append((number, line))
    if sentence.rows or sentence.comments:
        yield sentence


class _Text:
    """A document's text, rebuilt from its words."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.length = 0
        self.stated_gap: str | None = ""

    def add(self, form: str, misc: dict[str, str], new_paragraph: bool) -> Span:
        usual_gap = "\n\n" if new_paragraph and self.parts else " "
        gap = usual_gap if self.stated_gap is None else self.stated_gap
        gap = (gap or usual_gap * (usual_gap != " ")) + _unescaped(misc.get("SpacesBefore", ""))
        self.parts += [gap, form]
        self.length += len(gap) + len(form)
        self.stated_gap = "" if misc.get("SpaceAfter") == "No" else None
        if misc.get("SpacesAfter"):
            self.stated_gap = _unescaped(misc["SpacesAfter"])
        return self.length - len(form), self.length

    def begin_sentence(self, form: str) -> None:
        """Parsers that are given a line at a time say `SpaceAfter=No` at the end of each."""
        if self.parts and self.stated_gap == "" and _TWO_LETTERS.match(self.parts[-1][-1] + form):
            self.stated_gap = None

    def __str__(self) -> str:
        return "".join(self.parts) + (self.stated_gap or "")


def _unescaped(spaces: str) -> str:
    return re.sub(
        r"\\[strnp\\]|\\u([0-9a-cA-Ce-fE-F][0-9a-fA-F]{3})",
        lambda found: chr(int(found[1], 16)) if found[1] else _UNESCAPES[found[0]],
        spaces,
    )


def _document(
    sentences: list[_Sentence], name: str, header: str | None, file: InputFile
) -> Document:
    text = _Text()
    words: list[Token] = []
    spans: list[Span] = []
    nodes: list[Node] = []
    firsts, parents, trees = [], [], []
    for sentence in (sentence for sentence in sentences if sentence.rows):
        rows = [_row(line, number, file) for number, line in sentence.rows]
        word_rows = [row for row in rows if isinstance(row["id"], int)]
        place, first = f"{file}, line {sentence.rows[0][0]}", len(words)
        if not word_rows or [row["id"] for row in word_rows] != list(range(1, len(word_rows) + 1)):
            raise EvgraphError(
                f"{place}: this sentence's words are not numbered 1, 2, 3 and so on. "
                "Put a blank line after each sentence, and none inside it."
            )
        firsts.append(first)
        words += word_rows
        new_paragraph = bool({"newpar", "newpar id"} & sentence.comments.keys())
        text.begin_sentence(word_rows[0]["form"])
        spans += _word_spans(rows, word_rows, text, new_paragraph)
        parents += [_parent(row, first, len(word_rows), place) for row in word_rows]
        nodes += [
            Node(first + row["id"] - 1 if isinstance(row["id"], int) else None, entity, number)
            for row, (number, _) in zip(rows, sentence.rows, strict=True)
            if (entity := row["misc"].get("Entity", "")) or not _is_range(row)
        ]
        if sentence.tree is not None:
            check_tree(sentence.tree, len(word_rows), place)
            trees.append(sentence.tree)

    def layer(column: str) -> tuple[str, ...] | None:
        values = tuple(word[column] or "_" for word in words)
        return values if set(values) - {"_"} else None

    parse = GoldParse(
        tuple(spans),
        tuple(firsts),
        lemmas=layer("lemma"),
        tags=layer("xpos"),
        pos=layer("upos"),
        relations=layer("deprel"),
        trees=tuple(trees) if trees and len(trees) == len(firsts) else None,
    )
    if any(word["head"] is not None for word in words):
        parse = replace(parse, parents=tuple(parents))
    content, forms = str(text), tuple(word["form"] for word in words)
    if any(content[start:end] != form for (start, end), form in zip(spans, forms, strict=True)):
        parse = replace(parse, forms=forms)
    ids = tuple(sentence.comments.get("sent_id", "") for sentence in sentences if sentence.rows)
    if any(ids) and ids != tuple(usual_sentence_id(name, number) for number in range(len(ids))):
        parse = replace(parse, sentence_ids=ids)
    document = Document(content, id=name, gold_parse=parse)
    stated = sentences[0].comments.get(ATTRIBUTE)
    document.regions = parse_regions(stated, len(content), f"{file}, line {sentences[0].line}")
    if header is not None or any(node.brackets for node in nodes):
        document.mentions = mentions_of(nodes, header, document.text, parse, file)
    return document


def usual_sentence_id(name: str, sentence: int) -> str:
    """A slash would begin the name of a zone, and so keep the scorer from opening the file."""
    escaped = re.sub(r"[\s/%]", lambda found: quote(found[0], ""), name)
    return f"{escaped}-{sentence + 1}"


def _row(line: str, number: int, file: InputFile) -> Token:
    # A byte order mark before a word is no part of it.
    line = re.sub("(?<=\t)\ufeff(?!\t)", "", file.checked(line, number))
    with suppress(ParseException):
        row = parse_line(line, DEFAULT_FIELDS, _PARSERS)
        if line.count("\t") == 9 and len(row) == 10 and row["id"] is not None and row["form"]:
            row["misc"] = dict(entry.partition("=")[::2] for entry in row["misc"].split("|"))
            if "MentionSpan" in row["misc"]:
                raise EvgraphError(
                    f"{file}, line {number}: `MentionSpan` is CorefUD 0's notation. "
                    "Use release 1.0 or later, which has `Entity`."
                )
            return row
    raise EvgraphError(
        f"{file}, line {number}: this is not a row of CoNLL-U. "
        "Give ten columns with tabs between, and numbers or _ for the id and the head."
    )


def _is_range(row: Token) -> bool:
    return isinstance(row["id"], tuple) and row["id"][1] == "-"


def _word_spans(rows: list[Token], words: list[Token], text: _Text, new: bool) -> list[Span]:
    """The words of a token such as `won't` divide it. Those of one such as `du` share it."""
    tokens = {row["id"][0]: row for row in rows if _is_range(row)}
    spans: list[Span] = []
    while len(spans) < len(words):
        token = tokens.get(len(spans) + 1, words[len(spans)])
        parts = words[len(spans) : token["id"][2] if _is_range(token) else len(spans) + 1]
        start, end = text.add(token["form"], parts[-1]["misc"] | token["misc"], new and not spans)
        if "".join(part["form"] for part in parts) == token["form"]:
            for part in parts:
                spans.append((start, start := start + len(part["form"])))
        else:
            spans += [(start, end)] * len(parts)
    return spans


def _parent(row: Token, first: int, length: int, place: str) -> int:
    if not 0 <= (row["head"] or 0) <= length:
        raise EvgraphError(
            f"{place}: the head of word {row['id']} is {row['head']}, but the sentence has "
            f"{length} words. Correct the seventh column."
        )
    return first + (row["head"] or row["id"]) - 1
