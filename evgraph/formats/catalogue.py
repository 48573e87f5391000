"""The formats by name and by file name. A new format is one module and one row here."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path

from evgraph.errors import EvgraphError
from evgraph.formats.articles import parquet, table, text, web_page, workbook
from evgraph.formats.core import markup
from evgraph.formats.core.columns import Header
from evgraph.formats.core.folder_writer import FolderWriter
from evgraph.formats.core.input_file import InputFile, ReadOutcome, uncompressed
from evgraph.formats.core.writer import Writer
from evgraph.formats.corpora import casie, cec, ecbplus
from evgraph.formats.exchange import (
    ace,
    brat,
    conll,
    corefud,
    ere,
    json_array,
    jsonl,
    maven,
    store_file,
    tbf,
)
from evgraph.formats.exchange.ace_writer import AceWriter
from evgraph.formats.exchange.brat_writer import BratWriter
from evgraph.formats.exchange.conll_writer import ConllWriter
from evgraph.formats.exchange.corefud_writer import CorefudWriter
from evgraph.formats.exchange.ere_writer import EreWriter
from evgraph.formats.exchange.row_writers import EventTableWriter
from evgraph.formats.exchange.table_writer import MentionTableWriter
from evgraph.formats.exchange.tbf_writer import TbfWriter


@dataclass(frozen=True)
class Format:
    """How a format is recognised, read and written.

    Attributes:
        suffixes: The ends of its files' names.
        outputs: The ends of names that choose it only for writing.
        shares: Suffixes of later rows, under which `recognises` tells its files by their content.
        companions: Given its own files and all the files of a folder, those that are not documents
            in their own right.
        columns: Reads the header, if it is a table.
        single: Whether a file is one document.
    """

    suffixes: tuple[str, ...]
    read: Callable[[InputFile], Iterator[ReadOutcome]] | None
    writer: Callable[[], Writer | FolderWriter | EventTableWriter] | None = None
    _: KW_ONLY
    outputs: tuple[str, ...] = ()
    shares: tuple[str, ...] = ()
    recognises: Callable[[InputFile], bool] = lambda file: False
    companions: Callable[[list[Path], list[Path]], set[Path]] = lambda files, found: set()
    columns: Callable[[InputFile], Header] | None = None
    single: bool = False


# The first row that fits a file is its format.
FORMATS = {
    "ere": Format(
        ere.SUFFIXES,
        ere.read,
        EreWriter,
        shares=(".xml",),
        recognises=ere.recognises,
        companions=ere.companions,
        single=True,
    ),
    "ace": Format(
        (ace.ANNOTATION, ace.SOURCE), ace.read, AceWriter, companions=ace.companions, single=True
    ),
    "ere-source": Format(
        markup.SUFFIXES,
        markup.read,
        shares=markup.SHARED_SUFFIXES,
        recognises=markup.recognises,
        single=True,
    ),
    "maven-ere": Format(
        (),
        maven.read,
        maven.SubmissionWriter,
        outputs=(maven.SUBMISSION, ".zip"),
        shares=(".jsonl",),
        recognises=maven.recognises,
    ),
    "brat": Format((".ann",), brat.read, BratWriter, companions=brat.companions, single=True),
    "text": Format((".txt", ".md"), text.read, single=True),
    "html": Format(web_page.SUFFIXES, web_page.read, companions=web_page.companions, single=True),
    "json": Format(
        (), json_array.read, shares=(".json", ".jsonl", ".ndjson"), recognises=json_array.recognises
    ),
    "jsonl": Format(
        (".jsonl", ".ndjson"),
        jsonl.read,
        jsonl.JsonWriter,
        shares=(".json",),
        recognises=jsonl.recognises,
    ),
    "csv-events": Format((), None, EventTableWriter, outputs=(".events.csv",)),
    "csv": Format((".csv",), table.read, MentionTableWriter, columns=table.columns_of),
    "tsv": Format(
        (".tsv",), table.read, partial(MentionTableWriter, "\t"), columns=table.columns_of
    ),
    "excel": Format(workbook.SUFFIXES, workbook.read, columns=workbook.columns_of),
    "parquet": Format((".parquet", ".pq"), parquet.read, columns=parquet.columns_of),
    "tbf": Format((".tbf",), tbf.read, TbfWriter, companions=tbf.companions),
    "conllu": Format(
        (".conllu",),
        corefud.read,
        CorefudWriter,
        shares=(".conll",),
        recognises=corefud.recognises,
        companions=corefud.companions,
    ),
    "conll": Format((".conll", "_conll"), conll.read, ConllWriter),
    "store": Format((), store_file.read),
    "casie": Format((".json",), casie.read, single=True),
    "cec": Format((), cec.read, shares=(".xml",), recognises=cec.recognises, single=True),
    "ecbplus": Format((".xml",), ecbplus.read, single=True),
}
READABLE = [name for name, format in FORMATS.items() if format.read]

COMPANION_FILES = {cec.CHAIN_TABLE, ecbplus.SENTENCE_TABLE, *brat.SETTINGS}
"""Files that belong to a corpus but are not documents."""


def format_of(file: InputFile) -> str | None:
    """The format in which to read a file: by its name and, where that is shared, its start."""
    name = uncompressed(file.path).name.lower()
    for key in READABLE:
        format = FORMATS[key]
        if name.endswith(format.suffixes):
            return key
        # A pipe can be read only once, and a file that cannot be read is reported in its turn.
        with suppress(EvgraphError):
            if name.endswith(format.shares) and file.path.is_file() and format.recognises(file):
                return key
    return None


def format_named_by(path: Path) -> str | None:
    name = uncompressed(path).name.lower()
    fits = (key for key, row in FORMATS.items() if name.endswith(row.suffixes + row.outputs))
    return next(fits, None)


def stem_of(path: Path) -> str:
    """A file's name without its format's suffix, which may have several parts."""
    path = uncompressed(path)
    suffixes = (suffix for key in READABLE for suffix in FORMATS[key].suffixes)
    length = max(map(len, filter(path.name.lower().endswith, suffixes)), default=0)
    return path.name[: -max(length, len(path.suffix)) or None] or path.name
