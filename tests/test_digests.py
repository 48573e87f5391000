from evgraph import Argument, Document, Mention
from evgraph.digests import digests


def mention(start, chain, status, patient, salience=0.0):
    arguments = [Argument("patient", 0, 1, patient, probability=0.9)]
    details = {"salience": salience, "attributes": {"status": status}, "arguments": arguments}
    return Mention(start, start + 1, "x", "death", chain, 0.9, **details)


def test_main_events_come_first_and_a_name_beats_a_pronoun():
    fillers = ["he", "he", "Ode", "man", "Ben Ode"]
    statuses = ["uncertain", *["happened"] * 4]
    long = [
        mention(at, "long", *pair) for at, pair in enumerate(zip(statuses, fillers, strict=True))
    ]
    main, other = digests(Document("x" * 9, [*long, mention(8, "main", "planned", "she", 0.8)]))
    assert (main.is_main, main.status, main.arguments["patient"].text) == (True, "planned", "she")
    assert (other.is_main, other.status) == (False, "happened")
    assert other.arguments["patient"].text == "Ben Ode"
