"""From the files, folders and lists that a user names to the files to read."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path

from evgraph.errors import EvgraphError
from evgraph.formats.catalogue import COMPANION_FILES, FORMATS, READABLE, format_named_by, format_of
from evgraph.formats.core.columns import NoSuchColumn
from evgraph.formats.core.input_file import InputFile, ReadOptions, uncompressed

logger = logging.getLogger(__name__)

# Only these whole names: LICENSE-REVOKED.txt may well be a story.
_NOTICE = re.compile(
    r"(?i:readme|licen[cs]e(?:data)?)(\.\w+){0,2}|README[-_ ].*"
    r"|LICEN[CS]E[-_](MIT|APACHE|BSD|CC|L?GPL)(?![A-Z]).*"
)
_HIDDEN = (".", "__MACOSX", "~$")  # the last is Excel's mark of an open workbook


def find_files(path: Path, options: ReadOptions) -> list[Path]:
    try:
        if path.is_dir():
            return _folder_files(path, options.format, options)
        if not path.exists():
            raise EvgraphError(f"{path}: there is no such file or folder. Check the path.")
        if path.suffix.lower() == ".list":
            return _listed_files(path, options.root or path.parent)
    except OSError as error:
        raise EvgraphError(
            f"{error.filename}: cannot be read ({error.strerror}). "
            "Check the path and its permissions."
        ) from None
    return [path]


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Visible files in sorted order. Links are followed, except back to a folder above."""
    real = folder.resolve()
    if real in above:
        return
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(_HIDDEN)]
    for entry in sorted(visible, key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _walk(Path(entry.path), above | {real})
        else:
            yield Path(entry.path)


def _folder_files(folder: Path, format: str | None, options: ReadOptions) -> list[Path]:
    found = [path for path in _walk(folder) if not _NOTICE.fullmatch(path.name)]
    if any(uncompressed(path).suffix.lower() in (".xml", ".ann") for path in found):
        found = [path for path in found if path.name not in COMPANION_FILES]
    formats = {path: format_of(InputFile(path, options=options)) for path in found}
    for name in [format] if format else READABLE:
        if files := [path for path in found if formats[path] == name]:
            companions = FORMATS[name].companions(files, found)
            found = [path for path in found if path not in companions]
    if format:
        files = [path for path in found if formats[path] == format]
        # Failing those, the user's word stands in for the content, and then for the suffixes.
        files = files or [path for path in found if format_named_by(path) == format] or found
    else:
        files = [path for path in found if formats[path]]
        files = [path for path in files if _has_text(path, formats[path] or "", options)] or files
    if not files:
        raise EvgraphError(
            f"{folder}: this folder holds no documents (.txt, .jsonl, .csv and so on). "
            "Check the path, or pass --from if the files have other names."
        )
    if skipped := sorted(set(found) - set(files)):
        reason = f"not named as {format}" if format else "of no known format"
        if not format and any(formats[path] for path in skipped):
            reason += " or with no texts under --text-field"
        logger.warning(
            "%s: skipped %d file%s %s, such as %s",
            folder,
            len(skipped),
            "s" * (len(skipped) > 1),
            reason,
            skipped[0].name,
        )
    return files


def _has_text(path: Path, format: str, options: ReadOptions) -> bool:
    """False for a table that holds no documents, but a list of them or results."""
    columns_of = FORMATS[format].columns
    try:
        return columns_of is None or not columns_of(InputFile(path, options=options)).are_results
    except NoSuchColumn:
        return bool(options.text_field or options.id_field or options.date_field)
    except EvgraphError:
        return True  # so that reading it names the damage


def _listed_files(listing: Path, root: Path) -> list[Path]:
    by_name: dict[str, list[Path]] = {}
    for path in _walk(root):
        by_name.setdefault(path.name, []).append(path)
    files = []
    for number, line in InputFile(listing).lines():
        if not (name := line.strip()):
            continue
        parts = Path(name).parts
        matches = [
            path for path in by_name.get(Path(name).name, []) if path.parts[-len(parts) :] == parts
        ]
        if not matches:
            raise EvgraphError(
                f"{listing}, line {number}: there is no file {name} under {root}. "
                "Pass --root with the folder that holds the corpus."
            )
        if len(matches) > 1:
            raise EvgraphError(
                f"{listing}, line {number}: {name} could be {matches[0]} or {matches[1]}. "
                "Pass --root with a folder that holds only one, or list it with its folder."
            )
        files += matches
    if not files:
        raise EvgraphError(f"{listing}: this list is empty. Give one file name a line.")
    return files
