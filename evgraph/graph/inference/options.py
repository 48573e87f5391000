"""How the caller asked for inference to be done."""

from typing import Any, Literal, NamedTuple

import numpy as np

Method = Literal["auto", "exact", "bp"]


class Schedule(NamedTuple):
    """The sweeps, as `sweep` takes them. None, where there is none, compiles to less."""

    iterations: int = 50
    damping: Any = None
    tolerance: float | None = None


def settling(iterations: int = 1000, tolerance: float = 1e-5) -> Schedule:
    """Sweeps that damp more the longer they fail to settle. Most graphs need no damping."""
    stage = np.searchsorted([15, 150, 400], np.arange(iterations), "right")
    return Schedule(iterations, np.array([0, 0.5, 0.75, 0.9], np.float32)[stage], tolerance)


SETTLING = settling()


def asked_schedule(
    method: Method, iterations: int | None, damping: float | None, tolerance: float | None
) -> Schedule | None:
    """The sweeps, if the method is "bp" or one of their options is named."""
    require_method(method, ("auto", "exact", "bp"))
    if iterations is None and damping is None and tolerance is None:
        return Schedule() if method == "bp" else None
    if method == "exact":
        raise ValueError("iterations, damping and tolerance are for method='bp', not 'exact'.")
    iterations = Schedule().iterations if iterations is None else iterations
    require_count("iterations", iterations)
    if not 0 <= (damping or 0) < 1:
        raise ValueError(f"damping must be at least 0 and below 1, not {damping!r}.")
    if not (tolerance or 0) >= 0:
        raise ValueError(f"The tolerance must be at least 0, not {tolerance}.")
    return Schedule(iterations, damping or None, tolerance or None)


def require_method(method: str, known: tuple[str, ...]) -> None:
    if method not in known:
        raise ValueError(f"The method must be one of {list(known)}, not {method!r}.")


def require_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, int | np.integer) or isinstance(value, bool) or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}.")
