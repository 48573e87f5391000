"""Libraries that only some formats need."""

import warnings
from importlib import import_module
from typing import Any

from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile


def library(name: str, extra: str, file: InputFile) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that we do not use
            return import_module(name)
    except ImportError:
        raise EvgraphError(
            f"{file}: reading it needs {name.partition('.')[0]}. "
            f"Install it with: pip install 'evgraph[{extra}]'"
        ) from None
