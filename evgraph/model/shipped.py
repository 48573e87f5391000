"""Where the shipped models and recipes are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_IN_WHEEL = _PACKAGE / "_models"

DEFAULT_MODEL = "en-events"
FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent / "models"


def shipped_models() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(FOLDER.glob("*/model.json"))}


def shipped_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("recipes/*.toml"))}
