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


def refuse_overwriting(
    output: str | None, inputs: list[str], sources: Path | None, root: Path | None
) -> None:
    """Refuse an existing file that is an input, or that an input folder or list may lead to."""
    from evgraph.formats.finding import find_files

    target = Path(output or "-").resolve()
    if not target.is_file():
        return
    places = [Path(own) for own in inputs]
    lists = [own for own in places if own.suffix.lower() == ".list"]
    places += [path for own in lists for path in find_files(own, None, root)]
    if target.suffix.lower() == ".txt":  # the text of a TBF file
        places += [sources or own.parent for own in places if own.suffix.lower() == ".tbf"]
    if any(target.is_relative_to(own.resolve()) for own in places):
        raise EvgraphError(f"{output}: this is also an input. Write to another file.")
