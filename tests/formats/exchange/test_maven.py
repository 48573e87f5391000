import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from evgraph.errors import EvgraphError
from evgraph.formats import write
from tests.formats.samples import only, spans
from tests.invented import marked

pytestmark = pytest.mark.usefixtures("scratch")

ARTICLE = {"id": "a1", "title": "T", "tokens": [["Lee", "quit", "."], [], ["He", "gave", "up"]]}
QUIT = {"id": "m1", "trigger_word": "quit", "sent_id": 0, "offset": [1, 2]}
GAVE_UP = {"id": "m2", "trigger_word": "gave up", "sent_id": 2, "offset": [1, 3]}


def article(**keys):
    return only({"valid.jsonl": json.dumps(ARTICLE | keys)})


def test_each_event_is_a_chain():
    document = article(events=[{"type": "Quitting", "mention": [GAVE_UP, QUIT]}])
    assert (document.id, document.text) == ("a1", "Lee quit .\n\nHe gave up")
    assert spans(document) == [(4, 8, "quit"), (15, 22, "gave up")]
    assert {(mention.type, mention.chain) for mention in document.mentions} == {("Quitting", "0")}
    assert document.gold_parse.sentences == (0, 3)


def test_a_submission_lists_the_corpus_s_own_ids():
    lee = {"id": "m3", "sent_id": 0, "offset": [0, 1], "type": "Name"}
    document = article(event_mentions=[QUIT, GAVE_UP, lee])
    assert [mention.chain for mention in document.mentions] == [None] * 3
    document.mentions[1].chain = document.mentions[2].chain = "7"
    write([document], "submission.zip")
    write([document], "test_prediction.jsonl")
    with ZipFile("submission.zip") as archive:
        packed = archive.read("test_prediction.jsonl")
    assert packed == Path("test_prediction.jsonl").read_bytes()
    record = json.loads(packed)
    assert (record["id"], record["coreference"]) == ("a1", [["m1", "m2"]])
    assert record["causal_relations"] == {"CAUSE": [], "PRECONDITION": []}


def test_other_mentions_cannot_be_submitted():
    with pytest.raises(EvgraphError, match="--given-mentions"):
        write([marked("Lee [quit||a].")], "submission.zip")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sent_id": -1}, "no tokens"),
        ({"offset": [1, 4]}, "no tokens"),
        ({"offset": [0, 1]}, "says 'quit'"),
        ({"id": "m2"}, "2 mentions have the id"),
    ],
)
def test_a_bad_mention_is_named(change, message):
    with pytest.raises(EvgraphError, match=rf"valid\.jsonl, line 1.*{message}"):
        article(event_mentions=[QUIT | change, GAVE_UP])


def test_a_users_own_tokens_and_events_are_not_taken_for_it():
    assert article(text="Rain.", events=[]).text == "Rain."
