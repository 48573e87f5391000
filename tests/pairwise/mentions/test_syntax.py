import numpy as np
import pytest
from spacy.strings import get_string_id

import evgraph
from evgraph.document import GoldParse
from evgraph.pairwise.mentions.finding import Kind
from evgraph.pairwise.mentions.phrases import DEPTH
from tests.pairwise.stories import mentions_of, span_of

LABELS = ["TOP", "S", "SBAR", "VP", "NP", "NP-SBJ", "NP-PRD", "PP", "X"]


def tree_between(mentions, text, one, other):
    """The root's label, and the phrases of each path."""
    names = {get_string_id(label): label for label in LABELS}
    ends = (np.array([mentions.locate(span_of(text, word))]) for word in (one, other))
    trees = mentions.spines.between(*ends)
    paths = [[names[label] for label in path[path != 0][:-2].tolist()] for path in trees.paths[0]]
    return names[int(trees.roots[0])], *paths


def test_content_words_head_prepositions_and_copulas():
    words = mentions_of("The raid on the port was a disaster.").words
    arcs = {
        form: (words.forms[parent], relation)
        for form, parent, relation in zip(words.forms, words.parents, words.relations, strict=True)
    }
    assert arcs["port"] == ("raid", "nmod")
    assert arcs["on"] == ("port", "case")
    assert arcs["raid"] == ("disaster", "nsubj")
    assert arcs["was"] == ("disaster", "cop")
    assert arcs["disaster"] == ("disaster", "root")


def test_mentions_are_main_verbs_noun_phrases_and_third_person_pronouns():
    text = "Rebels have shelled the old port. I think that this is terrible."
    mentions = mentions_of(text)
    found = [(text[slice(*mentions.span(at))], kind) for at, kind in enumerate(mentions.kinds)]
    assert found == [
        ("Rebels", Kind.NP),
        ("shelled", Kind.VERB),
        ("the old port", Kind.NP),
        ("think", Kind.VERB),
        ("this", Kind.PRONOUN),
        ("terrible", Kind.VERB),
    ]


def test_the_minimum_expansion_is_the_path_between_two_mentions():
    text = "Police said that rebels fired at the port. It was a disaster."
    mentions = mentions_of(text)
    assert tree_between(mentions, text, "rebels", "port") == ("S", ["NP-SBJ"], ["VP", "PP", "NP"])
    assert tree_between(mentions, text, "fired", "It") == (
        "TOP",
        ["S", "VP", "SBAR", "S", "VP"],
        ["S", "NP-SBJ"],
    )


def with_tree(tree, **layers):
    tokens = ((0, 3), (4, 9), (10, 12), (12, 13))
    gold = GoldParse(tokens, (0,), trees=(tree,), **layers)
    return evgraph.Document("Lee broke it.", gold_parse=gold)


def test_gold_trees_and_names_are_used_only_when_asked_for():
    tree = "(ROOT (S (NP-SBJ-1 (NNP Lee)) (VP (VBD broke) (X (NP (PRP it)))) (. .)))"
    document = with_tree(tree, entities=((0, 3, "ORG"),))
    gold, parsed = mentions_of(document, gold_trees=True), mentions_of(document)
    assert tree_between(gold, document.text, "Lee", "it") == ("S", ["NP-SBJ"], ["VP", "X", "NP"])
    assert tree_between(parsed, document.text, "Lee", "it") == ("S", ["NP-SBJ"], ["VP", "NP"])
    assert (gold.words.entities[0], parsed.words.entities[0]) == ("ORG", "PERSON")


def test_gold_dependencies_replace_the_parsers():
    document = with_tree(
        "(S (NNP Lee) (NN broke) (PRP it) (. .))",
        lemmas=("Lee", "broke", "it", "."),
        tags=("NNP", "NN", "PRP", "."),
        parents=(1, 1, 1, 1),
        relations=("compound", "root", "appos", "punct"),
    )
    mentions = mentions_of(document, gold_trees=True)
    assert (mentions.span(1), mentions.kinds[1]) == ((0, 9), Kind.NP)


def test_a_tree_that_does_not_fit_its_tokens_is_refused():
    with pytest.raises(evgraph.EvgraphError, match="4 tokens, and its trees have 1 leaves"):
        mentions_of(with_tree("(S (NNP Lee))"), gold_trees=True).spines  # noqa: B018


def test_a_deep_path_is_cut_at_the_top():
    tree = f"(S (NNP Lee) (VBD broke) {'(X ' * 40}(NP (PRP it)){')' * 40} (. .))"
    document = with_tree(tree)
    root, _, path = tree_between(mentions_of(document, gold_trees=True), document.text, "Lee", "it")
    assert (root, path) == ("TOP", ["X"] * (DEPTH - 3) + ["NP"])
