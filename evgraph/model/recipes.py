"""Recipes: TOML files that say how a model is built, and may extend one another."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evgraph.errors import EvgraphError
from evgraph.model.shipped import shipped_recipes

_INHERITED = "..."

Share = Annotated[float, Field(gt=0, le=1)]


class Section(BaseModel):
    """A table of a recipe."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class About(Section):
    """What a model's card says that cannot be measured."""

    summary: str = ""
    data: str = ""
    terms: str = ""
    limits: list[str] = []


S = TypeVar("S", bound=Section)


def read_recipe(kind: type[S], source: str | Path, settings: Mapping[str, Any] | None = None) -> S:
    """A shipped recipe or a TOML file, with `settings` by dotted key laid over it."""
    return _checked(kind, _with_settings(_values(source, Path(), ()), settings or {}), source)


def system_of(source: str | Path) -> str:
    """Which kind of model a recipe is for."""
    return str(_values(source, Path(), ()).get("system", "joint"))


def changed(recipe: S, settings: Mapping[str, Any]) -> S:
    values = _with_settings(recipe.model_dump(), settings)
    return _checked(type(recipe), values, values["name"])


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A remedy for a misspelt name."""
    known = sorted(known)
    if close := difflib.get_close_matches(wrong, known, 1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from {', '.join(known[:20])}{', ...' if len(known) > 20 else '.'}"


def _checked(kind: type[S], values: dict[str, Any], source: str | Path) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = " ".join(_explain(kind, problem) for problem in error.errors()[:3])
        raise EvgraphError(f"Recipe {source}: {problems}") from error


def _values(source: str | Path, folder: Path, extenders: tuple[Path, ...]) -> dict[str, Any]:
    shipped = shipped_recipes()
    path = shipped.get(source) if isinstance(source, str) else None
    path = path or folder / source
    if not path.is_file():
        raise EvgraphError(
            f"There is no recipe {str(source)!r}. Give a TOML file, or one of {', '.join(shipped)}."
        )
    if path.resolve() in extenders:
        raise EvgraphError(f"Recipe {path}: it extends itself. Change its 'extends'.")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise EvgraphError(f"Recipe {path}: {error}. Save it as valid TOML in UTF-8.") from error
    if (base := values.pop("extends", None)) is None:
        return values
    return _merge(_values(str(base), path.parent, (*extenders, path.resolve())), values)


def _with_settings(values: dict[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in settings.items():
        for name in reversed(key.split(".")):
            value = {name: value}
        values = _merge(values, value)
    return values


def _merge(base: Any, change: Any) -> Any:
    if isinstance(base, dict) and isinstance(change, dict):
        return base | {key: _merge(base.get(key), value) for key, value in change.items()}
    if isinstance(change, list) and _INHERITED in change:
        place = change.index(_INHERITED)
        return [*change[:place], *(base if isinstance(base, list) else []), *change[place + 1 :]]
    return change


def _explain(kind: type[Section], problem: Any) -> str:
    place = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"unknown key {place!r}. {suggest(place, _keys(kind))}"
    if problem["type"] == "missing":
        return f'{place!r} is missing. Give it, or start the recipe with extends = "joint".'
    if problem["type"] == "value_error":
        return f"{problem['ctx']['error']}"
    return f"{place} = {problem['input']!r}: {problem['msg']}."


def _keys(kind: type[Section]) -> list[str]:
    keys = []
    for name, field in kind.model_fields.items():
        inner = field.annotation
        is_table = isinstance(inner, type) and issubclass(inner, Section)
        keys += [f"{name}.{key}" for key in _keys(inner)] if is_table else [name]  # type: ignore[arg-type]
    return keys
