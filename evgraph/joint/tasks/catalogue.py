"""Finding the tasks that a recipe names. Each is the `TASK` of the file here with its name."""

import pkgutil
from collections.abc import Iterable, Sequence
from importlib import import_module
from importlib.util import find_spec

from evgraph.joint import tasks
from evgraph.joint.tasks.task import Family, Task
from evgraph.model.recipes import suggest

ALWAYS = ("subtype", "anaphoricity", "antecedent")
"""The tasks from which mentions and chains are decoded."""


def tasks_named(names: Iterable[str]) -> list[type[Task]]:
    """Those of every model, then the named ones."""
    return [_task(name) for name in dict.fromkeys([*ALWAYS, *names])]


def families_of(listed: Iterable[Task | type[Task]]) -> Sequence[Family]:
    """In the order of inference: news runs from the last task towards the first."""
    return [family for task in reversed(list(listed)) for family in task.families]


def _task(name: str) -> type[Task]:
    module = f"{tasks.__name__}.{name}"
    if name.isidentifier() and find_spec(module) and hasattr(import_module(module), "TASK"):
        return import_module(module).TASK
    files = (file.name for file in pkgutil.iter_modules(tasks.__path__))
    known = [file for file in files if hasattr(import_module(f"{tasks.__name__}.{file}"), "TASK")]
    raise ValueError(f"There is no task {name!r}. {suggest(name, known)}")
