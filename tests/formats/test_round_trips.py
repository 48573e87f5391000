"""Converting there and back loses no span, type or chain that the format can hold."""

import tempfile
from itertools import accumulate, combinations
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from evgraph.document import Document, Mention
from evgraph.formats import read, write
from tests.formats.samples import chains

WORDS = [
    "quit",
    "Zoé",
    "袭",
    "😀",
    "𠮷",
    ".",
    "(",
    ")",
    "|",
    "#",
    "_",
    "-",
    "*",
    "a=b",
    "&amp;",
    "\\s",
]
GAPS = [" ", " ", " ", "", "  ", "\n", "\r\n", "\n\n", "\t", "\xa0", "\x85", "\u2028"]
TYPES = [None, "Life_Die", "End-Position", "地震", "a(b)|c,d%20"]

seeded = settings(derandomize=True, max_examples=80, deadline=None, database=None)


@st.composite
def documents(draw, in_pieces=True):
    words = draw(st.lists(st.sampled_from(WORDS), max_size=10))
    parts = [part for word in words for part in (draw(st.sampled_from(GAPS)), word)]
    text, edges = "".join(parts), list(accumulate(map(len, parts)))
    text += draw(st.sampled_from(GAPS)) if words else ""
    mentions = []
    for _ in range(draw(st.integers(0, 5)) if words else 0):
        first = draw(st.integers(0, len(words) - 1))
        last = min(first + draw(st.integers(0, 3)), len(words) - 1)
        start, end = edges[2 * first], edges[2 * last + 1]
        mention = Mention(start, end, text[start:end], draw(st.sampled_from(TYPES)))
        mention.chain = draw(st.sampled_from([None, "a", "b", "c"]))
        if in_pieces and last - first > 1 and draw(st.booleans()):
            mention.pieces = ((start, edges[2 * first + 1]), (edges[2 * last], end))
            mention.text = f"{words[first]} {words[last]}"
        if draw(st.booleans()):
            mention.attributes["realis"] = "Generic"
        mentions.append(mention)
    return Document(text, mentions, id="d-1")


def brackets_suffice(document):
    return not any(
        b.start < a.end and (a.pieces or b.pieces or a.start < b.start < a.end < b.end)
        for chain in document.chains
        for a, b in combinations(chain, 2)
    )


def there_and_back(document, name):
    with tempfile.TemporaryDirectory() as folder:
        if name.endswith(".tbf"):
            Path(folder, f"{document.id}.txt").write_bytes(document.text.encode())
        write([document], Path(folder, name))
        (back,) = read(Path(folder, name))
    return back


@seeded
@given(documents(), st.sampled_from(["a.jsonl", "a.tbf", "d-1.ann"]))
def test_formats_with_character_offsets(document, name):
    back, keys = there_and_back(document, name), ("text", "type", "pieces", "attributes")
    assert (back.id, back.text, chains(back, *keys)) == (
        "d-1",
        document.text,
        chains(document, *keys),
    )


@seeded
@given(documents().filter(brackets_suffice))
def test_corefud(document):
    back, keys = there_and_back(document, "a.conllu"), ("text", "type", "pieces", "attributes")
    for mention in back.mentions:
        assert mention.attributes.pop("entity_type") == "event"
    assert (back.id, back.text, chains(back, *keys)) == (
        "d-1",
        document.text,
        chains(document, *keys),
    )


@seeded
@given(documents(in_pieces=False).filter(brackets_suffice))
def test_conll_which_has_no_white_space_and_one_mention_a_span(document):
    def squeezed(version):
        def place(offset):
            return len("".join(version.text[:offset].split()))

        spans = [sorted((place(m.start), place(m.end)) for m in chain) for chain in version.chains]
        return "".join(version.text.split()), sorted(spans)

    document.mentions = list(
        {(mention.start, mention.end): mention for mention in document.mentions}.values()
    )
    assert squeezed(there_and_back(document, "a.conll")) == squeezed(document)
