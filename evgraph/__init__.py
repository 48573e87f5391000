"""Find the events in a text and their coreference chains, with explicit factor graphs.

Names are loaded on use, so that importing evgraph imports neither JAX nor spaCy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evgraph.document import Correction as Correction
    from evgraph.document import Document as Document
    from evgraph.document import Mention as Mention
    from evgraph.errors import EvgraphError as EvgraphError
    from evgraph.formats import read as read
    from evgraph.formats import write as write
    from evgraph.graph.build.factor_graph import FactorGraph as FactorGraph
    from evgraph.graph.build.factors import Factor as Factor
    from evgraph.graph.exchange.uai import read_uai as read_uai
    from evgraph.graph.exchange.uai import read_uai_evidence as read_uai_evidence
    from evgraph.graph.exchange.uai import write_uai as write_uai
    from evgraph.graph.inference.assignment import most_probable as most_probable
    from evgraph.graph.inference.beliefs import Beliefs as Beliefs
    from evgraph.graph.inference.exact import exact_marginals as exact_marginals
    from evgraph.graph.inference.marginals import marginals as marginals
    from evgraph.graph.inference.marginals import packed_marginals as packed_marginals
    from evgraph.graph.inference.packing import PackedGraph as PackedGraph
    from evgraph.learn.adagrad import adagrad_l1 as adagrad_l1
    from evgraph.learn.loss import softmax_margin as softmax_margin
    from evgraph.model.interface import Model as Model
    from evgraph.runtime.loading import load as load
    from evgraph.runtime.training import train as train
    from evgraph.scoring import Comparison as Comparison
    from evgraph.scoring import Scores as Scores
    from evgraph.scoring import compare as compare
    from evgraph.scoring import score as score
    from evgraph.view.drawing import Drawing as Drawing
    from evgraph.view.report import write_report as write_report

_HOMES = {
    "Beliefs": "graph.inference.beliefs",
    "Comparison": "scoring",
    "Correction": "document",
    "Document": "document",
    "Drawing": "view.drawing",
    "EvgraphError": "errors",
    "Factor": "graph.build.factors",
    "FactorGraph": "graph.build.factor_graph",
    "Mention": "document",
    "Model": "model.interface",
    "PackedGraph": "graph.inference.packing",
    "Scores": "scoring",
    "adagrad_l1": "learn.adagrad",
    "compare": "scoring",
    "exact_marginals": "graph.inference.exact",
    "load": "runtime.loading",
    "marginals": "graph.inference.marginals",
    "most_probable": "graph.inference.assignment",
    "packed_marginals": "graph.inference.marginals",
    "read": "formats",
    "read_uai": "graph.exchange.uai",
    "read_uai_evidence": "graph.exchange.uai",
    "score": "scoring",
    "softmax_margin": "learn.loss",
    "train": "runtime.training",
    "write": "formats",
    "write_report": "view.report",
    "write_uai": "graph.exchange.uai",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evgraph' has no attribute {name!r}")
    return getattr(import_module(f"evgraph.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
