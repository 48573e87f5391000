import numpy as np
import pytest

from evgraph.pairwise.mentions.kernel import PathTrees, fragments
from tests.pairwise.plain_kernel import nested, plain_gram


def random_trees(seed, count=60, depth=7):
    """Three labels, so that fragments repeat within a tree and across its two paths."""
    random = np.random.default_rng(seed)
    paths = random.integers(1, 4, (count, 2, depth))
    paths *= np.arange(depth) < random.integers(1, depth + 1, (count, 2, 1))
    return PathTrees(random.integers(1, 4, count).astype(np.uint64), paths.astype(np.uint64))


@pytest.mark.parametrize(("seed", "decay"), [(0, 0.4), (1, 1.0), (2, 0.05)])
def test_the_gram_matrix_is_the_recursive_kernel(seed, decay):
    trees = random_trees(seed)
    assert np.allclose(fragments(trees, decay).gram(), plain_gram(nested(trees), decay), atol=1e-5)


def test_folded_weights_score_new_trees_as_the_kernel_does():
    supports, new = random_trees(3), random_trees(4, count=20)
    duals = np.random.default_rng(0).normal(size=len(supports))
    known = fragments(supports, 0.4)
    gram = plain_gram(nested(PathTrees.join([supports, new])), 0.4)
    found = fragments(new, 0.4).times(known.keys, known.vectors.T @ duals)
    assert np.allclose(found, gram[len(supports) :, : len(supports)] @ duals, atol=1e-5)
