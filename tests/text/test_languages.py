import pytest

import evgraph
from evgraph.text.languages import readable
from evgraph.text.normalise import normalised_pieces

ENGLISH = "Firemen rescued three children after a lorry hit the bridge."
SPANISH = "Los bomberos rescataron a tres niños después de que un camión chocara contra el puente."
GERMAN = "Die Feuerwehr rettete drei Kinder, als die Brücke am Hafen einstürzte."


def kept(text, language):
    pieces, problem = readable(normalised_pieces(text, language=language), language)
    return [piece.text for piece in pieces], problem


@pytest.mark.parametrize(
    ("text", "language", "said"),
    [
        (GERMAN, "en", "'de'"),
        (GERMAN.upper(), "en", "'de'"),
        (f"Unfall\n\n<p>{GERMAN}</p>\n\nWar nichts.", "en", "'de'"),
        (SPANISH, "en", "'es'"),
        ("Les pompiers ont sauvé trois enfants.", "en", "'fr'"),
        ("De brandweer heeft drie kinderen gered.", "en", "'nl'"),
        ("Пожарные спасли троих детей из огня.", "en", "'ru'"),
        ("警方逮捕了一名司机Tom Lee。", "en", "zh-news"),
        ("警察は運転手を逮捕しました。", "en", "'ja'"),
        ("警察は運転手を逮捕しました。", "zh", "'ja'"),
        ("Police in Beijing (北京) arrested the driver.", "zh", "en-events"),
        (ENGLISH, "de", "English"),
    ],
)
def test_another_language_is_left_out(text, language, said):
    pieces, problem = kept(text, language)
    assert not pieces and said in problem


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Quake kills 12", "en"),
        ("Erdogan sacks Davutoglu", "en"),
        ("Borussia Mönchengladbach beat Eintracht Frankfurt", "en"),
        ("Police in Beijing (北京市朝阳区) arrested the driver.", "en"),
        ("Emotet exfiltrates credentials via WMI: https://example.org/de/der/die/das", "en"),
        (f"{ENGLISH}\n\nFoto: Deutsche Presse-Agentur", "en"),
        ("警方逮捕了New York Times的记者Tom Lee。", "zh"),
        ("12:30 OK", "zh"),
        (GERMAN, "de"),
        (GERMAN, "xx"),
    ],
)
def test_names_and_jargon_are_not_another_language(text, language):
    assert kept(text, language)[1] is None


def test_each_paragraph_counts_by_itself():
    for parts in ([ENGLISH, SPANISH, ENGLISH], [GERMAN, GERMAN, ENGLISH]):
        pieces, problem = kept("\n\n".join(parts), "en")
        assert pieces == [part for part in parts if part == ENGLISH]
        assert "has passages" in problem


def test_each_such_document_is_named_and_has_no_events_unless_it_states_its_language(caplog):
    documents = [evgraph.Document(GERMAN, id=name) for name in "ab"]
    documents.append(evgraph.Document(GERMAN, language="en"))
    results = evgraph.load("en-news").pipe(documents)
    assert [bool(result.mentions) for result in results] == [False, False, True]
    assert [message[:12] for message in caplog.messages] == ["Document 'a'", "Document 'b'"]
