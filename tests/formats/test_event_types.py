import pytest

from evgraph.document import Document
from evgraph.errors import EvgraphError
from evgraph.formats.event_types import keep_types, named_types
from tests.formats.samples import save
from tests.invented import marked

pytestmark = pytest.mark.usefixtures("scratch")


def test_the_three_ways_to_name_types():
    save({"own.txt": "\ufeffDie\r\n\r\n End Position \r\n"})
    assert named_types("own.txt") == named_types("Die, End Position,") == ("Die", "End Position")
    assert len(set(named_types("KBP2016"))) == 18


@pytest.mark.parametrize("names", ["gone.txt", " , "])
def test_names_that_give_no_types(names):
    with pytest.raises(EvgraphError):
        named_types(names)


def test_only_listed_types_are_kept_and_links_skip_the_others():
    document = marked("[a|justice.arrestjail|x] [b|Justice_Sue|x] [c|Life_Die|x] [d||]")
    for mention, antecedent in zip(document.mentions, [None, "a", "b", None], strict=True):
        mention.id, mention.antecedent = mention.text, antecedent
    kept, unannotated = keep_types([document, Document("")], named_types("kbp2016"))
    assert [(mention.id, mention.antecedent) for mention in kept.mentions] == [
        ("a", None),
        ("c", "a"),
    ]
    assert unannotated.mentions is None
    assert [mention.antecedent for mention in document.mentions] == [None, "a", "b", None]


def test_a_list_that_matches_nothing_is_reported(caplog):
    assert [found.mentions for found in keep_types([marked("[a|Die|]")], ["Death"])] == [[]]
    assert "types found include: Die" in caplog.text
