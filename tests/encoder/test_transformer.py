import jax
import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

from evgraph.encoder.pretrained import load_pretrained
from evgraph.encoder.transformer import Arithmetic, encode
from evgraph.encoder.windows import Tokenisation, fill_rows, lay_out
from tests.small_encoder import save_small_encoder

TEXTS = [
    "Thieves copied 3,000 unencrypted passwords from Ørsted .",
    "Lee quit .",
    "The tremor , 5.9 on the Richter scale , shook Sichuan's capital overnight .",
]


def test_minilm_matches_its_onnx_export_even_with_several_texts_in_a_row():
    base = load_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    texts = [Tokenisation.of(own.split(), np.zeros(len(own.split()), int), base) for own in TEXTS]
    (windows,) = rows = fill_rows(texts, 64)
    laid = lay_out(texts, rows, (1, 64), base.marks)
    found = jax.jit(encode, static_argnums=0)(base.architecture, base.weights, *laid[:3])[-1][0]

    reference = onnxruntime.InferenceSession(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    )
    for text, window in zip(TEXTS, windows, strict=True):
        ids = np.array([base.tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        expected = reference.run(["last_hidden_state"], inputs)[0][0]
        np.testing.assert_allclose(found[laid.windows[0] == window.place], expected, atol=1e-4)


def test_roberta_skips_the_positions_up_to_its_padding(tmp_path):
    bert = load_pretrained(save_small_encoder(tmp_path / "bert"))
    changes = {"model_type": "roberta", "pad_token_id": 1}
    roberta = load_pretrained(save_small_encoder(tmp_path / "roberta", 0, "roberta.", **changes))
    pieces, positions = np.array([[2, 7, 9, 3]]), np.arange(4)[None]
    run = jax.jit(encode, static_argnums=0)
    found = run(roberta.architecture, roberta.weights, pieces, positions, pieces * 0)
    expected = run(bert.architecture, bert.weights, pieces, positions + 2, pieces * 0)
    np.testing.assert_array_equal(found[-1], expected[-1])
    assert roberta.longest_window == bert.longest_window - 2


@pytest.mark.parametrize("shape", [(24, 40), (40, 24)])
def test_products_in_bfloat16_have_nearly_the_true_gradient(shape):
    rng = np.random.default_rng(0)
    weights = {"layer.weight": rng.normal(size=shape), "layer.bias": rng.normal(size=shape[0])}
    inputs, mix = rng.normal(size=(2, 5, shape[1])), rng.normal(size=(2, 5, shape[0]))

    def total(weights, inputs):
        return (Arithmetic(half=True).dense(weights, "layer", inputs) * mix).sum()

    of_weights, of_inputs = jax.grad(total, (0, 1))(weights, inputs)
    np.testing.assert_allclose(of_inputs, mix @ weights["layer.weight"], atol=0.1)
    expected = np.einsum("rpo,rpi->oi", mix, inputs)
    np.testing.assert_allclose(of_weights["layer.weight"], expected, atol=0.1)
