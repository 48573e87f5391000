import numpy as np
import pytest

from evgraph.model.recipes import read_recipe
from evgraph.pairwise.features.pairs import (
    EVENT_TASKS,
    MOST_NEAR,
    OBJECT_TASKS,
    Pairs,
    candidate_pairs,
    closest_instances,
)
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.recipe import PairwiseRecipe, Windows
from evgraph.pairwise.resolvers.resolver import Encoding
from tests.pairwise.stories import corpus, passage_of, span_of

TASKS = {task.code: task for task in (*EVENT_TASKS, *OBJECT_TASKS)}
RECIPE = read_recipe(PairwiseRecipe, "chen-2011")


def features(code, text, antecedent, anaphor):
    passage, encoding = passage_of(text), Encoding(TASKS[code], RECIPE, [])
    spans = span_of(text, antecedent), span_of(text, anaphor, -1)
    row = encoding.values(passage, Pairs(*(np.array([passage.locate(own)]) for own in spans)))[0]
    return {
        name: values[int(value)] if values else value
        for (name, values), value in zip(encoding.columns, row, strict=True)
    }


CLASH = "The conflict in Yemen ended. The conflict in Peru began."
MATCH = "The long conflict in Yemen ended. The conflict in Yemen was costly."
INVASION = "Troops invaded the island. They slept. The invasion of the island failed."


@pytest.mark.parametrize(
    ("code", "text", "antecedent", "anaphor", "expected"),
    [
        ("eNN", CLASH, "conflict", "conflict",
         {"arguments clash": "yes", "string match": "partial"}),
        ("eNN", MATCH, "conflict", "conflict", {"arguments clash": "no", "shared arguments": "1"}),
        ("eNN", MATCH, "conflict", "conflict", {"string match": "anaphor in antecedent"}),
        ("eNN", "An attack came. That onslaught ended.", "attack", "onslaught",
         {"synonyms": "yes", "same head lemma": "no", "anaphor's NP type": "demonstrative"}),
        ("eNN", "A collision occurred. The accident was bad.", "collision", "accident",
         {"anaphor is a hypernym": "yes", "anaphor's event class": "event"}),
        ("eNN", "A lamp fell. The accident was bad.", "lamp", "accident",
         {"anaphor is a hypernym": "no", "synonyms": "no", "antecedent's event senses": "0/4"}),
        ("VN", INVASION, "invaded", "invasion",
         {"noun derives from the verb": "yes", "sentences apart": "2", "shared arguments": "1"}),
        ("VN", INVASION, "slept", "invasion",
         {"noun derives from the verb": "no", "synonyms": "no"}),
        ("VN", "Acme bought a mill. The purchase was large.", "bought", "purchase",
         {"synonyms": "yes"}),
        ("VP", "The port was shelled. Lee says that its mayor left.", "shelled", "its",
         {"antecedent's verb type": "passive", "anaphor's pronoun type": "possessive",
          "antecedent's clause": "main", "anaphor's clause": "subordinate"}),
        ("oNN", "Obama spoke. A doctor saw Paris.", "Obama", "Paris",
         {"antecedent's name": "person", "anaphor's name": "place", "anaphor's role": "obj"}),
    ],
)  # fmt: skip
def test_feature_values(code, text, antecedent, anaphor, expected):
    found = features(code, text, antecedent, anaphor)
    assert {name: found[name] for name in expected} == expected


def test_all_but_the_np_np_resolvers_see_trees():
    flat = {code for code, task in TASKS.items() if not Encoding(task, RECIPE, []).has_trees}
    assert flat == {"eNN", "oNN"}


@pytest.mark.parametrize("look_ahead", [False, True])
def test_candidates_are_those_of_a_plain_search(look_ahead):
    passage = passage_of(" ".join(own.text for own in corpus(3)))
    kinds, sentences = passage.mentions.kinds, passage.mentions.sentences
    stems = passage.bag("stem")[:, 0]
    windows = Windows(pronouns=1, others=2, repeats=9, look_ahead=look_ahead)
    active = np.random.default_rng(0).random(len(passage)) < 0.8
    for task in TASKS.values():
        expected = set()
        for one, other in np.ndindex(len(passage), len(passage)):
            apart = sentences[other] - sentences[one]
            reach = 1 if kinds[other] == Kind.PRONOUN else 9 if stems[one] == stems[other] else 2
            ahead = look_ahead and apart == 0 and kinds[one] != kinds[other]
            if (
                (kinds[one], kinds[other]) == (task.antecedent, task.anaphor)
                and active[other]
                and (active[one] or not task.events)
                and (ahead or (one < other and apart <= reach))
            ):
                expected.add((one, other))
        pairs = candidate_pairs(passage, task, windows, active)
        assert sorted(zip(pairs.antecedents, pairs.anaphors, strict=True)) == sorted(expected)
        assert expected


def test_candidates_are_bounded_whatever_the_window():
    passage = passage_of("The attack began. " * 100)
    pairs = candidate_pairs(passage, TASKS["eNN"], Windows(others=999), np.ones(len(passage), bool))
    assert np.bincount(pairs.anaphors).max() == MOST_NEAR


def test_closest_instances_are_the_nearest_antecedent_and_what_lies_between():
    """Mention 4 has two antecedents here; 3 has an object at 1; and 2 has none."""
    pairs = Pairs(np.array([0, 1, 2, 3, 0, 1, 2, 1]), np.array([4, 4, 4, 4, 3, 3, 3, 2]))
    coreferent = np.isin(np.arange(8), [0, 2])
    chosen = closest_instances(pairs, coreferent, reach=np.array([0, 0, 0, 2, 1]))
    assert np.flatnonzero(chosen).tolist() == [2, 3, 5, 6]
