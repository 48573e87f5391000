import random

import pytest

from evgraph.document import Document, Mention
from evgraph.scoring import score

scorch = pytest.importorskip("scorch.scores")


def random_document(rng):
    starts = rng.sample(range(16), rng.randint(6, 14))
    # The fixed first labels give both kinds of link, without which the scorers' conventions differ.
    labels = [0, 0, 1] + [rng.randrange(5) for _ in starts[3:]]
    mentions = [Mention(s, s + 1, chain=str(c)) for s, c in zip(starts, labels, strict=True)]
    return Document("x" * 16, mentions, id="d")


@pytest.mark.parametrize("seed", range(50))
def test_random_partitions(seed):
    rng = random.Random(seed)
    gold, system = random_document(rng), random_document(rng)
    key, response = ([{m.start for m in chain} for chain in d.chains] for d in (gold, system))
    coref = score([gold], [system]).coref
    oracles = {
        "muc": scorch.muc,
        "bcub": scorch.b_cubed,
        "ceafe": scorch.ceaf_e,
        "ceafm": scorch.ceaf_m,
        "blanc": scorch.blanc,
    }
    for metric, oracle in oracles.items():
        r, p, f1 = oracle(key, response)
        assert coref[metric] == pytest.approx((100 * p, 100 * r, 100 * f1), abs=0.0101), metric
