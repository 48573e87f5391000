"""Collins and Duffy's kernel by its recursive definition, on nested `(label, *children)` tuples."""

import numpy as np


def nested(trees):
    """`PathTrees` as tuples."""

    def path(labels):
        return (labels[0], path(labels[1:])) if len(labels) > 1 and labels[1] else (labels[0],)

    pairs = zip(trees.roots.tolist(), trees.paths.tolist(), strict=True)
    return [(root, path(left), path(right)) for root, (left, right) in pairs]


def inner_nodes(tree):
    return [tree, *(node for child in tree[1:] for node in inner_nodes(child))] if tree[1:] else []


def production(node):
    return node[0], *(child[0] for child in node[1:])


def delta(one, other, decay):
    if len(one) == 1 or production(one) != production(other):
        return 0.0
    value = decay
    for left, right in zip(one[1:], other[1:], strict=True):
        value *= 1 + delta(left, right, decay)
    return value


def plain_gram(trees, decay):
    nodes = [inner_nodes(tree) for tree in trees]
    gram = np.zeros((len(trees), len(trees)))
    for row, of_row in enumerate(nodes):
        for column, others in enumerate(nodes[: row + 1]):
            value = sum(delta(one, other, decay) for one in of_row for other in others)
            gram[row, column] = gram[column, row] = value
    norms = np.sqrt(np.diag(gram))
    return gram / norms / norms[:, None]
