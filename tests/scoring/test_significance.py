"""The bootstrap on tallies against one that resamples documents and scores them again."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from evgraph import Document, EvgraphError, Mention, score
from evgraph.scoring import compare, significance
from evgraph.scoring.comparison import compared_figures


def corpus(count, seed):
    """Some documents have no mentions, and some no links."""
    choose = random.Random(seed)
    return [
        Document(
            "x " * 10,
            [
                Mention(2 * i, 2 * i + 1, "x", choose.choice("AB"), choose.choice("123"))
                for i in range(choose.choice([0, 1, 2, 5, 9]))
            ],
            id=f"d{number:03}",
        )
        for number in range(count)
    ]


def spoilt(documents, rate, seed):
    choose = random.Random(seed)

    def spoil(mention):
        change = choose.choice([{"type": "A"}, {"chain": "4"}, {"end": mention.end + 1}])
        return replace(mention, **change) if choose.random() < rate else mention

    return [
        replace(own, mentions=[spoil(m) for m in own.mentions if choose.random() > rate / 3])
        for own in documents
    ]


@pytest.mark.parametrize(
    ("count", "options"), [(12, {}), (3, {}), (8, {"typed": False, "singletons": False})]
)
def test_it_equals_resampling_and_scoring_again(count, options, monkeypatch):
    monkeypatch.setattr(significance, "_DRAWS_AT_ONCE", 70)
    gold, samples = corpus(count, seed=5), 60
    old, new = spoilt(gold, 0.5, seed=1), spoilt(gold, 0.4, seed=2)

    def gains(drawn):
        wanted, *found = (
            [replace(side[i], id=str(place)) for place, i in enumerate(drawn)]
            for side in (gold, old, new)
        )
        before, after = (compared_figures(score(wanted, own, **options)) for own in found)
        return {key: after[key] - before[key] for key in after}

    resamples = list(map(gains, np.random.default_rng(7).integers(count, size=(samples, count))))
    result = compare(gold, {"old": old, "new": new}, samples=samples, seed=7, **options)

    assert str(result.scores["new"]) == str(score(gold, new, **options))
    assert len(result.differences["new"]) == 8
    for key, (difference, low, high, p_value) in result.differences["new"].items():
        plain = np.array([own[key] for own in resamples])
        assert difference == pytest.approx(gains(range(count))[key])
        assert low < high
        # `score` cuts its figures to two decimals.
        assert (low, high) == pytest.approx(np.percentile(plain, [2.5, 97.5]), abs=0.025)
        rarer = min((plain <= 0).sum(), (plain >= 0).sum())
        assert p_value == pytest.approx(min(1, 2 * (rarer + 1) / (samples + 1)))


def test_equally_good_systems_seldom_differ_and_a_better_one_does():
    gold = corpus(60, seed=0)
    p_values = [
        compare(gold, {side: spoilt(gold, 0.4, f"{side}{n}") for side in "ab"}, samples=400)
        .differences["b"]["average"]
        .p_value
        for n in range(30)
    ]
    assert sum(p < 0.05 for p in p_values) <= 4
    assert 0.35 < np.mean(p_values) < 0.65
    better = compare(gold, {"a": spoilt(gold, 0.6, 1), "b": spoilt(gold, 0.2, 2)})
    assert better.differences["b"]["average"].low > 0
    assert better.differences["b"]["average"].p_value < 0.001


def test_the_result_depends_on_neither_order_nor_company():
    gold = corpus(25, seed=1)
    a, b, c = (spoilt(gold, 0.4, seed) for seed in range(3))
    pair = compare(gold, {"a": a, "b": b})
    crowd = compare(iter(gold[::-1]), {"c": c, "b": iter(b), "a": a[::-1], "twin": a}, baseline="a")
    assert crowd.differences["b"] == pair.differences["b"]
    assert set(crowd.differences["twin"].values()) == {(0, 0, 0, 1)}
    assert compare(gold, {"a": a, "b": b}, seed=1).differences != pair.differences
    stored = json.loads(json.dumps(pair.to_dict(), allow_nan=False))
    assert stored["differences"]["b"]["muc"]["low"] == pair.differences["b"]["muc"].low


def test_a_system_may_give_its_own_anaphors():
    chain = [Mention(start, start + 1, chain="1") for start in (0, 2, 4)]
    gold = [Document("a b c d e", chain, id=name, regions=((0, 7),)) for name in "xy"]
    own = {"x": [[2, 3], [6, 7], [8, 9]]}  # right, wrong, and outside the region
    result = compare(gold, {"chains": gold, "own": gold}, anaphors={"own": own})
    assert result.scores["chains"].anaphoricity == (100, 100, 100)
    assert result.scores["own"].anaphoricity == (50, 25, 33.33)
    assert result.differences["own"]["anaphoricity"][:3] == (-66.67, -100, -50)
    assert result.differences["own"]["muc"].difference == 0


def test_too_little_to_compare(caplog):
    gold = corpus(3, seed=0)
    both = {"a": gold, "b": gold}
    for documents, systems, options, message in [
        (gold, {"a": gold}, {}, "two systems"),
        (gold, gold, {}, "by name"),
        (gold[:1], both, {}, "gold has 1"),
        (gold, both, {"baseline": "c"}, "named 'c'"),
        (gold, both, {"anaphors": {"c": {}}}, "named 'c'"),
        (gold, both, {"samples": 0}, "samples"),
    ]:
        with pytest.raises(EvgraphError, match=message):
            compare(documents, systems, **options)
    compare(gold, both)
    assert "only 3 documents" in caplog.text


def test_a_warning_names_its_system(caplog):
    gold = corpus(20, seed=0)
    compare(gold, {"whole": gold, "short": gold[1:]}, samples=1)
    assert caplog.messages == [
        "short: Documents that the system lacks count as having no events: d000"
    ]
