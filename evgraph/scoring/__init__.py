"""Figures equal to those of the official KBP scorer, and a test of the differences between them."""

from evgraph.scoring.comparison import Comparison
from evgraph.scoring.corpus import score
from evgraph.scoring.scores import Scores
from evgraph.scoring.significance import compare

__all__ = ["Comparison", "Scores", "compare", "score"]
