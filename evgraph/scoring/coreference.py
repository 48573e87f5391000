"""One document's tallies for MUC, B³, CEAF and BLANC, as the CoNLL reference scorer counts them.

Pradhan et al. 2014, "Scoring coreference partitions of predicted mentions": a mention that only
one side has stays in that side's chains and is never added to the other's.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import comb

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import linear_sum_assignment

from evgraph.scoring.pairing import Pair
from evgraph.scoring.protocol import Nugget
from evgraph.scoring.tally import Tally

Chain = str | int


def coreference_tallies(
    gold: list[Nugget], system: list[Nugget], twins: list[Pair]
) -> dict[str, Tally]:
    """`twins` are the pairs that count as one mention on both sides."""
    gold_sizes = Counter(nugget.chain for nugget in gold)
    system_sizes = Counter(nugget.chain for nugget in system)
    shared = Counter((gold[twin.gold].chain, system[twin.system].chain) for twin in twins)

    muc = shared.total() - len(shared)
    bcub_precision = sum(n * n / system_sizes[s] for (_, s), n in shared.items())
    bcub_recall = sum(n * n / gold_sizes[g] for (g, _), n in shared.items())
    ceafm = _best_matching(shared)
    ceafe = _best_matching(
        {(g, s): 2 * n / (gold_sizes[g] + system_sizes[s]) for (g, s), n in shared.items()}
    )
    links = _links(shared.values())
    gold_links, system_links = _links(gold_sizes.values()), _links(system_sizes.values())
    non_links = (
        comb(len(twins), 2)
        - _links(Counter(g for g, _ in shared.elements()).values())
        - _links(Counter(s for _, s in shared.elements()).values())
        + links
    )
    return {
        "muc": Tally(muc, len(system) - len(system_sizes), muc, len(gold) - len(gold_sizes)),
        "bcub": Tally(bcub_precision, len(system), bcub_recall, len(gold)),
        "ceafe": Tally(ceafe, len(system_sizes), ceafe, len(gold_sizes)),
        "ceafm": Tally(ceafm, len(system), ceafm, len(gold)),
        "links": Tally(links, system_links, links, gold_links),
        "non-links": Tally(
            non_links,
            comb(len(system), 2) - system_links,
            non_links,
            comb(len(gold), 2) - gold_links,
        ),
    }


def _links(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)


def _best_matching(weights: Mapping[tuple[Chain, Chain], float]) -> float:
    """The greatest total weight of a one-to-one matching of gold and system chains."""
    if len({g for g, _ in weights}) == len({s for _, s in weights}) == len(weights):
        return sum(weights.values())  # no chain has two suitors
    # Matching each connected group alone keeps the tables small in a long document.
    groups = DisjointSet(end for g, s in weights for end in (("gold", g), ("system", s)))
    for g, s in weights:
        groups.merge(("gold", g), ("system", s))
    by_group: dict[object, dict[tuple[Chain, Chain], float]] = defaultdict(dict)
    for (g, s), weight in weights.items():
        by_group[groups["gold", g]][g, s] = weight
    return sum(weight for group in by_group.values() for weight in _matched_weights(group))


def _matched_weights(weights: Mapping[tuple[Chain, Chain], float]) -> list[float]:
    rows, columns = _numbered(g for g, _ in weights), _numbered(s for _, s in weights)
    table = np.zeros((len(rows), len(columns)))
    for (g, s), weight in weights.items():
        table[rows[g], columns[s]] = weight
    return table[linear_sum_assignment(table, maximize=True)].tolist()


def _numbered(chains: Iterable[Chain]) -> dict[Chain, int]:
    return {chain: number for number, chain in enumerate(dict.fromkeys(chains))}
