"""Tables of events, in which each cell keeps the sentences that it came from."""
