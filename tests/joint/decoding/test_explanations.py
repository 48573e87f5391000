import math
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import evgraph
from tests.invented import marked, trained
from tests.joint.test_corrections import TEXT, at

STORY = (Path(__file__).parents[3] / "examples/story.txt").read_text()


def check_sums(analysis):
    """Compares each explanation with the log-odds of the graph's own beliefs; counts them."""
    spans, count = {own.id: own.span for own in analysis.candidates}, 0
    for candidate in analysis.candidates:
        types = analysis.beliefs[candidate.variables["subtype"]].astype(float)
        links = analysis.beliefs[candidate.variables["antecedent"]].astype(float)
        cases = [(None, types[1:].max(), types[0])]
        cases += [
            (spans[own], links[n], links[0]) for n, own in enumerate(candidate.antecedents, 1)
        ]
        for antecedent, belief, rival in cases:
            explanation = analysis.explain(candidate.span, antecedent)
            if min(belief, rival) > 1e-20:
                total = sum(term.value for term in explanation.terms)
                assert total == pytest.approx(np.log(belief / rival), abs=5e-3)
                count += 1
    return count


@pytest.mark.parametrize("name", ["en-news", "lu-ng-2017", "lu-ng-2017-indep"])
def test_the_parts_add_up_to_the_belief(name):
    model, text = (evgraph.load(name), STORY) if name == "en-news" else (trained(name), TEXT)
    assert check_sums(model.analyse(text)) >= 8


@pytest.mark.parametrize("name", ["en-news", "en-events"])
def test_the_reasons_lean_the_way_that_the_output_went_with_its_probability(name):
    analysis = evgraph.load(name).analyse(f"{STORY} Last year, an earthquake in Peru killed a boy.")
    mentions, verdicts = analysis.document.mentions, []
    for earlier, later in combinations(mentions, 2):
        found = analysis.explain((later.start, later.end), (earlier.start, earlier.end))
        if not found.pruned:
            verdicts.append(is_linked := earlier.chain == later.chain)
            assert (sum(reason.value for reason in found.reasons) > 0) == is_linked
        if later.antecedent == earlier.id:
            assert found.decision.probability == later.link_probability
    assert set(verdicts) == {True, False}


def test_a_link_between_two_types_is_refused_by_its_rule():
    analysis = evgraph.load().analyse(
        "A fire broke out after the crash. The incident closed the road. "
        "The blaze and the disaster are over."
    )
    pairs = combinations(analysis.document.mentions, 2)
    unlike = [(one, other) for one, other in pairs if one.type != other.type]
    rules = [analysis.explain((b.start, b.end), (a.start, a.end)).pruned for a, b in unlike]
    assert all(rules)
    assert any("one_type_a_chain" in rule for rule in rules)


def test_a_reason_says_that_the_days_differ():
    text = "A gunman shot a man on Monday. The shooting on Friday hurt a clerk."
    reasons = evgraph.load().explain(text, (35, 43), (9, 13)).reasons
    (days,) = (one for one in reasons if one.phrase == "different day: 'Monday' and 'Friday'")
    assert days.value < 0


def test_the_parts_are_the_models_named_weights_and_other_tasks_messages():
    model = trained("lu-ng-2017")
    weights = dict(model.strongest_weights(10**6))
    terms = model.explain(TEXT, at("death"), at("died")).terms
    links = [term for term in terms if term.name.startswith("link:")]
    assert "link: earlier.span.lemma=die & later.span.lemma=death" in [own.name for own in links]
    assert all(term.value == pytest.approx(weights[term.name]) for term in links)
    assert {term.kind for term in terms} == {"feature", "message"}
    alone = trained("lu-ng-2017-indep").explain(TEXT, at("death"), at("died"))
    assert {term.kind for term in alone.terms} == {"feature"}


def test_the_strongest_weights_come_first():
    every = [abs(value) for _, value in trained().strongest_weights(10**6)]
    assert [abs(value) for _, value in trained().strongest_weights(5)] == sorted(every)[:-6:-1]


@pytest.mark.parametrize(
    ("recipe", "words", "rule"),
    [
        ("lu-ng-2017", ["raid", "death"], "antecedents.seen_or_same_lemma"),
        ("lu-ng-2017", ["weather"], "never a trigger in the training data"),
        ("lu-ng-2017", ["weather", "death"], "'weather' (108-115) has no variables"),
        ("joint", ["The weather is"], "proposer.least_probability"),
        ("joint", ["mild. A"], "end of a sentence"),
        ("joint", ["A pilot from Rome died in May"], "candidates.longest_span"),
        ("joint", ["raid", "raid"], "overlap"),
    ],
)
def test_the_rule_that_pruned_is_named(recipe, words, rule):
    explanation = trained(recipe).explain(TEXT, *map(at, words))
    assert rule in explanation.pruned
    assert explanation.log_odds == -math.inf


def test_the_sentence_limit_is_named():
    text = f"A man died. {'It is mild. ' * 25}His death was sudden."
    explanation = trained("lu-ng-2017").explain(text, (6, 10), (len(text) - 17, len(text) - 12))
    assert "more than 20 sentences apart" in explanation.pruned


def test_certainties_say_where_they_come_from():
    denied = evgraph.Document(TEXT, corrections=(evgraph.Correction(at("raid"), event=False),))
    (term,) = trained().explain(denied, at("raid")).terms
    assert (term.kind, term.value) == ("correction", -math.inf)
    given = marked("A man [died||]. His [death||] was sudden.")
    assert trained().explain(given, (6, 10), given_mentions=True).log_odds == math.inf
    assert trained().explain(given, (6, 10), (16, 21), given_mentions=True).log_odds > 0
