from hypothesis import given, settings
from hypothesis import strategies as st

from evgraph import Correction, Document
from evgraph.model.amending import amended
from evgraph.model.corrections import stated_constraints

TEXT = "a b c d"
A, B, C, D = SPANS = [(at, at + 1) for at in range(0, 8, 2)]
spans = st.sampled_from(SPANS)
pairs = st.permutations(SPANS)
corrections = st.one_of(
    st.builds(Correction, spans, event=st.booleans()),
    st.builds(Correction, spans, type=st.sampled_from("XY")),
    st.builds(Correction, spans, attributes=st.sampled_from([{"s": "p"}, {"s": "q"}])),
    st.builds(Correction, spans, arguments=st.sampled_from([{"r": A}, {"R": None}])),
    pairs.map(lambda at: Correction(at[0], same_as=at[1])),
    pairs.map(lambda at: Correction(at[0], different_from=at[1])),
)


def constraints(*stated):
    return stated_constraints(Document(TEXT, corrections=amended((), stated)))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(corrections, min_size=1, max_size=12))
def test_any_series_is_consistent_and_the_last_word_holds(stated):
    found, last = constraints(*stated), stated[-1]
    chains = found.chain_labels()
    assert (last.span in found.non_events) == (last.event is False)
    assert not last.type or found.events[last.span] == last.type
    assert not last.attributes or found.attributes[last.span] == last.attributes
    assert not last.same_as or chains[last.span] == chains[last.same_as]
    assert not last.different_from or chains[last.span] != chains[last.different_from]


def test_a_chain_holds_when_its_middle_leaves():
    links = Correction(B, same_as=A), Correction(C, same_as=B), Correction(A, type="X")
    for leaving in (Correction(B, event=False), Correction(B, different_from=C)):
        found = constraints(*links, leaving)
        assert (found.same, found.events[A]) == (((A, C),), "X")
