"""Annotated documents as batches of one shape, in which a document's sentences stay together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Ints
from evgraph.encoder.pretrained import Pretrained
from evgraph.encoder.windows import Tokenisation, WindowRows, fill_rows, lay_out
from evgraph.joint.features.spans import Passage
from evgraph.joint.neural.inputs import in_slots, label_buckets, tokenise
from evgraph.joint.neural.network import Network
from evgraph.joint.settings import EncoderOptions
from evgraph.joint.training.encoder_objective import Targets

Batch = tuple[WindowRows, Ints, Targets]


@dataclass(frozen=True)
class EncoderExample:
    """A document, or some of its sentences, with what is to be learnt of each word."""

    text: Tokenisation
    labels: Ints
    targets: Targets

    @classmethod
    def of(
        cls, passage: Passage, targets: Targets, network: Network, base: Pretrained
    ) -> "EncoderExample":
        return cls(tokenise(passage, base), label_buckets(passage, network), targets)

    def sample(self, rate: float, rng: np.random.Generator) -> tuple[Ints, NDArray[np.floating]]:
        """The words of the sentences that have a mention, and of a share of the others.

        Also returns how many words each stands for.
        """
        sentences = self.text.sentences
        mentions = np.bincount(
            sentences, ~self.targets.types[:, 0] & self.targets.types.any(axis=1)
        )
        chances = np.where(mentions > 0, 1, rate)
        words = np.flatnonzero((rng.random(len(chances)) < chances)[sentences])
        return words, (1 / chances[sentences[words]]).astype(np.float32)


class Batches:
    """The batches of several epochs, one for each of `rates`. Each is made when it is asked for."""

    def __init__(
        self,
        examples: Sequence[EncoderExample],
        rates: Sequence[float],
        base: Pretrained,
        options: EncoderOptions,
        seed: Sequence[int],
    ) -> None:
        self._base, self._seed, self._word_dropout = base, seed, options.fine_tuning.word_dropout
        self._shape = options.fine_tuning.rows, options.window
        rng = np.random.default_rng(seed)
        self._visits = [
            (examples[number], *examples[number].sample(rate, rng))
            for rate in rates
            for number in rng.permutation(len(examples))
        ]
        self._texts = [example.text.select(words) for example, words, _ in self._visits]
        self._rows = fill_rows(self._texts, options.window)

    def __len__(self) -> int:
        return -(-len(self._rows) // self._shape[0])

    def make(self, step: int) -> tuple[Batch, int]:
        """A batch, and a seed for its dropout."""
        rng, (size, length) = np.random.default_rng([*self._seed, step]), self._shape
        rows = self._rows[step * size : (step + 1) * size]
        laid = lay_out(self._texts, rows, self._shape, self._base.marks)
        blanked = (rng.random(self._shape) < self._word_dropout) & (laid.slots < length)
        laid.pieces[blanked] = self._base.blank

        parts = []
        for text, start, end, _ in (window for row in rows for window in row):
            example, words, importance = self._visits[text]
            words = words[start:end]
            targets = Targets(*(part[words] for part in example.targets))
            parts.append(
                (example.labels[words], *targets._replace(importance=importance[start:end]))
            )
        labels, *rest = (in_slots(np.concatenate(part), laid) for part in zip(*parts, strict=True))
        return (laid, labels, Targets(*rest)), int(rng.integers(2**31))
