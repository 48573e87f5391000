import numpy as np
import pytest

from evgraph.model.recipes import read_recipe
from evgraph.pairwise.features.pairs import (
    EVENT_PAIR_TYPES,
    MOST_NEAR,
    OBJECT_PAIR_TYPES,
    Pairs,
    candidate_pairs,
    closest_instances,
)
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.recipe import PairwiseRecipe, Windows
from evgraph.pairwise.resolvers.resolver import PairEncoder
from tests.pairwise.stories import corpus, mentions_of, span_of

PAIR_TYPES = {pair_type.code: pair_type for pair_type in (*EVENT_PAIR_TYPES, *OBJECT_PAIR_TYPES)}
RECIPE = read_recipe(PairwiseRecipe, "chen-2011", {"competing.enabled": False})


def features(code, text, antecedent, anaphor):
    mentions, encoder = mentions_of(text), PairEncoder(PAIR_TYPES[code], RECIPE)
    spans = span_of(text, antecedent), span_of(text, anaphor, -1)
    row = encoder.values(mentions, Pairs(*(np.array([mentions.locate(span)]) for span in spans)))[0]
    return {
        name: values[int(value)] if values else value
        for (name, values), value in zip(encoder.columns, row, strict=True)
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
    flat = {
        code
        for code, pair_type in PAIR_TYPES.items()
        if not PairEncoder(pair_type, RECIPE).has_trees
    }
    assert flat == {"eNN", "oNN"}


@pytest.mark.parametrize("look_ahead", [False, True])
def test_candidates_are_those_of_a_plain_search(look_ahead):
    mentions = mentions_of(" ".join(document.text for document in corpus(3)))
    kinds, sentences = mentions.kinds, mentions.sentences
    stems = mentions.bag("stem")[:, 0]
    windows = Windows(pronouns=1, others=2, repeats=9, look_ahead=look_ahead)
    active = np.random.default_rng(0).random(len(mentions)) < 0.8
    for pair_type in PAIR_TYPES.values():
        expected = set()
        for one, other in np.ndindex(len(mentions), len(mentions)):
            apart = sentences[other] - sentences[one]
            reach = 1 if kinds[other] == Kind.PRONOUN else 9 if stems[one] == stems[other] else 2
            ahead = look_ahead and apart == 0 and kinds[one] != kinds[other]
            if (
                (kinds[one], kinds[other]) == (pair_type.antecedent, pair_type.anaphor)
                and active[other]
                and (active[one] or not pair_type.events)
                and (ahead or (one < other and apart <= reach))
            ):
                expected.add((one, other))
        pairs = candidate_pairs(mentions, pair_type, windows, active)
        assert sorted(zip(pairs.antecedents, pairs.anaphors, strict=True)) == sorted(expected)
        assert expected


def test_candidates_are_bounded_whatever_the_window():
    mentions = mentions_of("The attack began. " * 100)
    pairs = candidate_pairs(
        mentions, PAIR_TYPES["eNN"], Windows(others=999), np.ones(len(mentions), bool)
    )
    assert np.bincount(pairs.anaphors).max() == MOST_NEAR


def test_closest_instances_are_the_nearest_antecedent_and_what_lies_between():
    """Mention 4 has two antecedents here; 3 has an object at 1; and 2 has none."""
    pairs = Pairs(np.array([0, 1, 2, 3, 0, 1, 2, 1]), np.array([4, 4, 4, 4, 3, 3, 3, 2]))
    coreferent = np.isin(np.arange(8), [0, 2])
    chosen = closest_instances(pairs, coreferent, reach=np.array([0, 0, 0, 2, 1]))
    assert np.flatnonzero(chosen).tolist() == [2, 3, 5, 6]
