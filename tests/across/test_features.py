"""The parts of linking, each beside a slow and plain way to the same answer."""

import itertools
import random
import sqlite3
from collections import Counter
from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pytest

import evgraph
from evgraph.across import index
from evgraph.across.annotated_pile import Pile
from evgraph.across.comparisons import compare_key_names, compare_rivals
from evgraph.across.event_vectors import EventNetwork, forward, inputs_of
from evgraph.across.groups import Groups
from evgraph.across.profiles import Profile
from evgraph.across.store import open_store
from evgraph.across.terms import Frequencies
from evgraph.across.vector_training import train_networks
from evgraph.across.weights import label_keys, label_names
from evgraph.model.notes import Notes, Tree
from evgraph.runtime.batches import Job
from evgraph.runtime.piles import PileReader


def bare(text):
    notes = Notes(Tree([], [], [], [], []), [], [], [], [], [])
    return Profile(evgraph.Document(text), notes, given=False)


def test_a_group_has_the_mean_and_the_best_of_what_is_known():
    rng = np.random.default_rng(0)
    names = rng.integers(9, size=20).tolist()
    values = np.where(rng.random((3, 20)) < 0.4, np.nan, rng.random((3, 20)))
    groups = Groups(names)
    found = groups.pooled({"shared x": values})
    for (column, name), row in itertools.product(enumerate(groups.names), range(3)):
        known = [at for at in values[row, np.array(names) == name] if not np.isnan(at)] or [np.nan]
        pooled = found["shared x"][row, column], found["shared x, at best"][row, column]
        assert pooled == pytest.approx((np.mean(known), max(known)), nan_ok=True)
    rows, members = groups.members(np.array([2, 0, 2]))
    assert list(zip(rows, members, strict=True)) == [
        (row, at) for row, group in enumerate([2, 0, 2]) for at in range(20)
        if names[at] == groups.names[group]
    ]  # fmt: skip


def test_rivals_are_other_events_with_the_same_stem():
    rng = np.random.default_rng(1)
    own, their = (
        {name: rng.integers(3, size=count) * 1.0 for name in ("stem", "sentence")}
        for count in (5, 14)
    )
    articles, events = rng.integers(3, size=14), rng.integers(4, size=14)
    found = compare_rivals(own, their, articles, events)
    for one, other in itertools.product(range(5), range(14)):
        there = (their["stem"] == own["stem"][one]) & (articles == articles[other])
        there &= events != events[other]
        here = (own["stem"] == their["stem"][other]) & (np.arange(5) != one)
        assert [values[one, other] for values in found.values()] == [
            there.any(),
            (there & (their["sentence"] == their["sentence"][other])).any(),
            here.any(),
            (here & (own["sentence"] == own["sentence"][one])).any(),
        ]


@pytest.mark.parametrize(
    ("later", "lacking"), [("Okoro", 0.75), ("Brandt", 0), ("Brandt and Okoro", 0)]
)
def test_a_storys_double_has_another_name_where_its_sequel_only_adds_one(later, lacking):
    earlier = [bare("Rovers sack Brandt")] * 4
    own = bare(f"Rovers sack {later}")
    ahead = [own.article_bags["words"]] * 3
    found = compare_key_names([*earlier, own], np.ones(4, int), ahead, Frequencies())
    assert found["a key name that each lacks"][:-1].tolist() == [lacking] * 4


@pytest.mark.parametrize("given", [False, True])
def test_labels_share_a_weight_only_if_they_say_the_same(given):
    rng = random.Random(0)
    rows = [tuple(rng.choices(["fire", "blaze", "die"], k=8)) for _ in range(200)]
    keys = label_keys(rows, given).ravel().tolist()
    names = [name for row in rows for name in label_names(row, given)]
    meanings = [
        (name[:5], *sorted(name[5:].replace(",", "").split()))
        if name.startswith(("stems ", "words ", "types "))
        else name
        for name in names
    ]
    assert len(set(keys)) == len(set(meanings)) == len(set(zip(keys, meanings, strict=True)))


@pytest.mark.parametrize(("query", "side", "reach"), [("_BEFORE", -1, 30), ("_AFTER", 1, 15)])
def test_each_term_votes_for_the_nearest_turns_that_have_it(query, side, reach):
    rng, database = random.Random(0), sqlite3.connect(":memory:")
    database.executescript(index.SCHEMA)
    turns = {term: rng.sample(range(1, 200), size) for term, size in enumerate([150, 90, 12, 0])}
    database.executemany("INSERT INTO turns VALUES (?1, ?1, '', '')", zip(range(1, 200)))
    postings = [(term, turn) for term in turns for turn in turns[term]]
    database.executemany("INSERT INTO postings VALUES (?, ?)", postings)
    votes = Counter()
    for term, found in turns.items():
        for gap in sorted(gap for turn in found if (gap := side * (turn - 100)) > 0)[:reach]:
            votes[100 + side * gap] += 2**term
    asked = {"terms": '{"0": 1, "1": 2, "2": 4, "3": 8}', "own": 100, "most": 1000}
    listed = [row[0] for row in database.execute(getattr(index, query), asked)]
    database.close()
    assert listed == sorted(votes, key=lambda turn: (-votes[turn], -turn))


def test_a_profile_kept_on_adding_is_the_one_that_the_store_gives(articles):
    reader = PileReader(Job("en-events"))
    with open_store(None) as store:
        reader.add(store, reader.resolved(articles.values()))
        kept = store.hand_over_profiles()
        for number in store.numbers():
            one, other = kept.profile(number), store.profile(number)
            assert "document" not in vars(one)
            for name in ("name", "digest", "chains", "facts", "cues", "vectors", "chain_bags"):
                np.testing.assert_equal(getattr(one, name), getattr(other, name))


def test_the_network_learns_which_senses_a_scheme_keeps_apart(model):
    def report(topic, name):
        text = f"The shot was fired at noon. {name} was shot. A neighbour heard the shot."
        starts = [at for at in range(len(text)) if text.startswith("shot", at)]
        mentions = [
            evgraph.Mention(start, start + 4, event=f"{topic} {event}")
            for start, event in zip(starts, ("firing", "hit", "firing"), strict=True)
        ]
        return evgraph.Document(text, mentions, extra={"topic": topic})

    names = ["A man", "A girl", "The driver", "A guard", "A clerk", "An officer"]
    gold = [report(topic, name) for topic, name in enumerate(names) for _ in range(2)]
    read = [
        Profile(
            replace(one, mentions=[replace(at, chain=None) for at in one.mentions]),
            notes(),
            given=True,
        )
        for one, notes in model.pipe_noted(gold, given_mentions=True)
    ]
    network = train_networks([Pile.of(gold[:-2], read[:-2])], seed=0)[0]
    fired, hit, heard = network.vectors(read[-1])
    assert fired @ heard > max(fired @ hit, heard @ hit) + 0.3
    in_jax = forward(network.params, jnp.asarray(inputs_of(read[-1])))
    np.testing.assert_allclose(in_jax, [fired, hit, heard], atol=1e-5)
    assert np.isnan(EventNetwork.untrained(10, seed=0).vectors(read[-1])).all()


@pytest.mark.parametrize(("topics", "folds"), [((7, "7", 8), 2), (("all",) * 3, 3)])
def test_stories_of_one_topic_are_held_out_together_unless_all_are(topics, folds):
    gold = [evgraph.Document(f"Text {at}", extra={"topic": one}) for at, one in enumerate(topics)]
    assert len(set(Pile.of(gold, [bare(one.text) for one in gold]).folds)) == folds
