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

from evgraph.graph.inference.layouts import Blocks, Layout, Tables
from evgraph.graph.inference.numerics import (
    LOG_ZERO,
    MAX,
    Semiring,
    add_at,
    divide,
    exp_below,
    is_zero,
    segment_sum,
    stored,
    take,
)

Messages = tuple[Array, ...]


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class States:
    """The states of all variables, end to end. The last is always padding, of probability 0."""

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


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class TableStage:
    """Factors given as full tables."""

    layout: Layout
    factor_count: Array

    def start(self, dtype: jnp.dtype) -> Messages:
        return uniform(self.layout.slot_states, dtype)

    def send(
        self, tables: Tables, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> Messages:
        layout = self.layout
        incoming = cavities(totals, layout.slot_states, old)
        messages = []
        for sent, received in zip(
            layout.contract(tables, incoming, semiring), incoming, strict=True
        ):
            sent = jnp.where(is_zero(received), LOG_ZERO, sent)
            scale = jax.lax.stop_gradient(layout.slots_to_edges(sent, MAX))
            messages.append(divide(sent, layout.edges_to_slots(scale)))
        return tuple(messages)

    def deliver(self, messages: Messages, states: States) -> Array:
        return deliver_to(self.layout.slot_states, messages, states)

    def conclude(
        self, tables: Tables, beliefs: Array, messages: Messages, states: States, semiring: Semiring
    ) -> tuple[Array, Array]:
        layout = self.layout
        incoming = cavities(beliefs, layout.slot_states, messages)
        joint, terms = layout.multiply(tables, incoming), layout.total(tables, incoming, semiring)
        return terms, layout.to_cells(_share(joint, layout.factors_to_tables(terms)))


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class GatedStage:
    """Tables that count only while a selector variable is in one state.

    The message to the selector is one number, the gate's weight in that state against 1 in all
    others, so the cost does not grow with the selector's size. It comes last among the messages.
    """

    layout: Layout
    factor_count: Array
    gate_state: Array  # [factor]

    def start(self, dtype: jnp.dtype) -> Messages:
        return uniform((*self.layout.slot_states, self.gate_state), dtype)

    def send(
        self, tables: Tables, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> Messages:
        layout = self.layout
        incoming, _ = self._incoming(totals, old, semiring)
        on, off = self._selector(totals, old, states, semiring)
        either = semiring.add(on, off)
        on, off = (layout.factors_to_slots(stored(divide(side, either))) for side in (on, off))
        while_on = layout.contract(tables, incoming, semiring)
        to_variables = (
            jnp.where(
                is_zero(received), LOG_ZERO, jnp.maximum(semiring.add(off, on + sent), LOG_ZERO)
            )
            for sent, received in zip(while_on, incoming, strict=True)
        )
        to_selector = layout.slots_to_edges(while_on[0] + incoming[0], semiring)
        return (*to_variables, jnp.maximum(to_selector[: layout.factor_capacity], LOG_ZERO))

    def deliver(self, messages: Messages, states: States) -> Array:
        return deliver_to((*self.layout.slot_states, self.gate_state), messages, states)

    def conclude(
        self, tables: Tables, beliefs: Array, messages: Messages, states: States, semiring: Semiring
    ) -> tuple[Array, Array]:
        """A cell's belief is the probability of its joint state with the gate on."""
        layout = self.layout
        incoming, scales = self._incoming(beliefs, messages, semiring)
        on, off = self._selector(beliefs, messages, states, semiring)
        joint = layout.multiply(tables, incoming) + layout.factors_to_tables(on)
        mass = stored(semiring.add(off, on + layout.total(tables, incoming, semiring)))
        terms = sum(jnp.split(jnp.concatenate(scales), layout.arity), mass)
        return terms, layout.to_cells(_share(joint, layout.factors_to_tables(mass)))

    def _incoming(self, totals: Array, old: Messages, semiring: Semiring) -> tuple[Blocks, Blocks]:
        """The normalised messages from the tables' variables, and their normalisers."""
        layout = self.layout
        incoming = cavities(totals, layout.slot_states, old[:-1])
        scales = tuple(layout.slots_to_edges(block, semiring) for block in incoming)
        return tuple(map(stored, map(divide, incoming, map(layout.edges_to_slots, scales)))), scales

    def _selector(
        self, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> tuple[Array, Array]:
        """The selector's message for the gate's state, and for all its other states."""
        on = divide(take(totals, self.gate_state), old[-1])
        return on, take(states.rivals(totals, semiring), self.gate_state)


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
        return uniform((self.edge_state,), dtype)

    def send(
        self, tables: None, totals: Array, old: Messages, states: States, semiring: Semiring
    ) -> Messages:
        on, off = self._incoming(totals, old, states, semiring)
        others = semiring.rivals(divide(on, off), self.edge_factor, len(self.edge_factor))
        return (jnp.where(is_zero(on), LOG_ZERO, -semiring.add(jnp.zeros_like(others), others)),)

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
        on = take(leaving, take(states.variable, self.edge_state))
        return divide(on, old[0]), take(totals, self.edge_state)


def uniform(receivers: Blocks, dtype: jnp.dtype) -> Messages:
    return tuple(jnp.zeros(block.shape, dtype) for block in receivers)


def cavities(totals: Array, receivers: Blocks, messages: Messages) -> Blocks:
    """What each variable tells each factor: its total, less what that factor told it."""
    pairs = zip(receivers, messages, strict=True)
    return tuple(stored(divide(take(totals, states), message)) for states, message in pairs)


def deliver_to(receivers: Blocks, messages: Messages, states: States) -> Array:
    totals = jnp.zeros(states.capacity, messages[0].dtype)
    for receiver, message in zip(receivers, messages, strict=True):
        totals = add_at(totals, receiver, message)
    return totals


def _is_first(states: States) -> Array:
    return jnp.diff(states.variable, prepend=-1) != 0


def _share(part: Array, whole: Array) -> Array:
    return jnp.where(is_zero(part), 0, exp_below(part, whole))
