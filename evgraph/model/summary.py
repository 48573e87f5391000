"""A few lines on the data before training: what it holds, and what is wrong with it."""

import reprlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from evgraph.document import Document
from evgraph.model.flaws import Flaw, flaws_of
from evgraph.model.repeats import repeats
from evgraph.scoring.protocol import reduced
from evgraph.wording import counted

Parts = Mapping[str, Sequence[Document]]

_FEW_OF_A_TYPE = 10
_FEW_DEV_MENTIONS = 100
_TYPES_SHOWN = 20
_EXAMPLES = 3
# Careful annotation has these too, so they are only counted unless they are this common.
_USUAL = {Flaw.DOUBLE_TAG, Flaw.OVERLAP, Flaw.PIECES, Flaw.LONG, Flaw.MIXED_CHAIN}
_USUAL_SHARE = 0.02


def summarise(
    train: Sequence[Document],
    dev: Sequence[Document] = (),
    test: Sequence[Document] = (),
    *,
    longest_span: int = 6,
    triggers: bool = True,
) -> list[str]:
    """Counts, then a line for each problem, with where it is and what to do.

    Args:
        longest_span: The most tokens that the model can take as one mention.
        triggers: False if mentions are whole phrases, which are long and nest by nature.
    """
    given = {"train": train, "dev": dev, "test": test}
    parts = {
        part: _named(documents, part)
        for part, documents in given.items()
        if documents or part == "train"
    }
    counts, problems = _flaw_lines(parts, longest_span, triggers)
    problems = [*_of_sets(parts), *_of_types(parts), *_of_repeats(parts), *problems]
    return [
        *(_size(part, documents) for part, documents in parts.items()),
        *_type_counts(parts["train"]),
        *counts,
        *([f"Problem: {problem}" for problem in problems] or ["No problems found."]),
    ]


def _named(documents: Sequence[Document], part: str) -> list[Document]:
    """Copies whose ids say where they are."""
    return [
        replace(document, id=f"{part}/{_printable(document.id or f'#{number}')}")
        for number, document in enumerate(documents, 1)
    ]


def _size(part: str, documents: Sequence[Document]) -> str:
    return (
        f"{part}: {counted(len(documents), 'document')}, "
        f"{counted(_mentions(documents), 'mention')}, "
        f"{counted(_chains(documents), 'chain')} of two or more"
    )


def _type_counts(train: Sequence[Document]) -> Iterator[str]:
    counts = Counter(
        mention.type for document in train for mention in document.mentions or [] if mention.type
    )
    if counts:
        entries = [f"{_printable(name)} {count:,}" for name, count in counts.most_common()]
        yield f"Types in train: {_listed(entries, _TYPES_SHOWN)}"


def _of_sets(parts: Parts) -> Iterator[str]:
    documents = [document for part in parts.values() for document in part]
    for kind, found, remedy in (
        (
            "with no annotations",
            [document for document in documents if document.mentions is None],
            "Annotate each, or leave it out.",
        ),
        (
            "with no text",
            [document for document in documents if document.skeleton],
            "Say where the texts are with --sources.",
        ),
        (
            "with no mentions",
            [document for document in documents if document.mentions == []],
            "Each counts as having no events, so leave out any that is not annotated yet.",
        ),
    ):
        if found:
            names = _listed([str(document.id) for document in found])
            yield f"{counted(len(found), 'document')} {kind} ({names}). {remedy}"
    if not _mentions(parts["train"]):
        yield "train has no mentions, so there is nothing to learn. Annotate some."
    elif not _chains(parts["train"]):
        yield "train has no chains, so the model will link nothing. Link mentions of one event."
    if "dev" not in parts:
        yield (
            "there is no dev set, so the epoch and thresholds are not tuned. "
            "Hold out a tenth of the documents, and pass them as --dev."
        )
    elif (count := _mentions(parts["dev"])) < _FEW_DEV_MENTIONS:
        yield (
            f"dev has only {counted(count, 'mention')}, so tuning and its scores will be noisy. "
            f"Aim for {_FEW_DEV_MENTIONS} or more."
        )
    elif _chains(parts["train"]) and not _chains(parts["dev"]):
        yield "dev has no chains, so tuning will discourage all links. Annotate chains there too."


