"""How the log-odds of a graph's belief became the output's one probability, and its verdict."""

import math
from collections.abc import Sequence

from evgraph.model.analysis import Decision, Term, log_odds_of


def decision(
    terms: Sequence[Term],
    belief: float,
    probability: float,
    least: float,
    *,
    taken: bool,
    phrases: tuple[str, str],
    rule: str,
) -> Decision | None:
    """None if a correction, and not this rule, decided.

    Args:
        belief, probability: What the decoder made of the `terms`, and that once calibrated.
        phrases: For those two steps.
    """
    raw = sum(term.value for term in terms)
    if not math.isfinite(raw) or taken != (probability >= least):
        return None
    steps = log_odds_of(belief) - raw, log_odds_of(probability) - log_odds_of(belief)
    adjustments = (Term("prior", *step) for step in zip(phrases, steps, strict=True))
    return Decision(probability, least, rule.format(least=f"{least:.2f}"), tuple(adjustments))
