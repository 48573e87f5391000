"""An invented Rich ERE corpus, with double tags and quotes, through train, resolve and score."""

import json
import sys
from itertools import permutations

import pytest

from evgraph.cli import main
from evgraph.formats import read
from tests.formats.samples import ere, save

STORIES = [
    "Rebels [killed|conflict.attack.a|life.die.d] a guard in {}. "
    "The [killing|conflict.attack.a|life.die.d] shocked the town.",
    "The mayor of {} [resigned|personnel.endposition.r]. "
    "Her [resignation|personnel.endposition.r] surprised the council.",
    "Smith &amp; Sons [sued|justice.sue.s] a bank in {}.",
]
QUOTE = '<quote orig_author="kim">\nPolice [arrested|justice.arrestjail.j] a man.\n</quote>'


def save_corpus(folder, places):
    for place in places:
        for number, stories in enumerate(permutations(STORIES)):
            post = "\n\n".join([QUOTE, *stories]).format(*[place] * 3)
            name = f"{place}{number}"
            source, annotation = ere(name, f'<doc>\n<post author="lee">\n{post}\n</post>\n</doc>\n')
            save(
                {
                    f"{folder}/source/{name}.xml": source,
                    f"{folder}/ere/{name}.rich_ere.xml": annotation,
                }
            )


@pytest.mark.usefixtures("scratch")
def test_train_resolve_and_score(monkeypatch, capsys):
    def run(command):
        monkeypatch.setattr(sys, "argv", ["evgraph", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == 0, err
        return out

    save_corpus("train", ["Oslo", "Lima"])
    save_corpus("test", ["Perth"])
    run("train lu-ng-2017 --train train --types kbp2016 --set training.epochs=4 -o model")
    run("resolve test/source -m model -o system.tbf")

    first = next(read("system.tbf", sources="test/source"))
    assert sorted([(found.text, found.type) for found in chain] for chain in first.chains) == [
        [("arrested", "Justice_Arrest-Jail")],
        [("killed", "Conflict_Attack"), ("killing", "Conflict_Attack")],
        [("killed", "Life_Die"), ("killing", "Life_Die")],
        [("resigned", "Personnel_End-Position"), ("resignation", "Personnel_End-Position")],
    ]
    figures = json.loads(run("score test system.tbf --types kbp2016 --json"))
    assert (figures["trigger"]["f1"], figures["coref"]["average"]) == (100, 100)
