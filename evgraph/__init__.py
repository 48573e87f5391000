"""Find the events in a text and their coreference chains, with explicit factor graphs.

Names are loaded on use, so that importing evgraph imports neither JAX nor spaCy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evgraph.document import Document as Document
    from evgraph.document import Mention as Mention
    from evgraph.errors import EvgraphError as EvgraphError
    from evgraph.formats import read as read
    from evgraph.formats import write as write
    from evgraph.graph.factor_graph import FactorGraph as FactorGraph
    from evgraph.graph.inference import Beliefs as Beliefs
    from evgraph.graph.inference import marginals as marginals
    from evgraph.learn.adagrad import adagrad_l1 as adagrad_l1
    from evgraph.learn.loss import softmax_margin as softmax_margin
    from evgraph.model.interface import Model as Model
    from evgraph.runtime.loading import load as load
    from evgraph.runtime.training import train as train
    from evgraph.scoring import score as score

_HOMES = {
    "Beliefs": "graph.inference",
    "Document": "document",
    "EvgraphError": "errors",
    "FactorGraph": "graph.factor_graph",
    "Mention": "document",
    "Model": "model.interface",
    "adagrad_l1": "learn.adagrad",
    "load": "runtime.loading",
    "marginals": "graph.inference",
    "read": "formats",
    "score": "scoring",
    "softmax_margin": "learn.loss",
    "train": "runtime.training",
    "write": "formats",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evgraph' has no attribute {name!r}")
    return getattr(import_module(f"evgraph.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
