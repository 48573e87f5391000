import pytest

import evgraph
from evgraph.across.incidents.records import Record, score_table
from evgraph.across.incidents.table import ranked
from evgraph.tables.rows import Row
from tests.across.conftest import article, span, with_corrections
from tests.invented import marked


def one(text, date="2024-03-06"):
    (row,) = evgraph.incidents([article("a", date, text)])
    return row


def test_the_example_gives_three_incidents(articles):
    table = evgraph.incidents(articles.values())
    columns = ("type", "date", "town", "region", "killed", "injured", "documents")
    assert [tuple(row[column] for column in columns) for row in table] == [
        ("fire", "2024-03-04", "Dayton", "Ohio", 3, 5, 3),
        ("attack", "2024-03-08", "Akron", "Ohio", 1, 1, 2),
        ("fire", "2024-03-06", "Toledo", "Ohio", None, 2, 1),
    ]
    fire, shooting, _ = table
    assert sorted(fire.victims) == ["Alma Pruitt", "Denzel Pruitt", "Marta Okonski"]
    assert fire.agents == ["Colby Rusnak (charged)"]
    assert shooting.address == "1200 block of Copley Road"
    assert "herald-1" not in shooting.sources  # which has only its headline, as a related story
    tolls = {value.value: (value.chosen, value.sources) for value in fire.evidence("killed")}
    assert tolls[2] == (False, ["courier-1"])
    assert {"fire", "death", "arrest"} <= {event.type for event in fire.events}
    assert of_fire(evgraph.events(articles.values())) == fire.id


def of_fire(events):
    return next(row.incident for row in events if row.type == "fire")


@pytest.mark.parametrize("latest", [31, 9])
def test_the_latest_toll_beats_one_that_more_articles_give(latest):
    texts = [
        "An earthquake struck Arica, Chile, on Monday and killed 12 people. Many houses collapsed.",
        "Twelve people died when a strong earthquake hit Arica in northern Chile on Monday.",
        f"The death toll from Monday's earthquake in Arica, Chile, is now {latest} people, "
        "officials said.",
    ]
    dates = "2024-03-05", "2024-03-05", "2024-03-07"
    (row,) = evgraph.incidents(map(article, "abc", dates, texts))
    assert row.killed == latest


def test_an_article_about_three_incidents_gives_three():
    text = (
        "A man was shot and killed in Dayton on Monday, police said.\n\n"
        "In a separate incident, two people were injured in a car crash in Toledo on Tuesday.\n\n"
        "A fire destroyed a warehouse in Akron on Sunday. No one was hurt."
    )
    table = evgraph.incidents([article("a", "2024-03-06", text)])
    assert sorted((row.type, row.town, row.killed, row.injured) for row in table) == [
        ("accident", "Toledo", None, 2),
        ("attack", "Dayton", 1, None),
        ("fire", "Akron", None, None),
    ]
    assert [row.main_sources for row in table] == [["a"], [], []]


@pytest.mark.parametrize(
    "clutter",
    [
        "READ MORE: Five killed in a bus crash in Peoria on Sunday.",
        "Related stories\nFive killed in Peoria bus crash\n- Nine hurt as bomb explodes in Lima.",
        "Rescuers search the wreck of a bus in which five people died. (Photo: Agency)",
        "Home | Five killed in crash | Sport | Weather",
        "Most read\nA man was stabbed to death in Lima on Sunday.\nFive were hurt in a bus crash.",
    ],
)
def test_a_pages_clutter_gives_no_row_and_no_cell(articles, clutter):
    row = one(f"{articles['courier-2'].text}\n\n{clutter}", "2024-03-07")
    assert (row.town, row.killed, row.injured) == ("Toledo", None, 2)


@pytest.mark.parametrize(
    ("sequel", "standing"),
    [
        ("Police arrested Colby Rusnak, 42, on Tuesday.", "suspected"),
        ("Police arrested Colby Rusnak, 42. Rusnak has not been charged.", "suspected"),
        ("Colby Rusnak, 42, was charged with murder. Rusnak pleaded not guilty.", "charged"),
        ("Colby Rusnak, 42, was convicted of the murder on Tuesday.", "convicted"),
        ("A jury acquitted Colby Rusnak, 42, of the murder on Tuesday.", "acquitted"),
    ],
)
def test_an_accused_person_keeps_the_sources_standing(sequel, standing):
    row = one(f"A woman was stabbed to death in Dayton on Monday, police said. {sequel}")
    assert row.agents == [f"Colby Rusnak ({standing})"]
    assert "Rusnak" not in row.label


def test_whoever_is_charged_is_not_also_a_victim():
    row = one(
        "Ana Ruiz, 31, was killed in a car crash in Dayton on Monday. Colby Rusnak, 42, was "
        "injured in the crash. Police arrested Rusnak. Rusnak was charged with drunk driving."
    )
    assert (row.victims, row.agents) == (["Ana Ruiz"], ["Colby Rusnak (charged)"])


