"""An article's words and tree, and which of its sentences are the article and not its page."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from evgraph.across.profiles import Profile
from evgraph.document import Argument, Mention, Span
from evgraph.tables.rows import Quote
from evgraph.text.addresses import ADDRESS

Tokens = tuple[int, int]
"""The first, and the one after the last."""

_LINE = re.compile(r"[^\n]*\S[^\n]*")
_ENDED = re.compile(r"""[.!?:;,…。！？]["'”’)\]]*\s*$""")
_POINTER = re.compile(
    r"\W*(?:related|read|see|also|more|watch|previous(?:ly)?|trending|popular|most \w+|top \w+|"
    r"don.t miss|recommended|you m(?:ay|ight)|video|photos?|pictures?|gallery|latest|other \w+)\b"
    r"[\w’' ]{0,24}(?::|\||>|»| [-–—] |\s*$)",
    re.IGNORECASE,
)
_CAPTION = re.compile(
    r"\((?:[^()]*\b(?:photo|image|picture|getty|credit)[^()]*)\)\W*(?:buy photo)?\s*$|"
    r"^\W*(?:file )?(?:photo|image|picture)(?: caption| credit)?\s*:|\bfile photo\b",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s*(?:[-*•·>»]|\d+[.)])\s")
_TITLE_CUT = re.compile(r"(?<=.{20}) [-–—|] ")
_SITE = re.compile(r"\bNews\b|\.com\b|\bTV\b|\|")
_LONGEST_TITLE = 300  # characters
_HEADLINE_WORDS = 22


class Prose:
    def __init__(self, article: Profile) -> None:
        self.article, self.text, self.notes = article, article.document.text, article.notes
        self.name = article.document.id or ""
        tree = article.notes.tree
        self.starts, self.ends, self.parents = tree.starts, tree.ends, tree.parents
        self.relations, self.tags = tree.relations, tree.tags
        self.words = [
            self.text[start:end].lower() for start, end in zip(self.starts, self.ends, strict=True)
        ]

    def word(self, token: int) -> str:
        return self.words[token] if 0 <= token < len(self.words) else ""

    def tokens(self, start: int, end: int) -> Tokens:
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def span(self, tokens: Tokens) -> Span:
        return self.starts[tokens[0]], self.ends[tokens[1] - 1]

    def spelling(self, tokens: Tokens) -> str:
        return " ".join(self.text[slice(*self.span(tokens))].split())

    def sentence_of(self, token: int) -> int:
        return self.notes.sentence_at(self.starts[token])

    def head(self, tokens: Tokens) -> int:
        inside = range(*tokens)
        return next(
            (at for at in reversed(inside) if self.parents[at] not in inside), tokens[1] - 1
        )

    def head_of(self, item: Mention | Argument) -> int:
        return self.head(self.tokens(item.start, item.end))

    def quote(self, span: Span) -> Quote:
        sentence = self.text[slice(*self.notes.sentence_around(span[0]))]
        return Quote(self.name, *span, " ".join(sentence.split()))

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children = defaultdict(list)
        for token, parent in enumerate(self.parents):
            if parent != token:
                children[parent].append(token)
        return children

    def is_nominal(self, token: int) -> bool:
        return self.tags[token].startswith(("NN", "PRP", "CD", "DT"))

    def first_conjunct(self, token: int) -> int:
        """Also past an apposition: in `a man, Lee, and his son` it is `man` for each."""
        while self.relations[token] in ("conj", "appos") and self.is_nominal(self.parents[token]):
            token = self.parents[token]
        return token

    @cached_property
    def entities(self) -> dict[int, str]:
        """The kind of entity that each token is in, if any."""
        return {
            at: kind
            for start, end, kind in self.notes.entities
            for at in range(*self.tokens(start, end))
        }

    @cached_property
    def addresses(self) -> dict[int, list[Span]]:
        """By sentence."""
        found = defaultdict(list)
        for match in ADDRESS.finditer(self.text):
            found[self.notes.sentence_at(match.start())].append(match.span())
        return found

    @cached_property
    def masthead(self) -> range:
        """The characters that name the site, in a first line like `Mill burns - Leeds News`."""
        title = _LINE.search(self.text, 0, _LONGEST_TITLE)
        if not title or _ENDED.search(title[0]) or not (cut := _TITLE_CUT.search(title[0])):
            return range(0)
        is_site = _SITE.search(title[0], cut.end())
        return range(title.start() + cut.end(), title.end()) if is_site else range(0)

    @cached_property
    def body(self) -> list[int]:
        """The sentences that are no menu, caption, or headline of another story."""
        clutter = list(self._clutter())
        starts = [start for start, _ in clutter]
        return [
            number
            for number, (start, _) in enumerate(self.notes.sentences)
            if not ((at := bisect_right(starts, start)) and start < clutter[at - 1][1])
        ]

    def _clutter(self) -> Iterator[Span]:
        lines = list(_LINE.finditer(self.text))
        edges = {end for _, end in self.notes.sentences}
        has_prose = any(_ENDED.search(line[0]) for line in lines)
        is_list = is_heading = has_begun = False
        for number, line in enumerate(lines):
            words = line[0].strip()
            is_bare = not _ENDED.search(words) and len(words.split()) <= _HEADLINE_WORDS
            is_pointer = bool(_POINTER.match(words)) and number > 0
            is_under = is_heading and line.start() - lines[number - 1].end() == 1
            is_item = is_list and (is_bare or is_under or bool(_BULLET.match(line[0])))
            is_heading = is_under or (is_pointer and len(words.split()) <= 4)
            is_list = is_pointer or is_item
            # A line that stops within a sentence is only wrapped.
            stands_alone = line.start() + len(line[0].rstrip()) in edges
            is_headline = is_bare and stands_alone and has_prose and has_begun
            is_menu = number > 0 and len(re.findall(r" [|»›] ", words)) > 1
            if is_list or is_headline or is_menu or (number and _CAPTION.search(words[-300:])):
                yield line.span()
            has_begun = has_begun or (bool(_ENDED.search(words)) and len(words.split()) > 5)
