"""A model's weights as a pytree, and back."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np

from evgraph.errors import EvgraphError
from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.features.table import KeyTable
from evgraph.joint.scorers.potentials import Params


def params_of(finder: CandidateFinder, weights: KeyTable) -> Params:
    params: Params = {"graph": weights.values}
    if proposer := finder.proposer:
        words, extents = proposer.words.values, proposer.extents.values
        params["proposer"] = {"words": words, "vectors": proposer.vectors, "extents": extents}
    if finder.encoder:
        params["encoder"] = finder.encoder.tuned
    # Copies, since an optimiser's step may be given their buffers.
    return jax.tree.map(lambda values: jnp.array(values, float), params)


def with_params(
    finder: CandidateFinder, weights: KeyTable, params: Params
) -> tuple[CandidateFinder, KeyTable]:
    check_params(params, params_of(finder, weights))
    params = jax.tree.map(lambda values: np.array(values, np.float32), params)
    if not all(np.isfinite(values).all() for values in jax.tree.leaves(params)):
        raise EvgraphError("Some of the parameters are not finite. Lower the learning rate.")
    if proposer := finder.proposer:
        proposer = replace(
            proposer,
            words=proposer.words.with_values(params["proposer"]["words"]),
            vectors=params["proposer"]["vectors"],
            extents=proposer.extents.with_values(params["proposer"]["extents"]),
        )
        finder = replace(finder, proposer=proposer)
    if finder.encoder:
        finder = finder.with_encoder(finder.encoder.with_weights(params["encoder"]))
    return finder, weights.with_values(params["graph"])


def check_params(params: Params, like: Params) -> None:
    given, needed = (
        {
            jax.tree_util.keystr(path): np.shape(leaf)
            for path, leaf in jax.tree.leaves_with_path(tree)
        }
        for tree in (params, like)
    )
    for name in (*needed, *given):
        if given.get(name) != needed.get(name):
            found, wanted = (
                f"shape {shapes[name]}" if name in shapes else "no such array"
                for shapes in (given, needed)
            )
            raise ValueError(f"For params{name} there is {found}, and model.params has {wanted}.")
