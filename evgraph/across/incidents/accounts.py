"""One article's account of an incident, and the features of a phrase in it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property

from evgraph.across.incidents.kinds import ACCUSATIONS, CAUSES
from evgraph.across.incidents.parts import Part
from evgraph.across.incidents.prose import Prose, Tokens
from evgraph.document import Mention


class Account:
    """Attributes:
    source: Reprints of one text share it.
    is_main: Whether the incident is the article's main subject.
    """

    def __init__(self, prose: Prose, part: Part, source: int, *, is_main: bool) -> None:
        self.prose, self.part, self.source, self.is_main = prose, part, source, is_main
        self.published: date | None = prose.article.published
        self.mentions = [prose.article.mentions[at] for at in part.mentions]
        self.sentences = [range(*prose.tokens(*prose.notes.sentences[at])) for at in part.sentences]
        self._places = {sentence: place for place, sentence in enumerate(part.sentences)}

    @cached_property
    def at_token(self) -> dict[int, Mention]:
        return {self.prose.head_of(mention): mention for mention in self.mentions}

    @cached_property
    def roles(self) -> dict[int, list[tuple[str, Mention]]]:
        """The roles that each token fills: itself, or by heading a list or an apposition."""
        prose, roles = self.prose, defaultdict(list)
        for mention in self.mentions:
            for argument in mention.arguments or ():
                tokens = prose.tokens(argument.start, argument.end)
                for token in {*range(*tokens), prose.first_conjunct(prose.head(tokens))}:
                    roles[token].append((argument.role, mention))
        return roles

    def roles_of(self, tokens: Tokens) -> list[tuple[str, Mention]]:
        head = self.prose.head(tokens)
        return self.roles.get(head) or self.roles.get(self.prose.first_conjunct(head), [])

    def place_of(self, token: int) -> int:
        """Which of its sentences holds the token."""
        return self._places.get(self.prose.sentence_of(token), len(self._places))

    def shown(self, token: int) -> str:
        """A word, or the class of an event, a name or a number, which holds for any incident."""
        if not 0 <= token < len(self.prose.words):
            return "<edge>"
        if mention := self.at_token.get(token):
            return f"<{class_of(mention)}>"
        return {"NNP": "<name>", "CD": "<number>"}.get(
            self.prose.tags[token], self.prose.words[token]
        )

    def context(self, tokens: Tokens) -> Iterator[str]:
        prose, (first, after) = self.prose, tokens
        head = prose.first_conjunct(prose.head(tokens))
        parent, place = prose.parents[head], self.place_of(first)
        yield f"entity {prose.entities.get(after - 1)}"
        yield f"sentence {binned(place, (0, 1, 2, 4, 8))}"
        yield f"after {prose.word(first - 1)}"
        yield f"after {self.shown(first - 2)} {self.shown(first - 1)}"
        yield f"before {self.shown(after)}"
        yield f"before {self.shown(after)} {self.shown(after + 1)}"
        yield (relation := f"{prose.relations[head]} of {self.shown(parent)}")
        yield f"{relation} of {self.shown(prose.parents[parent])}"
        yield f"under {self.shown(prose.parents[parent])}"
        yield from (f"{role} of {class_of(mention)}" for role, mention in self.roles_of(tokens))
        if place < len(self.sentences):
            inside = (self.at_token[at] for at in self.sentences[place] if at in self.at_token)
            yield from (f"in a sentence with {class_of(mention)}" for mention in inside)


def class_of(mention: Mention) -> str:
    kind = mention.type or ""
    return "cause" if kind in CAUSES else "accusation" if kind in ACCUSATIONS else kind


def binned(value: float, edges: tuple[float, ...]) -> str:
    """The highest edge that it reaches."""
    return f"from {max((edge for edge in edges if edge <= value), default='below')}"
