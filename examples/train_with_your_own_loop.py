"""Fine-tune a shipped model in an optax loop, with a term of your own in the potentials.

The term here is one learnt weight on every link between two mentions that are in one sentence.
"""

import re
from pathlib import Path

import jax
import numpy as np
import optax

import evgraph

model = evgraph.load("en-news")
documents = list(evgraph.read(Path(__file__).with_name("annotated.jsonl")))


def in_one_sentence(document, example):
    """For each cell of the potentials, whether it is a link with no full stop in between."""
    cells, stops = example.cells, [stop.start() for stop in re.finditer(r"\.", document.text)]
    is_link = cells.groups["antecedent"] & (cells.state > 0)
    earlier, later = np.searchsorted(stops, [cells.antecedent[:, 0], cells.span[:, 0]])
    return is_link & (earlier == later)


def loss(params, example, feature):
    potentials = model.potentials(params["model"], example) + params["mine"] * feature
    return evgraph.softmax_margin(
        example.packed, potentials, example.observed, example.costs, iterations=5
    )


@jax.jit
def step(params, state, example, feature):
    value, gradient = jax.value_and_grad(loss)(params, example, feature)
    updates, state = optimiser.update(gradient, state)
    return optax.apply_updates(params, updates), state, value


examples = [model.example(document) for document in documents]
features = list(map(in_one_sentence, documents, examples))
params = {"model": model.params, "mine": np.float32(0)}
optimiser = optax.adam(0.003)
state = optimiser.init(params)
for epoch in range(1, 4):
    total = 0.0
    for example, feature in zip(examples, features, strict=True):
        params, state, value = step(params, state, example, feature)
        total += value
    print(f"epoch {epoch}: loss {total / len(examples):.2f}")
print(f"a link within a sentence: {params['mine']:+.3f}")

tuned = model.with_params(params["model"])  # without your term, which a model cannot store
print([[mention.text for mention in chain] for chain in tuned(documents[0].text).chains])
