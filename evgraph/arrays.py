"""Names for the kinds of array."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]
