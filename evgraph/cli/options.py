"""Arguments and options that several commands share."""

import logging
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Annotated, cast

from typer import Argument, BadParameter, Option

import evgraph
from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.files import is_stream

# Written out, since importing the formats would slow `--help`. A test keeps them in step.
_READABLE = (
    "text, html, json, jsonl, csv, tsv, excel, parquet, brat, tbf, ere, ere-source, ace, "
    "maven-ere, conllu, conll, store, casie, cec, ecbplus"
)
_WRITABLE = "jsonl, csv, csv-events, tsv, brat, tbf, ere, ace, maven-ere, conllu, conll"
_NEEDED = "The belief a {} needs. Default: the model's own."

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
Across = Annotated[bool, Option("--across", help="Link events across the documents too.")]
ToFormat = Annotated[
    str | None, Option("--to", metavar="FORMAT", help=f"{_WRITABLE}. Default: by suffix.")
]
KeptTypes = Annotated[
    str | None,
    Option(
        metavar="LIST", help="Keep only these event types: A,B,C, a file of one a line, or kbp2016."
    ),
]


@dataclass(frozen=True)
class ThresholdOptions:
    trigger_threshold: Annotated[
        float | None, Option(min=0, max=1, metavar="P", help=_NEEDED.format("mention"))
    ] = None
    link_threshold: Annotated[
        float | None, Option(min=0, max=1, metavar="P", help=_NEEDED.format("link"))
    ] = None

    def given(self) -> dict[str, float]:
        """As `load` takes them."""
        named = {"trigger": self.trigger_threshold, "link": self.link_threshold}
        return {name: value for name, value in named.items() if value is not None}


@dataclass(frozen=True)
class ClusterOptions:
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Share the work among N processes.")
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
    ] = None

    def given(self) -> int | str | None:
        if self.scheduler == "":
            raise BadParameter("the address after --scheduler is empty.")
        if self.workers and self.scheduler:
            raise BadParameter("give --workers or --scheduler, not both.")
        return self.workers or self.scheduler


@dataclass(frozen=True)
class InputOptions:
    """How the inputs are read: the arguments of `read`."""

    format: Annotated[
        str | None, Option("--from", metavar="FORMAT", help=f"{_READABLE}. Default: by suffix.")
    ] = None
    text_field: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The column or key with the text, or several: title,body. Default: text.",
        ),
    ] = None
    id_field: Annotated[
        str | None,
        Option(metavar="NAME", help="The column or key that names a document. Default: id."),
    ] = None
    date_field: Annotated[
        str | None,
        Option(metavar="NAME", help="The column or key with the day published. Default: date."),
    ] = None
    encoding: Annotated[
        str | None,
        Option(metavar="NAME", help="The inputs' encoding, such as cp1252. Default: UTF-8."),
    ] = None
    skip_quotes: Annotated[
        bool, Option("--skip-quotes", help="Leave out the quoted parts of forum posts.")
    ] = False
    sources: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Where the texts of annotations such as TBF are."),
    ] = None
    root: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the files that a .list names are.")
    ] = None

    def read(self, inputs: str | list[str]) -> Iterator[Document]:
        return evgraph.read(inputs, **vars(self))

    def records(
        self,
        inputs: list[str],
        on_error: Callable[[EvgraphError], None],
        on_empty: Callable[[str], None],
    ) -> Iterator[tuple[str, Document]]:
        from evgraph.formats.core.input_file import ReadOptions
        from evgraph.formats.reading import read_placed

        # As when the command before it in a pipe has failed. An earlier output must survive that.
        if "-" in inputs and sys.stdin and not cast(BufferedReader, sys.stdin.buffer).peek(1):
            raise EvgraphError("Standard input is empty. Check the command that feeds it.")
        return read_placed(inputs, ReadOptions(**vars(self)), on_error, on_empty)

    def count(self, inputs: list[str]) -> int | None:
        """The number of documents, unless an input can be read only once."""
        if any(name == "-" or is_stream(Path(name)) for name in inputs):
            return None
        logging.disable()  # the real pass gives the warnings
        try:
            return sum(1 for _ in self.records(inputs, lambda error: None, lambda message: None))
        finally:
            logging.disable(logging.NOTSET)
