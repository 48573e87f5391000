"""What `evaluate` lets a model see, as a spy in the model's place finds it."""

from dataclasses import replace

import pytest

import evgraph
from evgraph import Argument, Correction, Document, Mention
from evgraph.model.evaluation import blinded
from evgraph.model.interface import Model
from tests.invented import trained

TEXT = "Lee died. Kim died. The death of Lee was sudden."
SPANS = (4, 8), (14, 18), (24, 29)


class Spy(Model):
    name = "spy"

    def __init__(self):
        self.seen = []

    def pipe_noted(self, sources, **options):
        self.seen += (sources := list(sources))
        return trained().pipe_noted(sources, **options)

    def analyse(self, source, **options):
        self.seen.append(source)
        return trained().analyse(source, **options)

    def solver(self, document, **options):
        raise NotImplementedError

    def save(self, folder):
        raise NotImplementedError


def telling():
    """Every key that could tell the chains does."""
    mentions = [
        Mention(
            *SPANS[place],
            type="Die",
            chain=chain,
            probability=0.5,
            id=f"{chain}{place}",
            event=chain,
            salience=1.0,
            attributes={"status": chain},
            arguments=[Argument("patient", 0, 3, "Lee", chain)],
            extra={"incident": chain},
        )
        for place, chain in ((0, "lee"), (2, "lee"), (1, "kim"))
    ]
    mentions[1].antecedent, mentions[1].link_probability = "lee0", 1.0
    corrections = (Correction(SPANS[2], same_as=SPANS[0]),)
    return Document(
        TEXT,
        mentions,
        id="a",
        date="2024-03-04",
        regions=((0, 40),),
        corrections=corrections,
        extra={"topic": "lee"},
    )


@pytest.mark.parametrize("report", ["", "--html errors.html"])
@pytest.mark.parametrize(
    ("flags", "mentions"),
    [
        ("", None),
        ("--given-mentions", [Mention(a, b, TEXT[a:b], "Die") for a, b in SPANS]),
        ("--given-mentions --untyped", [Mention(a, b, TEXT[a:b]) for a, b in SPANS]),
    ],
)
def test_the_model_sees_only_what_the_protocol_allows(run, monkeypatch, flags, mentions, report):
    evgraph.write([telling()], "telling.jsonl")
    monkeypatch.setattr(evgraph, "load", lambda *_, **__: spy)
    spy = Spy()
    run(f"evaluate telling.jsonl -m model {flags} {report}")
    assert spy.seen == [Document(TEXT, mentions, id="a", date="2024-03-04", regions=((0, 40),))]


def test_mentions_of_one_span_do_not_keep_the_files_order():
    tags = [Mention(4, 8, type="Die"), Mention(4, 8, type="Attack"), Mention(4, 8, head=(4, 8))]
    document = Document(TEXT, tags)
    for typed in (True, False):
        turned = replace(document, mentions=tags[::-1])
        assert blinded(document, typed=typed) == blinded(turned, typed=typed)
