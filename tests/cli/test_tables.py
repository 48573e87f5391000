import json
from pathlib import Path

import pandas
import pytest

import evgraph

NEWS = Path(__file__).parents[2] / "examples/news.csv"


def test_resolve_writes_the_same_table_as_events(run):
    run(f"events {NEWS} --all -o a.csv")
    run(f"resolve {NEWS} -o b.events.csv")
    assert Path("a.csv").read_bytes() == Path("b.events.csv").read_bytes()
    assert pandas.read_csv("a.csv")["documents"][0] == 3


def test_linked_documents_can_be_scored_and_evaluated(run):
    run(f"resolve {NEWS} --across -o linked.jsonl")
    documents = list(evgraph.read("linked.jsonl"))
    assert [one.id for one in documents] == [one.id for one in evgraph.read(NEWS)]
    assert {one.event for one in documents[0].mentions} & {
        one.event for one in documents[1].mentions
    }
    assert json.loads(run("evaluate linked.jsonl --across --json"))["conll"] == 100
    run(f"resolve {NEWS} -o plain.jsonl")
    assert json.loads(run("score linked.jsonl plain.jsonl --across --json"))["conll"] < 90


def test_incidents_are_printed_from_a_store_and_evaluated(run):
    run(f"incidents {NEWS} --store s -o out.xlsx")
    assert "town: Dayton | region: Ohio | killed: 3" in run("incidents --store s")
    toledo = next(one for one in evgraph.read(NEWS) if "Toledo" in one.text)
    toledo.extra["topic"] = "7"
    evgraph.write([toledo], "dev.jsonl")
    Path("dev-incidents.jsonl").write_text('{"topic": 7, "town": "Toledo", "injured": 3}\n')
    for inputs in ("dev.jsonl", "dev-incidents.jsonl dev.jsonl"):
        marks = json.loads(run(f"evaluate --incidents {inputs} --json"))
        assert (marks["town"], marks["killed"], marks["injured"]) == (100, 100, 0)


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("events", 2, "give an INPUT"),
        ("events --store absent", 1, "there is no such store"),
        ("events story.txt -o out.tbf", 1, "End the name in .csv"),
        ("events story.txt -o s.csv --store s.csv", 2, "name the same file"),
        ("incidents story.txt --store story.txt", 1, "not an evgraph store"),
        (f"incidents {NEWS} --text-field body", 1, "the columns are 'id', 'date', 'text'"),
        ("evaluate gold.jsonl --incidents", 1, "There are no records"),
        ("explain gold.jsonl --across", 2, "needs --document"),
    ],
    ids=range(8),
)
def test_a_slip_gets_a_message(run, command, status, message):
    assert message in run(command, status=status)
