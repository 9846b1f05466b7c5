from dataclasses import replace
from datetime import datetime, timedelta

import networkx as nx
import numpy as np
import polars as pl
import pytest
from pytest import approx

import swaymap
from swaymap import SwaymapError
from swaymap.influence.arrays import indicator
from swaymap.influence.degrees import Degrees, moments
from swaymap.influence.habits import shuffled_mixes
from swaymap.network.build import build_network
from swaymap.network.simulate_votes import simulate_votes
from tests.influence.handmade import handmade, paper, random_model
from tests.influence.planted_topics import with_planted_topics


def rebuilt(network, **tables):
    return build_network(**(network.tables() | tables))


@pytest.mark.parametrize("seed", range(4))
def test_degrees_equal_a_plain_search_of_the_ties_made_so_far(seed):
    network = random_model(seed, people=25).network
    network = rebuilt(
        network,
        follows=pl.DataFrame({"user": ["u3", "u9"], "friend": ["u7", "u0"]}),
        mentions=pl.DataFrame({"document": ["d5", "d6"], "user": ["u20", "u21"]}),
    )
    owner = dict(zip(network.users["user"], network.owners, strict=True))
    authors, dates = (dict(network.documents.select("id", column).iter_rows()) for column in ("authors", "time"))
    ties = [(authors[s], authors[t], dates[s]) for s, t in network.links.select("source", "target").iter_rows()]
    ties += [(authors[d], [user], dates[d]) for d, user in network.mentions.select("document", "user").iter_rows()]
    ties += [([user], authors[d], time) for user, d, time in network.actions.iter_rows()]
    ties += [([user], [friend], datetime.min) for user, friend in network.follows.iter_rows()]
    starts, times = np.arange(100) % 25, pl.Series([datetime(2000 + n // 12, 1, 1) for n in range(100)])
    found = Degrees.between_users(network).around(indicator(starts, 25), moments(times), 3)
    for start, time, degrees in zip(starts, times, found, strict=True):
        graph = nx.DiGraph((owner[b], owner[a]) for xs, ys, made in ties if made <= time for a in xs for b in ys)
        graph.add_nodes_from(network.owners)
        lengths = nx.single_source_shortest_path_length(graph, network.owners[start], 3)
        assert degrees.tolist() == [lengths.get(each, 4) for each in network.owners]


@pytest.mark.parametrize(
    ("on", "planted", "alike"),
    [
        ("links", lambda: swaymap.simulate(), lambda: swaymap.simulate(influence=0)),
        ("actions", lambda: simulate_votes(), lambda: simulate_votes(contagion=0)),
    ],
)
def test_lift_finds_planted_influence_and_none_in_likeness(on, planted, alike):
    found, null = (with_planted_topics(generate()).lift() for generate in (planted, alike))
    assert found["on"][0] == on
    assert found["verdict"][0] == "influence"
    assert null["lift"][0] > 0.5 * null["baseline"][0]  # the paper's measure alone is fooled
    assert "influence" not in null["verdict"]


@pytest.mark.parametrize("influence", [0.7, 0])
def test_timing_among_friends_tells_influence_from_likeness(influence):
    model = with_planted_topics(swaymap.simulate(600, 12_000, words=30, influence=influence))
    table = model.lift(on="friends", degrees=1, events=12_000)
    assert table["lift"][0] > 0.02
    assert (table["verdict"][0] == "influence") == (influence > 0)


@pytest.mark.parametrize("influence", [0.4, 0])
def test_the_fitted_model_does_not_put_influence_into_its_own_control(influence):
    model = swaymap.fit(swaymap.simulate(influence=influence).network, topics=6, sweeps=40, threads=1)
    assert (model.lift(degrees=1)["verdict"][0] == "influence") == (influence > 0)


def test_a_fashion_that_everyone_follows_is_not_influence():
    simulation = swaymap.simulate(influence=0)
    fashion = pl.lit(" galaxy telescope orbit star" * 10)
    text = pl.when(pl.col("time").dt.year() == 2022).then(pl.col("text") + fashion).otherwise("text")
    network = rebuilt(simulation.network, documents=simulation.network.documents.with_columns(text))
    for on in ("links", "friends"):
        assert "influence" not in with_planted_topics(simulation, network).lift(on=on)["verdict"]


def test_the_shuffle_keeps_the_topics_of_each_author_and_each_period():
    rng = np.random.default_rng(0)
    mixes = rng.dirichlet([0.3, 0.3, 0.3], 300)
    authors, periods = indicator(rng.integers(20, size=300), 20), indicator(rng.integers(5, size=300), 5)
    expected = shuffled_mixes(mixes, authors, periods)
    for groups in (authors, periods):
        assert groups.T @ expected == approx(groups.T @ mixes, abs=1e-3)
    alone = shuffled_mixes(mixes, authors, indicator(np.zeros(300, int), 1))
    assert alone == approx(authors @ (authors.T @ mixes / authors.sum(axis=0)[:, None]), abs=1e-6)


def test_votes_by_hand():
    days = {"a": 0, "b": 1, "c": 9, "d": 9, "e": 9}
    actions = [{"user": u, "document": "item", "time": datetime(2020, 1, 1) + timedelta(d)} for u, d in days.items()]
    actions.append({"user": "f", "document": "other", "time": datetime(2020, 1, 10)})
    model = handmade([paper("item", []), paper("other", [])], [], actions=actions)
    follows = pl.DataFrame({"user": ["b", "f"], "friend": ["a", "a"]})
    row = replace(model, network=rebuilt(model.network, follows=follows)).lift(days=2).row(0, named=True)
    # Of a's two followers one is prompt, as is one of the five others. A shuffle makes b the one once in four.
    assert (row["pairs"], row["probability"], row["baseline"]) == approx((2, 1 / 2, 1 / 5))
    assert row["shuffled"] == approx(1 / 4 / 2 - 1 / 5)
    assert (row["low"], row["verdict"]) == (None, "too little evidence")


def test_links_by_hand_leave_out_the_authors_own_documents():
    rays, graphs = [0, 9, 0, 0, 0, 0], [0, 0, 0, 0, 9, 0]
    documents = [paper("first", "a", words=rays), paper("own", "ab", words=rays), paper("other", "c", words=graphs)]
    documents.append(paper("undated", "d", None, words=rays))
    ties = [(source, "first", None, [0.1, 0.1], 0) for source in ("own", "other", "undated")]
    with pytest.warns(UserWarning, match="understates"):
        table = handmade(documents, ties).lift(degrees=2)
    assert table["pairs"].to_list() == [2, 0]
    assert table["probability"].to_list() == [approx(0.5), None]


def test_a_repost_of_a_repost_has_the_original_words():
    empty = {"words": [0] * 6, "kind": "retweet"}
    documents = [paper("again", "c", **empty), paper("repost", "b", **empty), paper("post", "a", kind="post")]
    ties = [("again", "repost", None, [0.5, 0], 0), ("repost", "post", None, [0.5, 0], 0)]
    assert handmade(documents, ties).network.originals.tolist() == [2, 2, 2]


def test_topics_add_up_to_the_whole():
    model = with_planted_topics(swaymap.simulate(40, 600, 4))
    table = model.lift(by_topic=True, degrees=1)
    assert table["topic"].to_list() == [None, 0, 1, 2, 3]
    assert np.average(table["lift"][1:], weights=table["pairs"][1:]) == approx(table["lift"][0], abs=1e-3)
    assert model.lift(2, degrees=1).equals(table.filter(topic=2))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"degrees": 0}, "from 1 to 10"),
        ({"days": float("nan")}, "above 0"),
        ({"seed": -1}, "0 or more"),
        ({"on": "votes"}, "links, friends or actions"),
        ({"on": "actions"}, "needs actions"),
        ({"on": "friends"}, "two different values of `time`"),
        ({"on": "links"}, "needs links"),
    ],
)
def test_what_cannot_be_measured_is_refused(options, cause):
    with pytest.raises(SwaymapError, match=cause):
        handmade([paper("one", "a"), paper("two", "b")], []).lift(**options)
