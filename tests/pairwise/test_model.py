"""The shipped en-anaphora, as a user meets it."""

import json
import pickle
import subprocess
import sys
import textwrap
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit, logit

import evgraph
from evgraph import Correction, Document, Mention
from evgraph.model.evaluation import predictions
from evgraph.model.recipes import read_recipe
from evgraph.model.shipped import shipped_models
from evgraph.pairwise.recipe import PairwiseRecipe
from tests.invented import chain_words
from tests.pairwise.stories import span_of

STORY = (
    "Rebels attacked the port of Varna on Monday. It happened just before dawn. "
    "The attack killed seven people. The mayor bought a new car, and it is red."
)
ATTACKED, IT, ATTACK, KILLED, CAR = (
    span_of(STORY, words) for words in ("attacked", "It", "The attack", "killed", "a new car")
)
FOLDER = shipped_models()["en-anaphora"]


@cache
def model():
    return evgraph.load("en-anaphora")


def chain_of(document, span):
    return next(
        (mention.chain for mention in document.mentions if (mention.start, mention.end) == span),
        None,
    )


def test_a_verb_a_pronoun_and_a_noun_phrase_end_in_one_chain():
    document = model()(STORY)
    assert chain_words(document) == [["attacked", "It", "The attack"]]
    assert [STORY[slice(*mention.head)] for mention in document.mentions] == [
        "attacked",
        "It",
        "attack",
    ]
    first, *later = document.mentions
    assert [mention.antecedent for mention in later] == [first.id, first.id]


@pytest.mark.parametrize("text", ["", " \r\n", "It", "...", "😀", "12 34", "The sky is blue."])
def test_a_text_without_chains_gives_an_empty_result(text):
    assert model()(text).mentions == []
    assert np.isfinite(model().analyse(text).beliefs.log_partition)


@pytest.mark.parametrize(
    "text", ["Lee bought a car. It is red. The car was cheap.", "She opened the door. It was cold."]
)
def test_objects_and_empty_pronouns_make_no_chain(text):
    assert model()(text).mentions == []


def test_rough_text_gives_the_same_chains():
    rough = "\ufeff" + textwrap.fill(STORY, 40).replace(" ", "  ").replace("\n", "\r\n")
    mentions = model()(rough).mentions
    assert [" ".join(rough[mention.start : mention.end].split()) for mention in mentions] == [
        mention.text for mention in model()(STORY).mentions
    ]


def test_thresholds_trade_recall_for_precision():
    counts = [
        len(evgraph.load("en-anaphora", thresholds=least)(STORY).mentions)
        for least in ({"link": 0.001}, {}, {"link": 1.0}, {"trigger": 1.0})
    ]
    assert counts[0] > counts[1] > counts[2] == counts[3] == 0


def test_the_graph_holds_the_confidences_that_explanations_add_up_to():
    analysis = model().analyse(STORY)
    spans = {candidate.id: candidate.span for candidate in analysis.candidates}
    assert analysis.document == model()(STORY)
    assert analysis.graph.factors(group="transitivity")
    for candidate in analysis.candidates:
        for earlier, variable in candidate.variables.items():
            terms = analysis.explain(candidate.span, spans[earlier]).terms
            judged = sum(term.value for term in terms if term.kind != "message")
            (factor,) = analysis.graph.factors(variable, group="confidence")
            assert np.exp(factor.table()[1]) == pytest.approx(expit(judged), abs=1e-4)
            whole = expit(sum(term.value for term in terms))
            assert candidate.antecedents[earlier] == pytest.approx(whole, abs=1e-4)
    for mention in analysis.document.mentions:
        log_odds = analysis.explain((mention.start, mention.end), None).log_odds
        assert expit(log_odds) == pytest.approx(mention.probability, abs=1e-3)


def test_what_was_never_a_candidate_names_its_rule():
    far = STORY + " Prices rose." * 5 + " That was a surprise."
    explain = model().analyse(far).explain
    assert "reaches the link threshold" in str(explain(IT, ATTACKED))
    assert "window" in explain(span_of(far, "That"), ATTACKED).pruned
    assert "the pruner" in explain(span_of(far, "mayor"), ATTACKED).pruned
    assert "not headed by" in explain(span_of(far, "of"), None).pruned
    with pytest.raises(evgraph.EvgraphError, match="holds no word"):
        explain((5, 9999), None)


