"""Which spans get variables in the graph, and which types each may have."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats, Ints
from evgraph.document import Span
from evgraph.joint.candidates.annotation import UNKNOWN, Annotation
from evgraph.joint.candidates.combined_types import Combined
from evgraph.joint.candidates.lexicon import Lexicon
from evgraph.joint.candidates.neural_proposer import NeuralProposer
from evgraph.joint.candidates.pairs import Candidates
from evgraph.joint.candidates.proposer import Proposer, among
from evgraph.joint.candidates.subwords import SubwordTriggers
from evgraph.joint.features.spans import Passage, Spans
from evgraph.joint.neural.span_encoder import SpanEncoder
from evgraph.joint.settings import JointSettings
from evgraph.model.storage import Metadata
from evgraph.text.synonyms import Synonyms


@dataclass(frozen=True)
class CandidateFinder:
    """The recipe's rules, and the tables that were learnt for them.

    Attributes:
        types: The event types, then the `combined` ones.
        labels: Of the further tasks.
    """

    recipe: JointSettings
    types: tuple[str, ...]
    lexicon: Lexicon
    proposer: Proposer | None
    subwords: SubwordTriggers | None = None
    synonyms: Synonyms | None = None
    combined: Combined = field(default_factory=dict)
    labels: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray], recipe: JointSettings, metadata: Metadata
    ) -> "CandidateFinder":
        options, types = recipe.candidates, (*metadata.types, *metadata.combined_types)
        finder = cls(
            recipe,
            types,
            Lexicon.from_arrays(arrays),
            Proposer.from_arrays(arrays) if options.source == "proposer" else None,
            SubwordTriggers.from_arrays(arrays) if options.parts_of_words else None,
            Synonyms.from_arrays(arrays) if recipe.synonyms else None,
            metadata.combined_types,
            metadata.labels,
        )
        if not recipe.encoder.base:
            return finder
        return finder.with_encoder(SpanEncoder.from_arrays(arrays, recipe, types, metadata.labels))

    @property
    def encoder(self) -> SpanEncoder | None:
        return self.proposer.encoder if isinstance(self.proposer, NeuralProposer) else None

    def with_encoder(self, encoder: SpanEncoder) -> "CandidateFinder":
        assert self.proposer, "a recipe with an encoder has a proposer"
        recipe = self.recipe.model_copy(update={"encoder": encoder.options})
        return replace(self, recipe=recipe, proposer=NeuralProposer.over(self.proposer, encoder))

    def to_arrays(self) -> dict[str, NDArray]:
        arrays = self.lexicon.to_arrays()
        for table in (self.proposer, self.subwords, self.synonyms):
            arrays |= table.to_arrays() if table else {}
        return arrays

    def find(self, passage: Passage, gold: Annotation | None = None) -> Candidates:
        """The candidates of a text. In training, `gold` restores the types that pruning lost."""
        if self.proposer:
            spans, priors = self.proposer.propose(passage, self.recipe)
        else:
            spans, priors = self._from_lexicon(passage, gold)
        domains = self._domains(spans, priors)
        if gold is not None:
            found = gold.find(spans)
            rows = np.flatnonzero(found != UNKNOWN)
            lost = rows[~(domains[rows] & gold.types[found[rows]]).any(axis=1)]
            domains[lost] |= gold.types[found[lost]]
        kept = np.flatnonzero(domains.any(axis=1))
        spans = spans.select(kept)
        offsets = self.subwords.offsets(spans) if self.subwords and gold is None else spans.offsets
        return self._candidates(spans, offsets, domains[kept], priors[kept], None)

    def including(self, found: Candidates, stated: Annotation) -> Candidates:
        """The candidates with the events that a user stated, in place of any on the same tokens."""
        both = found, self.given(stated)
        first, last, head = (
            np.concatenate([getattr(part.spans, name) for part in both])
            for name in ("first", "last", "head")
        )
        kept = np.append(stated.find(found.spans) == UNKNOWN, np.ones(len(stated), bool))
        rows = np.flatnonzero(kept)[np.lexsort((last[kept], first[kept]))]
        offsets = found.offsets + stated.offsets
        return self._candidates(
            Spans(found.spans.passage, first[rows], last[rows], head[rows]),
            [offsets[row] for row in rows],
            np.concatenate([part.domains for part in both])[rows],
            np.concatenate([part.priors for part in both])[rows],
            None,
        )

    def given(self, mentions: Annotation) -> Candidates:
        """Exactly the user's mentions, each with its own type if the model knows that type."""
        spans = mentions.spans
        if self.proposer:
            priors = self.proposer.type_probabilities(spans.passage, spans.head, self.recipe)
        else:
            priors = self.lexicon.type_counts(spans)
        priors = among(priors, mentions.types)
        domains = mentions.types & (priors >= self._least_share * priors.max(axis=1, keepdims=True))
        return self._candidates(spans, mentions.offsets, domains, priors, mentions.sources)

    def pruning_rule(self, span: Spans) -> str:
        """Why the one span of `span` is not a candidate."""
        syntax, options = span.syntax, self.recipe.candidates
        if span.last[0] >= syntax.sentence_end[span.first[0]]:
            return "it runs over the end of a sentence"
        if span.last[0] - span.first[0] >= options.longest_span:
            return f"it is longer than {options.longest_span} tokens (candidates.longest_span)"
        if not self.proposer:
            rule = "prune_subtypes" if options.prune_subtypes else "source"
            return f"these words are never a trigger in the training data (candidates.{rule})"
        if syntax.is_punctuation[[span.first[0], span.last[0], span.head[0]]].any():
            return "it begins or ends with punctuation, or is headed by it"
        least = self.recipe.proposer.least_probability
        chance = self.proposer.type_probabilities(span.passage, span.head, self.recipe).sum()
        word = syntax.words[span.head[0]]
        if chance < least:
            cause = f"gives its head {word!r} a probability of {chance:.2g},"
        else:
            cause = f"prefers other boundaries around {word!r}, and puts these"
        return f"the proposer {cause} below {least} (proposer.least_probability)"

    @property
    def _least_share(self) -> float:
        return self.recipe.proposer.least_type_share if self.recipe.candidates.prune_subtypes else 0

    def _domains(self, spans: Spans, priors: Floats) -> np.ndarray:
        if self.proposer or not self.recipe.candidates.prune_subtypes:
            return priors >= self._least_share * priors.max(axis=1, keepdims=True)
        return self.lexicon.type_counts(spans) > 0

    def _from_lexicon(self, passage: Passage, gold: Annotation | None) -> tuple[Spans, Floats]:
        """Every phrase that was ever a trigger and, outside training, every noun and verb."""
        syntax, longest = passage.syntax, self.recipe.candidates.longest_span
        first = np.repeat(syntax.tokens, longest)
        last = first + np.tile(np.arange(longest), len(syntax.tokens))
        inside = last < syntax.sentence_end[first]
        spans = Spans.between(passage, first[inside], last[inside])
        counts = self.lexicon.type_counts(spans)
        wanted = counts.sum(axis=1) > 0
        if gold is None:
            is_word = spans.first == spans.last
            wanted |= is_word & syntax.parse.has("pos", "NOUN", "PROPN", "VERB")[spans.head]
        kept = np.flatnonzero(wanted)
        if gold is not None:  # a span that is tagged twice is a candidate twice
            tags = Counter(zip(gold.spans.first, gold.spans.last, strict=True))
            places = zip(spans.first[kept], spans.last[kept], strict=True)
            kept = kept.repeat(np.array([tags.get(place, 1) for place in places], int))
        smoothed = counts[kept] + 1 / len(self.types)
        return spans.select(kept), smoothed / (1 + smoothed.sum(axis=1, keepdims=True))

    def _candidates(
        self,
        spans: Spans,
        offsets: list[Span],
        domains: np.ndarray,
        priors: Floats,
        sources: Ints | None,
    ) -> Candidates:
        strings = spans.syntax.parse.vocab.strings
        type_ids = np.array([strings.add(name) for name in self.types], np.uint64)
        traits = self.proposer.trait_probabilities(spans, self.recipe) if self.proposer else {}
        encoding = self.proposer.encoding(spans, self.recipe) if self.proposer else None
        return Candidates(
            spans, offsets, domains, priors, traits, sources, self.lexicon, type_ids, encoding
        )
