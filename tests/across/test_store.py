import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import evgraph
from evgraph import Correction
from evgraph.across import linker, store
from evgraph.formats.exchange import store_file
from evgraph.runtime.batches import BatchResolver
from tests.across.conftest import article, of_type, span, with_corrections


def sources(table):
    return {row.id: row.sources for row in table}


@pytest.fixture
def read(monkeypatch):
    """The ids of the documents that the model has read."""
    names, call = [], BatchResolver.__call__

    def noting(self, documents):
        names.extend(document.id for document in documents)
        return call(self, documents)

    monkeypatch.setattr(BatchResolver, "__call__", noting)
    return names


def test_a_store_grows_reads_nothing_twice_and_keeps_its_ids(articles, read):
    pile = sorted(articles.values(), key=lambda one: one.date)
    before = evgraph.events(pile[:3], store="s")
    incidents = evgraph.incidents(store="s")
    after = evgraph.events(pile, store="s")
    assert read == [one.id for one in pile]
    assert all(set(row.sources) <= set(after[row.id].sources) for row in before)
    assert sorted(sources(after).values()) == sorted(sources(evgraph.events(pile)).values())
    assert evgraph.incidents(store="s")[incidents[0].id].documents == 3


def test_a_changed_article_replaces_its_old_self_and_keeps_its_ids(articles):
    toledo = articles["courier-2"]
    before = of_type(evgraph.events([toledo], store="s"), "fire")
    changed = replace(toledo, text=toledo.text.replace("Two workers", "On Wednesday, six workers"))
    after = of_type(evgraph.events([changed], store="s"), "fire")
    assert sources(after) == sources(before)
    assert (
        "six workers" in evgraph.incidents(store="s")[0].evidence("injured")[0].quotes[0].sentence
    )


def test_tomorrows_row_3_does_not_replace_todays(articles):
    for name in ("courier-1", "herald-2", "courier-1"):
        Path("today.csv").write_text(f'text\n"{articles[name].text}"\n')
        table = evgraph.incidents("today.csv", store="s")
    assert sorted((row.type, row.documents) for row in table) == [("attack", 1), ("fire", 1)]
    assert len({source for row in table for source in row.sources}) == 2


def test_the_id_of_a_merged_event_leads_to_the_one_that_is_kept(articles):
    first, second, third = (articles[name] for name in ("courier-1", "courier-2", "herald-1"))
    ids = [row.id for row in of_type(evgraph.events([first, second], store="s"), "fire")]
    joining = [
        Correction(span(third, "fire"), same_as=span(other, "fire"), document=other.id)
        for other in (first, second)
    ]
    table = evgraph.events([with_corrections(third, *joining)], store="s")
    assert len(ids) == 2
    assert table[ids[0]] is table[ids[1]]
    assert table[ids[0]].documents == 3


def test_models_are_never_mixed_and_a_rebuild_keeps_ids_and_corrections(articles):
    first = articles["courier-1"]
    first = with_corrections(first, Correction(span(first, "evacuated"), event=False))
    fire = of_type(evgraph.events([first, articles["herald-1"]], store="s"), "fire")[0]
    with pytest.raises(evgraph.EvgraphError, match="2 articles that another model read"):
        evgraph.events([articles["wire-1"]], store="s", model="en-news")
    table = evgraph.events(store="s", model="en-news", rebuild=True)
    assert (table[fire.id].type, table[fire.id].documents) == ("occurrence", 2)
    assert "evacuated" not in [mention.text for row in table for mention in row.mentions]


def test_a_run_that_stops_while_linking_is_finished_by_the_next(articles, read, monkeypatch):
    record = linker.Linking.record

    def failing(self, decision):
        record(self, decision)
        if self.number == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(linker.Linking, "record", failing)
        evgraph.events(articles.values(), store="s")
    table = evgraph.events(store="s")
    assert len(read) == len(articles)
    assert sources(table) == sources(evgraph.events(articles.values()))


def test_a_full_disk_loses_nothing_that_was_added(articles, monkeypatch):
    before = evgraph.events([articles["courier-1"]], store="s")
    start = store.Store.__init__

    def with_no_room(self, database):
        database.execute("PRAGMA max_page_count = 1")  # which stops at the present size
        start(self, database)

    with monkeypatch.context() as patch:
        patch.setattr(store.Store, "__init__", with_no_room)
        with pytest.raises(evgraph.EvgraphError, match="disk is full"):
            evgraph.events(articles.values(), store="s")
    assert sources(evgraph.events(store="s")) == sources(before)


def test_a_second_writer_is_told(monkeypatch):
    monkeypatch.setattr(store_file, "_WAIT", 0.01)
    with store.open_store(Path("s")), pytest.raises(evgraph.EvgraphError, match="another run"):
        evgraph.events(["A flood hit Hull."], store="s")


def test_other_files_are_refused_and_left_alone():
    Path("notes.txt").write_text("not a database, and long enough to show that")
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("CREATE TABLE own (x)")
    for name in ("notes.txt", "other.db"):
        before = Path(name).read_bytes()
        with pytest.raises(evgraph.EvgraphError, match="not an evgraph store"):
            evgraph.events(["A flood hit Hull."], store=name)
        assert Path(name).read_bytes() == before


def test_a_store_of_a_later_format_is_refused():
    evgraph.events(["A flood hit Hull."], store="s")
    with closing(sqlite3.connect("s")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(evgraph.EvgraphError, match="format 2"):
        evgraph.events(store="s")


FIRE = "A fire killed two people at an apartment building in {}, on Monday, the fire service said."


def test_a_made_up_id_replaces_only_an_edit_of_the_same_report():
    akron, tulsa = FIRE.format("Akron, Ohio"), FIRE.format("Tulsa, Oklahoma")
    for text in (akron, tulsa, f"{tulsa} Police are investigating it."):
        table = evgraph.incidents([text], store="s")
    assert sorted((row.town, row.documents) for row in table) == [("Akron", 1), ("Tulsa", 1)]


def test_of_two_articles_with_one_id_an_edit_replaces_its_own():
    crash = "A bus crashed near Toledo on Tuesday and injured nine people, police said."
    evgraph.events([article("x", None, FIRE.format("Akron")), article("x", None, crash)], store="s")
    table = evgraph.incidents([article("x", None, f"{crash} The road is closed.")], store="s")
    assert sorted(row.type for row in table) == ["accident", "fire"]


def test_an_edit_keeps_corrections_and_each_incidents_id():
    text = FIRE.format("Akron") + " Separately, a bus crash injured nine people in Toledo."
    first = article("r", "2024-03-05", text)
    first = with_corrections(first, Correction(span(first, "injured"), event=False))
    before = {row.town: row.id for row in evgraph.incidents([first], store="s")}
    edited = f"A man was stabbed in Dayton on Sunday. In a separate incident, a{text[1:]}"
    after = evgraph.incidents([article("r", "2024-03-05", edited)], store="s")
    assert (len(before), len(after)) == (2, 3)
    assert {town: after[name].town for town, name in before.items()} == {at: at for at in before}
    assert not of_type(evgraph.events(store="s"), "injury")


def test_profiles_that_are_read_back_link_as_those_in_memory(articles, monkeypatch):
    expected = sources(evgraph.events(articles.values()))
    monkeypatch.setattr("evgraph.across.profile_cache._HELD", 1)
    assert sources(evgraph.events(articles.values())) == expected
    analysis = evgraph.analyse_across(articles.values(), "herald-1")
    assert "story of courier-1" in analysis.explain((0, 0), None, "story").claim
