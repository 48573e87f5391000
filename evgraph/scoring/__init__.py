"""Trigger, nugget and coreference figures, equal to those of the official KBP scorer."""

from evgraph.scoring.corpus import score
from evgraph.scoring.scores import Scores

__all__ = ["Scores", "score"]
