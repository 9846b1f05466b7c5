import numpy as np
import pytest
from pytest import approx

from swaymap.influence.evidence import shared_words
from tests.influence.handmade import handmade, paper, random_model


@pytest.fixture
def chain():
    documents = [
        paper("a", "A", title="First", words=[2, 1, 0, 1, 0, 0]),
        paper("b", "B", title="Second", words=[0, 0, 0, 1, 1, 1]),
        paper("c", "C", title="Third", words=[3, 0, 1, 1, 0, 0]),
    ]
    ties = [("b", "a", None, [0, 0.4], 0.01), ("c", "a", None, [0.3, 0.1], 0.02), ("c", "b", None, [0, 0.2], 0.01)]
    return handmade(documents, [*ties, ("c", None, "A", [0.05, 0], 0.1)])


def test_an_explanation_names_topics_documents_words_and_paths(chain):
    found = chain.explain("A", "C")
    assert found.summary.select("strength", "indirect").row(0) == approx((0.45, 0.04))
    assert found.topics.select("topic", "strength").rows() == [(0, approx(0.35)), (1, approx(0.1))]
    assert found.documents.select("title", "source_title", "words").rows() == [
        ("Third", "First", ["volume rendering", "graph"]),
        ("Third", None, []),
    ]
    assert found.words["word"].to_list() == ["volume rendering", "graph"]
    assert found.paths.select("users", "strength").rows() == [(["A", "B", "C"], approx(0.04))]


def test_influence_has_a_direction(chain):
    found = chain.explain("C", "A")
    assert found.summary["score"].item() == 0
    assert all(table.is_empty() for table in (found.topics, found.documents, found.words, found.paths))


@pytest.mark.parametrize("topic", [None, 1])
def test_the_parts_add_up_to_the_summary(topic):
    found = random_model(0, papers=80).explain("u3", "u6", topic, top=None, since=2001)
    assert found.summary["strength"].item() == approx(found.topics["strength"].sum())
    assert found.summary["indirect"].item() == approx(found.paths["strength"].sum())
    assert len(found.topics) and len(found.paths)


def test_longer_paths_visit_nobody_twice():
    routes = random_model(0).explain("u3", "u6", top=None, steps=4).paths["users"].to_list()
    assert {len(route) for route in routes} == {3, 4, 5}
    assert all(len(set(route)) == len(route) and (route[0], route[-1]) == ("u3", "u6") for route in routes)


def test_shared_words_keep_the_order_of_the_ties(chain):
    assert shared_words(chain, np.array([3, 1, 0]), top=1).to_list() == [[], ["volume rendering"], ["graph"]]
