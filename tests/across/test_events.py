import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import evgraph
from evgraph import Correction, Mention
from evgraph.across.terms import Bags, cosines
from tests.across.conftest import NEWS, article, event_at, linked, of_type, span, with_corrections

FIRE = (
    "A fire destroyed a school in {} on Monday, officials said. The blaze began in the kitchen "
    "and spread to the classrooms. Firefighters worked through the night."
)


def test_cosines_are_those_of_the_dense_vectors():
    rng = np.random.default_rng(0)
    first, second = ([rng.integers(30, size=size) for size in at] for at in ((9, 4), (20, 1, 7)))
    counts = [np.array([np.bincount(bag, minlength=30) for bag in at]) for at in (first, second)]
    dense = [np.where(at > 0, 1 + np.log(at.clip(1)), 0) for at in counts]
    found = cosines(Bags.of([*first, []]), Bags.joined([Bags.of([bag]) for bag in second]))
    np.testing.assert_allclose(found[:2], cosine_similarity(*dense), atol=1e-6)
    assert np.isnan(found[2]).all()


def test_three_reports_of_a_fire_are_one_row(articles):
    table = evgraph.events(articles.values())
    dayton, toledo = of_type(table, "fire")[:2]
    assert dayton.sources == ["courier-1", "herald-1", "wire-1"]
    assert (dayton.date, dayton.place[:6], dayton.status) == ("2024-03-04", "Dayton", "happened")
    assert (dayton.first_reported, dayton.last_reported) == ("2024-03-05", "2024-03-08")
    assert (toledo.sources, toledo.date) == (["courier-2"], "2024-03-06")
    assert of_type(table, "attack")[0].sources == ["herald-2", "wire-2"]  # not a related story
    assert "DAYTON" not in str(table.to_pandas()["patient"].tolist())
    assert dayton["mentions"] == len(dayton.mentions)
    counts = [row.documents for row in table]
    assert counts == sorted(counts, reverse=True)


def test_every_cell_is_borne_out_by_a_sentence(articles):
    for row in evgraph.events(articles.values()):
        for column in ("type", "status", "date", "place", "agent", "patient"):
            chosen = [value for value in row.evidence(column) if value.chosen]
            assert [value.value for value in chosen] == [row[column]] * (row[column] is not None)
            for quote in (quote for value in chosen for quote in value.quotes):
                assert articles[quote.document].text[quote.start : quote.end] in quote.sentence


@pytest.mark.parametrize(
    ("town", "date", "rows"),
    [("Leeds", "2024-03-06", 1), ("Bristol", "2024-03-05", 2), ("Leeds", "2024-04-02", 2)],
)
def test_alike_fires_stay_two_if_their_town_or_day_differs(town, date, rows):
    pile = [article("a", "2024-03-05", FIRE.format("Leeds")), article("b", date, FIRE.format(town))]
    assert len(of_type(evgraph.events(pile), "fire")) == rows
    assert len(evgraph.incidents(pile)) == rows


def test_a_reprint_is_no_further_source(articles):
    first = articles["courier-1"]
    reprint = replace(first, id="copy", text=f"{first.text}\n\nCopyright the wire service.")
    row = of_type(evgraph.events([first, reprint, articles["herald-1"]]), "fire")[0]
    assert (row.documents, row.independent) == (3, 2)


def test_the_order_of_the_articles_does_not_matter(articles):
    pile = [replace(one, date=None) if "wire" in name else one for name, one in articles.items()]
    shuffled = random.Random(0).sample(pile, len(pile))
    for make in (evgraph.events, evgraph.incidents):
        pandas.testing.assert_frame_equal(
            make(pile).to_pandas(), make(shuffled).to_pandas(), atol=2e-3
        )


def test_generic_events_are_counted_and_left_out():
    text = "A flood hit Hull on Monday. Earthquakes are common in Japan."
    table = evgraph.events([text])
    assert [row.label.split(",")[0] for row in table] == ["flood"]
    assert table.left_out == {"generic event": 1}
    assert [row.status for row in evgraph.events([text], all=True)] == ["happened", "generic"]


def test_a_frame_with_a_title_and_a_body():
    frame = pandas.DataFrame(
        {
            "url": ["x", "y"],
            "head": ["Fire in Leeds", None],
            "body": [FIRE.format("Leeds"), "A flood hit Hull."],
            "day": ["2024-03-05", None],
        }
    )
    table = evgraph.events(frame, text=["head", "body"], date="day", id="url")
    fire = of_type(table, "fire")[0]
    assert (fire.mentions[0].start, fire.sources, fire.date) == (0, ["x"], "2024-03-04")
    assert of_type(table, "disaster")[0].first_reported is None
    with pytest.raises(evgraph.EvgraphError, match="the columns are 'url', 'head', 'body', 'day'"):
        evgraph.events(frame, text="head,story")


