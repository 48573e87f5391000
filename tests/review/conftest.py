import shutil

import pytest

import evgraph
from tests.across.conftest import NEWS, _model_loaded_once, articles, model  # noqa: F401
from tests.review.reviewing import desk_of


@pytest.fixture(scope="session")
def filled(tmp_path_factory):
    evgraph.incidents(NEWS, store=(path := tmp_path_factory.mktemp("review") / "news.evgraph"))
    return path


@pytest.fixture
def store(filled, tmp_path):
    return shutil.copy(filled, tmp_path / "news.evgraph")


@pytest.fixture
def desk(store, model):  # noqa: F811
    return desk_of(store, model)
