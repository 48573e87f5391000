"""The paper's appendix."""

import evgraph
from evgraph.joint.candidates.combined_types import commonest_combinations, merged, split
from tests.invented import marked

BOTH = {"Attack+Die": ["Attack", "Die"]}


def tagged(*tags):
    mentions = [evgraph.Mention(at, at + 1, "x", kind, chain) for at, kind, chain in tags]
    return evgraph.Document("x" * 20, mentions)


def chains(document):
    return [[(own.start, own.type) for own in chain] for chain in document.chains]


def test_only_the_commonest_sets_are_combined():
    sets = ["AB", "ba", "AB", "BC", "BC", "ABC", "ABC", "CD", "DD", "DD", "DD"]
    document = tagged(*((at, kind, None) for at, own in enumerate(sets) for kind in own))
    combined = commonest_combinations([document], list("ABCD"), 3)
    assert combined == {"A+B": ["A", "B"], "A+B+C": ["A", "B", "C"], "B+C": ["B", "C"]}
    assert [own.type for own in merged(document, combined).mentions if own.start == 7] == ["C", "D"]


def test_chains_over_the_same_words_become_one():
    document = tagged((0, "Attack", "a"), (0, "Die", "d"), (5, "Die", "d"), (5, "Attack", "a"))
    assert chains(merged(document, BOTH)) == [[(0, "Attack+Die"), (5, "Attack+Die")]]


def test_other_merged_mentions_leave_their_chains():
    twice = [(at, kind, kind) for at in (0, 5) for kind in ("Attack", "Die")]
    document = tagged(*twice, (7, "Die", "Die"), (9, "Die", "Die"))
    assert chains(merged(document, BOTH)) == [
        [(0, "Attack+Die")],
        [(5, "Attack+Die")],
        [(7, "Die"), (9, "Die")],
    ]


def test_the_parts_go_to_separate_chains_with_their_own_links():
    found = tagged((0, "Attack+Die", "0"), (3, "Die", "0"), (5, "Attack+Die", "0"), (8, "Die", "1"))
    for number, (mention, antecedent) in enumerate(
        zip(found.mentions, [None, "m0", "m1", None], strict=True)
    ):
        mention.id, mention.antecedent = f"m{number}", antecedent
    found.mentions = split(found.mentions, BOTH)
    assert chains(found) == [
        [(0, "Die"), (3, "Die"), (5, "Die")],
        [(0, "Attack"), (5, "Attack")],
        [(8, "Die")],
    ]
    assert [(own.id, own.antecedent) for own in found.chains[1]] == [
        ("m0.2", None),
        ("m2.2", "m0.2"),
    ]


def test_a_model_learns_double_tags_and_gives_them_back(tmp_path):
    gold = marked(
        "A man was [murdered|Attack|a]. The [murder|Attack|a] shocked us. Lee [quit|Quit|q]."
    )
    gold.mentions += [
        evgraph.Mention(own.start, own.end, own.text, "Die", "d") for own in gold.mentions[:2]
    ]
    evgraph.train("lu-ng-2017", [gold] * 4, settings={"training.epochs": 3}, quiet=True).save(
        tmp_path
    )
    model = evgraph.load(tmp_path)
    assert model.types == ("Attack", "Die", "Quit")
    assert chains(model(gold.text)) == chains(gold)

    gold.mentions[3].id, gold.mentions[3].attributes = "mine", {"realis": "Actual"}
    linked = model(gold, given_mentions=True)
    assert chains(linked) == chains(gold)
    assert [own.type for own in linked.mentions] == [own.type for own in gold.mentions]
    assert (linked.mentions[4].antecedent, linked.mentions[3].attributes) == (
        "mine",
        {"realis": "Actual"},
    )
    assert len({own.id for own in linked.mentions}) == 5
