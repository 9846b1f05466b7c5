import numpy as np
import polars as pl
import pytest

from swaymap.errors import SwaymapError
from swaymap.influence.concepts import concept_shares, concept_strengths, find_concept
from swaymap.knowledge.read import read_knowledge
from tests.influence.handmade import handmade, paper, random_model

# The words are: volume rendering, voxel, ray, graph, layout, edge. Here "ray" has a meaning in each topic.
TREE = {"images/volumes": ["volume rendering", "voxel"], "images/lines": ["ray"], "graphs/lines": ["ray", "edge"]}
SENSES = [(0, 1, 0, 50), (1, 1, 0, 30), (2, 2, 0, 20), (2, 4, 1, 1), (5, 4, 1, 10)]


def with_tree(model):
    knowledge = read_knowledge(TREE)
    senses = pl.DataFrame(SENSES, ["word", "concept", "topic", "count"], orient="row")
    model.extras |= {"concepts": knowledge.concepts, "terms": knowledge.terms, "senses": senses}
    return model


@pytest.fixture
def model():
    """C draws mostly on B, but only A names voxels. D shares C's paper, and E names voxels unprompted."""
    documents = [
        paper("a", "A", 2000, text="Voxels and rays", words=[0, 1, 1, 0, 0, 0], topics=[1, 0]),
        paper("b", "B", 2001, text="A ray graph", words=[0, 0, 1, 1, 0, 0], topics=[0, 1]),
        paper("c", "C", 2002, text="Voxel graph, graph layout", words=[0, 1, 0, 2, 1, 0], topics=[0.3, 0.7]),
        paper("d", "D", 2003, text="Voxel graph, graph layout", words=[0] * 6, topics=[0.3, 0.7], kind="retweet"),
        paper("e", "E", 2004, text="Volume rendering", words=[1, 0, 0, 0, 0, 0], topics=[1, 0]),
    ]
    ties = [("c", "a", None, [0.2, 0], 0), ("c", "b", None, [0, 0.6], 0), ("d", "c", None, [0.3, 0.7], 0)]
    return with_tree(handmade(documents, [*ties, ("e", "b", None, [0.5, 0], 0)]))


def test_uses_roll_up_and_meanings_follow_the_documents_topics(model):
    assert find_concept(model, "Volumes").uses.tolist() == [1, 0, 1, 0, 1]
    assert find_concept(model, "images").uses == pytest.approx([2, 0, 1, 0, 1], abs=0.01)
    assert find_concept(model, "graphs/lines").uses == pytest.approx([0, 1, 0, 0, 0], abs=0.01)
    assert model.concepts().select("path", "documents", "users").rows()[:2] == [
        ("images", 3, 3),
        ("images/volumes", 3, 3),
    ]


def test_credit_goes_only_to_sources_that_name_the_concept(model):
    from_a, from_b, shared, unprompted = concept_strengths(model, "volumes")
    assert 0.1 < from_a <= 0.2
    assert from_b == unprompted == 0
    assert shared == 0.25
    assert model.influencers("C")["user"][0] == "B"
    assert model.influencers("C", concept="volumes")["user"].to_list() == ["A"]


def test_spread_follows_first_uses(model):
    assert model.spread("volumes").select("user", "document", "via", "via_document").rows() == [
        ("A", "a", None, None),
        ("C", "c", "A", "a"),
        ("D", "d", "C", "c"),
        ("E", "e", None, None),
    ]
    assert model.spread("volumes", top=1)["user"].to_list() == ["A"]


def test_any_phrase_serves_without_a_tree(model):
    model.extras.clear()
    assert model.concepts().is_empty()
    assert find_concept(model, "Graph Layout").uses.tolist() == [0, 0, 1, 0, 0]
    assert find_concept(model, "rendering").uses.tolist() == [0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("name", "message"), [("lines", "2 concepts.*'images/lines'"), ("volumez", 'Did you mean "volumes"'), ("", "No")]
)
def test_unclear_names(model, name, message):
    with pytest.raises(SwaymapError, match=message):
        find_concept(model, name)


@pytest.mark.parametrize("seed", range(4))
def test_parts_stay_within_their_wholes(seed):
    model = with_tree(random_model(seed))
    parts, shares = concept_strengths(model, "images"), concept_shares(model, "images")[model.outputs.document]
    assert parts.any()
    assert ((parts >= 0) & (parts <= model.ties["strength"].to_numpy())).all()
    assert (np.bincount(model.ties["output"], parts, len(shares)) <= shares + 1e-6).all()
    found = model.spread("images")
    assert found["user"].is_unique().all()
    assert not (found["user"] == found["via"]).any()