def test_all_formats_hold_the_same_cells_and_run_no_formula():
    table = evgraph.events([article("=1+1", "2024-03-05", FIRE.format("Leeds"))])
    for suffix in ("csv", "xlsx", "parquet", "jsonl"):
        evgraph.write(table, f"out.{suffix}")
    labels = [row.label for row in table]
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert ([row["label"] for row in rows], rows[0]["sources"]) == (labels, "'=1+1")
    assert "A fire destroyed a school" in rows[0]["evidence"]
    book = openpyxl.load_workbook("out.xlsx")
    cell = book["events"].cell(2, 1 + list(table.columns).index("sources"))
    assert (cell.value, cell.data_type, book.sheetnames[1]) == ("=1+1", "s", "evidence")
    assert pandas.read_parquet("out.parquet")["label"].tolist() == labels
    lines = Path("out.jsonl").read_text().splitlines()
    assert [json.loads(line)["label"] for line in lines] == labels


@pytest.mark.parametrize(("own", "other"), [("courier-1", "herald-1"), ("herald-1", "courier-1")])
def test_a_correction_parts_two_documents_whichever_comes_first(articles, own, other):
    spans = span(articles[own], "fire"), span(articles[other], "fire")
    parting = Correction(spans[0], different_from=spans[1], document=other)
    found = linked((articles | {own: with_corrections(articles[own], parting)}).values())
    assert event_at(found[own], "fire") != event_at(found[other], "fire")


@pytest.mark.parametrize(("own", "other"), [("courier-1", "courier-2"), ("courier-2", "courier-1")])
def test_a_correction_joins_two_documents_whichever_comes_first(articles, own, other):
    spans = span(articles[own], "fire"), span(articles[other], "fire")
    joining = Correction(spans[0], same_as=spans[1], document=other)
    found = linked([with_corrections(articles[own], joining), articles[other]])
    assert event_at(found[own], "fire") == event_at(found[other], "fire")


def test_the_reasons_add_up_to_the_graphs_own_odds(articles):
    analysis = evgraph.analyse_across(NEWS, "herald-1")
    explanation = analysis.explain(span(articles["herald-1"], "fire"))
    assert "'fire' in courier-1" in explanation.claim
    chain = next(
        one for one in analysis.candidates if one.span == span(articles["herald-1"], "fire")
    )
    beliefs = evgraph.marginals(analysis.graph, iterations=10)[chain.variables["event"]]
    assert explanation.log_odds == pytest.approx(np.log(beliefs[1:].max() / beliefs[0]), abs=0.01)
    message = next(term for term in explanation.terms if term.kind == "message")
    unary = analysis.graph.factors(chain.variables["event"], group="event")[0].table()
    assert explanation.log_odds - message.value == pytest.approx(
        unary[1 + beliefs[1:].argmax()], abs=1e-3
    )
    assert "story" in analysis.graph.draw().dot


def test_a_model_with_no_graph_across_documents_borrows_one(articles):
    table = evgraph.events([articles["courier-1"], articles["herald-1"]], model="en-news")
    assert any(row.documents == 2 and row.label.startswith("fire") for row in table)


def test_scores_across_documents_count_links_between_them():
    def pile(*events):
        return [
            evgraph.Document("quake", [evgraph.Mention(0, 5, event=event)], id=str(number))
            for number, event in enumerate(events)
        ]

    scores = evgraph.score_across(pile("a", "a", "a", "b"), pile("x", "x", None, None))
    assert (scores.coref["muc"].p, scores.coref["muc"].r) == (100, 50)
    assert scores.coref["bcub"].r == pytest.approx(100 * (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4, abs=0.01)
    with pytest.raises(evgraph.EvgraphError, match="No gold mention has an `event`"):
        evgraph.score_across(pile(None), pile("x"))


def test_training_gives_a_model_that_links_and_keeps_its_weights(model, articles):
    gold = list(linked(articles.values()).values())
    gold.append(
        replace(
            gold[0], id="calm", text="A calm day.", mentions=[Mention(2, 6, type="fire", event="e")]
        )
    )
    evgraph.train_across(model, gold * 4, dev=gold, quiet=True).save("mine")
    mine = evgraph.load("mine")
    assert not np.array_equal(mine.across["link.lines"], model.across["link.lines"])
    assert mine.metadata.across["dev, all, raw text"]["conll"] > 70
    assert "### Across documents" in Path("mine/README.md").read_text()
