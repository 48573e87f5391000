"""Markup, broken words and styled case."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evgraph
from evgraph.text.normalise import normalised_pieces
from tests.dressing import FORMS, dress

STORY = (Path(__file__).parents[2] / "examples/story.txt").read_text(encoding="utf-8")


def cleaned(text, language="en"):
    return " ¶ ".join(piece.text for piece in normalised_pieces(text, language=language))


@pytest.mark.parametrize(
    ("found", "clean"),
    [
        ('A <a title="1 > 0" href=x>storm</a>, <b>h</b>itting us', "A storm, hitting us"),
        (
            "<h1>Dam bursts</h1><P>It\nRained.</P><td>a</td><td>b</td>",
            "Dam bursts ¶ It rained. ¶ a ¶ b",
        ),
        ("It<!-- <b>no</b> --> sank<script>a<b; die()</script><style>p{}</style>.", "It sank."),
        ("It sank<br>and <EVENT id=1>burned</EVENT>.", "It sank and burned."),
        ("&lt;p&gt;It&amp;nbsp;sank &amp;amp; burned&#46;&lt;/p&gt;", "It sank & burned."),
        ("It&nbspsank, ex&shy;ploded&#x2019;", "It sank, exploded'"),
        ("It sank<sup><a href=#n>[2]</a></sup> on the 4<sup>th</sup>", "It sank on the 4th"),
        (
            "## Dam bursts ##\nIt [sank](a_(b) 't') ![a fire](f.png)fast",
            "Dam bursts ¶ It sank fast",
        ),
        ("It ***sank***, __burned__, ~~fell~~ and `broke`", "It sank, burned, fell and broke"),
        ("**It *sank* fast**, [twice][1].\n\n[1]: https://example.org", "It sank fast, twice."),
        (
            "> It sank\n> and burned.\n\n- one fell\n- two rose",
            "It sank and burned. ¶ one fell ¶ two rose",
        ),
        ("| a | b |\n|---|---|\n| it sank | it fell |", "a ¶ b ¶ it sank ¶ it fell"),
        ("It [[Shipwreck|sank]] and [b]burned[/b] [url=x]fast[/url]", "It sank and burned fast"),
        (
            "It sank[1][2], fell [3], [4] and broke[a].[note 5] So[^b]",
            "It sank, fell and broke. So",
        ),
        (
            "It sank¹², fell† and broke*, then burned.4 So",
            "It sank, fell and broke, then burned. So",
        ),
        ("It ex-\nploded and col- \r\n lapsed", "It exploded and collapsed"),
        ("It ex\xad\nploded and col‐\nlapsed", "It exploded and collapsed"),
        ("It ex- ploded and col-\n\nlapsed", "It exploded and collapsed"),
        ("a well-\nknown 40-\nyear-old anti-\nNazi", "a well-known 40-year-old anti-Nazi"),
        ("the pre-\nand post-war years", "the pre- and post-war years"),
        (
            "It\u200bex\u200bploded,\u200bkilling\ufeff12\u200bmen.\u200eA\u200bfire",
            "It exploded, killing 12 men. A fire",
        ),
        ("\u2060".join("the area exploded"), "the area exploded"),
        ("It didn\x92t 𝐞𝐱𝐩𝐥𝐨𝐝𝐞\U000e0101", "It didn't explode"),
        ("Ferry Sinks Off Norway, WHO Says", "Ferry sinks off Norway, WHO says"),
        ("Ferry Sinks in a Storm", "Ferry sinks in a storm"),
        ("Fbi Didn'T Arrest Him", "FBI didn't arrest him"),
        (
            "FBI ARRESTS TWO MEN IN NEW YORK. THEY FLED.",
            "FBI arrests two men in New York. They fled.",
        ),
        ("A man was KILLED on Monday", "A man was killed on Monday"),
        ("FERRY SINKS IN STORM - Ten are missing", "Ferry sinks in storm - Ten are missing"),
    ],
)
def test_found_text_is_cleaned(found, clean):
    assert cleaned(found) == clean


@pytest.mark.parametrize(
    "text",
    [
        "They removed the <form> tag, since a < b and c > d.",
        "Write to <lee@example.org> or AT&T; ask for R&D.",
        'He said "[the] plan [sic] is [e]xtremely bad" in [2019].',
        "Call 2*3*4 on my_file_name, the `old' and the `new' way, f**k or f**k.",
        "It covers 10² km² since version 2.1 or Sept.11.",
        "US-CERT and NASA told The New York Times about SOAP.",
        "UPDATE: Police met Dr. Green at the White House.",
        "Barack Obama",
        "6:03 PM EST",
    ],
)
def test_prose_that_looks_like_markup_or_style_is_left(text):
    assert cleaned(text) == text


def test_chinese_loses_its_markup_too():
    found = '<p>警方<a href="/a">逮捕</a>了[司机](http://example.org)[1]，**三人**受伤。</p>'
    assert cleaned(found, "zh") == "警方逮捕了司机，三人受伤。"


@pytest.mark.parametrize("form", FORMS)
def test_a_story_keeps_its_mentions_at_their_true_offsets(form, news):
    text, starts, ends = dress(form, STORY)
    assert text != STORY
    wanted = {(starts[own.start], ends[own.end]) for own in news(STORY).mentions}
    assert {(own.start, own.end) for own in news(text).mentions} == wanted


@pytest.fixture(scope="module")
def news():
    return evgraph.load("en-news")


PARTS = [
    *"ab AB.-*_`[]()<>|#&;\n\r\xad\u200bßİ²",
    "<p>",
    "</b>",
    "&amp;",
    "](x)",
    "FIRE ",
    "[1]",
    "# ",
]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PARTS), max_size=30).map("".join))
def test_any_mixture_keeps_its_letters_in_place_and_order(text):
    last = 0
    for piece in normalised_pieces(text):
        for letter, start, end in zip(piece.text, piece.starts, piece.ends, strict=True):
            assert last <= start < end <= len(text)
            assert letter not in "abAB" or text[start:end].lower() == letter.lower()
            last = start
