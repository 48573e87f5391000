"""Whitelists of event types, and keeping only the mentions that they list."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from evgraph.document import Document, Mention
from evgraph.errors import EvgraphError
from evgraph.formats.core.input_file import InputFile
from evgraph.scoring.protocol import reduced

logger = logging.getLogger(__name__)

KBP_2016 = (
    "Conflict_Attack",
    "Conflict_Demonstrate",
    "Contact_Broadcast",
    "Contact_Contact",
    "Contact_Correspondence",
    "Contact_Meet",
    "Justice_Arrest-Jail",
    "Life_Die",
    "Life_Injure",
    "Manufacture_Artifact",
    "Movement_Transport-Artifact",
    "Movement_Transport-Person",
    "Personnel_Elect",
    "Personnel_End-Position",
    "Personnel_Start-Position",
    "Transaction_Transaction",
    "Transaction_Transfer-Money",
    "Transaction_Transfer-Ownership",
)


def named_types(names: str) -> tuple[str, ...]:
    """The types that a user means by `kbp2016`, a file of one a line, or a list with commas."""
    if reduced(names) == "kbp2016":
        return KBP_2016
    path = Path(names)
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110 (Path.exists can raise)
        entries = InputFile(path).text().splitlines()
    elif path.suffix.lower() in (".txt", ".list") or names.startswith(("/", "./", "../", "~")):
        raise EvgraphError(f"{names}: there is no such file of types. Check the path.")
    else:
        entries = names.split(",")
    types = tuple(dict.fromkeys(entry.strip() for entry in entries if entry.strip()))
    if not types:
        raise EvgraphError(
            f"{names!r} names no event type. "
            "Give kbp2016, a file with one type a line, or types with commas between."
        )
    return types


def keep_types(documents: Iterable[Document], types: Iterable[str]) -> Iterator[Document]:
    """Copies that hold only mentions of these types. Letter case and punctuation do not count."""
    wanted = {reduced(name) for name in types}
    seen: set[str | None] = set()
    for document in documents:
        if document.mentions is not None:
            seen.update(mention.type for mention in document.mentions)
            kept = [mention for mention in document.mentions if reduced(mention.type) in wanted]
            document = replace(document, mentions=_relinked(kept, document.mentions))
        yield document
    if seen and wanted.isdisjoint(map(reduced, seen)):
        found = ", ".join(sorted(name or "none" for name in seen)[:10])
        logger.warning("No mention has a listed type. The types found include: %s", found)


def _relinked(kept: list[Mention], mentions: list[Mention]) -> list[Mention]:
    """A link to a mention that is gone leads on to the nearest one that is kept."""
    kept_ids = {mention.id for mention in kept}
    gone = {mention.id: mention.antecedent for mention in mentions if mention.id not in kept_ids}

    def relinked(mention: Mention) -> Mention:
        antecedent, passed = mention.antecedent, set()
        while antecedent is not None and antecedent in gone and antecedent not in passed:
            passed.add(antecedent)
            antecedent = gone[antecedent]
        if not passed:
            return mention
        if antecedent is None or antecedent in gone:
            return replace(mention, antecedent=None, link_probability=None)
        return replace(mention, antecedent=antecedent)

    return [relinked(mention) for mention in kept]
