"""Events across documents: a second factor graph, over chains, and the store that it fills."""
