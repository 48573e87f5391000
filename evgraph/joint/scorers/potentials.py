"""Log-potentials and the loss, as pure functions of parameters and an example."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from evgraph.joint.candidates.finder import CandidateFinder
from evgraph.joint.neural.network import Network
from evgraph.joint.scorers.examples import Example
from evgraph.learn.loss import cross_entropy, expected_cells, softmax_margin

Params = dict[str, Any]


@dataclass(frozen=True)
class Objective:
    """What the two functions need of a recipe. Equal objectives share their compiled code.

    Attributes:
        prior_weight: Multiplies the proposer's term.
        shares: The encoder's part in the scores of types, and of boundaries.
    """

    iterations: int
    prior_weight: float = 1.0
    shares: tuple[float, float] = (0.0, 0.0)
    network: Network | None = None

    @classmethod
    def of(cls, finder: CandidateFinder) -> "Objective":
        recipe = finder.recipe
        return cls(
            recipe.inference.iterations,
            recipe.proposer.weight,
            (recipe.encoder.share, recipe.encoder.boundary_share),
            finder.encoder.network if finder.encoder else None,
        )

    def potentials(self, params: Params, example: Example) -> Array:
        """Each scorer adds its term."""
        cells = example.features.scores(params["graph"], len(example.base)) + example.base
        of_states, heads = jnp.zeros(len(example.costs)), None
        dense: Any = example.dense
        if example.encoder is not None and self.network:
            heads, dense = example.encoder.read(self.network, params["encoder"])
        if example.dense_rows is not None and len(params["graph"]):
            of_states += dense @ jnp.take(params["graph"], example.dense_rows, fill_value=0)
        if example.proposer is not None:
            priors = example.proposer.scores(params["proposer"], heads, *self.shares)
            of_states += self.prior_weight * priors
        return cells.at[: len(of_states)].add(of_states)

    def __call__(self, params: Params, example: Example, *, unroll: bool = False) -> Array:
        """The softmax-margin loss."""
        if example.expected is not None:
            cells, expected = self.potentials(params, example), jnp.asarray(example.expected)
            return cross_entropy(example.packed, cells, expected, self.iterations)
        return softmax_margin(
            example.packed,
            self.potentials(params, example),
            example.observed,
            example.costs,
            iterations=self.iterations,
            unroll=unroll,
        )

    def expected(self, params: Params, example: Example) -> Array:
        cells = self.potentials(params, example)
        return expected_cells(example.packed, cells, example.observed, self.iterations)


compiled_potentials = jax.jit(Objective.potentials, static_argnums=0)
compiled_expectation = jax.jit(Objective.expected, static_argnums=0)
