import pickle
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np
import pytest
from rich.progress import Progress

import evgraph
from evgraph import EvgraphError
from evgraph.joint.neural.span_encoder import SpanEncoder
from evgraph.joint.recipe import JointRecipe
from evgraph.joint.scorers.parameters import params_of
from evgraph.joint.training import fine_tuning
from evgraph.joint.training.through_graph import tuned_through_graph
from evgraph.joint.training.training_set import TrainingSet
from evgraph.learn.checkpoints import Checkpoints
from evgraph.learn.trainer import Trainer
from evgraph.model.recipes import changed, read_recipe
from tests.gradients import check_gradient
from tests.invented import QUICK, chain_words, corpus, marked
from tests.small_encoder import save_small_encoder

STORY = (
    "A pilot from Lima died in May. His death was sudden. The weather is mild. "
    "Rebels attacked a village near Oslo. The attack lasted an hour."
)
RATE = "encoder.fine_tuning.graph_learning_rate"
CHAINS = [["died", "death"], ["attacked", "attack"]]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    tuning = {"layers": 1, "half_epochs": 2, "epochs": 2, "rows": 4, "head_learning_rate": 3e-3}
    base = save_small_encoder(tmp_path_factory.mktemp("encoder"))
    encoder = {"base": base, "window": 32, "fine_tuning": tuning | {"sample_rate": 0.5}}
    return QUICK | {"encoder": encoder}


def train(settings, **options):
    return evgraph.train("joint", corpus(16), settings=settings, quiet=True, **options)


@pytest.fixture(scope="module")
def model(settings):
    return train(settings)


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.slow
def test_the_encoder_alone_learns_to_find_mentions(settings):
    untaught = {f"features.{kind}": ["bias"] for kind in ("word", "extent", "trait")}
    shares = {"encoder.share": 1.0, "encoder.boundary_share": 1.0}
    model = train(settings | untaught | shares | {"features.subtype": ["given"]})
    assert chain_words(model(STORY)) == CHAINS
    assert chain_words(model("The mayor of Lima stepped down on Friday.")) == [["stepped down"]]


def test_a_saved_model_gives_the_same_answers(model, folder):
    assert chain_words(model(STORY)) == CHAINS
    assert evgraph.load(folder)(STORY) == model(STORY)
    assert pickle.loads(pickle.dumps(model))(STORY) == model(STORY)


def test_only_the_chosen_layers_are_stored_and_every_weight_has_a_name(folder):
    with np.load(folder / "weights.npz") as arrays:
        layers = {name.split(".")[3] for name in arrays if name.startswith("network.encoder.")}
        assert layers == {"1"}
        assert arrays["network.encoder.layer.1.output.dense.weight"].any()
        names = arrays["graph.names"].tobytes().decode().split("\n")
        assert "" not in names
        assert "link: encoder's score" in names


def test_an_explanation_has_one_encoder_term_and_adds_up(model):
    analysis = model.analyse(STORY)
    died, death = analysis.document.chains[0]
    row = death.id[1:]
    for explanation, variable, state in (
        (analysis.explain((death.start, death.end), None), f"t{row}", "Die"),
        (analysis.explain((death.start, death.end), (died.start, died.end)), f"c{row}", died.id),
    ):
        assert [term.kind for term in explanation.terms].count("encoder") == 1
        beliefs = analysis.beliefs[variable]
        belief = beliefs[analysis.graph.states(variable).index(state)]
        assert explanation.log_odds == pytest.approx(np.log(belief / beliefs[0]), abs=1e-2)
    assert "prior" not in [term.kind for term in explanation.terms]  # nothing is left over


def test_mentions_of_any_length_can_be_given_or_stated(model):
    document = marked("[A pilot from Lima and a mayor from Oslo died.||] His [death||] was sudden.")
    assert all(own.chain for own in model(document, given_mentions=True).mentions)
    assert np.isfinite(
        evgraph.marginals(model.graph(document, given_mentions=True), iterations=5).log_partition
    )


@pytest.mark.parametrize("text", ["", " \n", "...", "x" * 3000, "😀 \ud800"], ids=ascii)
def test_odd_texts_have_no_events(model, text):
    assert model(text).mentions == []


def test_nothing_is_cut_off_a_long_sentence_or_text(model):
    text = "Prices, " * 100 + "and his death was sudden. " + "The weather is mild. " * 100 + STORY
    found = [own.text for own in model(text).mentions]
    assert (found[0], found[-1]) == ("death", "attack")


def test_the_graph_learns_from_networks_that_never_saw_its_documents(settings):
    def scores(documents):
        recipe = read_recipe(JointRecipe, "joint", settings)
        data = TrainingSet(documents, recipe, {}, Progress(disable=True))
        data.learn_tables(0, Checkpoints())
        graphs = data.graphs(recipe, "", found=False)
        return [own.candidates.encoding.heads.types for own, _ in graphs]

    documents = corpus(6)
    relabelled = replace(
        documents[0], mentions=[replace(own, type="Die") for own in documents[0].mentions]
    )
    before, after = scores(documents), scores([relabelled, *documents[1:]])
    unchanged = [np.array_equal(*pair) for pair in zip(before, after, strict=True)]
    assert unchanged == [True] * 3 + [False] * 3


