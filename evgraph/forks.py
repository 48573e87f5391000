"""Noticing a fork of a process in which JAX has run.

A fork copies none of JAX's threads, and the child would wait for them for ever.
"""

import os
import sys

from evgraph.errors import EvgraphError

_jax_is_lost = False


def jax_is_lost() -> bool:
    return _jax_is_lost


def require_jax() -> None:
    if _jax_is_lost:
        raise EvgraphError(
            "A model cannot run in a fork of a process where JAX has run already. Start the "
            "processes with multiprocessing.get_context('spawn'), or fork before the first call."
        )


def _note_fork() -> None:
    global _jax_is_lost
    # JAX has no public way to ask this that does not also start it.
    _jax_is_lost = bool(getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", None))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
