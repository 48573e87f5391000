import re

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from evgraph import EvgraphError
from evgraph.encoder.pretrained import load_pretrained
from tests.small_encoder import save_small_encoder


def test_old_names_and_half_precision_are_read(tmp_path):
    plain = load_pretrained(save_small_encoder(tmp_path))
    old = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): own
        for name, own in load_file(tmp_path / "model.safetensors").items()
    }
    save_file({name: own.astype(np.float16) for name, own in old.items()}, tmp_path / "half")
    (tmp_path / "half").replace(tmp_path / "model.safetensors")
    for name, own in load_pretrained(str(tmp_path)).weights.items():
        np.testing.assert_allclose(own, plain.weights[name], atol=1e-3)


def test_every_word_has_a_piece_and_none_is_a_mark(tmp_path):
    base = load_pretrained(save_small_encoder(tmp_path))
    invisible, spelt = base.pieces(["\x00", "[SEP]"])
    assert invisible == [base.tokenizer.token_to_id("[UNK]")]
    assert [base.tokenizer.id_to_token(own) for own in spelt] == ["[", "s", "##e", "##p", "]"]


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_or_missing_file_is_named(tmp_path, file):
    folder = save_small_encoder(tmp_path)
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:50])
    with pytest.raises(EvgraphError, match=f"{file} cannot be read"):
        load_pretrained(folder)
    (tmp_path / file).unlink()
    with pytest.raises(EvgraphError, match=f"{file} is missing"):
        load_pretrained(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "mpnet"}, "model_type = 'mpnet'. Choose a plain BERT"),
        ({"hidden_act": "relu"}, "hidden_act = 'relu'"),
        ({"num_hidden_layers": 3}, "lacks 'encoder.layer.2"),
    ],
)
def test_another_kind_of_network_is_refused(tmp_path, change, message):
    with pytest.raises(EvgraphError, match=message):
        load_pretrained(save_small_encoder(tmp_path, **change))


def test_without_the_network_a_cached_encoder_loads_and_another_gets_a_message(monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError("no route")

    name = "sentence-transformers/all-MiniLM-L6-v2"
    base = load_pretrained(name)
    assert re.fullmatch("[0-9a-f]{40}", base.revision)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    assert load_pretrained(name).digest == load_pretrained(name, base.revision).digest
    with pytest.raises(EvgraphError, match=r"'no/such' is not a folder.*no route"):
        load_pretrained("no/such")
    for folder in ("./absent", "~/absent"):
        with pytest.raises(EvgraphError, match=r"/absent/config\.json is missing"):
            load_pretrained(folder)