def test_an_accident_is_no_attack_and_an_allegation_is_listed():
    assert one("A hunter accidentally shot and wounded his friend near Akron.").type == "accident"
    assert one("A man was shot in Akron. Police say that it was not an accident.").type == "attack"
    assert one("A drunk driver struck and killed a woman in Akron on Monday.").type == "accident"
    assert one("A man allegedly stabbed two people in Akron on Monday.").type == "attack"


def test_what_no_article_says_is_empty():
    row = one("A fire destroyed a barn.")
    assert [row[name] for name in ("date", "address", "town", "region", "killed")] == [None] * 5


@pytest.mark.parametrize(
    ("text", "town"),
    [
        ("Man hurt in a barn fire - WXYZ News: Toledo, OH\n\nA man was hurt in a barn fire.", None),
        ("A man was hurt in a barn fire. He died at a hospital in Toledo.", None),
        ("A man was hurt in a fire on Toledo Avenue.", None),
        ("Man hurt in a barn fire - Toledo\n\nA man was hurt in a barn fire in Toledo.", "Toledo"),
        ("NATO: Soldier hurt in a fire\n\nA soldier was hurt in a barn fire.", None),
        ("A man was stabbed in Leeds city centre on Monday.", "Leeds"),
        ("A man was shot and killed in Dayton, court records show.", "Dayton"),
        ("A fire killed ten patients at a hospital in Toledo on Monday.", "Toledo"),
        ("A man was stabbed in Manchester. He was a fan of Manchester City.", "Manchester"),
        ("TOLEDO: A soldier was hurt in a barn fire.", "Toledo"),
        ("Salt Lake man hurt\n\nSALT LAKE CITY — A Salt Lake man was shot.", "Salt Lake City"),
    ],
)
def test_the_town_is_the_scenes_and_not_a_sites_a_hospitals_or_a_streets(text, town):
    assert one(text).town == town


def test_a_crime_without_bloodshed_has_no_casualties_and_no_scene_is_guessed():
    row = one(
        "Hackers breach Quillbase\n\nHackers breached the servers of Quillbase. They took "
        "the passwords of 200 victims. One victim told The Wall Street Journal that the flaw was "
        "critical. The firm was sued over the breach in Superior Court."
    )
    assert row.type == "cyberattack"
    assert [row[name] for name in ("address", "town", "killed", "injured")] == [None] * 4


def test_a_robberys_dead_count_and_a_frauds_victims_do_not():
    row = one("Police uncovered a fraud in Dayton on Monday. The fraud had 200 victims.")
    assert (row.type, row.injured) == ("crime", None)
    row = one("Thieves robbed a bank in Dayton on Monday. Two people died in the robbery.")
    assert (row.town, row.killed) == ("Dayton", 2)


def test_those_who_are_hurt_in_a_protest_or_a_robbery_count():
    row = one("Thousands protested in Cairo on Monday. Twelve people were taken to hospital.")
    assert row.injured == 12
    row = one("Thieves robbed a store in Dayton. Ana Ruiz, 31, was shot during the robbery.")
    assert row.victims == ["Ana Ruiz"]


def test_a_court_with_a_house_number_is_a_street():
    row = one("A man was shot at 12 Crown Court in Dayton on Monday.")
    assert (row.address, row.town) == ("12 Crown Court", "Dayton")


def test_articles_without_a_row_are_listed(articles):
    table = evgraph.incidents([articles["courier-2"], article("c", None, "The sky is blue.")])
    assert (len(table), table.without_row) == (1, ["c"])


def test_rows_with_one_victim_or_one_town_and_day_may_be_one():
    def row(name, date, town, *victims):
        cells = {"incident": name, "type": "fire", "date": date, "town": town, "victims": victims}
        counts = {"documents": 1, "independent": 1, "sources": [name], "main_sources": [name]}
        return Row(cells | counts, {}, [])

    rows = [
        row("a", "2024-03-04", "Hull", "Ana Lee"),
        row("b", "2024-03-05", "Hull"),
        row("c", "2024-03-09", "Hull"),
        row("d", None, None, "ANA LEE"),
    ]
    assert [one.may_be_same_as for one in ranked(rows)] == [["b", "d"], ["a"], [], ["a"]]


