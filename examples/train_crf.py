"""Train a chain CRF with a plain optax loop, to recover labels from noisy readings."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

import evgraph

LENGTH, LABELS = 12, 3


def sample(rng, count):
    """Labels that seldom change, and a noisy reading of each."""
    steps = rng.random((count, LENGTH)) < 0.15
    labels = (rng.integers(LABELS, size=(count, 1)) + steps.cumsum(axis=1)) % LABELS
    return np.eye(LABELS)[labels] + rng.normal(0, 0.8, (count, LENGTH, LABELS)), labels


# The graph gives the structure. Its tables only hold the place of the model's.
graph = evgraph.FactorGraph()
chain = graph.add_variables([f"y{place}" for place in range(LENGTH)], LABELS)
graph.add_factors(chain[:, None], np.zeros(LABELS), group="emission")
pairs = np.column_stack([chain[:-1], chain[1:]])
graph.add_factors(pairs, np.zeros((LABELS, LABELS)), group="transition")
packed = graph.pack()  # a chain is a tree, so the loss and the best labels are exact


def potentials(params, readings):
    """Any differentiable function will do here, such as a neural network."""
    return {
        "emission": readings @ params["emission"],
        "transition": jnp.broadcast_to(params["transition"], (LENGTH - 1, LABELS, LABELS)),
    }


def loss(params, readings, observed):
    tables = potentials(params, readings)
    return evgraph.softmax_margin(packed, tables, observed, costs=~observed)


def predict(params, readings):
    return evgraph.packed_most_probable(packed, potentials(params, readings)).places[:LENGTH]


@jax.jit
def step(params, state, readings, observed):
    def mean_loss(params):
        return jax.vmap(loss, in_axes=(None, 0, 0))(params, readings, observed).mean()

    value, gradient = jax.value_and_grad(mean_loss)(params)
    updates, state = optimiser.update(gradient, state, params)
    return optax.apply_updates(params, updates), state, value


rng = np.random.default_rng(0)
readings, labels = sample(rng, 64)
observed = np.array(
    [graph.allowed_states(dict(zip(graph.variables, own, strict=True))) for own in labels]
)

params = {"emission": jnp.zeros((LABELS, LABELS)), "transition": jnp.zeros((LABELS, LABELS))}
optimiser = optax.adam(0.1)
state = optimiser.init(params)
for number in range(41):
    params, state, value = step(params, state, readings, observed)
    if number % 10 == 0:
        print(f"step {number:2}: loss {value:.2f}")

readings, labels = sample(rng, 200)
predicted = jax.jit(jax.vmap(predict, in_axes=(None, 0)))(params, readings)
print(f"Accuracy of each reading alone: {(readings.argmax(axis=-1) == labels).mean():.0%}")
print(f"Accuracy of the CRF: {(predicted == labels).mean():.0%}")
