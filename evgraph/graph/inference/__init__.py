"""From a graph to its marginals, partition function and best assignment."""
