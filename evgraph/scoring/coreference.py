"""One document's tallies for MUC, B³, CEAF and BLANC, as the CoNLL reference scorer counts them.

Pradhan et al. 2014, "Scoring coreference partitions of predicted mentions": a mention that only
one side has stays in that side's chains and is never added to the other's.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import comb

from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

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
    rows, columns = _numbered(g for g, _ in weights), _numbered(s for _, s in weights)
    if len(rows) == len(columns) == len(weights):  # no chain has two suitors
        return sum(weights.values())
    # Each gold chain gets a spare partner, so that all can be matched. The solver reads 0 as no
    # edge, so every edge is lifted by 1.
    spares = range(len(rows))
    first = [*(rows[g] for g, _ in weights), *spares]
    second = [*(columns[s] for _, s in weights), *(len(columns) + row for row in spares)]
    lifted = [*(weight + 1 for weight in weights.values()), *(1 for _ in spares)]
    edges = csr_matrix((lifted, (first, second)), dtype=float)
    matched = set(zip(*min_weight_full_bipartite_matching(edges, maximize=True), strict=True))
    return sum(weight for (g, s), weight in weights.items() if (rows[g], columns[s]) in matched)


def _numbered(chains: Iterable[Chain]) -> dict[Chain, int]:
    return {chain: number for number, chain in enumerate(dict.fromkeys(chains))}
