from collections import defaultdict

import networkx as nx
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

from swaymap import SwaymapError
from swaymap.influence.flow import Flow, transitions
from swaymap.influence.intervals import ranks
from swaymap.influence.propagation import Paths
from swaymap.influence.ranking import scores
from swaymap.influence.selection import SMOOTHING, select
from tests.influence.handmade import credits, handmade, outputs, paper, random_model, recursion


def lookup(table, column="score"):
    return dict(zip(table[table.columns[1]], table[column], strict=True))


@pytest.mark.parametrize("topic", [None, 0])
@pytest.mark.parametrize("votes", ["output", "equal"])
@pytest.mark.parametrize("paths", [Paths(), Paths(3, 0.8), Paths(2, 0.5, "minimum", "maximum")])
def test_scores_are_equation_11(topic, votes, paths):
    model = random_model(2)
    users, owners, matrix = model.network.users["user"], model.network.owners, transitions(model, topic).toarray()
    output = np.array([outputs(model, topic)[user] + SMOOTHING * (topic is not None) for user in users])
    total = matrix + recursion(matrix, paths) * (owners[:, None] != owners)
    expected = (output if votes == "output" else np.ones(len(users))) @ total
    table = model.rank(topic, votes=votes, **vars(paths))
    assert lookup(table) == approx(dict(zip(users, expected, strict=True)), rel=1e-5)
    assert table["score"].is_sorted(descending=True)
    assert table["rank"].to_list() == list(range(1, len(users) + 1))


def test_a_score_is_the_sum_over_everyone_influenced():
    model = random_model(3)
    for user, score in lookup(model.rank(1)).items():
        assert model.influenced(user, 1)["score"].sum() == approx(score)


def test_influencers_and_influenced_agree_with_each_other_and_with_the_table():
    model = random_model(4)
    direct = model.influence(0).filter(influenced="u5")
    for row in model.influencers("u5", 0).iter_rows(named=True):
        mirror = model.influenced(row.pop("user"), 0).filter(user="u5").row(0, named=True)
        listed = direct.filter(influencer=row.pop("name"))
        assert row == approx({name: mirror[name] for name in row})
        assert (row["strength"], row["high"]) == approx((listed["strength"].sum(), listed["high"].sum()))


def test_documents_pass_on_credit():
    documents = [paper("a", "A"), paper("b", "B"), paper("c", "C")]
    model = handmade(documents, [("b", "a", None, [0.4, 0], 0), ("c", "b", None, [0.2, 0], 0)])
    assert lookup(model.rank(of="documents")) == approx({"a": 0.4 + 0.5 * 0.2 * 0.4, "b": 0.2, "c": 0})
    assert lookup(model.rank(of="documents"), "links") == {"a": 1, "b": 1, "c": 0}


def test_restricting_drops_users_whose_main_topic_is_another():
    documents = [paper("a", "A", topics=[0.9, 0.1]), paper("b", "B", topics=[0.2, 0.8]), paper("c", "C", topics=[1, 0])]
    model = handmade(documents, [("c", "a", None, [0.1, 0], 0), ("c", "b", None, [0.3, 0], 0)])
    assert lookup(model.rank(0)) == approx({"A": 0.1, "B": 0.3, "C": 0})
    assert lookup(model.rank(0, restrict=True)) == approx({"A": 0.1, "B": 0, "C": 0})
    assert lookup(model.rank(0, of="documents", restrict=True)) == approx({"a": 0.1, "b": 0, "c": 0})


def test_pagerank_matches_networkx():
    generator, graph = np.random.default_rng(0), nx.gnp_random_graph(12, 0.2, seed=1, directed=True)
    mixes = generator.dirichlet([1, 1], 12)
    documents = [paper(f"d{node}", [str(node)], topics=mixes[node]) for node in graph]
    model = handmade(
        documents, [(f"d{a}", f"d{b}", None, mixes[a] * generator.random() / 12, 0) for a, b in graph.edges]
    )
    expected = nx.pagerank(graph, personalization=dict(enumerate(mixes[:, 0])), tol=1e-10)
    assert lookup(model.rank(0), "pagerank") == approx({str(node): value for node, value in expected.items()}, abs=1e-4)


def test_score_errors_match_a_literal_bootstrap():
    model, generator = random_model(5, people=30, papers=150), np.random.default_rng(0)
    flow = Flow(model, select(model))
    takers, givers, output = flow.takers.toarray(), model.tie_users.toarray(), model.ties["output"].to_numpy()
    givers = givers * (flow.credit.toarray() > 0)[output]
    others, drawn = flow.owners[:, None] != flow.owners, []
    for _ in range(1000):
        weights = generator.exponential(size=len(takers))
        strength = generator.normal(model.ties["strength"], model.ties["error"]) * weights[output]
        pairs = (takers[output].T * strength) @ givers
        drawn.append((pairs + 0.5 * others * (pairs @ (pairs / (weights @ takers)[:, None]))).sum(axis=0))
    assert scores(flow).error == approx(np.std(drawn, axis=0), rel=0.2)


def test_rank_intervals_are_wide_only_where_scores_overlap():
    found = ranks(np.array([100, 10.1, 10, 9.9, 1, 0, 0]), np.array([1, 1, 1, 1, 0.1, 0, 0]), np.arange(7))
    assert [found[name].tolist() for name in ("rank", "rank_low", "rank_high")] == [
        [1, 2, 3, 4, 5, 6, 6],
        [1, 2, 2, 2, 5, 6, 6],
        [1, 4, 4, 4, 5, 6, 6],
    ]


