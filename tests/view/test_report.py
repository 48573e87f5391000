"""The report, driven in a browser."""

import logging
from dataclasses import replace

import pytest

import evgraph
from evgraph import Document, Mention
from evgraph.view import report
from evgraph.view.report import open_report, write_report
from tests.invented import corpus, marked, trained
from tests.view import analyses
from tests.view.analyses import HOSTILE, STORY


@pytest.fixture
def show(visit, tmp_path):
    def show(results, width=1400, **options):
        write_report(results, tmp_path / "report.html", **options)
        return visit(tmp_path / "report.html", width)

    return show


def mark(page, words):
    return page.locator("#text").get_by_text(words, exact=True)


def words_of(page, selector):
    return [" ".join(own.split()) for own in page.locator(selector).all_inner_texts()]


def with_graph(page, words):
    mark(page, words).first.click()
    page.click("#raw summary")


def selected(page):
    return page.locator("#inspector h2").inner_text()


def opened(page, place):
    page.wait_for_selector(f'body[data-document="{place}"]')


def test_mentions_are_marked_by_chain_in_colour_and_by_number(show):
    page = show(analyses.joint())
    assert page.text_content("#text") == STORY
    assert words_of(page, "#text .mark") == ["attacked", "raid", "attack"]
    looks = page.locator("#text .mark").evaluate_all(
        "all => all.map(own => [getComputedStyle(own).backgroundColor, own.dataset.label ?? ''])"
    )
    assert looks[0] == looks[1]
    assert looks[1][0] != looks[2][0]
    assert [label for _, label in looks] == ["1", "1", ""]
    assert words_of(page, "#sidebar li") == ["1 attacked, raid Attack 2"]


def test_a_click_shows_the_distributions_the_graph_and_the_reasons(show):
    page = show(analyses.joint())
    with_graph(page, "raid")
    assert words_of(page, "[data-beliefs=Subtype] .belief") == ["Attack 0.80", "no event 0.20"]
    assert words_of(page, "[data-beliefs=Anaphoricity] .belief") == ["anaphoric 0.60", "new 0.40"]
    assert words_of(page, "[data-beliefs=Antecedent] .belief") == ["attacked 0.60", "new 0.40"]
    assert page.locator(".graph .words").all_text_contents() == ["attacked", "raid", "attack"]
    assert page.locator(".graph .box").count() == 9
    assert page.locator("#arc path").count() == 1
    assert words_of(page, ".term .figure") == ["+∞", "−0.50", "+∞"]

    page.get_by_role("button", name="Event", exact=True).click()
    assert words_of(page, ".term")[0] == "word=raid +2.00"
    page.get_by_text("8 weaker reasons").click()
    *parts, whole = map(float, words_of(page, "div.term .figure"))
    assert whole == pytest.approx(sum(2 / n for n in range(1, 16)), abs=0.005)
    assert sum(parts) == pytest.approx(whole, abs=0.03)

    page.locator("[data-beliefs=Antecedent] button").click()
    assert selected(page) == "attacked"


def test_a_further_task_shows_its_beliefs_and_its_factors(show):
    page = show(analyses.with_realis())
    with_graph(page, "raid")
    shown = words_of(page, "[data-beliefs=realis] .belief")
    assert shown == ["actual 0.60", "generic 0.30", "none 0.10"]
    assert page.locator(".graph .box").count() == 11
    assert "same_realis" in page.inner_text(".legend")


def test_links_with_a_variable_each_are_not_shown_as_one_distribution(show):
    page = show(analyses.pairwise())
    with_graph(page, "attack")
    assert words_of(page, "[data-beliefs=Antecedent] .belief") == ["attacked 0.80", "raid 0.80"]
    assert page.locator(".graph .box").count() == 3
    assert "transitivity" in page.inner_text(".legend")


def test_near_misses_are_shown_on_request(show):
    page = show(analyses.joint())
    page.get_by_label("Near misses").check()
    mark(page, "plan").click()
    assert "Near miss Probability 0.20" in words_of(page, ".facts")[0]
    page.keyboard.press("Escape")
    page.keyboard.press("n")
    assert mark(page, "plan").count() == 0
    assert page.text_content("#text") == STORY


def test_the_keyboard_reaches_mentions_chains_and_documents(show):
    page = show([marked("[a|X|1] [b|X|2] [c|X|1]"), marked("[d|X|1]", id="second")])
    for _ in range(8):
        if not page.evaluate("document.activeElement.matches('.mark')"):
            page.keyboard.press("Tab")
    keys = {"Enter": "a", "Shift+ArrowRight": "c", "ArrowLeft": "b"}
    for key, expected in keys.items():
        page.keyboard.press(key)
        assert selected(page) == page.evaluate("document.activeElement.textContent") == expected
    page.keyboard.press("]")
    opened(page, 1)
    assert page.text_content("#text") == "d"
    page.reload()
    opened(page, 1)
    page.get_by_label("Document", exact=True).select_option(index=0)
    opened(page, 0)


