"""Corrections in a store: what they change, what they outlive, and what they teach."""

import shutil
from dataclasses import replace

import pytest

import evgraph
from evgraph import Correction, EvgraphError
from evgraph.across.history import Conflict
from evgraph.across.versions import with_corrections_of
from evgraph.model.shipped import shipped_models
from tests.across.conftest import NEWS, article, span

LATER = article(
    "herald-3",
    "2024-03-12",
    "Death toll in Dayton fire rises to four\n\nThe death toll from last week's apartment fire on "
    "Linden Avenue in Dayton rose to four on Tuesday. Marta Okonski, Denzel Pruitt and Alma Pruitt "
    "were among those killed in the fire.",
)


def correct(desk, number, *corrections, **details):
    revision = desk.sheet(number)["revision"]
    return desk.correct(number, revision, "a change", corrections, **details)


def rows_of(desk):
    table = desk.table()
    rows = [dict(zip(table["columns"], cells, strict=True)) for cells in table["rows"]]
    return [row | {"revision": at} for row, at in zip(rows, table["revisions"], strict=True)]


def in_town(desk, town):
    return next(row for row in rows_of(desk) if row["town"] == town)


def change(desk, *rows, **details):
    revisions = {row["incident"]: row["revision"] for row in rows}
    return desk.change_rows(revisions, "a change", **details)["change"]["change"]


def stored(store, name):
    return next(document for document in evgraph.read(store) if document.id == name)


def words(document):
    return [mention.text for mention in document.mentions]


def test_a_correction_reaches_the_tables_and_undo_restores_them(desk, store, articles):
    before = [row.cells for row in evgraph.events(store=store)], rows_of(desk)
    first = span(articles["courier-2"], "fire")
    answer = correct(desk, 4, {"span": first, "type": "explosion"})
    assert "explosion" in [one.type for one in stored(store, "courier-2").mentions]
    assert any(
        "explosion" in {one.type for one in row.mentions} for row in evgraph.events(store=store)
    )
    desk.undo(answer["change"]["change"])
    assert ([row.cells for row in evgraph.events(store=store)], rows_of(desk)) == before
    assert not stored(store, "courier-2").corrections


def test_two_tabs_do_not_overwrite_each_other(desk, articles):
    revision, row = desk.sheet(1)["revision"], in_town(desk, "Dayton")
    denial = {"span": span(articles["courier-1"], "destroyed"), "event": False}
    first = desk.correct(1, revision, "one tab", [denial])["change"]["change"]
    with pytest.raises(Conflict):
        desk.correct(1, revision, "the other", [denial | {"event": True}])
    correct(desk, 1, checked=True)
    with pytest.raises(Conflict, match="Undo that change first"):
        desk.undo(first)
    change(desk, row, edit=("killed", "7"))
    with pytest.raises(Conflict):
        change(desk, row, edit=("killed", "8"))
    assert in_town(desk, "Dayton")["killed"] == 7


def test_corrections_outlive_the_input_a_new_version_and_a_new_model(
    desk, store, articles, tmp_path
):
    old = articles["courier-1"]
    correct(desk, 1, {"span": span(old, "destroyed"), "event": False})
    correct(desk, 4, checked=True)
    change(desk, in_town(desk, "Akron"), verified=True)
    checked, akron = stored(store, "courier-2"), in_town(desk, "Akron")

    contrary = replace(old, corrections=(Correction(span(old, "destroyed"), event=True),))
    for again in (NEWS, [contrary], [replace(old, text=f"Updated. {old.text}")]):
        evgraph.incidents(again, store=store)
        assert "destroyed" not in words(stored(store, "courier-1"))
    shutil.copytree(shipped_models()["en-news"], other := tmp_path / "other")
    table = evgraph.incidents(store=store, model=other, rebuild=True)
    assert "destroyed" not in words(stored(store, "courier-1"))
    now = stored(store, "courier-2")
    assert [[(one.text, one.type) for one in chain] for chain in now.chains] == [
        [(one.text, one.type) for one in chain] for chain in checked.chains
    ]
    for column in ("label", "type", "date", "killed", "victims"):
        assert table[akron["incident"]][column] == akron[column]
    with pytest.raises(EvgraphError, match="another model"):
        desk.sheet(2)


def test_a_verified_row_stays_and_news_that_disagrees_is_flagged(desk, store):
    change(desk, in_town(desk, "Dayton"), verified=True)
    assert (in_town(desk, "Dayton")["review"], in_town(desk, "Dayton")["killed"]) == ("verified", 3)
    row = evgraph.incidents([LATER], store=store)[0]
    assert (row.killed, row.review, row.documents) == (3, "disputed", 4)
    assert "killed: 4 (herald-3)" in row.disputes
    assert [value.value for value in row.evidence("killed") if value.chosen] == [3]
    assert desk.table()["doubts"][0]["place"]["row"] == row.id
    change(desk, in_town(desk, "Dayton"), edit=("killed", "4"))
    change(desk, in_town(desk, "Dayton"), verified=True)
    assert (in_town(desk, "Dayton")["review"], in_town(desk, "Dayton")["killed"]) == ("verified", 4)


