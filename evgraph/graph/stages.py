"""The message rules of each kind of factor. A stage is a batch of factors updated together.

Every stage has the same methods. `totals[state]` is the log of the unnormalised belief: the
product of everything that the state's variable has been sent.

- `start`: uniform messages.
- `send`: new messages, given the totals and the stage's old messages.
- `deliver`: the stage's messages multiplied together at each state.
- `conclude`: for normalised beliefs b, each factor's `log Σ_x ψ(x) Π_i b_i(x_i) / m_i(x_i)`,
  which is its term in the Bethe log partition function, and the belief of each cell.
"""

from dataclasses import dataclass, field

import jax
import jax.numpy as jnp
from jax import Array

from evgraph.graph.layouts import Layout
from evgraph.graph.numerics import (
    LOG_ZERO,
    MAX,
    Semiring,
    divide,
    exp_below,
    is_zero,
    segment_sum,
    take,
)

Messages = tuple[Array, ...]


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class States:
    """The states of all variables, end to end."""

    variable: Array  # [state]
    variable_count: Array
    variable_capacity: int = field(metadata={"static": True})

    @property
    def capacity(self) -> int:
        return self.variable.shape[-1]

    def per_variable(self, values: Array, semiring: Semiring) -> Array:
        return semiring.over_segments(values, self.variable, self.variable_capacity)

    def rivals(self, values: Array, semiring: Semiring) -> Array:
        return semiring.rivals(values, self.variable, self.variable_capacity)


