import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgraph.text.normalise import LONGEST_PIECE, normalised_pieces

HEADLINE = "Bridge closes after crash"
FIRST = (
    "A lorry hit the old bridge on Monday, and Mayor Ana Ruiz said that the town's engineers "
    'would "take no chances" with it. Repairs begin in March.'
)
SECOND = "Nobody was hurt in the crash, Police Chief Tom Ode told reporters on Tuesday."
CLEAN = f"{HEADLINE}\n\n{FIRST}\n\n{SECOND}\n"


def texts(text, regions=None):
    return [piece.text for piece in normalised_pieces(text, regions)]


def wrapped(width):
    return "\n\n".join(textwrap.fill(part, width) for part in (HEADLINE, FIRST, SECOND))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace(" ", "  "),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("'", "’").replace('"take', "“take").replace('"', "”"),
        CLEAN.replace("bridge", "bri\xaddge").replace("Monday", "Mon\u200bday"),
        CLEAN.replace("Repairs", "🚧 Repairs").replace("\n\n", " \n\t\n\n   "),
        CLEAN.replace("crash\n\n", "crash\n"),
        *(wrapped(width) for width in (40, 55, 72)),
        wrapped(60).replace("\n", "\r\n"),
    ],
)
def test_rough_text_gives_the_clean_paragraphs(text):
    assert texts(text) == [HEADLINE, FIRST, SECOND]


def test_spaced_out_tokens_are_closed_up():
    spaced = "The U . S . agency 's 5 . 9 quake ( a big one ) cost $ 2 million , it said ."
    assert texts(spaced) == ["The U.S. agency's 5.9 quake (a big one) cost $2 million, it said."]


def test_a_composed_letter_keeps_its_accent_in_the_span():
    (piece,) = normalised_pieces("a cafe\u0301 ﬁre")
    assert piece.text == "a café fire"
    assert (piece.starts[5], piece.ends[5]) == (5, 7)


def test_only_regions_are_kept_and_each_once():
    assert texts("One. Two. Three.", ((10, 16), (0, 4), (2, 4))) == ["One.", "Three."]
    assert texts("One.", ()) == []


@pytest.mark.parametrize("unit", ["Prices rose again. ", "word ", "x"])
def test_long_paragraphs_are_cut_without_loss(unit):
    text = unit * (3 * LONGEST_PIECE // len(unit))
    pieces = texts(text)
    assert max(map(len, pieces)) <= LONGEST_PIECE
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
    assert all(piece.endswith(unit.strip()) for piece in pieces)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab5 .,'($\n\r\t\xa0\ufeff’😀\u2029"))
def test_offsets_point_at_the_same_letters_in_order(text):
    found = [
        (letter, int(start), int(end))
        for piece in normalised_pieces(text)
        for letter, start, end in zip(piece.text, piece.starts, piece.ends, strict=True)
        if letter.isalnum()
    ]
    assert found == [(sign, at, at + 1) for at, sign in enumerate(text) if sign.isalnum()]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_emoji_of_every_kind_are_dropped(language):
    def cleaned(text):
        return [piece.text for piece in normalised_pieces(text, language=language)]

    scotland = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    marked = [f"{symbol}\ufe0f" for symbol in "‼⁉ℹ▶↗↩⤴Ⓜ▪◻⌨⏏〰㊗©®™"]
    for emoji in [*marked, "⏰", "⌚", "👩🏽\u200d🚒", "🇫🇷", scotland]:
        assert cleaned(f"a fire{emoji} after {emoji} it{emoji}") == ["a fire after it"], emoji
    assert cleaned("1\ufe0f\u20e3 fire at Acme™") == ["1 fire at Acme™"]
