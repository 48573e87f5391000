"""Build a small factor graph, look inside it, and ask it questions."""

import numpy as np

import evgraph

graph = evgraph.FactorGraph()
graph.add_variables(["rain", "sprinkler"], ["no", "yes"])
graph.add_variable("awning", ["rolled up", "out"])
graph.add_variable("path", ["dry", "wet"])

graph.add_factor(["rain"], np.log([0.7, 0.3]))
# The sprinkler always wets the path: -inf forbids a combination.
graph.add_factor(["sprinkler", "path"], [[0.0, -2.0], [-np.inf, 0.0]])
# Rain matters only while the awning is rolled up.
graph.add_gated_factor("awning", "rolled up", ["rain", "path"], [[0.0, 0.0], [-3.0, 3.0]])
# A sensor keeps the sprinkler off in the rain.
graph.add_at_most_one(["rain", "sprinkler"])

print(graph)
for factor in graph.factors("path"):
    print(f"\n{factor}")

evidence = {"path": "wet"}
beliefs = evgraph.marginals(graph, evidence)
exact = evgraph.exact_marginals(graph, evidence)
print(f"\nThe path is wet. The residual is {beliefs.residual:.0e}.")
for name in ("rain", "sprinkler"):
    print(f"P({name}) = {beliefs[name][1]:.3f}; exactly {exact[name][1]:.3f}")
print("Most probable:", evgraph.most_probable(graph, evidence))
