"""Keeping JAX's compiled programs on disk, so that only a first run pays for them."""

import os
import warnings

import jax
from jax.experimental.compilation_cache import compilation_cache

from evgraph.files import cache_folder


def keep_compilations() -> None:
    """Turn on JAX's cache, unless the user has set one up or the folder cannot be written."""
    if jax.config.values["jax_compilation_cache_dir"]:
        return
    folder = cache_folder("jax")
    if os.access(next(place for place in (folder, *folder.parents) if place.exists()), os.W_OK):
        compilation_cache.set_cache_dir(str(folder))
        # By default JAX keeps only what took a second, and a size class takes less.
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        compilation_cache.reset_cache()
        # JAX does not write atomically. It compiles again what a kill or a full disk cut short.
        warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
