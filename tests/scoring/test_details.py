import pytest

import evgraph
from evgraph import Argument, Document, Mention

TEXT = "On Monday two men robbed a bank. He fled. The robbery ended. It may recur."


def mention(word, kind, chain, status, *arguments):
    start = TEXT.index(word)
    listed = [
        Argument(role, TEXT.index(words), TEXT.index(words) + len(words), words, value)
        for role, words, value in arguments
    ]
    details = {"attributes": {"status": status}, "arguments": listed}
    return Mention(start, start + len(word), word, kind, chain, **details)


@pytest.fixture
def scores():
    gold = [
        mention(
            "robbed",
            "theft",
            "a",
            "happened",
            ("agent", "two men", None),
            ("patient", "bank", None),
            ("time", "Monday", "2024-03-04"),
        ),
        mention("fled", "movement", "b", "happened", ("agent", "He", "Ben Ode")),
        mention("robbery", "theft", "a", "happened"),
        mention("recur", "theft", "c", "uncertain", ("place", "bank", None)),
    ]
    found = [
        mention(
            "robbed", "theft", "x", "happened", ("agent", "men", None), ("time", "Monday", "2024")
        ),
        mention("fled", "movement", "x", "uncertain", ("agent", "He", "Ode")),
        mention("robbery", "theft", "x", "happened", ("place", "bank", None)),
        mention("recur", "crime", "y", "planned"),
    ]
    return evgraph.score(
        *([Document(TEXT, side, id="d", date="2024-03-06")] for side in (gold, found))
    )


def test_the_details_are_of_the_correct_mentions(scores):
    assert {name: figures[:2] for name, figures in scores.details.items()} == {
        "arguments": (75, 75),
        "arguments, exact": (50, 50),
        "calendar values": (0, 0),
        "linked pairs": (33.33, 100),
        "pronouns' names": (100, 100),
        "status": (100, 66.67),  # over the labels that gold has among them
    }
    assert "Arguments, exact" in str(scores)


def test_each_type_has_its_figures_and_count(scores):
    assert scores.classes["type"] == {
        "crime": ((0, 0, 0), 0),
        "movement": ((100, 100, 100), 1),
        "theft": ((100, 66.67, 80), 3),
    }


def test_what_is_not_annotated_is_not_scored():
    gold, found = Mention(18, 24), mention("robbed", None, None, "planned", ("agent", "men", None))
    assert not evgraph.score(*([Document(TEXT, [one], id="d")] for one in (gold, found))).details
