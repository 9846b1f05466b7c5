from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from pytest import approx

from swaymap import SwaymapError
from swaymap.influence.flow import transitions
from swaymap.influence.selection import SMOOTHING
from tests.influence.handmade import credits, handmade, outputs, paper, random_model


def by_pair(table, column):
    return {(row["influenced"], row["influencer"]): row[column] for row in table.iter_rows(named=True)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("topic", [None, 1])
@pytest.mark.parametrize("include_self", [False, True])
def test_pairs_match_a_loop_over_ties(seed, topic, include_self):
    model, years = random_model(seed), range(2002, 2008)
    output, strength, variance = outputs(model, years=years), defaultdict(float), defaultdict(float)
    for _, taker, giver, credit, noise in credits(model, topic, years, include_self):
        if taker:
            strength[taker, giver] += credit / output[taker]
            variance[taker, giver] += noise / output[taker] ** 2
    table = model.influence(topic, by_topic=False, since=2002, include_self=include_self)
    low = {pair: max(strength[pair] - 1.645 * variance[pair] ** 0.5, 0) for pair in strength}
    assert by_pair(table, "strength") == approx(dict(strength), abs=1e-6)
    assert by_pair(table, "low") == approx(low, abs=1e-6)
    assert by_pair(table, "evidence") == {pair: "real" if low[pair] else "too little evidence" for pair in low}


def test_strengths_sum_to_at_most_one_and_shares_to_one():
    table = random_model(0).influence(include_self=True)
    assert table.group_by("influenced").agg(pl.col("strength").sum())["strength"].max() <= 1
    assert table.group_by("influenced", "topic").agg(pl.col("share").sum())["share"].to_numpy() == approx(1)


def test_transitions_are_fractions_of_the_output_on_the_topic():
    model = random_model(1)
    users, output = model.network.users["user"].to_list(), outputs(model, topic=0)
    expected = np.zeros((len(users), len(users)))
    for _, taker, giver, credit, _ in credits(model, topic=0):
        if taker:
            expected[users.index(taker), users.index(giver)] += credit / (output[taker] + SMOOTHING)
    assert transitions(model, 0).toarray() == approx(expected, abs=1e-6)


def test_the_papers_share_is_equation_6():
    documents = [paper("a", "A"), paper("b", "B"), paper("x", "X", words=[10, 0, 0, 0, 0, 0])]
    model = handmade(documents, [("x", "a", None, [0.3, 0], 0), ("x", "b", None, [0.1, 0], 0)], model="paper")
    assert by_pair(model.influence(0), "share") == approx({("X", "A"): 3.5 / 5, ("X", "B"): 1.5 / 5})
    assert by_pair(model.influence(1), "share") == approx({("X", "A"): 0.5, ("X", "B"): 0.5})
    assert transitions(model, 0).toarray()[2] == approx([0.7, 0.3, 0])


def test_citing_ones_own_paper_earns_nothing_even_with_coauthors():
    model = handmade([paper("old", "AB"), paper("new", "AC")], [("new", "old", None, [0.4, 0], 0)])
    assert set(by_pair(model.influence(), "strength")) == {("A", "B"), ("C", "B")}
    assert model.links()["is_self"].to_list() == [True]
    assert model.rank(of="documents")["score"].to_list() == [0, 0]
    assert model.rank(of="documents", include_self=True)["score"].to_list() == approx([0.4, 0])


def test_links_sum_the_ties_that_share_a_target():
    ties = [("x", "a", None, [0.1, 0.1], 0.03), ("x", "a", "B", [0.3, 0], 0.04), ("b", "a", None, [0, 0], 0.1)]
    model = handmade([paper("a", "A"), paper("b", "B", 2001), paper("x", "X", 2002)], ties)
    assert model.links().select("source", "strength", "low", "evidence").rows() == [
        ("b", 0, 0, "too little evidence"),
        ("x", approx(0.5), approx(0.5 - 1.645 * 0.05), "real"),
    ]
    assert model.links(topic=1, since=2002)["strength"].to_list() == approx([0.1])


def test_crowded_links_count_without_being_expanded():
    first, second = ([f"{team}{number}" for number in range(3000)] for team in "ab")
    model = handmade([paper("old", first), paper("new", second)], [("new", "old", None, [0.3, 0.3], 0.01)])
    with pytest.warns(UserWarning, match="Not listed pair by pair: 1 link of"):
        assert model.influence().is_empty()
    assert model.rank()["score"].sum() == approx(0.6)
    assert model.influencers("b7")["strength"].to_numpy() == approx(np.full(3000, 0.6 / 3000))
    assert len(model.influenced("a7")) == 3000
    assert model.explain("a1", "b2").documents["source"].to_list() == ["old"]


@pytest.mark.parametrize(
    ("period", "sources"),
    [
        ({"until": 2001}, ["b"]),
        ({"since": "2001-02"}, ["c"]),
        ({"since": "2001", "until": "2002-01-01"}, ["b", "c"]),
        ({"until": "2001-12"}, ["b"]),
        ({"until": "2002-01-01T00:30+01:00"}, ["b"]),
    ],
)
def test_periods_include_both_ends(period, sources):
    documents = [paper("a", "A"), paper("b", "B", 2001), paper("c", "C", 2002), paper("d", "D", None)]
    model = handmade(documents, [(source, "a", None, [0.2, 0], 0) for source in "bcd"])
    with pytest.warns(UserWarning, match="1 undated"):
        assert model.links(**period)["source"].to_list() == sources


@pytest.mark.parametrize(
    ("period", "message"),
    [
        ({"since": "last week"}, "not a date"),
        ({"since": 2005, "until": 2001}, "before it starts"),
        ({"since": 2050}, "runs from 2000"),
    ],
)
def test_bad_periods_are_explained(period, message):
    with pytest.raises(SwaymapError, match=message):
        random_model(0).rank(**period)
