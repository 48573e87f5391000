import csv
import weakref
from itertools import count, islice
from pathlib import Path

import evgraph
from evgraph.joint.model import JointModel
from evgraph.runtime import batches
from evgraph.runtime.batches import BatchResolver, Job
from evgraph.runtime.corpus import resolve_corpus
from evgraph.text.pipelines import load_pipeline
from tests.invented import trained


def test_the_command_answers_as_the_model_does(archive, unbroken):
    evgraph.write(trained().pipe(evgraph.read(archive)), "piped.jsonl")
    assert Path("piped.jsonl").read_bytes() == unbroken


def test_an_endless_input_streams(archive):
    numbers = count()
    records = (("", evgraph.Document("Lee died.", id=str(number))) for number in numbers)
    pairs = resolve_corpus(records, BatchResolver(Job("model")), on_error=print)
    assert [result.id for _, result, _ in islice(pairs, 7)] == list("0123456")
    assert next(numbers) == 10  # two batches


def test_bad_records_are_named_and_the_rest_are_done(archive, resolve, monkeypatch, capsys):
    pipe = JointModel.pipe_noted

    def failing(self, documents, **options):
        if any(getattr(document, "id", "") == "d3-2" for document in documents):
            raise IndexError("a bug")
        return pipe(self, documents, **options)

    monkeypatch.setattr(JointModel, "pipe_noted", failing)
    huge = f'{{"text": "{"a " * 600_000}"}}\n'.encode()
    archive.write_bytes(archive.read_bytes() + b'{"text": \n{"text": "\xff"}\n' + huge)
    assert "4 bad records skipped (see above); 7 documents done" in resolve("in.jsonl -o out.jsonl")
    said = capsys.readouterr().err
    assert "in.jsonl, line 3: Document 'd3-2' made the model fail (IndexError: a bug)" in said
    assert all(f"in.jsonl, line {number}" in said for number in (9, 10, 11))
    assert "the limit is" in said
    assert [document.id[-1] for document in evgraph.read("out.jsonl")] == list("0134567")


def test_a_fault_of_the_models_own_stops_the_run_at_once(resolve, capsys):
    path = Path("model/model.json")
    path.write_bytes(path.read_bytes().replace(b"md 3.8.0", b"md 3.7.0"))
    Path("out.jsonl").write_text("earlier")
    assert "3.7.0" in resolve("in.jsonl -o out.jsonl")
    assert "line" not in capsys.readouterr().err
    assert Path("out.jsonl").read_text() == "earlier"


def test_spacys_vocabulary_does_not_grow_for_ever(archive, monkeypatch):
    monkeypatch.setattr(batches, "_PIPELINE_CHARACTERS", 10)
    resolver, document = BatchResolver(Job("model")), evgraph.Document("The pilot died in Qwzx.")
    before = resolver([document])
    old = weakref.ref(load_pipeline("en_core_web_md"))
    assert resolver([document]) == before
    assert old() is None


def test_a_table_shows_the_sentence_with_its_names_and_dates(resolve):
    story = (
        "The weather is mild.  A pilot from New\nYork died in Oslo on Monday. His death was sudden."
    )
    Path("story.txt").write_text(story)
    assert resolve("story.txt -o out.csv") == 0
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["sentence"], row["names"], row["dates"]) for row in csv.DictReader(file)]
    assert rows == [
        ("A pilot from New York died in Oslo on Monday.", "New York; Oslo", "Monday"),
        ("His death was sudden.", "", ""),
    ]
