"""Corrections move the beliefs, and the output obeys them."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import evgraph
from evgraph import Correction
from tests.invented import chain_words, marked, trained

TEXT = (
    "Rebels attacked a village near Kyiv. The attack lasted an hour. Witnesses described the raid "
    "on Monday. The weather is mild. A pilot from Rome died in May. His death was sudden."
)


def at(words):
    return re.search(rf"\b{words}\b", TEXT).span()


def corrected(*corrections, recipe="joint"):
    return trained(recipe)(TEXT, corrections=corrections)


def belief(model, document, task, words):
    analysis = model.analyse(document)
    (candidate,) = (own for own in analysis.candidates if own.span == at(words))
    return analysis.beliefs[candidate.variables[task]]


def test_without_corrections():
    assert chain_words(corrected()) == [["attacked", "attack", "raid"], ["died", "death"]]


def test_denying_a_mention_moves_the_belief_of_its_partner():
    document = evgraph.Document(TEXT, corrections=(Correction(at("died"), event=False),))
    assert "died" not in [own.text for own in trained()(document).mentions]
    assert belief(trained(), document, "subtype", "died")[0] == 1
    before, after = (belief(trained(), own, "antecedent", "death") for own in (TEXT, document))
    assert after[before.argmax()] == 0
    assert after[0] > 2 * before[0]


@pytest.mark.parametrize("recipe", ["joint", "lu-ng-2017"])
def test_a_pruned_span_and_a_pruned_pair_are_restored(recipe):
    assert trained(recipe).explain(TEXT, at("is mild"), at("raid")).pruned
    document = corrected(Correction(at("is mild"), type="quit", same_as=at("raid")), recipe=recipe)
    assert chain_words(document)[0] == ["attacked", "attack", "raid", "is mild"]
    added = document.chains[0][-1]
    assert (added.type, added.probability, added.link_probability) == ("Quit", 1, 1)


def test_a_stated_link_merges_whole_chains():
    document = corrected(Correction(at("death"), same_as=at("attack")))
    assert chain_words(document) == [["attacked", "attack", "raid", "died", "death"]]


def test_different_events_stay_apart_through_a_third_mention():
    document = corrected(Correction(at("attacked"), different_from=at("raid")))
    assert chain_words(document)[:2] == [["attacked", "attack"], ["raid"]]


def test_a_part_of_a_word_and_overlapping_events_keep_their_offsets():
    start, end = at("weather")
    spans = [(start - 4, end), (start, end - 2), (start, end)]
    document = corrected(*(Correction(span, event=True) for span in spans))
    assert {(own.start, own.end) for own in document.mentions} >= set(spans)
    assert all(own.start <= own.head[0] < own.head[1] <= own.end for own in document.mentions)


def test_an_unknown_type_is_kept_with_a_warning(caplog):
    assert corrected(Correction(at("raid"), type="Atack")).mentions[2].type == "Atack"
    assert "Did you mean 'Attack'" in caplog.text


def test_given_mentions_are_corrected_too():
    given = marked(TEXT.replace("raid", "[raid||]").replace("attacked", "[attacked||]"))
    corrections = [
        Correction(at("raid"), event=False),
        Correction(at("death"), same_as=at("attacked")),
    ]
    document = trained()(given, given_mentions=True, corrections=corrections)
    assert chain_words(document) == [["attacked", "death"]]


@pytest.mark.parametrize("recipe", ["joint", "lu-ng-2017"])
def test_random_consistent_corrections_are_all_obeyed(recipe):
    rng = np.random.default_rng(0)
    words = ["attacked", "attack", "an hour", "raid", "the raid", "mild", "died", "death", "Rome"]
    for _ in range(25):
        truth = {at(own): int(rng.integers(-1, 3)) for own in words}  # -1 is no event
        events = [span for span, chain in truth.items() if chain >= 0]
        statements = [Correction(span, event=chain >= 0) for span, chain in truth.items()]
        statements += [Correction(span, type="Die") for span in events]
        statements += [
            Correction(
                one, **{"same_as" if truth[one] == truth[other] else "different_from": other}
            )
            for one, other in combinations(events, 2)
        ]
        chosen = [statements[place] for place in rng.permutation(len(statements))[:7]]
        mentions = corrected(*chosen, recipe=recipe).mentions
        found = {(own.start, own.end): own for own in mentions}
        for own in chosen:
            assert (own.span in found) == (own.event is not False)
            assert not own.type or found[own.span].type == own.type
            assert not own.same_as or found[own.span].chain == found[own.same_as].chain
            other = own.different_from
            assert not other or found[own.span].chain != found[other].chain
        chains = {own.id: own.chain for own in mentions}
        assert all(chains[own.antecedent] == own.chain for own in mentions if own.antecedent)


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        (
            [Correction(at("raid"), event=False), Correction(at("died"), same_as=at("raid"))],
            r"corrections\[0\] and corrections\[1\], 'raid' \(88-92\) is an event and is not",
        ),
        (
            [Correction(at("raid"), type="Die"), Correction(at("raid"), type="Quit")],
            "is 'Die' and 'Quit'",
        ),
        (
            [
                Correction(at("raid"), same_as=at("attack")),
                Correction(at("mild"), event=True),
                Correction(at("raid"), different_from=at("died")),
                Correction(at("attack"), same_as=at("died")),
            ],
            r"by corrections\[0\] and corrections\[2\] and corrections\[3\], 'raid'",
        ),
        ([Correction(at("raid"), different_from=at("raid"))], "same event and are not"),
        ([Correction(at("raid"))], "states nothing"),
        ([Correction((5, 500), event=True)], "holds no word"),
        ([Correction("raid", event=True)], "a start and an end"),
    ],
)
def test_bad_corrections_are_refused_by_name(corrections, message):
    with pytest.raises(evgraph.EvgraphError, match=message):
        corrected(*corrections)


def test_an_event_outside_the_regions_is_refused():
    document = replace(evgraph.Document(TEXT), regions=((0, 36),))
    with pytest.raises(evgraph.EvgraphError, match="outside the regions"):
        trained()(document, corrections=[Correction(at("died"), event=True)])


def test_explanations_agree_with_stated_links():
    same = [Correction(at(own), same_as=at("attacked")) for own in ("raid", "death")]
    analysis = trained().analyse(evgraph.Document(TEXT, corrections=tuple(same)))
    assert analysis.explain(at("death"), at("attacked")).log_odds == np.inf
    assert 0 < analysis.explain(at("death"), at("died")).log_odds < np.inf
    last = analysis.document.mentions[-1]
    (candidate,) = (own for own in analysis.candidates if own.id == last.id)
    assert candidate.antecedents[last.antecedent] == 1


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("span", [at(" raid"), at("the raid"), (at("raid")[0], at("raid")[1] - 1)])
def test_a_loosely_marked_non_event_removes_the_mention(span, given):
    denial = [Correction(span, event=False)]
    document = trained()(corrected(), given_mentions=given, corrections=denial)
    assert chain_words(document)[0] == ["attacked", "attack"]


def test_a_non_event_that_removes_nothing_gets_a_warning(caplog):
    text = "The mayor of Oslo stepped down on Friday."
    assert chain_words(trained()(text, corrections=[Correction((26, 30), event=False)]))
    assert "'stepped down' (18-30) stays" in caplog.text


def test_both_tags_of_a_given_span_obey():
    given = marked("A man [died|Die|]. His [death|Die|] was sudden.")
    given.mentions += [replace(own, type="Attack") for own in given.mentions]
    apart = [Correction((6, 10), type="Attack", different_from=(16, 21))]
    document = trained()(given, given_mentions=True, corrections=apart)
    assert [own.type for own in document.mentions] == ["Die", "Die", "Attack", "Attack"]
    assert len(document.chains) == 4
