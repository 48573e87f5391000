from dataclasses import replace

import pytest

import evgraph
from tests.invented import QUICK, corpus, marked


def test_each_document_is_scored_by_a_model_that_never_saw_its_topic():
    seen_once = marked("The dam [ruptured|Burst|b].", id="dam", extra={"topic": "dam"})
    documents = [*corpus(8), *(replace(seen_once, id=f"dam{number}") for number in range(8))]
    settings = QUICK | {"training.folds": 1}
    result = evgraph.cross_validate("lu-ng-2017", documents, folds=3, settings=settings, quiet=True)
    assert [output.id for output in result.outputs] == [document.id for document in documents]
    assert not any(output.mentions for output in result.outputs[8:])
    assert result.pooled.to_dict() == evgraph.score(documents, result.outputs).to_dict()
    assert [scores.trigger.f1 > 50 for scores in result.folds] == [True, True, False]
    assert [line.split()[0] for line in str(result).splitlines()[-4:]] == ["fold"] * 3 + ["pooled"]


@pytest.mark.parametrize(("folds", "message"), [(1, "two folds or more"), (4, "There are 3")])
def test_too_many_or_too_few_folds_are_refused(folds, message):
    with pytest.raises(evgraph.EvgraphError, match=message):
        evgraph.cross_validate("joint", corpus(3), folds=folds, quiet=True)
