"""Triggers that are parts of words, such as 撞 (hit) where the segmenter gives 撞到 (hit against).

Candidates are whole tokens. Their characters are read as a prefix, a trigger and a suffix, drawn
independently from those of the training mentions, and the likeliest reading gives the offsets.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evgraph.document import Span
from evgraph.joint.candidates.annotation import Annotation
from evgraph.joint.features.spans import Spans
from evgraph.text.pieces import SKIPPED, compose

_PARTS = ("prefix", "trigger", "suffix")
_LONGEST_AFFIX = 3
_NEW_CHARACTER = 0.002  # the chance of each character in a part that was never seen


@dataclass(frozen=True)
class SubwordTriggers:
    """How often each string was a mention's prefix, trigger and suffix. Most affixes are empty."""

    counts: Mapping[str, Counter[str]]

    @classmethod
    def count(
        cls, annotations: Sequence[Annotation], earlier: "SubwordTriggers | None" = None
    ) -> "SubwordTriggers":
        counts = {part: Counter(earlier.counts[part] if earlier else ()) for part in _PARTS}
        for gold in annotations:
            text = gold.spans.passage.text
            for (start, end), trigger in zip(gold.spans.offsets, gold.offsets, strict=True):
                bounds = (start, trigger[0]), trigger, (trigger[1], end)
                for part, span in zip(_PARTS, bounds, strict=True):
                    counts[part][_spelling(text, _places(text, span))] += 1
        return cls(counts)

    def offsets(self, spans: Spans) -> list[Span]:
        """For each span, the part of its characters that is most likely the trigger."""
        parse, text = spans.syntax.parse, spans.passage.text
        first_ends, last_starts = (
            parse.ends[spans.first].tolist(),
            parse.starts[spans.last].tolist(),
        )
        return [
            max(self._readings(text, span, first_end, last_start), default=(0, span))[1]
            for span, first_end, last_start in zip(
                spans.offsets, first_ends, last_starts, strict=True
            )
        ]

    def to_arrays(self) -> dict[str, NDArray]:
        arrays: dict[str, NDArray] = {}
        for part, counts in self.counts.items():
            arrays[f"trimmer.{part}.strings"] = np.frombuffer("\n".join(counts).encode(), np.uint8)
            arrays[f"trimmer.{part}.counts"] = np.array(list(counts.values()), np.int32)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> "SubwordTriggers":
        counts = {}
        for part in _PARTS:
            strings = arrays[f"trimmer.{part}.strings"].tobytes().decode().split("\n")
            numbers = arrays[f"trimmer.{part}.counts"].tolist()
            counts[part] = Counter(dict(zip(strings, numbers, strict=True)))
        return cls(counts)

    def _readings(
        self, text: str, span: Span, first_end: int, last_start: int
    ) -> Iterator[tuple[float, Span]]:
        """The weight and offsets of each trigger that keeps some of the first and last token."""
        places = _places(text, span)
        for left in range(min(_LONGEST_AFFIX + 1, len(places))):
            for right in range(max(len(places) - _LONGEST_AFFIX, left + 1), len(places) + 1):
                if places[left] < first_end and places[right - 1] >= last_start:
                    parts = places[:left], places[left:right], places[right:]
                    weight = 1.0
                    for part, characters in zip(_PARTS, parts, strict=True):
                        weight *= self._weight(part, _spelling(text, characters))
                    yield weight, (places[left], places[right - 1] + 1)

    def _weight(self, part: str, string: str) -> float:
        """Witten-Bell smoothing: the more strings a part has had, the likelier a new one."""
        return self.counts[part][string] + self._kinds[part] * _NEW_CHARACTER ** len(string)

    @cached_property
    def _kinds(self) -> dict[str, int]:
        return {part: sum(map(bool, counts)) for part, counts in self.counts.items()}


def _places(text: str, span: Span) -> list[int]:
    return [place for place in range(*span) if not SKIPPED.match(text, place)]


def _spelling(text: str, places: Sequence[int]) -> str:
    return compose("".join(text[place] for place in places)).lower()
