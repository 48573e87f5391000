"""Named corpora, each of which labels only some tasks, types and regions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.model.recipes import Section, suggest

if TYPE_CHECKING:
    from evgraph.text.parser import Parser

Corpora: TypeAlias = Iterable[Document] | Mapping[str, Iterable[Document]]
"""Documents, or those of each corpus by its name."""

_KEY = "evgraph:corpus"  # in `extra`, where no key of a user's is like it


class CorpusOptions(Section):
    """What one corpus labels. None means every task, and the types that it has in training."""

    tasks: list[str] | None = None
    types: list[str] | None = None
    regions: Literal["all", "sentences with mentions"] = "all"


def flattened(corpora: Corpora) -> list[Document]:
    """One list, in which each document knows its corpus."""
    if not isinstance(corpora, Mapping):
        return list(corpora)
    return [
        replace(document, extra=document.extra | {_KEY: name}) if name else document
        for name, documents in corpora.items()
        for document in documents
    ]


def corpus_of(document: Document) -> str:
    return document.extra.get(_KEY, "")


def by_corpus(documents: Sequence[Document]) -> dict[str, list[int]]:
    """The places of each corpus's documents."""
    places: dict[str, list[int]] = {}
    for place, document in enumerate(documents):
        places.setdefault(corpus_of(document), []).append(place)
    return places


@dataclass(frozen=True)
class Scheme:
    """What a corpus labels. None means all; types are in lower case."""

    tasks: frozenset[str] | None = None
    types: frozenset[str] | None = None
    whole: bool = True

    def has_task(self, name: str) -> bool:
        return self.tasks is None or name in self.tasks

    def has_type(self, name: str | None) -> bool:
        return self.types is None or name is None or name.casefold() in self.types

    def restricted(self, document: Document) -> Document:
        """Annotation or a model's output, without what the corpus is silent on."""
        mentions = [mention for mention in document.mentions or [] if self.has_type(mention.type)]
        ids = {mention.id for mention in mentions if self.has_task("antecedent")}
        for place, mention in enumerate(mentions):
            if mention.antecedent not in ids:
                mention = replace(mention, antecedent=None, link_probability=None)
            mentions[place] = replace(
                mention,
                type=mention.type if self.has_task("subtype") else None,
                chain=mention.chain if self.has_task("antecedent") else None,
            )
        return replace(document, mentions=mentions)

    def applied(self, document: Document, parser: "Parser") -> Document:
        """Annotation, restricted, and with the regions that it covers."""
        document = self.restricted(document)
        if self.whole:
            return document
        parse, mentions = parser.parse_cached(document), document.mentions or []
        starts, ends = np.reshape([(one.start, one.end) for one in mentions], (-1, 2)).T
        first, last = parse.covering(starts, ends)
        sentences = np.unique(parse.sentences[[first[first <= last], last[first <= last]]])
        first, after = np.searchsorted(parse.sentences, [sentences, sentences + 1])
        regions = zip(parse.starts[first].tolist(), parse.ends[after - 1].tolist(), strict=True)
        return replace(document, regions=tuple(regions))


def schemes_of(
    declared: Mapping[str, CorpusOptions], train: Sequence[Document], *, adding: bool = False
) -> dict[str, Scheme]:
    """By name.

    Args:
        adding: A trained model is to learn more. Then even documents with no corpus name are
            silent on the types that they lack, so that it does not unlearn those.
    """
    schemes, places = {}, by_corpus(train)
    if not adding and (missing := [name for name in declared if name not in places]):
        named = set(places) - {""}
        raise EvgraphError(
            f"The recipe has corpora.{missing[0]}, and no training documents have that name. "
            + (suggest(missing[0], named) if named else f"Give them as {missing[0]}=PATH.")
        )
    for name, rows in places.items():
        options = declared.get(name, CorpusOptions())
        tasks = None if options.tasks is None else frozenset(options.tasks)
        types = options.types
        if types is None and (name or adding) and Scheme(tasks).has_task("subtype"):
            mentions = (mention for row in rows for mention in train[row].mentions or [])
            types = [mention.type for mention in mentions if mention.type] or None
        lower = None if types is None else frozenset(map(str.casefold, types))
        schemes[name] = Scheme(tasks, lower, options.regions == "all")
    return schemes
