"""Reading and writing documents: text, JSON Lines, tables and the field's corpora."""

from evgraph.formats.reading import read
from evgraph.formats.writing import write

__all__ = ["read", "write"]
