import math
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from pytest import approx

from swaymap import SwaymapError
from swaymap.influence.lookup import find_user, suggestion, titles
from swaymap.influence.topics import coherence, labels
from tests.influence.handmade import handmade, paper

NAMES = {
    "7": "Author Álpha",
    "id2": "Author Twin",
    "id3": "Author Twin",
    "Writer Beta": "Writer Gamma",
    "id5": "Writer Beta",
}


@pytest.fixture
def small():
    documents = [
        paper("a", ["7"], title=" A\ntitle ", text="", topics=[0.9, 0.1], words=[30, 0, 0, 0, 0, 0]),
        paper("b", ["7"], title=None, text="word " * 50, topics=[1, 0], words=[1, 0, 0, 0, 0, 0]),
        paper("c", ["7"], title="", text="", topics=[0, 1]),
    ]
    return handmade(documents, [], [{"user": user, "name": name} for user, name in NAMES.items()])


@pytest.mark.parametrize(
    ("asked", "row"), [(7, 0), ("author alpha", 0), ("Alpha, Author", 0), ("ID3", 2), ("Writer Beta", 3)]
)
def test_users_are_found_by_id_then_by_name(small, asked, row):
    assert find_user(small, asked) == row


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("Author Twin", '2 users.*"id2".*"id3"'),
        ("Autor Alpah", 'Did you mean "7"'),
        ("Gamma", "Writer Gamma"),
        ("zzz", r'"zzz"\.$'),
        ("", "no user"),
    ],
)
def test_namesakes_and_near_misses_are_listed(small, asked, message):
    with pytest.raises(SwaymapError, match=message):
        find_user(small, asked)


def test_every_document_has_something_to_be_called(small):
    assert titles(small.network).to_list() == ["A title", "word " * 18 + "...", "c"]


@pytest.mark.parametrize(
    ("asked", "topic"), [("1", 1), (np.int64(0), 0), ("Volume Rendering", 0), ("rendering", 0), ("graph layout", 1)]
)
def test_topics_are_found_by_number_or_words(small, asked, topic):
    assert small.find_topic(asked) == topic


@pytest.mark.parametrize(
    ("asked", "message"), [(2, "from 0 to 1"), (-1, "from 0 to 1"), ("layuot", 'mean "layout"'), ("", "No topic")]
)
def test_unknown_topics_are_explained(small, asked, message):
    with pytest.raises(SwaymapError, match=message):
        small.find_topic(asked)


def test_topics_have_labels_sizes_and_typical_documents(small):
    first = small.topics(words=2, documents=1).row(0, named=True)
    assert first["label"] == "volume rendering, voxel, ray"
    assert (first["size"], first["words"], first["documents"]) == (
        approx(101 / 177),
        ["volume rendering", "voxel"],
        ["a"],
    )


def test_identical_and_empty_topics_get_distinct_labels(small):
    alike = replace(small, topic_words=np.array([[6, 5, 4, 3, 0, 0]] * 3 + [[0] * 6] * 2, np.float32))
    assert len(set(labels(alike))) == 5


def test_renaming(small):
    small.rename("graph", "Drawing networks")
    assert labels(small)[1] == "Drawing networks"
    assert small.find_topic("drawing networks") == small.find_topic("drawing") == 1
    for name in ("drawing networks", "12"):
        with pytest.raises(SwaymapError, match="called"):
            small.rename(0, name)
    small.rename(1, "")
    assert labels(small)[1] == "graph, layout, edge"


def test_coherence_is_npmi_over_documents():
    counts = sp.csr_array(np.array([[2, 1, 0, 1], [1, 5, 0, 0], [0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 0, 0]]))
    partly = math.log(0.25 / (0.5 * 0.25)) / -math.log(0.25)
    assert coherence(counts, [[0, 1], [0, 2], [0, 3], [0, 1, 2]]) == approx([1, -1, partly, -1 / 3])


def test_a_suggestion_ignores_case_and_is_made_once():
    assert suggestion("TREEMAPP", ["Treemap", "treemap", "voxel"]) == ' Did you mean "Treemap"?'
