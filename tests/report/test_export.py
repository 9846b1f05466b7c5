import json
from xml.etree import ElementTree

import networkx as nx
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from swaymap import SwaymapError
from swaymap.cli.app import main
from tests.influence.handmade import handmade, paper
from tests.report.hostile import HOSTILE


@pytest.fixture(scope="module")
def saved(tangled, tmp_path_factory):
    tangled.save(path := tmp_path_factory.mktemp("model") / "model.sway")
    return str(path)


@pytest.mark.parametrize(
    ("words", "ask"),
    [
        ("links", lambda model: model.links()),
        ("influence", lambda model: model.influence()),
        ("influence --sum-topics --since 2003", lambda model: model.influence(by_topic=False, since=2003)),
        ("ranking", lambda model: model.rank()),
        ("ranking --topic 0 --steps 1", lambda model: model.rank(0, steps=1)),
        ("ranking --topic graph --of documents -n 5", lambda model: model.rank(1, of="documents", top=5)),
        ("topics", lambda model: model.topics()),
    ],
)
def test_the_command_writes_what_the_queries_answer(tangled, saved, tmp_path, words, ask):
    main(["export", saved, *words.split(), "-o", str(tmp_path / "out.parquet")])
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), ask(tangled))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("ranking -o out.gexf", "End it in .csv"),
        ("graph -o out.csv", "End it in .graphml"),
        ("topics --topic 1 -o out.csv", "takes no option topic"),
        ("ranking --by team --pseudonyms -o out.csv", "not available under pseudonyms"),
        ("pseudonyms --pseudonyms -o out.csv", "real names"),
    ],
)
def test_a_request_that_cannot_be_met_writes_nothing(saved, tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        main(["export", saved, *words.split()])
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_table_lists_the_known_ones(tangled, tmp_path):
    with pytest.raises(SwaymapError, match="links, influence"):
        tangled.export("people", tmp_path / "out.csv")


@pytest.mark.parametrize(("name", "read"), [("graph.graphml", nx.read_graphml), ("graph.gexf", nx.read_gexf)])
def test_graph_files_hold_the_influence_table_with_arrows_from_the_influencer(tangled, tmp_path, name, read):
    graph = read(tangled.export("influence", tmp_path / name, topic=1))
    expected = {(a, b): s for a, b, s in tangled.influence(1).select("influencer", "influenced", "strength").rows()}
    assert graph.is_directed()
    assert nx.get_edge_attributes(graph, "strength") == pytest.approx(expected)
    assert nx.get_node_attributes(graph, "score") == pytest.approx(dict(tangled.rank(1).select("user", "score").rows()))
    assert graph.nodes["u4"]["team"] == "t1"


def test_a_graph_of_documents_has_the_links_between_different_people(tangled):
    graph = tangled.to_networkx(of="documents")
    expected = {(b, a): s for a, b, s in tangled.links().filter(~pl.col("is_self")).select(pl.nth(0, 1, 2)).rows()}
    assert nx.get_edge_attributes(graph, "weight") == pytest.approx(expected)


def test_top_keeps_the_leaders(tangled):
    assert list(tangled.to_networkx(top=4)) == tangled.rank(top=4)["user"].to_list()


def test_vosviewer_gets_one_link_for_both_directions(tangled, tmp_path):
    network = json.loads(tangled.export("graph", tmp_path / "map.json").read_text())["network"]
    names, graph = {item["id"]: item["label"] for item in network["items"]}, tangled.to_networkx()
    assert len(network["links"]) == graph.to_undirected().number_of_edges()
    for link in network["links"]:
        both = graph.subgraph([names[link["source_id"]], names[link["target_id"]]])
        assert link["strength"] == pytest.approx(both.size("weight"))
    assert {item["cluster"] for item in network["items"]} == {each["cluster"] for each in network["clusters"]} <= {1, 2}


@pytest.mark.parametrize("name", ["graph.graphml", "graph.gexf"])
@pytest.mark.parametrize("of", ["users", "documents"])
def test_hostile_text_stays_text_in_xml(hostile, tmp_path, name, of):
    path = hostile.export("graph", tmp_path / name, of=of)
    elements = list(ElementTree.parse(path).iter())
    assert not [element for element in elements if element.tag.endswith(("script", "img"))]
    assert sum(element.tag.endswith("}node") for element in elements) == len(HOSTILE)
    assert HOSTILE[0] in {value for element in elements for value in (element.text, element.get("label"))}
    assert "javascript:alert" not in path.read_text("utf-8")


def test_vosviewer_gets_no_markup_and_no_script_address(hostile, tmp_path):
    items = json.loads(hostile.export("graph", tmp_path / "map.json", of="documents").read_text())["network"]["items"]
    assert len(items) == len(HOSTILE)
    assert not [item for item in items if "<" in item["label"] or "url" in item]


def test_someone_who_wrote_nothing_has_the_topic_that_others_took_from_them():
    users = [{"user": name} for name in ("reader", "named", "idle")]
    model = handmade([paper("x", ["reader"], topics=[0.7, 0.3])], [("x", None, "named", [0, 0.3], 0)], users)
    topics = nx.get_node_attributes(model.to_networkx(), "topic")
    assert topics == {"reader": 0, "named": 1}


@pytest.mark.parametrize(("name", "read"), [("map.gexf", nx.read_gexf), ("map.graphml", nx.read_graphml)])
def test_a_graph_keeps_attributes_of_any_name_and_lists(tmp_path, name, read):
    users = [{"user": user, "team\x1b": "red", "places": ["Oslo", "Lima"]} for user in "ab"]
    model = handmade([paper("x", "a"), paper("y", "b")], [("y", "x", None, [0, 0.3], 0)], users)
    node = read(model.export("graph", tmp_path / name)).nodes["a"]
    assert (node[r"team\x1b"], node["places"]) == ("red", "Oslo;Lima")


@pytest.mark.parametrize(("name", "read"), [("map.gexf", nx.read_gexf), ("map.graphml", nx.read_graphml)])
def test_a_graph_file_keeps_types_blanks_and_awkward_text(tmp_path, name, read):
    own = {"weight": float("inf"), "age": 7, "staff": False, 'a"<&{}': "one\n\t\"two\" & <'3'> {} inf é"}
    users = [{"user": "a&b", **own}, {"user": "c"}]
    model = handmade([paper("x", ["a&b"]), paper("y", "c")], [("y", "x", None, [0, 0.3], 0)], users)
    graph = read(model.export("graph", tmp_path / name))
    assert {key: (graph.nodes["a&b"][key], type(graph.nodes["a&b"][key])) for key in own} == {
        key: (value, type(value)) for key, value in own.items()
    }
    assert not own.keys() & graph.nodes["c"].keys()
    assert graph.edges["a&b", "c"]["weight"] == pytest.approx(0.3)
    assert not read(model.export("graph", tmp_path / name, top=1)).edges


def test_a_persons_main_topic_is_the_one_that_sets_them_apart():
    documents = [paper("a", "A", topics=[0.6, 0.4]), *(paper(name, "B", topics=[0.9, 0.1]) for name in "bcd")]
    model = handmade(documents, [("b", "a", None, [0.3, 0.2], 0)])
    assert dict(model.to_networkx().nodes(data="topic")) == {"A": 1, "B": 0}
    assert model.to_networkx(of="documents").nodes["a"]["topic"] == 0
