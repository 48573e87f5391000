"""The loss that fine-tuning minimises, against one written out mention by mention."""

import jax
import numpy as np
import pytest
from scipy.special import expit, log_softmax, logsumexp

from evgraph.encoder.pretrained import load_pretrained
from evgraph.joint.candidates.annotation import annotate
from evgraph.joint.candidates.proposer import possible_heads, spans_around
from evgraph.joint.neural.inputs import in_slots
from evgraph.joint.neural.network import Network
from evgraph.joint.neural.token_scores import TokenScores, link_scores
from evgraph.joint.settings import EncoderOptions, FineTuning
from evgraph.joint.training.encoder_batches import Batches, EncoderExample
from evgraph.joint.training.encoder_objective import targets_of, total_loss
from tests.invented import marked, passage_of
from tests.small_encoder import save_small_encoder

DOCUMENT = marked(
    "She [stepped down|Quit|q] on Friday. The weather is mild. "
    "A [raid|Attack|a] led to her [resignation|Quit|q]."
)


@pytest.fixture(scope="module")
def gold():
    return annotate(passage_of(DOCUMENT), DOCUMENT, ["Attack", "Quit"])


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return load_pretrained(save_small_encoder(tmp_path_factory.mktemp("encoder")))


def example(gold, base, traits):
    network = Network(base.architecture, 2, len(traits), 3)
    targets = targets_of(gold, 0, traits, network, {})
    return network, EncoderExample.of(gold.spans.passage, targets, network, base)


def test_the_loss_is_the_sum_of_its_parts(gold, base):
    options = FineTuning(rows=5, trait_weight=0.3, pair_weight=0.7)
    network, lesson = example(gold, base, ["linked"])
    batches = Batches([lesson], [1], base, EncoderOptions(window=32, fine_tuning=options), [0])
    (rows, _, targets), _ = batches.make(0)
    rng, passage, heads = np.random.default_rng(0), gold.spans.passage, gold.spans.head
    words = TokenScores(
        *(rng.normal(0, 0.5, (len(lesson.labels), n)) for n in (2, 3, 3, 1, 4, 4, 2, *[0] * 5))
    )

    right = dict(zip(heads, [2, 1, 2], strict=True))
    of_types = log_softmax(np.pad(words.types, ((0, 0), (1, 0))), axis=1)
    expected = -sum(of_types[word, right.get(word, 0)] for word in possible_heads(passage))
    for number, head in enumerate(heads):
        rivals, _ = spans_around(passage, heads[[number]], 3)
        scores = words.left[head, head - rivals.first] + words.right[head, rivals.last - head]
        expected += logsumexp(scores) - scores[gold.find(rivals) == number][0]
        expected -= 0.3 * np.log(expit(words.traits[head, 0] * (-1 if number == 1 else 1)))
        for earlier, other in enumerate(heads[:number]):
            cosines = (own[head] @ own[other] for own in (words.trigger, words.context))
            score = link_scores(*cosines, words.link_ends[other, 0], words.link_ends[head, 1])
            sign = 1 if (earlier, number) == (0, 2) else -1
            expected -= 0.7 * np.log(expit(sign * score)) / np.sqrt(1 + number)

    reading = TokenScores(*(in_slots(np.float32(own), rows) for own in words))
    found = jax.jit(total_loss, static_argnums=(0, 4))(network, {}, reading, targets, options)
    assert found == pytest.approx(expected, rel=1e-4)


def test_sampled_sentences_stand_for_the_rest(gold, base):
    lesson, rng = example(gold, base, [])[1], np.random.default_rng(0)
    counts = np.zeros((2000, len(lesson.labels)))
    for row in counts:
        words, importance = lesson.sample(0.25, rng)
        row[words] = importance
    assert (counts[:, gold.spans.head] == 1).all()
    assert set(counts[:, 7]) == {0, 4}
    np.testing.assert_allclose(counts.mean(axis=0), 1, atol=0.15)
