import json

import pytest

from evgraph.document import Mention
from evgraph.errors import EvgraphError
from evgraph.formats import read


def article(folder, text, *hoppers):
    def event(start, words):
        nugget = {"startOffset": start, "endOffset": start + len(words), "text": words}
        return {"nugget": nugget, "type": "Attack", "subtype": "Ransom", "realis": "Actual"}

    events = [{"events": [event(*nugget) for nugget in hopper]} for hopper in hoppers]
    (folder / "7.json").write_text(json.dumps({"content": text, "cyberevent": {"hopper": events}}))
    (document,) = read(folder / "7.json")
    return document


def test_hoppers_become_chains_in_text_order(tmp_path, caplog):
    document = article(tmp_path, "lock, ask, lock", [(11, "lock"), (0, "lock")], [(6, "ask")])
    assert document.id == "7"
    assert document.mentions == [
        Mention(start, end, words, "Ransom", chain, attributes={"realis": "Actual"})
        for start, end, words, chain in [
            (0, 4, "lock", "0"),
            (6, 9, "ask", "1"),
            (11, 15, "lock", "0"),
        ]
    ]
    assert not caplog.records


@pytest.mark.parametrize(
    ("text", "claimed", "starts", "note"),
    [
        ("pay pay now", 5, [4], "repaired"),
        ("repay pay", 3, [6], "repaired"),
        ("a payroll", 3, [], "skipped"),
        ("pay them before the day is out", 20, [], "skipped"),
    ],
)
def test_shifted_offsets(tmp_path, caplog, text, claimed, starts, note):
    document = article(tmp_path, text, [(claimed, "pay")])
    assert [mention.start for mention in document.mentions] == starts
    (message,) = caplog.messages
    assert f"7.json: {note}" in message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}', "--from jsonl"),
        ('{"text": "a"}\n{"text": "b"}', "--from jsonl"),
        ('{"content": "a", "cyberevent": {"hopper": [{"events": [{}]}]}}', "nugget` is missing"),
    ],
)
def test_other_json_is_refused(tmp_path, content, message):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(EvgraphError, match=message):
        list(read(tmp_path / "a.json", format="casie"))
