"""Collins and Duffy's convolution kernel on minimum-expansion trees, as an exact feature map.

K(s, t) = Σ_f λ^|f| count(f, s) count(f, t), over the fragments f with |f| productions. Such a tree
is a root with two unbranched paths, so a fragment is a stretch of one path, or the root with the
top of each. They are few enough to list, and the kernel becomes a product of sparse vectors.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evgraph.arrays import Hashes
from evgraph.graph.ragged import table_cells

_COMMON = 0.03  # a fragment in this share of the trees is quicker in a dense product
_STRETCH = np.uint64(0xD1B54A32D192ED03)  # stands for the root in a fragment that has none


@dataclass(frozen=True)
class PathTrees:
    """Trees of a root and two paths. Labels are hashes, and never 0.

    Attributes:
        roots: `[tree]`.
        paths: `[tree, 2, depth]`, from the root's child down to the word, then zeros.
    """

    roots: Hashes
    paths: Hashes

    def __len__(self) -> int:
        return len(self.roots)

    @classmethod
    def join(cls, parts: "list[PathTrees]") -> "PathTrees":
        roots, paths = [part.roots for part in parts], [part.paths for part in parts]
        return cls(np.concatenate(roots), np.concatenate(paths))


@dataclass(frozen=True)
class Fragments:
    """Trees as unit vectors, whose products are the normalised kernel.

    Attributes:
        keys: The sorted hashes of the fragments.
        vectors: `[tree, fragment]`.
    """

    keys: Hashes
    vectors: sparse.csr_array

    def gram(self) -> NDArray[np.float32]:
        """K(s, t) / √(K(s, s) K(t, t)) for every two trees."""
        columns = self.vectors.tocsc()
        counts = np.diff(columns.indptr)
        common = counts > _COMMON * columns.shape[0]
        dense, rare = columns[:, common].toarray(), columns[:, ~common].tocsr()
        gram = dense @ dense.T
        gram += (rare @ rare.T).toarray()
        return gram

    def times(self, keys: Hashes, weights: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each tree's product with weights on other sorted keys."""
        places = np.searchsorted(keys, self.keys).clip(max=len(keys) - 1)
        return self.vectors @ np.where(keys[places] == self.keys, weights[places], 0)


def fragments(trees: PathTrees, decay: float) -> Fragments:
    """The fragments of each tree. Equal paths, which are most, are taken apart once."""
    all_paths = trees.paths.reshape(-1, trees.paths.shape[2])
    whole = _tops(all_paths)[:, -1]
    _, firsts, path_of = np.unique(whole, return_index=True, return_inverse=True)
    paths, sides = all_paths[firsts], path_of.reshape(-1, 2)

    path_rows, path_keys, path_sizes = _stretches(paths)
    tree_rows, tree_keys, tree_sizes = _crowns(trees.roots, paths, sides)
    keys, columns = np.unique(np.concatenate([path_keys, tree_keys]), return_inverse=True)
    values = np.float32(decay) ** (np.arange(2 * paths.shape[1], dtype=np.float32) / 2)
    in_paths = sparse.csr_array(
        (values[path_sizes], (path_rows, columns[: len(path_keys)])), (len(paths), len(keys))
    )
    at_roots = sparse.csr_array(
        (values[tree_sizes], (tree_rows, columns[len(path_keys) :])), (len(trees), len(keys))
    )
    vectors = at_roots + in_paths[sides[:, 0]] + in_paths[sides[:, 1]]
    norms = np.sqrt(np.add.reduceat(vectors.data**2, vectors.indptr[:-1]))
    vectors.data /= norms.repeat(np.diff(vectors.indptr))
    return Fragments(keys, vectors)


def mix(one: Hashes | np.uint64, other: Hashes | np.uint64) -> Hashes:
    """A hash of two hashes, in order. Saved models depend on it."""
    mixed = np.multiply(one, np.uint64(0x9E3779B97F4A7C15)) + other
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed ^ (mixed >> np.uint64(29))


def _tops(paths: Hashes) -> Hashes:
    """For each path and depth, the hash of its labels down to there."""
    tops = paths.copy()
    for depth in range(1, paths.shape[1]):
        tops[:, depth] = mix(tops[:, depth - 1], paths[:, depth])
    return tops


def _stretches(paths: Hashes) -> tuple[NDArray, Hashes, NDArray]:
    """The path, key and size of each fragment that lies within one path."""
    rows, keys, sizes = [], [], []
    hashes = mix(_STRETCH, paths)
    for size in range(1, paths.shape[1]):
        hashes = mix(hashes[:, :-1], paths[:, size:])
        fits = paths[:, size:] != 0
        rows.append(fits.nonzero()[0])
        keys.append(hashes[fits])
        sizes.append(np.full(len(rows[-1]), size))
    return np.concatenate(rows), np.concatenate(keys), np.concatenate(sizes)


def _crowns(roots: Hashes, paths: Hashes, sides: NDArray) -> tuple[NDArray, Hashes, NDArray]:
    """The tree, key and size of each fragment that holds a root."""
    tops, lengths = _tops(paths), np.count_nonzero(paths, axis=1)
    left, right = sides.T
    rows, (down_left, down_right) = table_cells(lengths[sides])
    keys = mix(mix(roots[rows], tops[left[rows], down_left]), tops[right[rows], down_right])
    return rows, keys, 1 + down_left + down_right
