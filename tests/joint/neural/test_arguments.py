"""Training the tasks of `joint-events`, with roles and labels that only the data names."""

import pytest

import evgraph
from evgraph import Argument, Document, EvgraphError, Mention
from tests.invented import QUICK
from tests.small_encoder import save_small_encoder


def attack(who, place, tense):
    text = f"{who} {tense} a village near {place}."
    start, end = text.index("attack"), text.index(" a village")
    arguments = [
        Argument("Attacker", 0, len(who)),
        Argument("Site", text.index(place), len(text) - 1),
    ]
    realis = {"realis": "Other" if "will" in tense else "Actual"}
    return Document(
        text, [Mention(start, end, "", "Attack", attributes=realis, arguments=arguments)]
    )


@pytest.mark.slow
def test_roles_and_realis_are_read_from_the_data(tmp_path):
    documents = [
        attack(who, place, tense)
        for who in ("Rebels", "Soldiers", "Police", "Pirates")
        for place in ("Oslo", "Perth", "Dakar", "Cairo")
        for tense in ("attacked", "will attack")
    ]
    tuning = {"layers": 0, "half_epochs": 15, "epochs": 10, "rows": 4, "head_learning_rate": 5e-3}
    settings = QUICK | {
        "encoder": {"base": save_small_encoder(tmp_path), "window": 32, "fine_tuning": tuning},
        "tasks": ["realis", "arguments"],
        "cues": {"attack": "attack raid"},
        "features.realis": ["realis & modal.word"],
        "features.arguments": ["role & filler.path"],
    }
    evgraph.train("joint", documents, settings=settings, quiet=True).save(tmp_path / "model")
    (found,) = evgraph.load(tmp_path / "model")(
        "Soldiers will attack a village near Lima."
    ).mentions
    assert found.attributes == {"realis": "Other"}
    assert {one.role: one.text for one in found.arguments} == {
        "Attacker": "Soldiers",
        "Site": "Lima",
    }


def test_arguments_need_an_encoder():
    with pytest.raises(EvgraphError, match="'arguments' needs an encoder"):
        evgraph.train("joint", [], settings={"tasks": ["arguments"]})