def _of_types(parts: Parts) -> Iterator[str]:
    # The document of each mention, by its type as the scorer compares them, then by spelling.
    places: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for document in (document for part in parts.values() for document in part):
        for mention in document.mentions or []:
            if mention.type:
                places[reduced(mention.type)][mention.type].append(str(document.id))
    spelt, rare, unseen = [], [], []
    for spellings in places.values():
        usual, *others = sorted(spellings, key=lambda name: -len(spellings[name]))
        spelt += [f"{other!r} in {spellings[other][0]} for {usual!r}" for other in others]
        found = [place for where in spellings.values() for place in where]
        in_train = [place for place in found if place.startswith("train/")]
        if not in_train:
            unseen.append(f"{usual!r} in {found[0]}")
        elif len(in_train) < _FEW_OF_A_TYPE:
            rare.append(f"{usual!r} in {in_train[0]}")
    if spelt:
        yield f"types are spelt in several ways ({_listed(spelt)}). Keep one spelling of each."
    if rare:
        yield (
            f"{counted(len(rare), 'type')} with under {_FEW_OF_A_TYPE} mentions in train, too few "
            f"to learn ({_listed(rare)}). Annotate more, or merge types."
        )
    if unseen:
        yield (
            f"{counted(len(unseen), 'type')} that train lacks, and so the model will too "
            f"({_listed(unseen)}). Check the spelling, or move examples to train."
        )


def _of_repeats(parts: Parts) -> Iterator[str]:
    within, across = repeats(parts)
    for pairs, kind, remedy in (
        (across, "wholly or mostly in two sets, which flatters the scores", "Keep each in one."),
        (within, "repeated in one set", "Keep one copy."),
    ):
        if pairs:
            names = _listed([f"{first.id} = {second.id}" for first, second in pairs])
            yield f"{counted(len(pairs), 'annotated text')} {kind} ({names}). {remedy}"


def _flaw_lines(parts: Parts, longest_span: int, triggers: bool) -> tuple[list[str], list[str]]:
    """A line that counts the harmless flaws, if there are any, and a line for each other one."""
    documents = [document for part in parts.values() for document in part]
    found: dict[Flaw, list[str]] = {flaw: [] for flaw in Flaw}
    for document in documents:
        for flaw, mention in flaws_of(document, longest_span):
            words = reprlib.repr(document.text[mention.start : mention.end])
            found[flaw].append(f"{words} at {mention.start} in {document.id}")
    total = _mentions(documents)
    if not triggers:
        del found[Flaw.OVERLAP], found[Flaw.LONG]
    if not _chains(parts["train"]):
        del found[Flaw.NO_CHAIN]  # said already
    if len(found[Flaw.NO_TYPE]) == total:
        del found[Flaw.NO_TYPE]  # a corpus need not have types
    counts, problems = [], []
    for flaw, examples in found.items():
        label = f"{counted(len(examples), flaw.noun)} {flaw.description}"
        if flaw in _USUAL and 0 < len(examples) < _USUAL_SHARE * total:
            counts.append(label)
        elif examples:
            problems.append(f"{label} ({_listed(examples, 2)}). {flaw.remedy}")
    return [f"Few enough to leave: {'; '.join(counts)}"] if counts else [], problems


def _mentions(documents: Sequence[Document]) -> int:
    return sum(len(document.mentions or []) for document in documents)


def _chains(documents: Sequence[Document]) -> int:
    return sum(len(chain) > 1 for document in documents for chain in document.chains)


def _listed(entries: Sequence[str], most: int = _EXAMPLES) -> str:
    more = f" and {len(entries) - most:,} more" if len(entries) > most else ""
    return ", ".join(entries[:most]) + more


def _printable(label: str) -> str:
    return label if label.isprintable() else repr(label)
