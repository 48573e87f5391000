"""A review, driven in a browser."""

import pytest

import evgraph
from tests.review.reviewing import serving
from tests.view.conftest import browser  # noqa: F401
from tests.view.test_report import mark, opened, selected, words_of


@pytest.fixture
def page(browser, desk):  # noqa: F811
    with serving(desk) as server, browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(server.address)
        page.wait_for_selector("#rows td")
        yield page
    assert not faults


def told(page, words):
    page.locator("#status", has_text=words).wait_for()


def article(page, number):
    page.evaluate(f"location.hash = '{number}'")
    opened(page, number - 1)


def test_an_article_is_corrected_by_keys_and_by_mouse(page, store):
    article(page, 1)
    mark(page, "destroyed").click()
    page.wait_for_selector(".terms")
    page.keyboard.press("x")
    told(page, "Saved: “destroyed” is not an event")
    assert "destroyed" not in words_of(page, "#text .mark")
    page.keyboard.press("z")
    told(page, "Undone")
    assert selected(page) == "destroyed"

    page.keyboard.press("t")
    page.keyboard.type("<b>ruin\n")
    told(page, "of type <b>ruin")
    page.get_by_label("status").get_by_text("uncertain").click()
    told(page, "is uncertain")
    for key in ("w", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "3"):
        page.keyboard.press(key)
    told(page, "is “the top floor”")
    page.keyboard.press("s")
    mark(page, "blaze").click()
    page.keyboard.press("Enter")
    told(page, "are the same event")
    assert "blaze" in words_of(page, "#text .mark.changed")

    page.keyboard.press("Escape")
    box = mark(page, "blaze").bounding_box()
    page.mouse.dblclick(box["x"] - 15, box["y"] + box["height"] / 2)
    page.get_by_role("button", name="Add as an event").click()
    told(page, "“The” is an event")
    page.keyboard.press("k")
    told(page, "is checked")

    document = next(evgraph.read(store))
    found = {mention.text: mention for mention in document.mentions}
    ruin = found["destroyed"]
    assert (ruin.type, ruin.attributes["status"]) == ("<b>ruin", "uncertain")
    assert ("place", "the top floor") in [(one.role, one.text) for one in ruin.arguments]
    assert ruin.chain == found["blaze"].chain
    assert document.mentions_checked and "The" in found


def test_the_table_is_edited_verified_merged_and_split(page, store):
    page.locator("[data-cell=killed]").first.click()
    page.get_by_label("killed").fill("many")
    page.keyboard.press("Enter")
    told(page, "Not saved. killed is a whole number")
    page.get_by_label("killed").fill("9")
    page.keyboard.press("Enter")
    told(page, "is 9")
    assert words_of(page, "#rows td.changed") == ["9"]
    page.keyboard.press("v")
    told(page, "is verified")
    page.keyboard.press("m")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    told(page, "are one incident")
    page.get_by_text("Split…").click()
    page.get_by_label("wire-2").check()
    page.get_by_text("Make these a row").click()
    told(page, "1 article split off")
    table = evgraph.incidents(store=store)
    assert (table[0].killed, table[0].documents) == (9, 4)
    assert ["wire-2"] in [row.sources for row in table]


def test_keys_that_are_pressed_while_saving_act_on_what_follows(page, store):
    article(page, 1)
    mark(page, "killed").click()
    for key in ("r", "ArrowRight", "x", "ArrowRight", "t", *"kiln", "Enter"):
        page.keyboard.press(key)
    told(page, "“fire” is an event of type kiln")
    document = next(evgraph.read(store))
    stated = [(document.text[slice(*one.span)], one.type) for one in document.corrections]
    assert stated == [("killed", "death"), ("injured", None), ("fire", "kiln")]


def test_a_stale_tab_saves_nothing_and_catches_up(page, desk):
    article(page, 1)
    mark(page, "destroyed").click()
    desk.correct(1, 0, "in another tab", checked=True)
    page.keyboard.press("x")
    told(page, "Not saved")
    assert page.is_checked("#checked") and selected(page) == "destroyed"


def test_an_uncertain_decision_is_offered_first(page):
    question = page.locator("#doubts button > span").first.evaluate("at => at.firstChild.data")
    page.keyboard.press("u")
    told(page, question)
    assert page.locator("#inspector .controls").count() == 1
