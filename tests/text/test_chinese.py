import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgraph.text.normalise import LONGEST_PIECE, normalised_pieces

HEADLINE = "大桥因事故封闭"
FIRST = "周一18:50，一辆货车（载重12.5吨）撞上老桥，损失约1,200万元。"
FIRST += "市长说：“我们不会冒险！”维修将于3月开始。"
SECOND = "据GPS记录，货车当时没有超速；警方周二表示，事故没有造成人员伤亡，司机已被带走。"
CLEAN = f"{HEADLINE}\n\n{FIRST}\n\n{SECOND}\n"
SENTENCES = [
    HEADLINE,
    "周一18:50，一辆货车（载重12.5吨）撞上老桥，损失约1,200万元。",
    "市长说：“我们不会冒险！",
    "维修将于3月开始。",
    SECOND,
]
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def texts(text):
    return [piece.text for piece in normalised_pieces(text, language="zh")]


def wrapped(width, measure=len):
    lines = []
    for paragraph in CLEAN.split("\n"):
        lines.append("")
        for unit in re.findall("[A-Z]+|.", paragraph):
            if measure(lines[-1] + unit) > width:
                lines.append("")
            lines[-1] += unit
    return "\n".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n\n", "\r\n\u3000\u3000"),
        CLEAN.translate(FULL_WIDTH),
        CLEAN.translate(str.maketrans("，；：！（）“”。", ',;:!()"".')),
        CLEAN.translate(str.maketrans("“”", "「」")),
        CLEAN.replace("，", ",  ").replace("货车", "\xa0货车\u3000").replace("GPS", " GPS "),
        CLEAN.replace("老桥", "老\u200b桥🚧\ufe0f").replace("维修", "😀 维修"),
        CLEAN.replace("大", "\u2f24").replace("人", "\u2f08"),
    ],
)
def test_rough_text_gives_the_clean_sentences(text):
    assert texts(text) == SENTENCES


def test_a_wrap_may_fall_anywhere():
    for width in range(12, 50):
        assert texts(wrapped(width)) == SENTENCES, width
        in_columns = wrapped(2 * width, lambda line: len(line.encode("gbk")))
        assert texts(in_columns.replace("\n", "\r\n")) == SENTENCES, width


def test_latin_words_and_addresses_are_left_alone():
    text = "Tom Lee在http://example.org/a.html上发表了看法。"
    assert texts(text) == [text]
    assert texts("昨天发表看法的是Tom\nLee先生。") == ["昨天发表看法的是Tom Lee先生。"]


def test_an_indent_starts_a_paragraph_even_after_a_full_line():
    assert texts("某地一座大桥因事故封闭\n\u3000\u3000维修将于三月开始。") == [
        "某地一座大桥因事故封闭",
        "维修将于三月开始。",
    ]


@pytest.mark.parametrize("unit", ["价格再次上涨。", "价格上涨，股市下跌；", "价格再次上涨，", "涨"])
def test_long_paragraphs_are_cut_without_loss(unit):
    text = unit * (3 * LONGEST_PIECE // len(unit))
    pieces = texts(text)
    assert max(map(len, pieces)) <= LONGEST_PIECE
    assert "".join(pieces) == text
    assert all(piece.endswith(unit) for piece in pieces)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("火灾ab5 .,，。！'\"”（)\n\r\u3000\ufeff😀"))
def test_offsets_point_at_the_same_characters_in_order(text):
    found = [
        (character, int(start), int(end))
        for piece in normalised_pieces(text, language="zh")
        for character, start, end in zip(piece.text, piece.starts, piece.ends, strict=True)
        if character.isalnum()
    ]
    assert found == [(sign, at, at + 1) for at, sign in enumerate(text) if sign.isalnum()]


def test_a_short_line_that_plainly_breaks_off_is_joined():
    text = "本报讯（记者\n小林）警方表示：\n夜里，\n一辆货车在公路上侧翻，车牌为A\nB123。"
    assert texts(text) == [text.replace("\n", "")]