def test_adjusting_for_age_lets_a_young_standout_win():
    documents = [paper("old1", "A", 1990), paper("old2", "B", 1990), paper("young", "C", 2010), paper("dud", "D", 2010)]
    documents += [paper(f"c{number}", [f"c{number}"], 2020) for number in range(4)]
    ties = [(f"c{number}", old, None, [0.2, 0], 0) for number in range(4) for old in ("old1", "old2")]
    model = handmade(documents, ties + [(f"c{number}", "young", None, [0.2, 0], 0) for number in range(2)])
    assert model.rank(top=1)["user"].item() == "A"
    assert model.rank(top=1, adjust_age=True)["user"].item() == "C"
    assert model.rank(top=1, of="documents", adjust_age=True)["document"].item() == "young"


def test_groups_of_users_add_up_their_members():
    model = random_model(6)
    team, expected = dict(model.network.users.select("user", "team").iter_rows()), defaultdict(float)
    for _, taker, giver, credit, _ in credits(model):
        if taker:
            expected[team[giver], team[taker]] += credit
    found = {(a, b): score for a, b, score in model.groups("Team").select("influencer", "influenced", "score").rows()}
    assert found == approx(dict(expected), rel=1e-5)
    summed = model.rank().group_by(pl.col("user").replace(team)).agg(pl.col("score").sum())
    assert lookup(model.rank(by="team")) == approx(dict(summed.rows()))


def test_groups_of_documents_may_overlap_or_be_missing():
    documents = [paper("a", "A", tag="x; y"), paper("b", "B", tag="Y"), paper("c", "C", tag="")]
    model = handmade(documents, [("b", "a", None, [0.4, 0], 0)])
    with pytest.warns(UserWarning, match="1 of 3 documents have no tag"):
        found = model.groups("tag").select("influencer", "influenced", "strength").rows()
    assert found == [("Y", "Y", approx(0.2 / 1.5)), ("x", "Y", approx(0.2 / 1.5))]
    with pytest.raises(SwaymapError, match=r"tag \(documents\)"):
        model.rank(by="party")


def test_a_timeline_splits_the_direct_score_by_period_and_topic():
    model = random_model(7)
    curves = model.timeline("u4")
    assert len(curves) == 8 * 2
    for period, topic, score in curves.select("period", "topic", "score").rows():
        expected = sum(credit for _, x, y, credit, _ in credits(model, topic, [period.year]) if x and y == "u4")
        assert score == approx(expected, abs=1e-6)
    assert model.timeline("u4", by_topic=False)["score"].sum() == approx(curves["score"].sum())


def test_a_network_with_no_ties_gives_empty_answers():
    model = handmade([paper("a", "A"), paper("b", "B")], [])
    assert (
        model.rank()["score"].to_list() == model.rank(0, of="documents", adjust_age=True)["score"].to_list() == [0, 0]
    )
    for table in (
        model.links(),
        model.influence(),
        model.influencers("A"),
        model.influenced("A"),
        model.groups("year"),
    ):
        assert table.is_empty()
    assert model.explain("A", "B").summary["evidence"].item() == "too little evidence"
    assert model.timeline("A").is_empty()


def test_a_concept_credits_only_sources_that_name_it():
    texts = {"a": "octree voxel", "b": "graph layout", "c": "an octree for graph layout"}
    documents = [paper(name, name.upper(), text=text) for name, text in texts.items()]
    model = handmade(documents, [("c", "a", None, [0.1, 0], 0), ("c", "b", None, [0, 0.5], 0)])
    assert model.rank(top=1)["user"].item() == "B"
    assert model.rank(concept="octree").filter(pl.col("score") > 0)["user"].to_list() == ["A"]
    assert model.influencers("C", concept="octree")["user"].to_list() == ["A"]
    assert model.influenced("B", concept="octree").is_empty()
    assert model.explain("A", "C", concept="octree").documents["source"].to_list() == ["a"]


def test_people_credited_by_name_are_compared_with_those_who_arrived_with_them():
    documents = [paper("a", "A", 1990), paper("b", "B", 1990), paper("c", "C", 2010), paper("d", "D", 2010)]
    ties = [("x", None, user, [strength, 0], 0) for user, strength in {"A": 0.3, "B": 0.3, "C": 0.2}.items()]
    model = handmade([*documents, paper("x", "X", 2020)], ties)
    assert model.rank(top=1, adjust_age=True)["user"].item() == "C"


def test_keeping_crowds_factorised_changes_no_direct_answer(monkeypatch):
    def answers():
        model = random_model(8, people=15, papers=80)
        ranking = model.rank(steps=1, adjust_age=True).drop("low", "high", "rank_low", "rank_high")
        return ranking, model.influencers("u4", steps=1), model.influenced("u4", steps=1), model.groups("team")

    expanded = answers()
    monkeypatch.setattr("swaymap.influence.flow.MOST_AUTHORS", 1)
    monkeypatch.setattr("swaymap.influence.flow.MOST_PAIRS", 3)
    model = random_model(8, people=15, papers=80)
    assert Flow(model, select(model)).passed.crowd.nnz > 5
    for table, expected in zip(answers(), expanded, strict=True):
        assert_frame_equal(table, expected)
