"""Add a factor of your own to a document's graph, and watch the beliefs move."""

import numpy as np

import evgraph

text = "A fire broke out in Leeds on Monday. In York, a fire destroyed a school."
model = evgraph.load("en-news")
graph = model.graph(text)

# A mention with the id m3 has the variables t3 (subtype), a3 (anaphoricity) and c3 (antecedent).
first, second = (mention.id for mention in model(text).mentions if mention.text == "fire")
antecedent = f"c{second[1:]}"
link = graph.states(antecedent).index(first)
print(f"The model's belief in one fire: {evgraph.marginals(graph)[antecedent][link]:.2f}")

# The fires are in different towns, which we count against the link.
penalty = np.zeros(len(graph.states(antecedent)))
penalty[link] = -4.0
graph.add_factor([antecedent], penalty)
print(f"With our factor: {evgraph.marginals(graph)[antecedent][link]:.2f}")
