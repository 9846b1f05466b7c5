from itertools import combinations, product

import numpy as np
import pytest
import scipy.sparse as sp
from pytest import approx

from swaymap import SwaymapError
from swaymap.influence.seeds import choose_seeds
from tests.influence.handmade import handmade, paper


def random_weights(seed, users=6):
    rng = np.random.default_rng(seed)
    weights = np.zeros((users, users))
    for user in range(users):
        weights[user, rng.choice(np.delete(np.arange(users), user), 2, replace=False)] = rng.dirichlet([1, 1, 1])[:2]
    return weights


def exact_reach(weights, spread):
    """A function of a set of seeds, summed over every way in which ties can be live."""
    users, choices = len(weights), []
    for row in weights:
        a, b = np.flatnonzero(row)
        p, q = row[a], row[b]
        cascade = [([], (1 - p) * (1 - q)), ([a], p * (1 - q)), ([b], q * (1 - p)), ([a, b], p * q)]
        choices.append(cascade if spread == "cascade" else [([], 1 - p - q), ([a], p), ([b], q)])
    worlds = list(product(*choices))
    live = np.tile(np.eye(users), (len(worlds), 1, 1))
    for graph, world in zip(live, worlds, strict=True):
        for user, (sources, _) in enumerate(world):
            graph[user, sources] = 1
    paths, chances = np.linalg.matrix_power(live, users) > 0, np.prod([[p for _, p in w] for w in worlds], axis=1)
    return lambda seeds: chances @ paths[:, :, list(seeds)].any(axis=2).sum(axis=1)


@pytest.mark.parametrize("spread", ["threshold", "cascade"])
def test_reach_intervals_and_guarantee_agree_with_enumeration(spread):
    inside = []
    for seed in range(8):
        weights = random_weights(seed)
        reach, table = exact_reach(weights, spread), choose_seeds(sp.csr_array(weights), 3, spread, seed)
        rows = table["row"].to_list()
        true = np.array([reach(rows[:count]) for count in (1, 2, 3)])
        assert table["reach"].to_numpy() == approx(true, rel=0.01)
        assert true[0] >= 0.99 * max(reach([user]) for user in range(6))
        assert 0.62 <= table["guarantee"][0] <= true[-1] / max(map(reach, combinations(range(6), 3)))
        added = np.diff(true, prepend=0)
        inside += list((table["low"].to_numpy() <= added) & (added <= table["high"].to_numpy()))
    assert np.mean(inside) >= 0.8


def test_threshold_reach_equals_a_forward_run_with_thresholds():
    weights, rng = random_weights(0, users=30), np.random.default_rng(0)
    table = choose_seeds(sp.csr_array(weights), 3, "threshold", 0)
    joined, thresholds = np.zeros((20_000, 30), bool), rng.random((20_000, 30))
    joined[:, table["row"]] = True
    for _ in range(30):
        joined |= joined @ weights.T > thresholds
    assert table["reach"][-1] == approx(joined.sum(axis=1).mean(), rel=0.015)


def test_a_second_seed_is_not_spent_on_the_same_audience():
    weights = np.zeros((9, 9))
    weights[1, 0] = weights[2:6, 1] = weights[7:, 6] = 1
    for spread in ("threshold", "cascade"):
        table = choose_seeds(sp.csr_array(weights), 3, spread, 0)
        assert table["row"][:2].to_list() == [0, 6]
        assert table["added"].to_list() == [6, 3, 0]
        assert table["row"].n_unique() == 3


def test_with_no_influence_each_seed_reaches_itself():
    assert choose_seeds(sp.csr_array((4, 4)), 4, "threshold", 0)["reach"].to_list() == [1, 2, 3, 4]


def test_seeds_depend_on_the_topic():
    documents = [paper("rays", "a"), paper("graphs", "b"), *(paper(name, name) for name in "xyz")]
    ties = [tie for name in "xyz" for tie in ((name, "rays", None, [0.4, 0], 0), (name, "graphs", None, [0, 0.4], 0))]
    model = handmade(documents, ties)
    assert [model.seeds(topic, k=1)["user"][0] for topic in ("voxel", "layout")] == ["a", "b"]
    assert model.seeds(0, k=2).equals(model.seeds(0, k=2))
    with pytest.raises(SwaymapError, match="number of users, 5, not 6"):
        model.seeds(k=6)
    with pytest.raises(SwaymapError, match="threshold or cascade"):
        model.seeds(k=1, spread="ic")