def test_a_table_is_scored_as_the_records_say():
    def document(name, topic):
        return evgraph.Document("Ana Lee and Bo Kim of Hull", id=name, extra={"topic": topic})

    def row(sources, **cells):
        return Row({"main_sources": sources, **cells}, {}, [])

    documents = [document("a", "1"), document("b", "1"), document("c", "2"), document("d", "2")]
    records = {
        "1": Record(
            topic="1", date="2024-03-04", town="Hull (East)", killed=1, victims=["Ana Lee"]
        ),
        "2": Record(topic="2", date="2024-03-05", town="York", injured=2, victims=["Cy Orr"]),
    }
    rows = [
        row(["a", "b", "c"], date="2024-03-04", town="hull", killed=1, victims=["Ana Lee", "Bo"])
    ]
    assert score_table(rows, documents, records) == pytest.approx(
        {
            "B³": 2 * 66.667 * 75 / 141.667,
            "B³ precision": 100 * (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4,
            "B³ recall": 75,
            "date": 50,
            "town": 100,
            "killed": 50,
            "injured": 50,
            "victims' recall": 100,
            "victims' precision": 25,
        },
        abs=0.01,
    )


@pytest.mark.parametrize(
    ("sequel", "standing"),
    [
        ("Police arrested Peter Voss, 29, a convicted felon.", "suspected"),
        (
            "Police arrested Peter Voss, 29. Voss was convicted of burglary last year.",
            "suspected",
        ),
        ("Police arrested Peter Voss, 29. Voss had been convicted of murder.", "suspected"),
        ("Peter Voss, 29, was charged. Prosecutors dropped all charges against Voss.", "cleared"),
        (
            "Peter Voss, 29, was convicted of the murder, and Ian Roe, 31, was acquitted.",
            "convicted",
        ),
    ],
)
def test_a_standing_is_the_persons_own_in_this_case(sequel, standing):
    row = one(f"Carl Jones, 34, was stabbed to death in Tulsa on Monday. {sequel}")
    assert row.agents[0] == f"Peter Voss ({standing})"
    assert row.agents[1:] in ([], ["Ian Roe (acquitted)"])


@pytest.mark.parametrize(
    "texts",
    [
        (
            "A bus crash in Akron killed three people on Monday. The bus skidded on ice.",
            "A house fire in Akron killed two people on Monday. The blaze began in the kitchen.",
        ),
        (
            "A fire killed two people in Springfield, Illinois, on Monday.",
            "A fire killed four people in Springfield, Missouri, on Monday.",
        ),
        (
            "A man was stabbed on Elm Street in Chicago on Monday. He is Carl Jones, 34.",
            "A woman was stabbed on Oak Avenue in Chicago on Monday. She is Ann Lee, 61.",
        ),
    ],
    ids=["kind", "region", "street"],
)
def test_two_incidents_of_one_day_and_town_stay_two(texts):
    assert len(evgraph.incidents(map(article, "ab", ["2024-03-05"] * 2, texts))) == 2


@pytest.mark.parametrize("scene", ["an apartment building in", "a farm near", "a mill outside"])
def test_undated_fires_at_like_buildings_in_two_towns_stay_two(scene):
    texts = [
        f"A fire killed two people at {scene} {town} on Monday." for town in ("Akron", "Tulsa")
    ]
    assert len(evgraph.incidents(texts)) == 2


def test_an_undated_report_does_not_fuse_two_fires():
    text = "A fire killed two people at an apartment building in Akron, Ohio, on Monday."
    undated = "Two people died on Monday in an apartment fire in Akron, Ohio."
    pile = list(map(article, "abc", ("2024-03-05", "2024-04-09", None), (text, text, undated)))
    assert len(evgraph.incidents(pile)) == 2
    assert sum(row.type == "fire" for row in evgraph.events(pile)) == 2


@pytest.mark.parametrize(
    ("text", "tolls"),
    [
        ("A fire destroyed a barn in Akron on Monday, killing 300 pigs.", (None, None)),
        ("Police denied that 20 people were killed in a fire. Two people were injured.", (None, 2)),
        ("The death toll from Monday's fire in Akron has risen from two to four.", (4, None)),
        (
            "A fire in Akron killed two adults and three children on Monday. "
            "Four firefighters and a neighbor were injured.",
            (5, 5),
        ),
        (
            "Globex named Anna Berg as its chief on Monday. She follows a man who died.",
            (None, None),
        ),
    ],
)
def test_a_toll_counts_the_people_who_were_harmed(text, tolls):
    row = one(text)
    assert (row.killed, row.injured) == tolls


def test_a_relative_is_no_victim():
    text = "Mia Lopez, 6, was shot and injured on Monday. Her father, Juan Lopez, was at work."
    assert one(text).victims == ["Mia Lopez"]


def test_a_deal_is_dated_by_when_it_was_agreed():
    row = one("Acme Corp agreed on Monday to buy Widget Inc for $2 billion, the companies said.")
    assert row.date == "2024-03-04"


def test_a_correction_that_parts_the_main_events_parts_the_incidents(articles):
    first, second = articles["courier-1"], articles["herald-1"]
    spans = span(second, "fire"), span(first, "fire")
    parting = evgraph.Correction(spans[0], different_from=spans[1], document=first.id)
    assert len(evgraph.incidents([first, with_corrections(second, parting)])) == 2


def test_a_number_beside_a_harm_is_not_taken_for_the_dead():
    assert one("A father of 4 was killed in a shooting at a bar in Dayton on Monday.").killed == 1
    mistaken = marked("A [shooting|attack|] at a bar [sent|death|] 4 people to the hospital.")
    assert evgraph.incidents([mistaken], given_mentions=True)[0].killed is None
