"""The records inside a JSON Lines document, other than its mentions."""

from itertools import pairwise

from pydantic import BaseModel, FiniteFloat, StrictBool, StrictStr

from evgraph.document import Argument, Correction, GoldParse
from evgraph.errors import EvgraphError
from evgraph.formats.core.offsets import check_spans, checked_words
from evgraph.formats.core.records import Label, Offset, SpanRecord
from evgraph.formats.core.token_layout import sentence_ranges
from evgraph.formats.core.trees import check_tree


class ArgumentRecord(BaseModel, extra="allow"):
    role: Label
    start: Offset
    end: Offset
    text: StrictStr | None = None
    value: Label | None = None
    probability: FiniteFloat | None = None

    def checked(self, text: str, place: str) -> Argument:
        words = checked_words(text, [(self.start, self.end)], self.text, place)
        known = self.role, self.start, self.end, words, self.value, self.probability
        return Argument(*known, extra=self.model_extra or {})


class CorrectionRecord(BaseModel, extra="forbid"):
    span: SpanRecord
    event: StrictBool | None = None
    type: Label | None = None
    same_as: SpanRecord | None = None
    different_from: SpanRecord | None = None
    document: Label | None = None
    attributes: dict[StrictStr, Label] = {}
    arguments: dict[Label, SpanRecord | None] = {}

    def checked(self, length: int, place: str) -> Correction:
        linked = [span for span in (self.same_as, self.different_from) if span]
        fillers = filter(None, self.arguments.values())
        check_spans([self.span, *fillers, *([] if self.document else linked)], length, place)
        implies_event = any((linked, self.type, self.attributes, self.arguments))
        if self.event is None and not implies_event:
            raise EvgraphError(
                f"{place}: it says nothing of its span. "
                "Add `event`, `type`, `same_as`, `different_from`, `attributes` or `arguments`."
            )
        if self.event is False and implies_event:
            raise EvgraphError(
                f'{place}: "event": false contradicts what else it says. Remove one or the other.'
            )
        return Correction(**dict(self))


class ParseRecord(BaseModel, extra="forbid"):
    tokens: tuple[SpanRecord, ...]
    sentences: tuple[Offset, ...]
    lemmas: tuple[StrictStr, ...] | None = None
    tags: tuple[StrictStr, ...] | None = None
    pos: tuple[StrictStr, ...] | None = None
    parents: tuple[Offset, ...] | None = None
    relations: tuple[StrictStr, ...] | None = None
    trees: tuple[StrictStr, ...] | None = None
    entities: tuple[tuple[Offset, Offset, StrictStr], ...] | None = None
    forms: tuple[StrictStr, ...] | None = None
    sentence_ids: tuple[StrictStr, ...] | None = None
    heading: StrictStr | None = None

    def checked(self, length: int, place: str) -> GoldParse:
        def require(holds: bool, rule: str) -> None:
            if not holds:
                raise EvgraphError(f"{place}: {rule}. Correct it, or remove `gold_parse`.")

        parse, count = GoldParse(**dict(self)), len(self.tokens)
        check_spans([*self.tokens, *(entity[:2] for entity in self.entities or ())], length, place)
        require(
            all(a[1] <= b[0] or a == b for a, b in pairwise(self.tokens)),
            "`tokens` must be in text order, with no overlaps",
        )
        edges = (*self.sentences, count)
        require(
            edges[0] == 0 and all(a < b for a, b in pairwise(edges)),
            "`sentences` must be rising token numbers, from 0",
        )
        for key in ("lemmas", "tags", "pos", "parents", "relations", "forms"):
            layer = getattr(self, key)
            require(layer is None or len(layer) == count, f"`{key}` must have one entry a token")
        sentences = sentence_ranges(parse)
        if (parents := self.parents) is not None:
            inside = all(parents[word] in words for words in sentences for word in words)
            require(inside, "each of `parents` must be a token of the same sentence")
        for key in ("trees", "sentence_ids"):
            layer = getattr(self, key)
            fits = layer is None or len(layer) == len(sentences)
            require(fits, f"`{key}` must have one entry a sentence")
        if self.trees is not None:
            for index, (tree, words) in enumerate(zip(self.trees, sentences, strict=True)):
                check_tree(tree, len(words), f"{place}.trees[{index}]")
        return parse
