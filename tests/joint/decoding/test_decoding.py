from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

import evgraph
from evgraph.joint.decoding.decoder import Decoder
from evgraph.joint.decoding.marginals import CandidateMarginals
from evgraph.joint.settings import Inference, Thresholds

TEXT = "0123456789" * 3
HALF = Decoder(Thresholds(trigger=0.5, link=0.5, given_link=0.5))


def verdict(start, end, probability, antecedents=None, source=None):
    return CandidateMarginals(
        (start, end), (start, end), "Kind", probability, antecedents or {}, source
    )


def chains(verdicts):
    document = evgraph.Document(TEXT, HALF.decode(evgraph.Document(TEXT), verdicts))
    return [[mention.start for mention in chain] for chain in document.chains]


def test_the_likelier_of_two_overlapping_spans_wins():
    assert chains([verdict(0, 4, 0.6), verdict(2, 6, 0.7), verdict(6, 8, 0.55)]) == [[2], [6]]


def test_no_mention_is_linked_to_a_non_trigger():
    assert chains([verdict(0, 1, 0.3), verdict(2, 3, 0.9, {0: 0.8})]) == [[2]]


def test_belief_adds_up_by_chain():
    verdicts = [
        verdict(0, 1, 1.0),
        verdict(2, 3, 1.0, {0: 0.9}),
        verdict(4, 5, 1.0),
        verdict(6, 7, 1.0, {0: 0.25, 1: 0.3, 2: 0.4}),
    ]
    assert chains(verdicts) == [[0, 2, 6], [4]]
    last = HALF.decode(evgraph.Document(TEXT), verdicts)[-1]
    assert (last.antecedent, last.link_probability) == ("m1", 0.55)


def test_belief_in_a_losing_span_goes_to_the_span_that_beat_it():
    verdicts = [verdict(0, 2, 0.3), verdict(1, 3, 0.6), verdict(5, 6, 0.8, {0: 0.2, 1: 0.3})]
    assert chains(verdicts) == [[1, 5]]


def test_given_mentions_keep_their_order_and_fields():
    given = [
        evgraph.Mention(4, 5, chain="old", extra={"note": 1}),
        evgraph.Mention(9, 10, chain="old"),
        evgraph.Mention(0, 1, type="Mine", id="m1"),
    ]
    verdicts = [verdict(0, 1, 1.0, source=2), verdict(4, 5, 1.0, {0: 0.8}, source=0)]
    linked = HALF.link_given(evgraph.Document(TEXT, given), verdicts)
    assert [(own.text, own.type, own.chain) for own in linked] == [
        ("4", "Kind", "0"),
        ("9", None, "1"),
        ("0", "Mine", "0"),
    ]
    assert (linked[0].antecedent, linked[0].extra) == ("m1", {"note": 1})
    assert linked[0].id != "m1"
    assert given[0].chain == "old"


def test_a_given_mention_keeps_its_pieces_apart():
    given = [evgraph.Mention(5, 9, pieces=((5, 6), (8, 9)))]
    (apart,) = HALF.link_given(evgraph.Document(TEXT, given), [verdict(5, 6, 1.0, source=0)])
    assert apart.text == "5 8"


def test_the_encoder_is_asked_about_a_whole_chain_and_not_only_the_antecedent():
    def last_mention(scores, weight):
        def likeness(members):
            return float(np.mean([scores[member] for member in members]))

        verdicts = [verdict(0, 1, 1.0), verdict(2, 3, 1.0, {0: 0.9})]
        verdicts.append(replace(verdict(4, 5, 1.0, {1: 0.8}), likeness=likeness))
        return replace(HALF, chain_weight=weight).decode(evgraph.Document(TEXT), verdicts)[-1]

    assert last_mention([-9, 3], 0).antecedent == "m1"
    assert last_mention([-9, 3], 0.5).antecedent is None
    expected = expit(0.75 * logit(0.8) + 0.25 * 2)
    assert last_mention([1, 3], 0.25).link_probability == pytest.approx(expected, abs=1e-3)


def test_a_chain_may_be_kept_to_one_type():
    other = replace(verdict(2, 3, 1.0), type="Other")
    verdicts = [verdict(0, 1, 1.0), other, verdict(4, 5, 1.0, {0: 0.35, 1: 0.6})]
    lenient = replace(HALF, thresholds=Thresholds(link=0.3))
    found = [
        replace(lenient, one_type_a_chain=strict).decode(evgraph.Document(TEXT), verdicts)[-1]
        for strict in (False, True)
    ]
    assert [mention.antecedent for mention in found] == ["m1", "m0"]


def test_the_floor_on_a_links_share_spares_given_mentions():
    decoder = HALF.calibrated({}, Inference(least_link_share=0.7))
    verdicts = [verdict(0, 1, 1.0, source=0), verdict(2, 3, 1.0, {0: 0.6}, source=1)]
    given = evgraph.Document(TEXT, [evgraph.Mention(0, 1), evgraph.Mention(2, 3)])
    assert decoder.decode(evgraph.Document(TEXT), verdicts)[1].antecedent is None
    assert decoder.link_given(given, verdicts)[1].antecedent == "m0"
