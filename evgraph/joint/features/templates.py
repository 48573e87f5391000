"""Feature templates: `head.lemma & before.tag` fires one feature for each pair of values."""

import hashlib
import math
from collections.abc import Iterator, Sequence

import numpy as np
from spacy.strings import StringStore

from evgraph.arrays import Hashes
from evgraph.errors import EvgraphError
from evgraph.joint.features.columns import ABSENT, View


def attributes_of(template: str) -> list[str]:
    return [attribute.strip() for attribute in template.split("&")]


class Templates:
    """The templates of one kind of factor. Keys depend on the kind, so one table holds all."""

    def __init__(self, kind: str, templates: Sequence[str]) -> None:
        self._kind = kind
        self._templates = [
            [
                (name, _hash(f"{kind}/{' & '.join(names)}/{place}"))
                for place, name in enumerate(names)
            ]
            for names in map(attributes_of, templates)
        ]

    def __len__(self) -> int:
        return len(self._templates)

    def keys(self, view: View) -> Hashes:
        """`[row, feature]`, padded with `ABSENT`."""
        return np.concatenate([np.zeros((len(view), 0), np.uint64), *self._blocks(view)], axis=1)

    def describe(self, view: View, wanted: np.ndarray, strings: StringStore) -> Iterator[str]:
        """The readable name of each feature at the flat places `wanted` of `keys(view)`."""
        names = dict.fromkeys(name for template in self._templates for name, _ in template)
        columns = {name: view[name] for name in names}
        slots = []
        for template in self._templates:
            widths = (columns[name].values.shape[1] for name, _ in template)
            slots += [(template, item) for item in range(math.prod(widths))]
        for place in wanted.tolist():
            row, slot = divmod(place, len(slots))
            template, item = slots[slot]
            values = (
                f"{name}={columns[name].describe(row, item, strings)}" for name, _ in template
            )
            yield f"{self._kind}: {' & '.join(values)}"

    def _blocks(self, view: View) -> Iterator[Hashes]:
        values: dict[str, Hashes] = {}
        for template in self._templates:
            key, bag = np.full((1, 1), template[0][1]), None
            for name, multiplier in template:
                if name not in values:
                    values[name] = view[name].values
                if values[name].shape[1] != 1:
                    if bag is not None:
                        raise EvgraphError(
                            f"A template of features.{self._kind} joins {name!r} to another bag."
                            " Keep one of them."
                        )
                    bag = values[name]
                key = key + values[name] * multiplier
            yield key if bag is None else np.where(bag == ABSENT, ABSENT, key)


def _hash(text: str) -> np.uint64:
    """An odd number, so that multiplying by it loses nothing."""
    return np.uint64(int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) | 1)
