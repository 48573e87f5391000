from dataclasses import replace

import pytest

from evgraph.scoring.protocol import Protocol
from evgraph.view.mistakes import CLASSES, GoldComparison
from tests.invented import marked
from tests.view import analyses


def mistakes(found, gold, analysis=None, typed=True, singletons=True, threshold=1.0):
    """Each as its class and the words at its ends, and its pruning rule if it has one."""
    protocol = Protocol.of(typed, singletons, "span", None, threshold)
    told = []
    for mistake in GoldComparison(found, gold, protocol, analysis).mistakes:
        ends = [own for own in (mistake.at, mistake.other) if own is not None]
        words = [(gold if own.gold else found).mentions[own.number].text for own in ends]
        told.append(
            " ".join([mistake.kind, *words]) + (f": {mistake.pruned}" * bool(mistake.pruned))
        )
    return told


CASES = [
    ("[a|X|1] [b|X|1]", "[a|x|7] [b|X|7]", []),
    ("[a|X|1] b", "a b", ["erroneous a"]),
    ("[a|X|1]", "[a|Y|1]", ["mistyped a"]),
    ("[a|X|1]", "[a||1]", []),
    ("[a b|X|1]", "a [b|X|1]", ["extent a b b"]),
    ("a", "[a|X|1]", ["missing a"]),
    ("[a|X|1] [b|X|1]", "a [b|X|1]", ["erroneous a", "link-trigger b a"]),
    ("[a|X|1] [b|X|1]", "[a|X|1] [b|X|2]", ["link-wrong b a"]),
    ("a [b|X|1]", "[a|X|1] [b|X|1]", ["missing a", "unlinked-trigger b a"]),
    ("[a|X|1] [A|X|2]", "[a|X|1] [A|X|1]", ["unlinked-same A a"]),
    ("[a|X|1] [b|X|2]", "[a|X|1] [b|X|1]", ["unlinked-different b a"]),
    ("[a|X|1] [b|X|2] [c|X|1]", "[a|X|1] [b|X|1] [c|X|1]", ["unlinked-different b a"]),
    ("[a|X|1] b [c|X|1]", "[a|X|1] [b|X|1] [c|X|1]", ["missing b", "unlinked-trigger b a"]),
]


@pytest.mark.parametrize(("found", "gold", "expected"), CASES)
def test_errors_fall_in_their_classes(found, gold, expected):
    assert mistakes(marked(found), marked(gold)) == expected


def test_the_cases_cover_every_class():
    assert {told.split()[0] for *_, expected in CASES for told in expected} == set(CLASSES)


def test_the_protocol_decides_what_is_an_error():
    assert mistakes(marked("[a|X|1]"), marked("[a|Y|1]"), typed=False) == []
    assert mistakes(marked("[a|X|1] b"), marked("a [b|X|1]"), singletons=False) == []
    assert mistakes(marked("[a bcd|X|1]"), marked("a [bcd|X|1]"), threshold=0.7) == []
    assert mistakes(marked("a [b|X|1]"), marked("a b", regions=((0, 1),))) == []


def test_a_link_is_blamed_on_its_antecedent_and_not_the_mention_before():
    found = marked("[a|X|1] [b|X|1] [c|X|1]")
    found.mentions[0].id = found.mentions[2].antecedent = "first"
    assert mistakes(found, marked("[a|X|1] [b|X|2] [c|X|1]")) == ["link-wrong b a"]


def test_two_mentions_on_one_span_pair_by_type():
    found, gold = marked("[a|X|1]"), marked("[a|Y|1]")
    gold.mentions.append(replace(found.mentions[0], chain="2"))
    assert mistakes(found, gold) == ["missing a"]


def test_what_pruning_lost_names_its_rule():
    analysis = analyses.joint()
    gold = marked(
        "😀 Rebels [attacked|Attack|a] Oslo. The [raid|Move|b] [ended|End|c]. "
        "A [plan|Plan|d] failed, and the [attack|Attack|a] was over."
    )
    assert mistakes(analysis.document, gold, analysis) == [
        "mistyped raid: Move is not among the subtypes that were kept for these words",
        "missing ended: not in the lexicon",
        "missing plan",
        "link-trigger raid attacked",
        "unlinked-different attack attacked: too far apart",
    ]


def test_a_link_is_not_lost_to_pruning_while_another_antecedent_was_open():
    analysis = analyses.joint()
    gold = replace(
        analysis.document, mentions=[replace(m, chain="0") for m in analysis.document.mentions]
    )
    assert mistakes(analysis.document, gold, analysis) == ["unlinked-different attack raid"]
