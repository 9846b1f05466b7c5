"""The page's numbers against the queries' answers, which are tested against plain loops elsewhere."""

import json

import polars as pl
import pytest

import swaymap
from swaymap import SwaymapError
from swaymap.report import content
from swaymap.report.content import page_data
from swaymap.report.graphs import originals
from tests.influence.handmade import handmade, paper, random_model


def close(value):
    return pytest.approx(value, rel=6e-3, abs=1e-9)  # the page keeps three digits


@pytest.fixture(scope="module")
def data(tangled):
    return json.loads(page_data(tangled, "Title"))


def records(table):
    return [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]


@pytest.mark.parametrize("topic", [None, 1])
@pytest.mark.parametrize("of", ["users", "documents"])
def test_rankings_are_those_of_rank(tangled, data, topic, of):
    board = (data["overall"] if topic is None else data["topics"][topic])[of]
    ids = getattr(tangled.network, of).to_series()
    expected = tangled.rank(topic, of=of).filter(pl.col("score") > 0).head(len(board["ranking"]))
    assert [ids[entry[0]] for entry in board["ranking"]] == expected.to_series(1).to_list() != []
    assert [entry[1:] for entry in board["ranking"]] == [
        close(list(row)) for row in expected["score", "low", "high"].rows()
    ]
    for first, last in [(0, 0), (2, 5), (7, 7)]:
        since, until = data["spans"][first][0], data["spans"][last][1]
        direct = tangled.rank(topic, of=of, since=since, until=until)["direct"].sort(descending=True).head(10)
        assert [entry[1] for entry in board["rankings"][f"{first}-{last}"]] == close(
            direct.filter(direct > 0).to_list()
        )


def test_arrows_carry_the_direct_and_indirect_influence(tangled, data):
    users, drawn = tangled.network.users["user"], data["topics"][0]["users"]["map"]
    output = {person["row"]: person["output"] for person in records(data["people"])}
    for kind, column in (("direct", "strength"), ("indirect", "indirect")):
        assert drawn[kind]
        for arrow in drawn[kind][:6]:
            found = tangled.influencers(users[arrow["to"]], 0, top=None).filter(user=users[arrow["from"]])
            assert arrow["amount"] / output[arrow["to"]] == pytest.approx(found[column].item(), rel=0.02)
            assert sum(arrow["spans"]) == pytest.approx(arrow["amount"], rel=0.06)


def test_evidence_is_that_of_explain(tangled, data):
    users, ids = tangled.network.users["user"], tangled.network.documents["id"]
    ties = {tie["row"]: tie for tie in records(data["ties"])}
    for pair in records(data["pairs"])[::9]:
        explained = tangled.explain(users[pair["influencer"]], users[pair["influenced"]], top=None)
        assert pair["count"] == len(explained.documents)
        assert pair["topics"] == explained.topics["topic"].to_list()
        expected = {(a, b): words for a, b, words in explained.documents["document", "source", "words"].rows()}
        assert pair["ties"]
        for tie in map(ties.get, pair["ties"]):
            source = None if tie["target"] is None else ids[tie["target"]]
            assert [data["words"][word] for word in tie["words"]] == expected[ids[tie["document"]], source]


def test_own_and_influenced_shares():
    documents = [paper("a1", "a"), paper("b1", "b"), paper("b2", "b", 2001)]
    ties = [("b2", "a1", None, [0.4, 0.1], 0.0), ("b2", "b1", None, [0.2, 0.0], 0.0)]
    a, b = records(json.loads(page_data(handmade(documents, ties), ""))["people"])
    assert (a["id"], a["score"], a["given"], a["made"], a["influences"]) == ("a", 0.5, [0, 0.5], [1, 0], [0.8, 0.2])
    assert (b["taken"], b["repeated"], b["outputs"]) == (0.25, 0.1, 2)


def test_someone_with_many_weak_links_ranks_lower_than_their_count():
    documents = [paper(f"s{n}", [f"source{n}"]) for n in range(12)] + [paper(f"r{n}", ["reader"]) for n in range(12)]
    ties = [(f"r{n}", f"s{n}", None, [0.1 + n / 20, 0], 0.0) for n in range(1, 12)]
    ties += [(f"r{n}", "s0", None, [0.001, 0], 0.0) for n in range(12)]
    model = handmade(documents, ties)
    surprises = json.loads(page_data(model, ""))["surprises"]
    assert model.network.users["user"][surprises["lower"][0]] == "source0"


def test_a_large_network_is_cut_to_size_and_the_page_says_so(monkeypatch):
    model = random_model(0, people=1500, papers=1200)
    monkeypatch.setattr(content, "MOST_BYTES", 200_000)
    text = page_data(model, "")
    data = json.loads(text)
    assert len(text.encode()) <= 200_000
    assert f"{len(data['people']['row']):,} of the 1,500 people" in data["omitted"][0]
    assert data["people"]["id"][0] == model.rank()["user"][0]
    monkeypatch.setattr(content, "MOST_BYTES", 1000)
    with pytest.raises(SwaymapError, match="does not fit"):
        page_data(random_model(0), "")


def test_the_concepts_of_a_tree_are_shown_unasked(simulation):
    model = swaymap.fit(simulation.network, topics=4, sweeps=4, threads=1, knowledge={"sky/stars": ["galaxy"]})
    shown = json.loads(page_data(model, ""))["concepts"]
    assert [(each["path"], each["documents"]) for each in shown] == model.concepts()["path", "documents"].rows() != []
    assert shown[0]["curve"][-1] == len(model.spread("sky"))


def test_a_huge_team_is_ranked_without_listing_its_pairs():
    teams = [paper(name, [f"{name}{n}" for n in range(400)]) for name in "ab"]
    data = json.loads(page_data(handmade(teams, [("b", "a", None, [0.4, 0.0], 0.0)]), ""))
    assert data["overall"]["users"]["ranking"][0][1] == close(0.4 / 400)
    assert data["pairs"]["influencer"] == []
    assert any("make no arrows" in sentence for sentence in data["omitted"])


def test_originals_come_from_an_address_a_doi_or_an_arxiv_id():
    ids = ["10.1109/a<b>#c", "hep-th/9711200", "10.1000/x", "plain"]
    documents = pl.DataFrame({"id": ids, "url": [None, "javascript:alert(1)", "HTTP://example.org/x", None]})
    assert originals(documents).to_list() == [
        "https://doi.org/10.1109/a%3Cb%3E%23c",
        "https://arxiv.org/abs/hep-th/9711200",
        "HTTP://example.org/x",
        None,
    ]
