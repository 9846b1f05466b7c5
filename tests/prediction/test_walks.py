import numpy as np
import pytest
import scipy.sparse as sp

from swaymap.prediction.walks import Relation, Walk, tabulate


def dense(walk, size):
    assert len(set(walk.nodes)) == len(walk.nodes)
    values = np.zeros(size)
    values[walk.nodes] = walk.weights
    return values


@pytest.mark.parametrize("seed", range(10))
def test_steps_match_dense_algebra(seed):
    random = np.random.default_rng(seed)
    matrix = random.random((30, 20)) * (random.random((30, 20)) < 0.2)
    start = (random.random(30) * (random.random(30) < 0.5)).astype(np.float32)
    walk, relation = Walk.best(start, 30), Relation(sp.csr_array(matrix))
    vector = random.random(20, np.float32)

    assert dense(walk.to(relation), 20) == pytest.approx(start @ matrix, rel=1e-5)
    assert dense(walk.peak(relation), 20) == pytest.approx((start[:, None] * matrix).max(axis=0), rel=1e-5)
    assert walk.everywhere(relation) == pytest.approx(start @ matrix, rel=1e-5)
    assert dense(walk.toward(relation, vector), 30) == pytest.approx(start * (matrix @ vector), rel=1e-5)
    arriving = start[:, None] * (matrix > 0)
    origins = np.where(arriving.any(axis=0), arriving.argmax(axis=0), -1)
    assert walk.to(relation).origins(np.arange(20)).tolist() == origins.tolist()


@pytest.mark.parametrize("count", [1, 5, 17, 60])
def test_best_keeps_the_largest_and_the_first_of_equals(count):
    values = np.random.default_rng(count).integers(0, 4, 50).astype(np.float32)
    expected = [node for node in np.argsort(-values, kind="stable")[:count] if values[node] > 0]
    assert Walk.best(values, count).nodes.tolist() == sorted(expected)


def test_tabulate_blends_shares_and_respects_a_bar():
    first = Walk(np.int32([0, 1]), np.float32([30, 10]))
    second = Walk(np.int32([2, 1]), np.float32([1, 1]))
    prior = np.float32([-np.inf, 0, 0, 0.1, 0])
    nodes, favour, table, _ = tabulate([first, second, Walk.start([])], np.array([1.0, 2.0, 5.0]), prior, 10)
    assert nodes.tolist() == [1, 2, 3]
    assert favour == pytest.approx([1.25, 1, 0.1])
    assert table.tolist() == [[10, 1, 0], [0, 1, 0], [0, 0, 0]]
