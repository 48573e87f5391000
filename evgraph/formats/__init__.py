"""Reading and writing documents: plain text, JSON Lines, TBF, CASIE and ECB+."""

from evgraph.formats.reading import read
from evgraph.formats.writing import write

__all__ = ["read", "write"]
