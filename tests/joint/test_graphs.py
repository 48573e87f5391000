"""Candidates, pruning, the graph and its supervision, with a lexicon counted from one text."""

from itertools import combinations

import numpy as np
import pytest

import evgraph
from evgraph.joint.candidates.annotation import annotate
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.candidates.lexicon import Lexicon
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.features.table import KeyTable
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.scorers.examples import FeaturisedGraph
from evgraph.joint.scorers.potentials import Objective
from evgraph.joint.tasks.subtype import overlapping_sets
from evgraph.model.recipes import read_recipe
from tests.invented import marked, passage_of

TYPES = ("Attack", "Die")
SEEN = "Rebels [attacked|Attack|a] and a man [died|Die|d]. The [raid|Attack|a] ended."
NO_WEIGHTS = KeyTable(np.zeros(0, np.uint64), np.zeros(0, np.float32))
LOSS = {
    "loss.trigger": {"weight": 1, "false_trigger": 2, "missed_trigger": 3, "wrong_type": 5},
    "loss.anaphoricity": {"weight": 10, "false_anaphor": 7, "false_new": 11},
    "loss.coreference": {"weight": 100, "false_anaphor": 13, "false_new": 17, "wrong_link": 19},
}


def gold_of(markup):
    document = marked(markup)
    return annotate(passage_of(document), document, TYPES)


def compiled(markup, settings=None, training=True):
    recipe = read_recipe(JointRecipe, "lu-ng-2017", LOSS | (settings or {}))
    finder = CandidateFinder(recipe, TYPES, Lexicon.count([gold_of(SEEN)]), None)
    gold = gold_of(markup)
    built = DocumentGraph(finder.find(gold.spans.passage, gold if training else None), finder)
    graph = built.factor_graph({name: group.base for name, group in built.groups.items()})
    return built, graph, gold


def supervision(markup, settings=None):
    """For each variable, the cost of each state, or "ok" where the annotation allows it."""
    built, graph, gold = compiled(markup, settings)
    found = FeaturisedGraph(built, gold).number(NO_WEIGHTS).example(built.recipe.loss)
    costs = found.costs
    assert not costs[found.observed].any()
    values = iter(["ok" if ok else cost for ok, cost in zip(found.observed, costs, strict=True)])
    return {name: {state: next(values) for state in graph.states(name)} for name in graph.variables}


def test_both_prunings_of_the_paper():
    text = "They attacked. A man died. The raid ended. They attacked."
    _, graph, _ = compiled(text)
    assert graph.states("t1") == ["none", "Die"]
    assert [graph.states(f"c{n}")[1:] for n in range(4)] == [[], [], ["m0"], ["m0", "m2"]]
    _, graph, _ = compiled(text, {"antecedents.sentence_distance": 1})
    assert [graph.states(f"c{n}")[1:] for n in range(4)] == [[], [], [], ["m2"]]
    off = {"candidates.prune_subtypes": False, "antecedents.seen_or_same_lemma": False}
    _, graph, _ = compiled(text, off)
    assert graph.states("t1") == ["none", "Attack", "Die"]
    assert graph.states("c3") == ["new", "m0", "m1", "m2"]


def test_nouns_and_verbs_are_candidates_outside_training():
    text, settings = "The raid surprised the mayor.", {"candidates.prune_subtypes": False}
    for training, expected in [(True, ["raid"]), (False, ["raid", "surprised", "mayor"])]:
        spans = compiled(text, settings, training)[0].candidates.spans
        assert [text[start:end] for start, end in spans.offsets] == expected


