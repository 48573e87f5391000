"""Libraries that only some formats need."""

import warnings
from importlib import import_module
from typing import Any

from evgraph.errors import EvgraphError


def library(name: str, extra: str, file: object, doing: str = "reading it") -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that we do not use
            return import_module(name)
    except ImportError:
        raise EvgraphError(
            f"{file}: {doing} needs {name.partition('.')[0]}. "
            f"Install it with: pip install 'evgraph[{extra}]'"
        ) from None
