"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evgraph.errors import EvgraphError

Inputs = Annotated[
    list[str],
    Argument(metavar="INPUT...", help="Files, folders, .list files of names, or - for stdin."),
]
ModelName = Annotated[
    str, Option("--model", "-m", metavar="MODEL", help="A shipped model, or a model's folder.")
]
GivenMentions = Annotated[
    bool, Option("--given-mentions", help="Link the input's own mentions, and seek no others.")
]
FromFormat = Annotated[
    str | None,
    Option(
        "--from", metavar="FORMAT", help="text, jsonl, tbf, casie or ecbplus. Default: by suffix."
    ),
]
ToFormat = Annotated[
    str | None, Option("--to", metavar="FORMAT", help="jsonl or tbf. Default: by suffix.")
]
Sources = Annotated[
    Path | None, Option(metavar="FOLDER", help="Where the texts of a TBF file are.")
]
Root = Annotated[
    Path | None, Option(metavar="FOLDER", help="Where the files that a .list names are.")
]


def refuse_overwriting(output: str | None, inputs: list[str]) -> None:
    target = Path(output or "-").resolve()
    if target.is_file() and any(target.is_relative_to(Path(own).resolve()) for own in inputs):
        raise EvgraphError(f"{output}: this is also an input. Write to another file.")
