import json
from importlib.metadata import distribution

import pytest

import evgraph
from evgraph.text.synonyms import Synonyms

LINES = "Xa01A01= 火灾 火警 烧\nXa01B02# 水灾 旱灾\nYb02C03@ 烧\n"
ENTRIES = {
    "火灾": "Xa01A01",
    "火警": "Xa01A01",
    "水灾": "Xa01B02",
    "旱灾": "Xa01B02",
    "烧": "Yb02C03",
}


def read(tmp_path, data):
    (tmp_path / "cilin.txt").write_bytes(data)
    return Synonyms.read(tmp_path / "cilin.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_file_is_read_however_it_was_saved(tmp_path, encoding):
    rough = LINES.replace("\n", " \r\n\r\n").replace(" 火警", "\u3000火警") + "\x1a"
    for text in (LINES, rough):
        assert read(tmp_path, text.encode(encoding)).entries == ENTRIES


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (f"{LINES}火灾 火警\n".encode(), "cilin.txt, line 4: '火灾 火警' is no entry"),
        (b"\r\n", "is empty"),
        (b"PK\x03\x04\xff\xff", "not text in UTF-8, UTF-16 or GBK"),
    ],
)
def test_another_kind_of_file_is_refused(tmp_path, data, message):
    with pytest.raises(evgraph.EvgraphError, match=message):
        read(tmp_path, data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(
        evgraph.EvgraphError, match=r"absent.txt: .* Correct the recipe's 'synonyms'"
    ):
        Synonyms.read(tmp_path / "absent.txt")


def test_the_whole_thesaurus_is_read_and_stored(tmp_path):
    def lines(node, number):
        if isinstance(node, list):
            yield f"{number} {' '.join(node)}\r\n"
        else:
            for key, child in node["sub"].items():
                yield from lines(child, number + key)

    tree = json.loads(distribution("cilin").locate_file("data/cilin_tree.json").read_bytes())
    synonyms = read(tmp_path, "".join(lines({"sub": tree}, "")).encode("gb18030"))
    assert len(synonyms.entries) > 70_000
    assert synonyms.entries["死"] == synonyms.entries["亡"] != synonyms.entries["火"]
    assert Synonyms.from_arrays(synonyms.to_arrays()) == synonyms
