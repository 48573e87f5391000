"""A joint model as pure JAX functions."""

import jax
import numpy as np
import optax
import pytest

import evgraph
from evgraph import Correction, Document, EvgraphError
from tests.gradients import check_gradient
from tests.invented import corpus, marked, trained

WRONG = "A pilot [died|Attack|a]. His death ended the [raid|Attack|a] and the attack."


@pytest.mark.parametrize("recipe", ["joint", "lu-ng-2017"])
@pytest.mark.parametrize("given", [False, True])
def test_potentials_are_those_of_the_graph_that_runs(recipe, given):
    model, document = trained(recipe), corpus(1, 5)[0]
    source = document if given else Document(document.text)
    example = model.example(source, given_mentions=given)
    expected = example.packed.flatten(model.graph(source, given_mentions=given).log_potentials)
    np.testing.assert_allclose(model.potentials(model.params, example), expected, atol=2e-3)


@pytest.mark.parametrize("options", [{"unroll": True}, {"iterations": 60}], ids=str)
def test_the_gradient_matches_finite_differences(options):
    model = trained()
    example = model.example(marked(WRONG))
    assert check_gradient(model, example, "graph", **options) == {"graph"}
    assert check_gradient(model, example, "proposer", **options) == {"words", "vectors", "extents"}


def test_a_users_own_loop_teaches_the_model_and_drops_its_figures(tmp_path):
    model, document = trained(), marked("A pilot from Lima [died|Die|a]. His [death|Die|b] came.")
    assert len(model(document.text).chains) == 1
    example, params, optimiser = model.example(document), model.params, optax.adam(0.05)

    @jax.jit
    def step(params, state):
        updates, state = optimiser.update(jax.grad(model.loss)(params, example), state)
        return optax.apply_updates(params, updates), state

    state = optimiser.init(params)
    for _ in range(10):
        params, state = step(params, state)
    model.with_params(params).save(tmp_path / "tuned")
    assert len(evgraph.load(tmp_path / "tuned")(document.text).chains) == 2
    assert len(model(document.text).chains) == 1
    assert model.metadata.figures
    assert "| dev" not in (tmp_path / "tuned/README.md").read_text()


def test_unchanged_params_give_the_same_answers():
    model, text = trained(), corpus(1, 5)[0].text
    assert model.with_params(model.params)(text) == model(text)


def test_without_mentions_the_corrections_are_what_is_observed():
    model, text = trained(), "A pilot from Lima died in May."
    denied = Document(text, corrections=(Correction((18, 22), event=False),))
    assert model.loss(model.params, model.example(text)) == pytest.approx(0, abs=1e-4)
    assert model.loss(model.params, model.example(denied)) > 0.5


def test_cells_say_what_each_potential_is_about():
    cells = trained().example("A pilot died. His death was sudden.").cells
    links = cells.groups["antecedent"] & (cells.state > 0)
    pairs = np.hstack([cells.antecedent[links], cells.span[links]]).tolist()
    assert [8, 12, 18, 23] in pairs


def test_wrong_params_are_refused_when_traced():
    model = trained()
    example, params = model.example(marked(WRONG)), model.params
    with pytest.raises(ValueError, match=r"params\['graph'\] there is shape"):
        jax.jit(model.loss)(params | {"graph": params["graph"][1:]}, example)
    with pytest.raises(ValueError, match="no such array"):
        model.with_params({"graph": params["graph"]})
    with pytest.raises(EvgraphError, match="not finite"):
        model.with_params(params | {"graph": params["graph"] * np.nan})


def test_a_pairwise_model_says_that_it_has_no_gradient():
    with pytest.raises(EvgraphError, match="Use a joint model"):
        evgraph.load("en-anaphora").example("It fell.")


def test_a_corpus_needs_a_handful_of_compilations(corpora):
    model = evgraph.load("en-cyber")
    examples = map(model.example, evgraph.read(corpora / "casie/dev"))
    shapes = {
        (structure, tuple(map(np.shape, leaves)))
        for leaves, structure in map(jax.tree.flatten, examples)
    }
    assert len(shapes) <= 8
