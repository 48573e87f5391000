"""Keeping JAX's compiled programs on disk, so that only a first run pays for them."""

import os
import warnings

from evgraph.files import cache_folder


def keep_compilations() -> None:
    """Turn on JAX's cache, unless the user has set one up or the folder cannot be written.

    Only for a process that is evgraph's own, and before it imports JAX.
    """
    # JAX does not write atomically. It compiles again what a kill or a full disk cut short.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
    if os.environ.get("JAX_COMPILATION_CACHE_DIR"):
        return
    folder = cache_folder("jax")
    if os.access(next(place for place in (folder, *folder.parents) if place.exists()), os.W_OK):
        os.environ["JAX_COMPILATION_CACHE_DIR"] = str(folder)
        # By default JAX keeps only what took a second, and a size class takes less.
        os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
