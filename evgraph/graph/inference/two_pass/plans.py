"""Which packed graphs get an exact plan, and which plan."""

from collections.abc import Mapping, Sequence

from evgraph.arrays import Ints
from evgraph.graph.build.groups import FactorGroup, loops
from evgraph.graph.exact.factorisation import Factorisation
from evgraph.graph.exact.ordering import best_elimination, quick_elimination
from evgraph.graph.exact.planning import too_large
from evgraph.graph.inference.two_pass.chain import Chain
from evgraph.graph.inference.two_pass.pool import FIRST
from evgraph.graph.inference.two_pass.recording import Recording, tapes
from evgraph.graph.inference.two_pass.tape import Tape

TwoPass = Chain | Tape
Structure = tuple[Ints, Mapping[str, FactorGroup]]
"""The sizes of a graph's variables, and its groups."""

_MOST_CELLS = 2**24  # each takes several indices as well as its number
_ALWAYS_CHEAP = 2**15
_MOST_CHEAP_LOOPS = 2**9
_CHEAP_GROWTH = 8  # times the graph's own size: fewer operations than a few dozen sweeps


def plans(
    structures: Sequence[Structure],
    first_cells: Mapping[str, int],
    capacities: tuple[int, int],
    *,
    required: bool,
) -> Sequence[TwoPass | None]:
    """Plans of one shape: for all the graphs or, unless that is `required` or cheap, for none.

    Args:
        first_cells: Where each group that is not unary starts among the cells.
        capacities: The padded lengths of the states, and of those cells.
    """
    chains = [chain for one in structures if (chain := Chain.of(*one, first_cells))]
    if len(chains) == len(structures):
        length, width = map(max, zip(*(chain.states.shape for chain in chains), strict=True))
        return [chain.padded(length, width) for chain in chains]
    after_states = {name: capacities[0] + first for name, first in first_cells.items()}
    recordings = []
    for sizes, groups in structures:
        if not required and loops(len(sizes), groups.values()) > _MOST_CHEAP_LOOPS:
            return [None] * len(structures)
        whole = Factorisation(sizes, groups)
        counts = whole.sizes.tolist()
        scopes = [tuple([v for v in scope if counts[v] > 1]) for scope in whole.scopes]
        if required:
            found = best_elimination(counts, scopes, _MOST_CELLS, _MOST_CELLS**2)
            if found.cells > _MOST_CELLS:
                raise too_large(found, _MOST_CELLS)
        else:
            size = sum(counts) + sum(len(group.cells) for group in groups.values())
            limit = min(max(_ALWAYS_CHEAP, _CHEAP_GROWTH * size), _MOST_CELLS)
            if (found := quick_elimination(counts, scopes, limit)).cells > limit:
                return [None] * len(structures)
        recordings.append(Recording(whole, groups, found, after_states))
    return tapes(recordings, FIRST + sum(capacities))
