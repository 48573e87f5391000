"""What gold annotation says about a graph's states: which are right, and what errors cost."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evgraph.arrays import Floats
from evgraph.joint.candidates.annotation import UNKNOWN, Annotation
from evgraph.joint.document_graph import DocumentGraph
from evgraph.joint.recipe import Loss

_ERRORS = [
    (task, error)
    for task, costs in Loss()
    for error in type(costs).model_fields
    if error != "weight"
]


@dataclass(frozen=True)
class Supervision:
    """Attributes:
    observed: `[state]`, whether the annotation allows it. Several mean a latent variable.
    errors: `[state]`, the kind of error that choosing it would be, as a place in `error_costs`.
    reach: How many gold mentions and anaphors there are, and how many pruning kept.
    """

    observed: NDArray[np.bool_]
    errors: NDArray[np.int8]
    reach: Counter[str]


def error_costs(loss: Loss) -> Floats:
    """The softmax-margin cost of no error, and of each kind."""
    tasks = dict(loss)
    costs = [tasks[task].weight * getattr(tasks[task], error) for task, error in _ERRORS]
    return np.array([0, *costs], np.float32)


def supervise(blueprint: DocumentGraph, gold: Annotation) -> Supervision:
    candidates, pairs = blueprint.candidates, blueprint.pairs
    found = np.arange(len(gold)) if candidates.given else gold.find(candidates.spans)
    is_trigger = found != UNKNOWN
    types = np.concatenate([gold.types, np.zeros((1, gold.types.shape[1]), bool)])[found]
    chains, anaphoric = (
        np.append(gold.chains, UNKNOWN)[found],
        np.append(gold.anaphoric, False)[found],
    )

    # Gold mentions that overlap cannot all be triggers in a graph that excludes overlaps.
    contested = np.zeros(len(candidates), bool)
    for rows in blueprint.exclusive_sets:
        contested[rows] |= is_trigger[rows] & (is_trigger[rows].sum() > 1)
    chains, anaphoric = np.where(contested, UNKNOWN, chains), anaphoric & ~contested

    unchained = is_trigger & (chains == UNKNOWN)
    right_link = (chains[pairs.earlier] == chains[pairs.later]) & anaphoric[pairs.later]
    reachable = np.bincount(pairs.later, right_link, len(candidates)) > 0
    # With no chain given, or every gold antecedent pruned, c and a are summed over.
    latent = unchained | (anaphoric & ~reachable)
    maybe_link = is_trigger[pairs.earlier] & is_trigger[pairs.later]
    maybe_link &= latent[pairs.later] | unchained[pairs.earlier]
    may_be_anaphoric = np.bincount(pairs.later, right_link | maybe_link, len(candidates)) > 0

    observed = np.zeros(blueprint.state_count, bool)
    errors = np.zeros(blueprint.state_count, np.int8)

    def mark(states: np.ndarray, allowed: np.ndarray, task: str, error: str) -> None:
        observed[states] = allowed
        errors[states] = (1 + _ERRORS.index((task, error))) * ~allowed

    def mark_either(
        states: np.ndarray, allowed: np.ndarray, task: str, which: np.ndarray, yes: str, no: str
    ) -> None:
        mark(states[which], allowed[which], task, yes)
        mark(states[~which], allowed[~which], task, no)

    owners = blueprint.type_owners
    mark(blueprint.none_states, ~is_trigger | contested, "trigger", "missed_trigger")
    mark_either(
        blueprint.type_states,
        types[owners, blueprint.type_numbers],
        "trigger",
        is_trigger[owners],
        "wrong_type",
        "false_trigger",
    )
    mark(blueprint.anaphoric_states - 1, ~reachable, "anaphoricity", "false_new")
    mark(blueprint.anaphoric_states, may_be_anaphoric | latent, "anaphoricity", "false_anaphor")
    mark(blueprint.new_states, ~reachable, "coreference", "false_new")
    mark_either(
        blueprint.link_states,
        right_link | maybe_link,
        "coreference",
        anaphoric[pairs.later],
        "wrong_link",
        "false_anaphor",
    )
    reach = Counter(
        mentions=len(gold),
        mentions_kept=int(is_trigger.sum()),
        anaphors=int(anaphoric.sum()),
        anaphors_kept=int(reachable.sum()),
    )
    return Supervision(observed, errors, reach)