def test_overlapping_and_broken_mentions_keep_the_text_and_can_each_be_selected(show):
    text = "𠮷野家发生地震后宣布停业\r\n整顿"
    spans = [(3, 7), (5, 7), (5, 7), (6, 10)]
    mentions = [Mention(*span, type=f"T{n}") for n, span in enumerate(spans)]
    mentions.append(Mention(10, 16, pieces=((10, 12), (14, 16)), type="T4"))
    page = show(Document(text, mentions, language="zh"))
    assert page.text_content("#text") == text
    assert page.get_attribute("#text", "lang") == "zh"
    covered = ["".join(page.locator(f'[data-mark="{n}"]').all_text_contents()) for n in range(5)]
    assert covered == ["发生地震", "地震", "地震", "震后宣布", "停业整顿"]
    types = []
    for _ in range(4):
        page.locator('[data-mark="3"]').first.click()
        types.append(page.inner_text(".facts b"))
    assert types == ["T3", "T2", "T1", "T0"]


def test_a_users_text_stays_text(show):
    text = f"{HOSTILE}1 <!-- {HOSTILE}2 \x00\ud800 $styles plan attack"
    analysis = analyses.joint(
        text, (f"{HOSTILE}1", f"{HOSTILE}2", "plan", "attack"), HOSTILE, HOSTILE
    )
    analysis.document.id = HOSTILE
    page = show(analysis, title=f"</title>{HOSTILE}")
    assert page.evaluate("Array.from(text.textContent, own => own.codePointAt(0))") == [
        *map(ord, text)
    ]
    assert page.title().endswith(f"</title>{HOSTILE} · evgraph")
    mark(page, f"{HOSTILE}2").click()
    page.get_by_role("button", name="Event", exact=True).click()
    assert selected(page) == f"{HOSTILE}2"
    for place in ("#summary", "#sidebar", ".facts", ".beliefs", ".terms"):
        assert HOSTILE in page.text_content(place)
    assert page.locator("#text b, h1 b, #sidebar b, .terms b").count() == 0


def test_errors_are_sorted_counted_and_marked_where_pruning_lost_them(show):
    gold = marked(
        "😀 Rebels [attacked|Attack|a] Oslo. The [raid|Attack|a] [ended|End|c]. "
        "A [plan|Plan|d] failed, and the attack was over."
    )
    page = show([analyses.joint(), marked("a")], gold=[gold, marked("[a|X|1]")])
    assert words_of(page, "[data-class=erroneous] summary") == ["Erroneous trigger 1 / 1"]
    assert words_of(page, "[data-class=missing] summary") == [
        "Missing trigger 1 in all lost to pruning 2 / 3"
    ]
    page.keyboard.press("e")
    assert selected(page) == "ended"
    assert "Lost to pruning: not in the lexicon" in page.inner_text(".mistake")
    page.keyboard.press("e")
    page.click("#raw summary")
    assert words_of(page, "[data-beliefs=Subtype] .belief") == ["Attack 0.20", "no event 0.80"]
    assert "pruning" not in page.inner_text(".mistake")
    page.click("[data-class=missing] summary")
    page.click("[data-class=missing] .onward")
    opened(page, 1)
    for key, place, count in (("e", 0, 1), ("e", 0, 2), ("e", 1, 3), ("Shift+E", 0, 2)):
        page.keyboard.press(key)
        page.get_by_text(f"Missing trigger: {count} of 3").wait_for()
        opened(page, place)
    assert page.evaluate("document.activeElement.textContent") == "plan"


def test_a_search_finds_words_and_mentions_in_all_documents(show):
    other = marked("Café raided\n[Thieves|Theft|1] struck.", id="second", date="2024-03-04")
    page = show([analyses.joint(), other])
    page.keyboard.press("/")
    page.get_by_text("2 of 2 documents").wait_for()
    assert words_of(page, "#hits > li > p")[1] == "Café raided 2024-03-04 · second"
    page.keyboard.type("CAFE raid")
    page.get_by_text("1 of 2 documents").wait_for()
    assert words_of(page, "#hits mark") == ["Café", "raid"]
    page.fill("[name=q]", "")
    page.select_option("[name=type]", "Attack")
    page.fill("[name=most]", "0.85")
    page.reload()
    page.wait_for_selector("#hits mark")
    assert words_of(page, "#hits mark") == ["raid", "attack"]
    page.click("#hits mark")
    opened(page, 0)
    assert selected(page) == "raid"
    page.go_back()
    page.wait_for_selector("#hits mark")


