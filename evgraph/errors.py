"""The error that evgraph raises for anything a user can put right."""


class EvgraphError(ValueError):
    """Bad input or a missing resource. The message gives the place, the cause and the remedy."""


class IncompleteInput(EvgraphError):
    """More than a bad record: an unknown number of documents may be missing."""
