import copy
import pickle
from dataclasses import replace

from evgraph import Document
from evgraph.model.analysis import analysis_of
from tests.invented import corpus, trained


def test_an_output_knows_its_workings_until_it_is_changed():
    found = trained()(corpus(1, seed=5)[0].text)
    assert analysis_of(found).document == found
    found.mentions.pop()
    assert analysis_of(found) is None


def test_an_output_is_plain_data():
    found = trained()(corpus(1, seed=5)[0].text)
    plain = Document(**vars(found))
    assert pickle.dumps(found) == pickle.dumps(plain)
    copies = copy.copy(found), copy.deepcopy(found), pickle.loads(pickle.dumps(found))
    for other in (plain, replace(found), *copies):
        assert other == found
        assert analysis_of(other) is None
    copies[0].id = "another"
    assert found.id is None