def test_rows_merge_and_split_and_later_articles_follow(desk, store):
    before, dayton, toledo = rows_of(desk), in_town(desk, "Dayton"), in_town(desk, "Toledo")
    merge = change(desk, dayton, toledo, same=True)
    table = evgraph.incidents(store=store)
    assert (len(table), table[toledo["incident"]].id) == (2, dayton["incident"])
    assert "courier-2" in table[0].sources
    desk.undo(merge)
    assert rows_of(desk) == before

    keys = {name: key for key, name in desk.row(dayton["incident"])["members"]}
    change(desk, dayton, split=[keys["courier-1"]])
    table = evgraph.incidents([LATER], store=store)
    assert table[dayton["incident"]].sources == ["herald-1", "wire-1", "herald-3"]
    (alone,) = (row for row in table if row.sources == ["courier-1"])
    assert (alone.killed, alone.may_be_same_as) == (2, [])


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"edit": ("killed", "several")}, "whole number"),
        ({"edit": ("date", "2024-02-30")}, "Write the date"),
        ({"edit": ("sources", "x")}, "cannot be edited"),
        ({"split": ["unknown"]}, "but not all"),
        ({"same": True}, "another row"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(desk, details, message):
    with pytest.raises(EvgraphError, match=message):
        change(desk, in_town(desk, "Dayton"), **details)
    assert desk.index()["review"]["changes"] == []


def test_a_mention_is_joined_to_one_of_another_article(desk, store, articles):
    own, other = (span(articles[name], "fire") for name in ("courier-2", "courier-1"))
    correct(desk, 4, {"span": own, "same_as": other, "document": "courier-1"})

    def are_one(shift=0):
        places = ("courier-2", own[0]), ("courier-1", other[0] + shift)
        found = (
            next(one.event for one in stored(store, name).mentions if one.start == start)
            for name, start in places
        )
        return len(set(found)) == 1

    assert are_one() and len(rows_of(desk)) == 3
    apart = correct(desk, 1, {"span": other, "different_from": own, "document": "courier-2"})
    assert not are_one()
    desk.undo(apart["change"]["change"])
    old = articles["courier-1"]
    evgraph.events([replace(old, text=f"Update: {old.text}")], store=store)
    assert are_one(len("Update: "))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("A fire\n\nYORK - It is out.", "A fire\n\nNEW: YORK - It is out.", "fire"),
        ("发生火灾。", "昨天发生火灾。（更新）", "火灾"),
    ],
)
def test_a_correction_follows_its_words_into_a_new_version(old, new, words):
    old, new = (evgraph.Document(text) for text in (old, new))
    old.corrections = (Correction(span(old, words), event=False),)
    (kept,) = with_corrections_of(old, new, is_reviewed=True).corrections
    assert kept.span == span(new, words)


def test_edits_outlast_verifying_and_merging(desk):
    change(desk, in_town(desk, "Dayton"), edit=("injured", "5"))
    change(desk, in_town(desk, "Dayton"), verified=True)
    change(desk, in_town(desk, "Toledo"), edit=("address", "Mill Lane"))
    change(desk, in_town(desk, "Akron"), edit=("injured", "7"))
    with pytest.raises(EvgraphError, match="another injured"):
        change(desk, in_town(desk, "Akron"), in_town(desk, "Dayton"), same=True)
    change(desk, in_town(desk, "Toledo"), in_town(desk, "Dayton"), same=True)
    assert [rows_of(desk)[0][at] for at in ("address", "injured", "review")] == [
        "Mill Lane",
        5,
        "edited",
    ]


def test_a_checked_span_keeps_both_its_tags(model):
    tags = [evgraph.Mention(4, 12, type=kind) for kind in ("attack", "death")]
    checked = evgraph.Document("The shooting was at noon.", tags, mentions_checked=True)
    assert [one.type for one in model(checked, given_mentions=True).mentions] == ["attack", "death"]


def test_a_store_teaches_what_was_stated_and_checked(desk, store, articles, model, capsys):
    correct(desk, 6, {"span": span(articles["wire-2"], "vigil"), "type": "mourning"})
    apart = {
        "span": span(articles["wire-1"], "blaze"),
        "different_from": span(articles["wire-1"], "fire"),
    }
    correct(desk, 3, apart)
    correct(desk, 4, checked=True)
    new = evgraph.train(None, evgraph.read(store), init=model)
    said = " ".join(capsys.readouterr().err.split())
    assert "1 checked document; 2 corrections in 2 unchecked documents" in said
    assert "left out 3 unchecked documents" in said
    assert [one.type for one in new("Neighbours held a vigil on Monday.").mentions] == ["mourning"]
    assert new.metadata.thresholds == model.metadata.thresholds
    text = articles["courier-1"].text
    assert [[one.text for one in chain] for chain in new(text).chains] == [
        [one.text for one in chain] for chain in model(text).chains
    ]