def test_a_run_that_was_stopped_ends_with_the_same_weights(settings, folder, tmp_path, monkeypatch):
    step, taken = Trainer.step, []

    def failing(*arguments):
        taken.append(1)
        if len(taken) % 40 == 0:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Trainer, "step", failing)
    monkeypatch.setattr(fine_tuning, "_WEIGHTS_SAVED_A_SECOND", np.inf)
    for _ in range(10):
        try:
            train(settings, checkpoints=tmp_path / "state").save(tmp_path / "resumed")
            break
        except KeyboardInterrupt:
            continue
    assert len(taken) > 80
    assert (tmp_path / "resumed/weights.npz").read_bytes() == (folder / "weights.npz").read_bytes()


def test_a_model_refuses_another_base(model, tmp_path):
    finder, other = model.finder, save_small_encoder(tmp_path / "other", seed=1)
    arrays = {name: array for name, array in finder.to_arrays().items() if ".file." not in name}
    recipe = changed(finder.recipe, {"encoder.base": other})
    with pytest.raises(EvgraphError, match="changes to other weights"):
        SpanEncoder.from_arrays(arrays, recipe, finder.types, {})


def test_a_run_does_not_go_on_from_another_base(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_small_encoder(tmp_path / "base")
    train(settings | {"encoder.base": "base"}, checkpoints="state").save("model")
    assert not any(str(tmp_path).encode() in file.read_bytes() for file in Path("model").iterdir())
    before = evgraph.load("model")(STORY)
    save_small_encoder(tmp_path / "base", seed=1)
    assert evgraph.load("model")(STORY) == before  # the model holds its own copy
    with pytest.raises(EvgraphError, match="has changed since this run began"):
        train(settings | {"encoder.base": "base"}, checkpoints="state")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"encoder.window": 64}, "window is 64, and .* allows at most 34"),
        ({"encoder.fine_tuning.layers": 3}, "layers is 3, and .* allows at most 2"),
        ({"encoder.fine_tuning.layer": 3}, "Did you mean 'encoder.fine_tuning.layers'"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, change, message):
    with pytest.raises(EvgraphError, match=message):
        train(settings | change)


@pytest.mark.parametrize("given", [False, True])
def test_the_potentials_of_the_params_are_those_that_inference_uses(model, given):
    document = corpus(1, 5)[0]
    example = model.example(document, given_mentions=given)
    expected = example.packed.flatten(model.graph(document, given_mentions=given).log_potentials)
    np.testing.assert_allclose(model.potentials(model.params, example), expected, atol=2e-3)


def test_the_gradient_of_the_graphs_loss_reaches_the_encoder(model):
    document = marked("A pilot [died|Attack|a]. His death ended the [raid|Attack|a] and attack.")
    checked = check_gradient(model, model.example(document), unroll=True, part="encoder")
    assert {"encoder.layer.1.output.dense.weight", "top.trigger.weight"} <= checked


def test_changed_params_of_the_encoder_are_saved(model, tmp_path):
    params = model.params
    params["encoder"]["encoder.layer.1.output.dense.weight"] *= 1.5
    model.with_params(params).save(tmp_path / "changed")
    loaded = evgraph.load(tmp_path / "changed")
    for name, values in params["encoder"].items():
        np.testing.assert_array_equal(loaded.params["encoder"][name], values)
    before, after = (one.graph(STORY).log_potentials["subtype"] for one in (model, loaded))
    assert before.shape != after.shape or np.abs(before - after).max() > 1e-3


@pytest.mark.slow
def test_an_epoch_through_the_graph_lowers_its_loss_by_the_encoder_alone(model):
    documents = [marked("A pilot [died|Attack|a]. His death ended the [raid|Attack|a] and attack.")]
    finder, quiet = model.finder, Progress(disable=True)
    finder = replace(finder, recipe=changed(finder.recipe, {RATE: 1e-3}))
    gold = TrainingSet(documents, finder.recipe, {}, quiet, finder).annotations
    tuned = tuned_through_graph(
        finder, model.weights, gold, epoch=1, seed=0, progress=quiet, checkpoints=Checkpoints()
    )
    before, after = (params_of(one, model.weights) for one in (finder, tuned))
    example = model.example(documents[0])
    loss = jax.jit(model.loss)
    assert loss(after, example) < loss(before, example)
    np.testing.assert_array_equal(before["graph"], after["graph"])


@pytest.mark.slow
def test_a_neural_model_learns_a_new_type_and_keeps_the_old(model):
    # Only the arrests are marked, though the texts tell of deaths and attacks too.
    documents = [
        marked(f"Police [arrested|Arrest|] {who}. {story.text}")
        for who, story in zip(("him", "her", "us", "two") * 3, corpus(12, 5), strict=True)
    ]
    tuned = evgraph.train(None, documents, init=model, quiet=True)
    assert [mention.type for mention in tuned("Police arrested them.").mentions] == ["Arrest"]
    assert chain_words(tuned(STORY)) == CHAINS
