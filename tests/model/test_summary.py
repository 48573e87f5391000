"""Each problem is planted in clean data, and must be the only one named."""

from dataclasses import replace

import pytest

import evgraph
from evgraph import Document, Mention
from evgraph.document import GoldParse
from evgraph.model.summary import summarise

TEXT = "They attacked the old town by the river at dawn in a raid."
ATTACKED, RAID = Mention(5, 13, type="Attack", chain="1"), Mention(53, 57, type="Attack", chain="1")


def clean(numbers):
    return [Document(f"{TEXT[:-1]} on day {n}.", [ATTACKED, RAID], id=str(n)) for n in numbers]


TRAIN, DEV = clean(range(10)), clean(range(10, 60))


def problems(train=TRAIN, dev=DEV, test=(), **options):
    return [line for line in summarise(train, dev, test, **options) if line.startswith("Problem")]


def changed(documents, **fields):
    return [
        replace(own, mentions=[replace(m, **fields) for m in own.mentions]) for own in documents
    ]


def planted(mention, times=3):
    return [replace(own, mentions=[*own.mentions, mention]) for own in TRAIN[:times]] + TRAIN[
        times:
    ]


def test_clean_data_gets_its_counts():
    assert summarise(TRAIN, DEV) == [
        "train: 10 documents, 20 mentions, 10 chains of two or more",
        "dev: 50 documents, 100 mentions, 50 chains of two or more",
        "Types in train: Attack 20",
        "No problems found.",
    ]
    assert problems(changed(TRAIN, type=None), changed(DEV, type=None)) == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"type": None}, "3 mentions with no type ('town' at 22 in train/0, "),
        ({"chain": None}, "3 mentions with no chain"),
        ({"end": 25}, "cutting a word ('tow' at 22"),
        ({"start": 23}, "cutting a word ('own' at 23"),
        ({"end": 27}, "white space at an edge ('town '"),
        ({"start": 5, "end": 13}, "repeating another's span and type ('attacked'"),
        ({"start": 5, "end": 17}, "overlapping another ('attacked the'"),
        ({"end": 39, "pieces": ((22, 26), (34, 39))}, "in pieces"),
        ({"start": 14, "end": 42}, "too long to be found"),
        ({"type": "at-tack"}, "several ways ('at-tack' in train/0 for 'Attack')"),
        ({"type": "Die"}, "too few to learn ('Die' in train/0)"),
    ],
)
def test_a_flawed_mention(fields, expected):
    [line] = problems(planted(replace(Mention(22, 26, type="Attack", chain="2"), **fields)))
    assert expected in line


def test_second_types():
    [line] = problems(planted(replace(RAID, type="Die", chain="2"), times=10))
    assert "10 mentions giving a span a second type ('raid' at 53" in line
    [line] = problems(planted(Mention(22, 26, type="Die", chain="1"), times=10))
    assert "10 chains of mixed types ('town' at 22" in line


def test_what_is_usual_or_allowed_is_no_problem():
    long = Mention(5, 42, type="Attack", chain="2")
    assert summarise(planted(long, times=1), DEV)[-2:] == [
        "Few enough to leave: 1 mention overlapping another; 1 mention too long to be found",
        "No problems found.",
    ]
    assert len(problems(planted(long))) == 2
    assert len(problems(planted(long), longest_span=8)) == 1
    assert problems(planted(long), triggers=False) == []
    chinese = Document("昨天发生地震。", [Mention(4, 6, type="Attack", chain="1")])
    split = GoldParse(((0, 3), (3, 7)), (0,))
    tokenised = Document("airraid", [Mention(3, 7, type="Attack", chain="1")], gold_parse=split)
    assert problems([*TRAIN, chinese, tokenised]) == []


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"dev": []}, "there is no dev set"),
        ({"dev": DEV[:4]}, "dev has only 8 mentions"),
        ({"train": changed(TRAIN, chain=None)}, "train has no chains"),
        (
            {"dev": [replace(d, mentions=[ATTACKED, replace(RAID, chain="2")]) for d in DEV]},
            "dev has no chains",
        ),
        (
            {"dev": changed(DEV, type="Die")},
            "train lacks, and so the model will too ('Die' in dev/10)",
        ),
        ({"train": [*TRAIN, Document("Hello.")]}, "1 document with no annotations (train/#11)"),
        ({"test": [Document("Hi.", [], id="\x1b[2J")]}, r"no mentions (test/'\x1b[2J')"),
        ({"test": [replace(TRAIN[0], skeleton=True)]}, "with no text (test/0)"),
        ({"train": [*TRAIN, replace(TRAIN[3], id="copy")]}, "one set (train/3 = train/copy)"),
        ({"test": [replace(DEV[0], text=DEV[0].text.upper() + " More.")]}, "(dev/10 = test/10)"),
    ],
)
def test_a_flawed_set(parts, expected):
    [line] = problems(**parts)
    assert expected in line


def test_nothing_at_all():
    assert "train has no mentions" in problems([], [])[0]


def test_casie_gets_a_few_lines_that_name_its_known_faults(corpora):
    parts = (list(evgraph.read(corpora / "casie" / part)) for part in ("train", "dev", "test"))
    lines = summarise(*parts)
    assert len(lines) <= 8
    assert "11 chains of mixed types" in lines[4]
    assert any("(train/2663 = test/891)" in line for line in lines)
