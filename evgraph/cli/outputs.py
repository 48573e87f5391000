"""Refusing outputs that would replace an input, each other, or a file that is not ours."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path

from typer import BadParameter

from evgraph.cli.options import InputOptions
from evgraph.errors import EvgraphError
from evgraph.files import is_stream


def check_outputs(
    outputs: Mapping[str, str | Path | None],
    inputs: Sequence[str | Path | None],
    reading: InputOptions,
) -> None:
    """Refuse outputs, given by their flags, that would replace each other or something else."""
    named = {flag: Path(name) for flag, name in outputs.items() if name}
    for one, other in combinations(named, 2):
        if named[one].resolve() == named[other].resolve():
            raise BadParameter(f"{one} and {other} name the same file.")
    for flag, name in outputs.items():
        if flag != "--store":  # which is checked as it is opened
            refuse_overwriting(name, inputs, reading)
    refuse_other_than_report(named.get("--html"))


def refuse_overwriting(
    output: str | Path | None, inputs: Iterable[str | Path | None], reading: InputOptions
) -> None:
    """Refuse an existing output that is an input, holds one, or may be found as one."""
    from evgraph.formats.core.input_file import ReadOptions
    from evgraph.formats.finding import find_files

    if output in (None, "-") or not (target := Path(output)).exists() or is_stream(target):
        return
    places = [Path("/dev/stdin" if name == "-" else name) for name in inputs if name]
    lists = [place for place in places if place.suffix.lower() == ".list"]
    options = ReadOptions(root=reading.root)
    places += [path for place in lists for path in find_files(place, options)]
    if target.suffix.lower() == ".txt":  # may be the text that goes with annotations
        places += [place.parent for place in places if place.suffix.lower() in (".tbf", ".ann")]
    if reading.sources and (target.suffix.lower() == ".txt" or target.is_dir()):
        places.append(reading.sources)
    for place in filter(os.path.exists, places):
        if _within(target, place) or _within(place, target):
            raise EvgraphError(
                f"{output}: this is also an input, or lies among the inputs. Write somewhere else."
            )


def refuse_other_than_report(html: Path | None) -> None:
    """`--html *.html` takes the first input for the report's name."""
    from evgraph.formats.articles.web_page import is_report

    if html and html.is_file() and html.stat().st_size and not is_report(html):
        raise EvgraphError(
            f"{html}: --html would replace this file, which is not a report. "
            "Give the report a name of its own, ending in .html."
        )


def _within(inner: Path, outer: Path) -> bool:
    """By identity, since links and letter case give one file many names."""
    above = (inner, *inner.resolve().parents)
    return any(place.exists() and place.samefile(outer) for place in above)
