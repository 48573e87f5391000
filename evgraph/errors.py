"""The error that evgraph raises for anything a user can put right."""


class EvgraphError(ValueError):
    """Bad input or a missing resource. The message gives the place, the cause and the remedy."""
