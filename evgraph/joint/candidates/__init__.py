"""Which spans, types and antecedents get a place in the graph."""
