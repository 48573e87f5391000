import json
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import evgraph
from tests.across.conftest import span
from tests.review.reviewing import request, serving


def test_only_its_own_page_with_the_token_is_answered(desk):
    with serving(desk) as server:
        address, host = server.address, urlsplit(server.address).netloc
        assert host.startswith("127.0.0.1:")
        assert request(address)[0] == request(address, "index", Origin=f"http://{host}")[0] == 200
        refused = [
            request(f"http://{host}/"),
            request(f"http://{host}/?token=%C3%A9"),
            request(f"http://{host}/?token=wrong", "index"),
            request(address, Host="news.example"),
            request(address, "index", Host="news.example"),
            request(address, "index", Origin="http://news.example"),
            request(address, "index", Origin="null"),
        ]
        assert {status for status, _ in refused} == {403}
        assert [request(server.invitation)[0] for _ in range(2)] == [303, 403]


def test_a_bad_request_gets_a_message(desk):
    outside = {
        "article": 1,
        "revision": 0,
        "description": "",
        "corrections": [{"span": [9, 9999], "event": True}],
    }
    with serving(desk) as server:
        answers = [
            request(server.address, name, body)
            for name, body in [
                ("prepare", {}),
                ("sheet", b"[1"),
                ("sheet", {"article": "first"}),
                ("sheet", {"article": 99}),
                ("correct", outside),
                ("row", {"name": "\ud800"}),
            ]
        ]
    assert [status for status, _ in answers][:5] == [404, 400, 400, 409, 400]
    assert answers[5][0] in (400, 409)
    assert "outside the text" in answers[4][1]


def test_after_a_kill_the_same_command_has_every_saved_correction(articles, tmp_path):
    evgraph.write([articles["courier-1"]], tmp_path / "one.jsonl")
    command = [sys.executable, "-m", "evgraph", "review", "one.jsonl", "-m", "en-news"]
    denial = {"span": span(articles["courier-1"], "destroyed"), "event": False}
    change = {"article": 1, "revision": 0, "description": "denied", "corrections": [denial]}
    answers = []
    for name, body, end in (("correct", change, signal.SIGKILL), ("index", {}, signal.SIGINT)):
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as process:
            try:
                answers.append(request(process.stdout.readline().strip(), name, body))
            finally:
                process.send_signal(end)
    assert process.returncode == 0
    assert json.loads(answers[1][1])["review"]["changes"] == [json.loads(answers[0][1])["change"]]
    (document,) = evgraph.read(tmp_path / "one.jsonl.evgraph")
    assert "destroyed" not in [mention.text for mention in document.mentions]