def _read(values: Array, state: Array) -> Array:
    """The values at some states; zero probability for padding."""
    return jnp.where(state < len(values), take(values, state), LOG_ZERO)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class TableStage:
    """Factors given as full tables."""

    layout: Layout
    slot_state: Array
    factor_count: Array

    def start(self, dtype: jnp.dtype) -> Messages:
        return (jnp.zeros(self.slot_state.shape, dtype),)

    def send(
        self, tables: Array, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> Messages:
        layout = self.layout
        incoming = divide(_read(totals, self.slot_state), old[0])
        sent = divide(layout.tables_to_slots(layout.multiply(tables, incoming), semiring), incoming)
        scale = jax.lax.stop_gradient(layout.slots_to_edges(sent, MAX))
        return (divide(sent, layout.edges_to_slots(scale)),)

    def deliver(self, messages: Messages, states: States) -> Array:
        return segment_sum(messages[0], self.slot_state, states.capacity)

    def conclude(
        self, tables: Array, beliefs: Array, messages: Messages, states: States, semiring: Semiring
    ) -> tuple[Array, Array]:
        layout = self.layout
        joint = layout.multiply(tables, divide(_read(beliefs, self.slot_state), messages[0]))
        terms = layout.tables_to_factors(joint, semiring)
        return terms, layout.to_cells(_share(joint, layout.factors_to_tables(terms)))


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class GatedStage:
    """Tables that count only while a selector variable is in one state.

    The message to the selector is one number, the gate's weight in that state against 1 in all
    others, so the cost does not grow with the selector's size.
    """

    layout: Layout
    slot_state: Array
    factor_count: Array
    gate_state: Array  # [factor]

    def start(self, dtype: jnp.dtype) -> Messages:
        return jnp.zeros(self.slot_state.shape, dtype), jnp.zeros(self.gate_state.shape, dtype)

    def send(
        self, tables: Array, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> Messages:
        layout = self.layout
        incoming, _ = self._incoming(totals, old, semiring)
        on, off = self._selector(totals, old, states, semiring)
        either = semiring.add(on, off)
        on, off = (self._to_slots(divide(side, either)) for side in (on, off))
        while_on = layout.tables_to_slots(layout.multiply(tables, incoming), semiring)
        return (
            jnp.maximum(semiring.add(off, on + divide(while_on, incoming)), LOG_ZERO),
            layout.slots_to_edges(while_on, semiring)[: layout.factor_capacity],
        )

    def deliver(self, messages: Messages, states: States) -> Array:
        receiver = jnp.concatenate([self.slot_state, self.gate_state])
        return segment_sum(jnp.concatenate(messages), receiver, states.capacity)

    def conclude(
        self, tables: Array, beliefs: Array, messages: Messages, states: States, semiring: Semiring
    ) -> tuple[Array, Array]:
        """A cell's belief is the probability of its joint state with the gate on."""
        layout = self.layout
        incoming, scale = self._incoming(beliefs, messages, semiring)
        on, off = self._selector(beliefs, messages, states, semiring)
        joint = layout.multiply(tables, incoming) + layout.factors_to_tables(on)
        mass = semiring.add(off, layout.tables_to_factors(joint, semiring))
        terms = mass + scale.reshape(layout.arity, -1).sum(axis=0)
        return terms, layout.to_cells(_share(joint, layout.factors_to_tables(mass)))

    def _incoming(self, totals: Array, old: Messages, semiring: Semiring) -> tuple[Array, Array]:
        """The normalised messages from the tables' variables, and their normalisers."""
        incoming = divide(_read(totals, self.slot_state), old[0])
        scale = self.layout.slots_to_edges(incoming, semiring)
        return divide(incoming, self.layout.edges_to_slots(scale)), scale

    def _selector(
        self, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> tuple[Array, Array]:
        """The selector's message for the gate's state, and for all its other states."""
        on = divide(_read(totals, self.gate_state), old[1])
        return on, take(states.rivals(totals, semiring), self.gate_state)

    def _to_slots(self, factors: Array) -> Array:
        return self.layout.edges_to_slots(jnp.tile(factors, self.layout.arity))


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class AtMostOneStage:
    """Constraints that at most one of some variables leaves its first state.

    There are no tables. A message is one number: the weight of the other states against 1.
    """

    edge_state: Array  # [edge], the first state of the edge's variable
    edge_factor: Array  # [edge]
    factor_count: Array

    def start(self, dtype: jnp.dtype) -> Messages:
        return (jnp.zeros(self.edge_state.shape, dtype),)

    def send(
        self, tables: None, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> Messages:
        on, off = self._incoming(totals, old, states, semiring)
        others = semiring.rivals(divide(on, off), self.edge_factor, len(self.edge_factor))
        return (-semiring.add(jnp.zeros_like(others), others),)

    def deliver(self, messages: Messages, states: States) -> Array:
        variable = take(states.variable, self.edge_state)
        real = self.edge_state < states.capacity
        sums = segment_sum(jnp.where(real, messages[0], 0), variable, states.variable_capacity)
        return jnp.where(_is_first(states), 0, take(sums, states.variable))

    def conclude(
        self, tables: None, beliefs: Array, messages: Messages, states: States, semiring: Semiring
    ) -> tuple[Array, None]:
        count = len(self.edge_factor)
        on, off = self._incoming(beliefs, messages, states, semiring)
        forced = is_zero(off)
        base = segment_sum(jnp.where(forced, on, off), self.edge_factor, count)
        odds = semiring.over_segments(divide(on, off), self.edge_factor, count)
        free = base + semiring.add(jnp.zeros_like(odds), odds)
        forced_count = segment_sum(forced.astype(jnp.int32), self.edge_factor, count)
        return jnp.select([forced_count == 0, forced_count == 1], [free, base], LOG_ZERO), None

    def _incoming(
        self, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> tuple[Array, Array]:
        """Each variable's message for leaving its first state, and for staying in it."""
        leaving = states.per_variable(jnp.where(_is_first(states), LOG_ZERO, totals), semiring)
        on = _read(take(leaving, states.variable), self.edge_state)
        return divide(on, old[0]), take(totals, self.edge_state)


Stage = TableStage | GatedStage | AtMostOneStage


def _is_first(states: States) -> Array:
    return jnp.diff(states.variable, prepend=-1) != 0


def _share(part: Array, whole: Array) -> Array:
    return jnp.where(is_zero(part), 0, exp_below(part, whole))
