"""The paper's equations and the baselines, against dense matrices."""

import numpy as np
import polars as pl
import pytest

from swaymap.influence.flow import transitions
from swaymap.influence.topics import interests
from tests.influence.handmade import handmade, paper, random_model
from tests.prediction.worlds import fit


def scores(model, authors, task, method):
    frame = model.predict(pl.DataFrame({"text": ["voxel"], "authors": [authors]}), task, method=method)
    values = np.zeros(len(model.network.users))
    values[model.network.user_rows(frame["user"])] = frame["score"]
    return values


@pytest.mark.parametrize("task", ["audience", "sources"])
@pytest.mark.parametrize(("method", "degrees"), [("influence", 1), ("influence-2", 2), ("influence-3", 3)])
def test_influence_follows_equation_12(task, method, degrees):
    model = random_model(1)
    direct, owners = transitions(model).toarray(), model.network.owners
    weights = sum(0.8**step * np.linalg.matrix_power(direct, step + 1) for step in range(degrees))
    weights *= owners[:, None] != owners
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
    expected = weights[:, [0, 5]].sum(axis=1) if task == "audience" else weights[[0, 5]].mean(axis=0)
    expected[[0, 5]] = 0
    assert scores(model, ["u0", "u5"], task, method) == pytest.approx(expected, abs=1e-5)


@pytest.fixture
def triangle():
    mixes = {"a": [1, 0], "b": [0.5, 0.5], "c": [0.75, 0.25]}
    documents = [paper(name, [name], topics=mix) for name, mix in mixes.items()]
    return handmade(documents, [(x, y, None, [0.1, 0.1], 0) for x, y in ("ca", "cb", "ba")])


def test_friends_vote_equally_or_by_similarity(triangle):
    assert scores(triangle, ["a"], "audience", "friend-vote") == pytest.approx([0, 1, 0.5])
    assert scores(triangle, ["c"], "sources", "friend-vote") == pytest.approx([0.5, 0.5, 0])
    model = handmade(
        [paper("a", "a", topics=[1, 0]), paper("b", "b", topics=[0.25, 0.75]), paper("c", "c", topics=[0.75, 0.25])],
        [("c", target, None, [0.1, 0.1], 0) for target in "ab"],
    )
    assert interests(model)[2].tolist() == [0.75, 0.25]
    assert scores(model, ["a"], "audience", "similarity-vote") == pytest.approx([0, 0, 0.75 / (0.75 + 0.5)])


def test_counting_baselines(triangle):
    assert scores(triangle, ["a"], "audience", "past-count") == pytest.approx([0, 0.5, 0.5])
    assert scores(triangle, ["b"], "sources", "past-count") == pytest.approx([1, 0, 0])
    assert scores(triangle, ["a"], "audience", "recent-activity") == pytest.approx([0, 1, 2])
    assert scores(triangle, ["b"], "audience", "co-action") == pytest.approx([0, 0, 0.5**0.5])


def test_follows_are_the_friends_and_those_who_acted_vote():
    model = fit(
        {
            "documents": pl.DataFrame({"id": ["song", "tune"], "text": "jazz piano"}),
            "actions": pl.DataFrame({"user": ["a", "b", "c"], "document": ["song", "song", "tune"]}),
            "follows": pl.DataFrame({"user": ["d", "d", "d", "b"], "friend": ["a", "b", "c", "a"]}),
        }
    )
    assert model.predict(["song"], method="friend-vote").select("user", "score").rows() == [("d", pytest.approx(2 / 3))]
