"""Which spans get variables in the graph, and which types each may have."""

from dataclasses import dataclass

import numpy as np

from evgraph.joint.annotation import UNKNOWN, Annotation
from evgraph.joint.features.pairs import Candidates, Floats
from evgraph.joint.features.spans import Passage, Spans
from evgraph.joint.lexicon import Lexicon
from evgraph.joint.proposer import Proposer
from evgraph.joint.recipe import JointRecipe
from evgraph.text.parse import Ints


@dataclass(frozen=True)
class CandidateFinder:
    """The recipe's rules, and the tables that were learnt for them."""

    recipe: JointRecipe
    types: tuple[str, ...]
    lexicon: Lexicon
    proposer: Proposer | None

    def find(self, passage: Passage, gold: Annotation | None = None) -> Candidates:
        """The candidates of a text. In training, `gold` restores the types that pruning lost."""
        if self.proposer:
            spans, priors = self.proposer.propose(passage, self.recipe)
        else:
            spans, priors = self._from_lexicon(passage, open_class=gold is None)
        domains = self._domains(spans, priors)
        if gold is not None:
            found = gold.find(spans)
            rows = np.flatnonzero(found != UNKNOWN)
            lost = rows[~(domains[rows] & gold.types[found[rows]]).any(axis=1)]
            domains[lost] |= gold.types[found[lost]]
        kept = np.flatnonzero(domains.any(axis=1))
        return self._candidates(spans.select(kept), domains[kept], priors[kept], None)

    def given(self, mentions: Annotation) -> Candidates:
        """Exactly the user's mentions, each with its own type if the model knows that type."""
        spans = mentions.spans
        if self.proposer:
            priors = self.proposer.type_probabilities(spans.passage, spans.head, self.recipe)
        else:
            priors = self.lexicon.type_counts(spans)
        priors = (priors + 1e-9) * mentions.types
        priors /= priors.sum(axis=1, keepdims=True)
        domains = mentions.types & (priors >= self._least_share * priors.max(axis=1, keepdims=True))
        return self._candidates(spans, domains, priors, mentions.sources)

    @property
    def _least_share(self) -> float:
        return self.recipe.proposer.least_type_share if self.recipe.candidates.prune_subtypes else 0

    def _domains(self, spans: Spans, priors: Floats) -> np.ndarray:
        if self.proposer or not self.recipe.candidates.prune_subtypes:
            return priors >= self._least_share * priors.max(axis=1, keepdims=True)
        return self.lexicon.type_counts(spans) > 0

    def _from_lexicon(self, passage: Passage, open_class: bool) -> tuple[Spans, Floats]:
        """Every phrase that was ever a trigger and, outside training, every noun and verb."""
        syntax, longest = passage.syntax, self.recipe.candidates.longest_span
        first = np.repeat(syntax.tokens, longest)
        last = first + np.tile(np.arange(longest), len(syntax.tokens))
        inside = last < syntax.sentence_end[first]
        spans = Spans.between(passage, first[inside], last[inside])
        counts = self.lexicon.type_counts(spans)
        kept = counts.sum(axis=1) > 0
        if open_class:
            is_word = spans.first == spans.last
            kept |= is_word & syntax.parse.has("pos", "NOUN", "PROPN", "VERB")[spans.head]
        smoothed = counts[kept] + 1 / len(self.types)
        return spans.select(kept), smoothed / (1 + smoothed.sum(axis=1, keepdims=True))

    def _candidates(
        self, spans: Spans, domains: np.ndarray, priors: Floats, sources: Ints | None
    ) -> Candidates:
        strings = spans.syntax.parse.vocab.strings
        type_ids = np.array([strings.add(name) for name in self.types], np.uint64)
        traits = self.proposer.trait_probabilities(spans, self.recipe) if self.proposer else {}
        return Candidates(spans, domains, priors, traits, sources, self.lexicon, type_ids)
