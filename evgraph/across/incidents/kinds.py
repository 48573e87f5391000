"""What part each event type plays in an incident. A type that is not listed can only be a core."""

from collections import Counter
from collections.abc import Iterable

from evgraph.document import Mention

CRIMES = frozenset({"attack", "abduction", "theft", "cyberattack", "crime"})
CAUSES = CRIMES | {"accident", "fire", "disaster", "protest"}
CASUALTIES = frozenset({"death", "injury"})
ACCUSATIONS = frozenset({"arrest", "charge", "trial", "verdict", "penalty"})
CONSEQUENCES = (
    CASUALTIES | ACCUSATIONS | {"damage", "outage", "rescue", "treatment", "investigation"}
)
DEALS = frozenset({"acquisition", "transaction"})
HARMS = CAUSES | CONSEQUENCES
"""The cores of the incidents that can have casualties and culprits."""
BLOODLESS = frozenset({"cyberattack", "crime", "theft", "outage", "protest", "investigation"})
"""Those of them in which a victim is seldom hurt, and which may have no scene."""

_LEAST_CAUSE = 0.2  # of the weight of its chief consequence


def took_place(mention: Mention) -> bool:
    """What is only alleged counts."""
    return mention.attributes.get("status") not in ("generic", "negated", "planned")


def core_type(mentions: Iterable[Mention]) -> str | None:
    """The type that the reports dwell on, or what caused that."""
    weights: Counter[str] = Counter()
    for mention in mentions:
        if mention.type and mention.attributes.get("status") != "generic":
            weight = 0.15 + (mention.salience or 0)
            weights[mention.type] += weight / (4 if mention.type == "statement" else 1)  # type: ignore[assignment]
    chief = max(weights, key=weights.__getitem__, default=None)
    cause = max(sorted(CAUSES & weights.keys()), key=weights.__getitem__, default=None)
    if chief in CONSEQUENCES and cause and weights[cause] >= _LEAST_CAUSE * weights[chief]:
        return cause
    return chief