def test_each_error_has_its_own_cost():
    found = supervision(
        "They [attacked|Attack|a]. A raid is rare. They [attacked|Attack|b]. "
        "The [raid|Attack|a] ended.",
        {"candidates.prune_subtypes": False},
    )
    assert found["t0"] == {"none": 3, "Attack": "ok", "Die": 5}
    assert found["t1"] == {"none": "ok", "Attack": 2, "Die": 2}
    assert found["a2"] == {"new": "ok", "anaphoric": 70}
    assert found["a3"] == {"new": 110, "anaphoric": "ok"}
    assert found["c2"] == {"new": "ok", "m0": 1300, "m1": 1300}
    assert found["c3"] == {"new": 1700, "m0": "ok", "m1": 1900, "m2": 1900}


def test_any_earlier_mention_of_the_chain_is_a_right_antecedent():
    found = supervision("They [attacked|Attack|a]. The [raid|Attack|a] and [raid|Attack|a] ended.")
    assert found["c2"] == {"new": 1700, "m0": "ok", "m1": "ok"}


def test_what_pruning_or_the_corpus_lacks_is_restored_or_summed_over():
    found = supervision("They [attacked|Attack|a]. He [died|Attack|a]. The [raid||] ended.")
    assert found["t1"] == {"none": 3, "Attack": "ok", "Die": 5}
    assert found["a1"] == {"new": "ok", "anaphoric": "ok"}
    assert found["c2"] == {"new": "ok", "m0": "ok"}


def test_each_cross_task_factor_switches_off():
    everything = set(compiled(SEEN)[1].log_potentials)
    for name in ("subtype_anaphoricity", "subtype_antecedent", "anaphoricity_antecedent"):
        left = set(compiled(SEEN, {f"features.{name}": []})[1].log_potentials)
        assert everything - left == {name}


def test_hard_constraints_keep_links_away_from_non_triggers():
    _, graph, _ = compiled(SEEN, {"inference.hard_constraints": True})
    for non_trigger in ("t0", "t2"):
        beliefs = evgraph.marginals(graph, {non_trigger: "none"})
        assert beliefs["c2"].tolist() == beliefs["a2"].tolist() == [1, 0]


def test_training_sees_the_potentials_that_inference_does():
    built, _, gold = compiled(SEEN)
    featurised = FeaturisedGraph(built, gold)
    keys = featurised.distinct_keys[::2]
    weights = KeyTable(keys, np.random.default_rng(0).normal(size=len(keys)).astype(np.float32))
    example = featurised.number(weights).example(built.recipe.loss)
    expected = example.packed.flatten(built.log_potentials(weights))
    assert np.abs(expected[np.isfinite(expected)]).max() > 1
    found = Objective(5).potentials({"graph": weights.values}, example)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_overlapping_sets_cover_exactly_the_overlaps_and_none_is_redundant(seed):
    rng = np.random.default_rng(seed)
    first = np.sort(rng.integers(0, 25, 14))
    last = first + rng.integers(0, 4, 14)
    sets = [set(own.tolist()) for own in overlapping_sets(first, last)]
    covered = {pair for own in sets for pair in combinations(sorted(own), 2)}
    assert covered == {(i, j) for i, j in combinations(range(14), 2) if first[j] <= last[i]}
    assert not any(one <= other or other <= one for one, other in combinations(sets, 2))


def test_gold_mentions_that_overlap_leave_the_clamped_graph_possible():
    document = marked("The [air raid|Attack|a] ended. The [raid|Attack|a] was short.")
    document.mentions.append(evgraph.Mention(8, 12, "raid", "Attack", "b"))
    gold = annotate(passage_of(document), document, TYPES)
    settings = {"candidates.exclude_overlaps": True, "inference.hard_constraints": True}
    recipe = read_recipe(JointRecipe, "lu-ng-2017", settings)
    finder = CandidateFinder(recipe, TYPES, Lexicon.count([gold]), None)
    built = DocumentGraph(finder.find(gold.spans.passage, gold), finder)
    assert [len(sets) for _, _, sets in built.exclusions] == [1]
    own = FeaturisedGraph(built, gold).number(NO_WEIGHTS).example(recipe.loss)
    assert np.isfinite(evgraph.softmax_margin(own.packed, own.base, own.observed, iterations=5))