def test_the_strongest_weights_are_named():
    names, values = zip(*model().strongest_weights(200), strict=True)
    assert list(map(abs, values)) == sorted(map(abs, values), reverse=True)
    assert values[names.index("verb-NP: noun derives from the verb = yes")] > 0


def test_corrections_hold_through_whole_chains_and_beyond_pruning():
    spans = [ATTACKED, IT, ATTACK, KILLED, CAR, span_of(STORY, "of")]
    for one, other in combinations(spans, 2):
        same = model()(STORY, corrections=[Correction(other, same_as=one)])
        assert chain_of(same, one) == chain_of(same, other) is not None
        apart = model()(STORY, corrections=[Correction(other, different_from=one)])
        assert len({chain_of(apart, one), chain_of(apart, other), None}) == 3


def test_a_stated_link_leaves_the_models_own_in_place():
    document = model()(STORY, corrections=[Correction(ATTACK, same_as=span_of(STORY, "dawn"))])
    assert chain_words(document) == [["attacked", "It", "dawn", "The attack"]]


def test_a_model_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(model()))(STORY) == model()(STORY)


def test_a_correction_removes_adds_and_types_a_mention():
    corrections = [Correction(IT, event=False), Correction(KILLED, type="Die")]
    document = model()(STORY, corrections=corrections)
    assert chain_words(document)[0] == ["attacked", "The attack"]
    assert [mention.type for mention in document.mentions if mention.text in ("It", "killed")] == [
        "Die"
    ]


def test_a_stated_link_is_evidence_in_the_graph():
    def beliefs(**statement):
        corrections = Correction(IT, **statement), Correction(ATTACKED, event=True)
        analysis = model().analyse(Document(STORY, corrections=corrections))
        ids = {candidate.span: candidate.id for candidate in analysis.candidates}
        pairs = (IT, ATTACK), (ATTACKED, ATTACK)
        return [analysis.beliefs[f"{ids[one]}~{ids[other]}"][1] for one, other in pairs]

    (same, with_same), (apart, with_apart) = beliefs(same_as=ATTACK), beliefs(different_from=ATTACK)
    assert (same, apart) == (1, 0)
    assert logit(with_same) > logit(with_apart) + 0.5


def test_given_mentions_keep_their_spans_order_and_labels():
    noun = span_of(STORY, "attack")
    given = [
        Mention(*noun, id="x"),
        Mention(*KILLED, type="Die"),
        Mention(*ATTACKED),
        Mention(*ATTACK),
    ]
    document = Document(STORY, given)
    mentions = model()(document, given_mentions=True).mentions
    assert [mention.text for mention in mentions] == ["attack", "killed", "attacked", "The attack"]
    assert (mentions[0].id, mentions[1].type) == ("x", "Die")
    assert mentions[0].chain == mentions[2].chain != mentions[1].chain
    assert len(model().analyse(document, given_mentions=True).candidates) == 4


def test_resolving_needs_no_scikit_learn():
    script = (
        "import sys; sys.modules['sklearn'] = None; import evgraph;"
        f"print(len(evgraph.load('en-anaphora')({STORY!r}).mentions))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "3\n", done.stderr


def test_the_model_is_small_and_comes_from_its_recipe():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 10_000_000
    stored = read_recipe(PairwiseRecipe, FOLDER / "recipe.toml")
    assert stored == read_recipe(PairwiseRecipe, "en-anaphora")


def test_the_cards_figure_is_reproduced(corpora):
    metadata = json.loads((FOLDER / "model.json").read_text())
    gold = list(evgraph.read(corpora / "gum/test"))
    found = predictions(model(), gold, typed=True, given_mentions=False)
    figure = evgraph.score(gold, found, **metadata["scoring"]).coref["bcub"].f1
    assert figure == pytest.approx(metadata["figures"]["test, raw text"]["coref"]["bcub"], abs=0.3)
    assert figure >= 27
