"""Figures and options that the official scorer lacks, worked out by hand."""

import pytest

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.scoring import score


def document(*mentions, id="d", text="ab cd ef gh ij kl", **fields):
    mentions = [m if isinstance(m, Mention) else Mention(*m[:2], "", *m[2:]) for m in mentions]
    return Document(text, mentions, id=id, **fields)


GOLD = document((0, 2, "A", "x"), (3, 5, "A", "x"), (6, 8, "A", "x"), (9, 11, "B", "y"))
SYSTEM = document((3, 5, "A", "1"), (0, 2, "a", "1"), (6, 8, "B"), (9, 10, "B"), (12, 14, "B"))


def test_trigger_and_anaphoricity():
    scores = score([GOLD], [SYSTEM])
    assert scores.trigger == (40, 50, 44.44)
    assert scores.anaphoricity == (100, 50, 66.67)
    assert score([GOLD], [SYSTEM], typed=False).trigger == (60, 75, 66.67)


def test_averages_and_table():
    scores = score([GOLD], [SYSTEM])
    # MUC: P 1, R 1/2. B³: P 2/5, R 1/3. CEAF-e: P 0.8/4, R 0.8/2. BLANC: F 1/2 and 0.
    assert scores.conll == round((66.66 + 36.36 + 26.66) / 3, 2)
    assert scores.average == round((36.36 + 26.66 + 66.66 + 25) / 4, 2)
    rows = [" ".join(line.split()) for line in str(scores).splitlines()]
    assert rows[0] == "Protocol: typed, exact spans, singletons scored"
    assert {"Trigger 40.00 50.00 44.44", "MUC 100.00 50.00 66.66", "CoNLL 43.23"} <= set(rows)


def test_triggers_count_in_documents_without_events_though_nuggets_do_not():
    scores = score([GOLD, document(id="e")], [GOLD, document((0, 2, "A"), id="e")])
    assert (scores.trigger.p, scores.nugget["type"].p) == (80, 100)


def test_a_gold_mention_is_found_once_and_may_lack_a_type():
    gold = document((0, 2), (0, 2, "A"))
    system = document((0, 2, "B"), (0, 2, "A"), (0, 2, "A"))
    assert score([gold], [system]).trigger == (66.67, 100, 80)


def test_pieces_count_for_nuggets_but_not_for_triggers():
    gold = document(Mention(0, 8, pieces=((0, 2), (6, 8))))
    scores = score([gold], [document((0, 8))])
    assert (scores.trigger.f1, scores.nugget["plain"].f1) == (100, 66.67)


def test_only_the_gold_regions_are_scored():
    gold = document((0, 2), regions=((0, 5),))
    assert score([gold], [document((0, 2), (3, 8), (5, 8))]).trigger == (50, 100, 66.67)


def test_without_singletons():
    scores = score([GOLD], [SYSTEM], singletons=False)
    assert scores.coref["bcub"] == (100, 44.44, 61.53)
    assert scores.protocol == "typed, exact spans, singletons dropped"


def test_heads():
    gold = document(Mention(0, 5, head=(3, 5)), Mention(3, 8, head=(3, 5)))
    assert score([gold], [document((3, 5))], match="head").trigger == (100, 100, 100)
    with pytest.raises(EvgraphError, match="'ab cd' at 0,5 has several words"):
        score([gold], [document((0, 5))], match="head")


@pytest.mark.parametrize(
    ("gold", "system", "warning"),
    [
        ([GOLD], [document(id="e")], "NO DOCUMENT ID IS SHARED"),
        ([GOLD, document(id="e")], [GOLD], "system lacks count as having no events: e"),
        ([GOLD], [GOLD, document(id="e")], "not scored: e"),
        ([GOLD], [document(text="other")], "texts differ"),
        ([GOLD], [Document(GOLD.text, id="d")], "not annotated"),
        ([GOLD], [document((0, 2, "Z"))], "share no event type"),
    ],
)
def test_warnings(caplog, gold, system, warning):
    score(gold, system)
    (message,) = caplog.messages
    assert warning in message


@pytest.mark.parametrize(
    ("gold", "options", "message"),
    [
        ([], {}, "no gold documents"),
        ([GOLD, GOLD], {}, "Two gold documents"),
        ([Document("", id="d")], {}, "not annotated"),
        ([document(Mention(1, 2, attributes={"tokens": "t1"}), skeleton=True)], {}, "tokens"),
        ([GOLD], {"threshold": 0}, "threshold"),
        ([GOLD], {"match": "word"}, "span or head"),
        ([GOLD], {"types": []}, "empty"),
    ],
)
def test_errors(gold, options, message):
    with pytest.raises(EvgraphError, match=message):
        score(gold, [SYSTEM], **options)


def test_a_misspelt_listed_type_is_named(caplog):
    score([GOLD], [SYSTEM], types=["A", "Bb"])
    assert caplog.messages == ["No scored mention has these listed types: bb"]
