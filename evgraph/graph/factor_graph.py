"""The factor graph that users build and that documents are compiled into."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from evgraph.arrays import Floats
from evgraph.graph.build.base_graph import BaseGraph
from evgraph.graph.build.variables import Evidence
from evgraph.graph.exchange import bif, pgmpy_exchange, storage, uai
from evgraph.graph.inference.options import Method
from evgraph.graph.inference.packed_graph import PackedGraph
from evgraph.graph.inference.packing import pack

if TYPE_CHECKING:
    from evgraph.drawing import Drawing


class FactorGraph(BaseGraph):
    """Discrete variables, and factors that score them: p(x) ∝ exp Σ_f θ_f(x_f).

    Every factor belongs to a named group, which holds factors of one kind and arity in arrays.
    Inference updates the groups one after another, in the order in which they were first used.

    Attributes:
        columns: How a drawing lines the variables up. A model sets this on a document's graph.

    >>> graph = FactorGraph()
    >>> graph.add_variable("rain", ["no", "yes"])
    >>> graph.add_variable("wet", ["no", "yes"])
    >>> graph.add_factor(["rain", "wet"], [[1.0, -1.0], [-2.0, 0.0]])
    >>> graph
    <FactorGraph: 2 variables, 1 factor (pairwise: 1)>
    """

    def pack(
        self, shares: Mapping[str, float] | None = None, *, method: Method = "auto"
    ) -> PackedGraph:
        """The graph's structure as padded arrays, for use under `jit`, `grad` and `vmap`.

        Args:
            shares: The room for `"variables"` and for each non-unary group, relative to one
                another (1 where not given). Graphs with the same groups and shares differ in
                their size class alone, so a corpus compiles a few times and stacks for `vmap`.
                By default the layout is fitted to this graph, which runs quicker.
            method: "auto" adds a plan for exact inference to a tree or a narrow graph, unless
                there are `shares`. "exact" insists on one, and "bp" spares the search.
        """
        return pack(self._variables.sizes, self._groups(), shares, method=method)

    def draw(
        self,
        path: str | PathLike[str] | None = None,
        *,
        around: str | Sequence[str] | None = None,
        radius: int = 1,
        limit: int | None = None,
        evidence: Evidence | None = None,
        beliefs: Mapping[str, Floats] | None = None,
    ) -> "Drawing":
        """Draw the graph with its beliefs. One too large to read is cut, and says so.

        Args:
            path: A `.svg`, `.png` or `.dot` file to save the drawing in.
            around: Draw only what is within `radius` factors of these variables. In a
                document's graph, a mention's id will do.
            limit: The most variables or, in a document's graph, candidates. By default 30
                variables, fewer where they are densely joined, or 6 candidates.
            beliefs: What to show. By default, `marginals(graph, evidence)`.
        """
        from evgraph.view.drawing import draw_graph

        return draw_graph(self, path, around, radius, limit, evidence, beliefs)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the graph, exactly, as one NumPy `.npz` archive. Any file name will do."""
        storage.save(self, Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "FactorGraph":
        """Read a file that `save` wrote."""
        return storage.load_into(cls(), Path(path))

    def to_pgmpy(self, kind: Literal["factor", "markov", "bayesian"] = "factor") -> Any:
        """The same distribution as a pgmpy factor graph, Markov network or Bayesian network."""
        return pgmpy_exchange.export(self, kind)

    @classmethod
    def from_pgmpy(cls, model: Any) -> "FactorGraph":
        """The distribution of a pgmpy factor graph, or discrete Markov or Bayesian network."""
        return pgmpy_exchange.import_into(cls(), model)

    def _repr_svg_(self) -> str:
        return self.draw().svg


def read_uai(path: str | PathLike[str]) -> FactorGraph:
    """Read a MARKOV or BAYES file. The variables are named "0", "1", ..."""
    return uai.read_into(FactorGraph(), Path(path))


def read_bif(path: str | PathLike[str]) -> FactorGraph:
    """Read a Bayesian network from a `.bif` or `.bif.gz` file, with its names."""
    return bif.read_into(FactorGraph(), Path(path))
