"""Calibration errors worked out by hand."""

import pytest

from evgraph import Document, EvgraphError, Mention
from evgraph.scoring.calibration import Reliability, calibration

TEXT = "a b c d e f"
GOLD = Document(
    TEXT,
    [
        Mention(0, 1, type="Die", chain="1"),
        Mention(0, 1, type="Attack", chain="2"),
        Mention(2, 3, type="Attack", chain="2"),
        Mention(4, 5, type="Attack"),
        Mention(6, 7),
    ],
    regions=((0, 9),),
)


def predicted(start, kind, probability, antecedent=None):
    link = {"antecedent": antecedent, "link_probability": probability / 2}
    return Mention(start, start + 1, "", kind, "0", probability, id=TEXT[start], **link)


SYSTEM = Document(
    TEXT,
    [
        predicted(0, "attack", 0.9),
        predicted(2, "Die", 0.8, "a"),
        predicted(4, "Attack", 0.7, "b"),
        predicted(6, "Die", 0.6, "c"),
        predicted(8, "Die", 0.5, "a"),
        predicted(10, "Die", 0.4, "a"),
    ],
)


def test_what_counts_as_right():
    triggers, links = calibration([GOLD], [SYSTEM])
    assert triggers.pairs == [(0.9, True), (0.8, False), (0.7, True), (0.6, True), (0.5, False)]
    assert links.pairs == [(0.4, True), (0.35, False), (0.3, False), (0.25, False)]
    assert triggers.error == pytest.approx((0.1 + 0.8 + 0.3 + 0.4 + 0.5) / 5)
    assert calibration([GOLD], [SYSTEM], typed=False).triggers.pairs[1] == (0.8, True)
    listed = calibration([GOLD], [SYSTEM], types=["Attack"])
    assert (listed.triggers.pairs, listed.links.pairs) == ([(0.9, True), (0.7, True)], [])


def test_heads_can_stand_for_spans():
    system = [Document(TEXT, [Mention(0, 5, type="Attack", probability=0.5, head=(2, 3))])]
    assert calibration([GOLD], system).triggers.pairs == [(0.5, False)]
    assert calibration([GOLD], system, match="head").triggers.pairs == [(0.5, True)]


def test_bins_hold_equal_counts_and_ties_are_not_sorted_by_outcome():
    low = [(0.2, place % 4 == 0) for place in range(8)]
    high = [(0.9, place % 2 == 0) for place in range(32)]
    reliability = Reliability(high + low)
    assert reliability.bins == [(0.2, 0.25, 4)] * 2 + [(0.9, 0.5, 4)] * 8
    assert reliability.error == pytest.approx(0.2 * 0.05 + 0.8 * 0.4)
    assert [own.size for own in Reliability(high).bins] == [4, 4] + [3] * 8


def test_no_probabilities_give_no_error():
    result = calibration([GOLD], [GOLD])
    assert result.to_dict()["triggers"] == {"error": None, "bins": []}
    assert str(result).split()[-3:] == ["Links", "0", "-"]


def test_an_unknown_antecedent_is_named():
    with pytest.raises(EvgraphError, match="no mention has the id 'z'"):
        calibration([GOLD], [Document(TEXT, [predicted(2, "Die", 0.8, "z")])])
