import zlib

import numpy as np

from evgraph.encoder.differences import compress, restore


def test_changes_come_back_within_a_tenth_at_under_five_bits_each():
    rng = np.random.default_rng(0)
    base = {"matrix": rng.normal(size=(64, 384)), "bias": rng.normal(size=64)}
    change = rng.normal(size=(64, 384)) * rng.lognormal(-6, 1, (64, 1))
    change[0], change[1, 0] = 0, 0.5  # a row that did not learn, and an outlier
    tuned = {"matrix": base["matrix"] + change, "bias": base["bias"] + 1, "new": np.eye(3)}
    stored = compress(tuned, base)
    restored = restore(stored, base)
    errors = np.linalg.norm(restored["matrix"] - tuned["matrix"], axis=1)
    assert (errors <= 0.1 * np.linalg.norm(change, axis=1)).all()
    assert len(zlib.compress(stored["matrix"].tobytes())) < change.size * 5 / 8
    assert restored.keys() == tuned.keys()
    for name in ("bias", "new"):
        np.testing.assert_allclose(restored[name], tuned[name], rtol=1e-6)