def test_a_doubtful_link_looks_so(show):
    analysis = analyses.joint()
    analysis.document.mentions[1].link_probability = 0.55
    assert mark(show(analysis), "raid").get_attribute("data-label") == "1?"


def test_documents_with_nothing_to_show_say_so(show, visit, tmp_path):
    assert "not annotated" in show(Document("")).inner_text("#summary")
    write_report([], tmp_path / "none.html")
    assert (
        visit(tmp_path / "none.html", ready="#notes").inner_text("#notes")
        == "There are no documents."
    )


def test_a_narrow_screen_shows_the_selection_without_sideways_scrolling(show):
    page = show([analyses.joint(), Document("", id="long name " * 20)], width=360)
    mark(page, "raid").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    text, detail = mark(page, "raid").bounding_box(), page.locator("#inspector").bounding_box()
    assert 0 < text["y"] < detail["y"] < 500


def test_a_notebook_and_its_reports_leave_each_other_alone(visit, tmp_path):
    cells = [marked(f"[{words}|X|1] </iframe>")._repr_html_() for words in ("one", "two")]
    notebook = f"<style>.mark {{ display: none }}</style><p id='text'>mine</p>{''.join(cells)}"
    (tmp_path / "notebook.html").write_text(f"<meta charset='utf-8'>{notebook}", encoding="utf-8")
    page = visit(tmp_path / "notebook.html", ready="iframe")
    first, second = (page.frame_locator("iframe").nth(n) for n in range(2))
    mark(second, "two").click()
    assert selected(second) == "two"
    assert first.locator("#text").text_content() == "one </iframe>"
    assert first.locator("#inspector h2").count() == 0
    assert page.evaluate("getComputedStyle(text).whiteSpace") == "normal"


def test_a_models_output_brings_its_workings(show):
    found = trained()(corpus(1, seed=5)[0].text)
    linked = next(own for own in found.mentions if own.antecedent)
    page = show(found)
    with_graph(page, linked.text)
    assert f"probability is {linked.link_probability:.2f}" in page.inner_text(".verdict")
    assert f"Link {linked.link_probability:.2f}" in words_of(page, ".facts")[0]
    assert words_of(page, ".beliefs h3") == ["SUBTYPE", "ANAPHORICITY", "ANTECEDENT"]
    assert page.locator(".term").count() > 3


def test_five_thousand_words_take_under_three_megabytes(corpora, visit, tmp_path):
    text, articles = "", evgraph.read(corpora / "casie" / "dev")
    while len(text.split()) < 5000:
        text += next(articles).text + "\n\n"
    analysis = evgraph.load("en-news").analyse(text)
    write_report(analysis, tmp_path / "long.html")
    assert (tmp_path / "long.html").stat().st_size < 3_000_000
    page = visit(tmp_path / "long.html")
    assert page.locator("#text [role=button]").count() == len(analysis.document.mentions) > 500
    # The answer is there when the click returns: nothing is fetched or put off.
    assert page.locator("#text .mark").last.evaluate(
        "own => (own.click(), !!document.querySelector('.graph svg'))"
    )


def test_a_mention_outside_its_text_is_refused(tmp_path):
    with pytest.raises(evgraph.EvgraphError, match="2,9 lies outside the text"):
        write_report(Document("short", [Mention(2, 9)]), tmp_path / "report.html")


def test_past_its_limits_a_report_says_what_it_leaves_out(visit, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(report, "MOST_DOCUMENTS", 3)
    analysis = analyses.joint()
    with caplog.at_level(logging.WARNING), open_report(tmp_path / "many.html") as many:
        for _ in range(5):
            many.add(analysis, replace(analysis.document, mentions=[]))
            monkeypatch.setattr(report, "ROOM_FOR_WORKINGS", 0)
            assert not many.wants_workings
    page = visit(tmp_path / "many.html")
    assert page.inner_text("#notes") == " ".join(caplog.messages)
    assert "workings for only the first 1 document." in caplog.messages[0]
    assert "the first 3 of 5 documents" in caplog.messages[1]
    assert words_of(page, "[data-class=erroneous] summary") == ["Erroneous trigger 3 / 15"]
    page.keyboard.press("]")
    opened(page, 1)
    mark(page, "raid").click()
    assert page.locator(".beliefs").count() == 0


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ([], "fewer gold"),
        ([marked("a"), marked("a")], "more gold"),
        ([marked("b")], "another text"),
        ([Document("a")], "not annotated"),
    ],
)
def test_gold_that_does_not_fit_is_refused_and_the_old_file_stays(tmp_path, gold, message):
    (path := tmp_path / "report.html").write_text("old")
    with pytest.raises(evgraph.EvgraphError, match=message):
        write_report([marked("a")], path, gold=gold)
    assert [own.read_text() for own in tmp_path.iterdir()] == ["old"]
