"""A pretrained encoder, from the Hugging Face hub or from a folder."""

import hashlib
import json
import logging
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from evgraph.encoder.transformer import WORD_EMBEDDINGS, Architecture, weight_names
from evgraph.errors import EvgraphError

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_FAMILIES = ("bert", "roberta", "xlm-roberta")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pretrained:
    """An encoder as its makers published it.

    Attributes:
        name, revision: A commit of the hub, or the last part of a folder's path.
        longest_window: The most pieces that it has positions for.
        digest: Of its tokenizer and weights.
        files: Their contents, if it came from a folder. A model takes them along.
    """

    name: str
    revision: str
    architecture: Architecture
    weights: dict[str, NDArray[np.float32]]
    tokenizer: Tokenizer
    longest_window: int
    digest: bytes
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """For another process. A pickled tokenizer would lose some of its settings."""
        if self.files:
            return unpacked, (self.name, self.files)
        return load_pretrained, (self.name, self.revision)

    @property
    def marks(self) -> tuple[int, int]:
        """The pieces that open and close a window."""
        opening, closing = self.tokenizer.encode("").ids
        return opening, closing

    @property
    def blank(self) -> int:
        """The piece that hides another."""
        return self._special("[MASK]", "<mask>")

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """At least one for each word. For RoBERTa, give a word with any space before it."""
        unknown = [self._special("[UNK]", "<unk>")]
        found = (self.tokenizer.encode(word, add_special_tokens=False) for word in words)
        # SentencePiece puts a piece that means a space before most Chinese words.
        space = self.tokenizer.token_to_id("▁")
        return [[piece for piece in own.ids if piece != space] or unknown for own in found]

    def _special(self, *spellings: str) -> int:
        found = map(self.tokenizer.token_to_id, spellings)
        return next((piece for piece in found if piece is not None), self.marks[1])


def load_pretrained(name: str, revision: str = "main") -> Pretrained:
    """`name` is a folder, or a repository on the hub, which is fetched once."""
    is_folder = name.startswith((".", "~")) or Path(name).is_absolute() or Path(name).is_dir()
    name = str(Path(name).expanduser().absolute()) if is_folder else name
    config_file = _file(name, revision, _FILES[0])
    try:
        config = json.loads(config_file.read_bytes())
        architecture = _architecture(name, config)
        positions = config["max_position_embeddings"] - architecture.first_position
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise _unreadable(config_file, error) from error
    tokenizer_file, weights_file = (_file(name, revision, own) for own in _FILES[1:])
    tokenizer, weights = _tokenizer(tokenizer_file), _weights(weights_file, architecture)
    if tokenizer.get_vocab_size() > len(weights[WORD_EMBEDDINGS]):
        raise EvgraphError(f"{name}: its tokenizer and weights do not match. Copy both again.")
    with weights_file.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(tokenizer_file.read_bytes())
    parts = architecture, weights, tokenizer, positions, digest.digest()
    if is_folder:
        files = {file: (Path(name) / file).read_bytes() for file in _FILES}
        return Pretrained(Path(name).name, revision, *parts, files)
    return Pretrained(name, weights_file.parent.name, *parts)


def unpacked(name: str, files: Mapping[str, bytes]) -> Pretrained:
    """The encoder that has these `files`."""
    with tempfile.TemporaryDirectory() as folder:
        for file in _FILES:
            Path(folder, file).write_bytes(files[file])
        return replace(load_pretrained(folder), name=name)


def _file(name: str, revision: str, file: str) -> Path:
    if Path(name).is_absolute():
        if not (path := Path(name) / file).is_file():
            raise EvgraphError(
                f"{path} is missing. encoder.base must name a folder with {', '.join(_FILES)}."
            )
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # slow to import

    try:
        if not isinstance(found := try_to_load_from_cache(name, file, revision=revision), str):
            if file == _FILES[-1]:
                log.warning("Fetching %s from the Hugging Face hub. This happens once.", name)
            found = hf_hub_download(name, file, revision=revision)
    except Exception as error:  # the hub passes on the errors of whichever HTTP library it uses
        cause = re.split(r"\n|\. ", str(error).strip())[0]
        raise EvgraphError(
            f"The encoder {name!r} is not a folder, and the Hugging Face hub did not give its "
            f"{file} ({cause}). Check the name and the network. With no network, run "
            f"'hf download {name} {' '.join(_FILES)} --revision {revision}' on another machine, "
            "and copy its Hugging Face cache (HF_HOME) to this one."
        ) from error
    return Path(found)


def _architecture(name: str, config: dict[str, Any]) -> Architecture:
    family = config.get("model_type")
    usual = {"hidden_act": "gelu", "position_embedding_type": "absolute"}
    odd = [key for key, value in usual.items() if config.get(key, value) != value]
    if family not in _FAMILIES or odd:
        key = odd[0] if family in _FAMILIES else "model_type"
        raise EvgraphError(
            f"The encoder {name!r} has {key} = {config.get(key)!r}. "
            "Choose a plain BERT, RoBERTa or XLM-RoBERTa."
        )
    return Architecture(
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        width=config["hidden_size"],
        epsilon=config.get("layer_norm_eps", 1e-12),
        first_position=0 if family == "bert" else config["pad_token_id"] + 1,
    )


def _tokenizer(path: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises nothing narrower
        raise _unreadable(path, error) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text
    if len(tokenizer.encode("").ids) != 2:
        raise _unreadable(path, "it does not mark a text's start and end")
    return tokenizer


def _weights(path: Path, architecture: Architecture) -> dict[str, NDArray[np.float32]]:
    try:
        with safe_open(path, "numpy") as file:
            stored = {_plain_name(name): name for name in file.keys()}  # noqa: SIM118 (not a dict)
            return {
                name: np.asarray(file.get_tensor(stored[name]), np.float32)
                for name in weight_names(architecture)
            }
    except KeyError as error:
        raise _unreadable(path, f"it lacks {error}") from error
    except Exception as error:  # the library raises nothing narrower
        raise _unreadable(path, error) from error


def _plain_name(name: str) -> str:
    """Without the prefix of a checkpoint that has a task's layers, or BERT's old spellings."""
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def _unreadable(path: Path, cause: object) -> EvgraphError:
    return EvgraphError(
        f"{path} cannot be read as an encoder's file ({cause}). Replace it with a sound copy, or "
        "choose another encoder.base."
    )
