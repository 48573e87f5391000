"""A tiny encoder with random weights, saved as the hub's are."""

import json
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from evgraph.encoder.transformer import Architecture, weight_names

WIDTH, LAYERS, POSITIONS = 16, 2, 34
_WORDS = "the a of on attack attacked raid died death stepped down resignation weather"


def save_small_encoder(folder, seed=0, prefix="", **changes):
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS.split(), *letters, *".[]"]
    pieces = list(dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)]))
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(pieces[:5])

    rng, weights = np.random.default_rng(seed), {}
    tables = {"word": len(pieces), "position": POSITIONS, "token_type": 2}
    for name in weight_names(Architecture(LAYERS, 2, WIDTH, 1e-12, 0)):
        rows = tables.get(name.split(".")[1].removesuffix("_embeddings"), WIDTH)
        is_vector = "LayerNorm" in name or name.endswith("bias")
        values = rng.normal(0, 0.2, rows if is_vector else (rows, WIDTH))
        weights[prefix + name] = (values + name.endswith("LayerNorm.weight")).astype(np.float32)

    config = {
        "model_type": "bert",
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 2,
        "hidden_size": WIDTH,
        "max_position_embeddings": POSITIONS,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config | changes))
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file(weights, folder / "model.safetensors")
    return str(folder)
