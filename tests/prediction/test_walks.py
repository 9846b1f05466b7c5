import numpy as np
import pytest
import scipy.sparse as sp

from swaymap.prediction.walks import Relation, Walk, shortlist


def dense(walk, width):
    assert len(set(zip(*walk.cells, strict=True))) == len(walk.nodes)
    values = np.zeros((len(walk.sizes), width))
    values[walk.cells] = walk.weights
    return values


@pytest.mark.parametrize("seed", range(10))
def test_steps_match_dense_algebra(seed):
    random = np.random.default_rng(seed)
    matrix = random.random((30, 20)) * (random.random((30, 20)) < 0.2)
    start = (random.random((4, 30)) * (random.random((4, 30)) < [[0.5], [0], [1], [0.1]])).astype(np.float32)
    walk, relation = Walk.best(start, 30), Relation(sp.csr_array(matrix))
    vectors, factors = random.random((4, 20), np.float32), random.random((4, 30), np.float32)

    assert dense(walk.to(relation), 20) == pytest.approx(start @ matrix, rel=1e-5)
    assert dense(walk.peak(relation), 20) == pytest.approx((start[..., None] * matrix).max(axis=1), rel=1e-5)
    assert walk.everywhere(relation) == pytest.approx(start @ matrix, rel=1e-5)
    assert dense(walk.toward(relation, vectors), 30) == pytest.approx(start * (vectors @ matrix.T), rel=1e-5)
    assert dense(walk.times(factors).times(factors[0]), 30) == pytest.approx(start * factors * factors[0])
    assert dense(walk.part(1, 3), 30) == pytest.approx(start[1:3])
    assert walk.totals() == pytest.approx(start.sum(axis=1))
    for row, weights in enumerate(start):
        arriving = weights[:, None] * (matrix > 0)
        origins = np.where(arriving.any(axis=0), arriving.argmax(axis=0), -1)
        assert walk.to(relation).origins(row, np.arange(20)).tolist() == origins.tolist()


@pytest.mark.parametrize("count", [0, 1, 5, 17, 150, 199, 200, 300])
def test_best_keeps_the_largest_and_the_first_of_equals(count):
    random = np.random.default_rng(count)
    last_bits_differ = 1 + random.integers(0, 2 ** np.arange(2, 24, 3)[:, None], (8, 200)) * 2.0**-23
    others = random.integers(-1, 4, 200), random.lognormal(0, 20, 200), np.zeros(200), np.full(200, -np.inf)
    values = np.vstack([last_bits_differ, *others], dtype=np.float32)
    expected = np.where(np.argsort(np.argsort(-values, kind="stable")) < count, values.clip(0), 0)
    for walk in (Walk.best(values, count), Walk.best(values, 200).top(count)):
        assert np.array_equal(dense(walk, 200), expected)
        assert len(walk.nodes) == np.count_nonzero(expected)


def test_a_shortlist_blends_shares_and_respects_a_bar():
    rows = [[30, 10, 0, 0, 0], [0, 0, 0, 0, 7]], [[0, 1, 1, 0, 0], [0] * 5], [[0] * 5] * 2
    prior = np.float32([[-np.inf, 0, 0, 0.1, 0], [0] * 5])
    found = shortlist([Walk.of(sp.csr_array(each)) for each in rows], np.array([1.0, 2.0, 5.0]), prior, 10)
    assert found.sizes.tolist() == [3, 1]
    assert (found.nodes[0, :3].tolist(), found.nodes[1, 0]) == ([1, 2, 3], 4)
    assert found.favour == pytest.approx(np.array([[1.25, 1, 0.1, 0, 0], [1, 0, 0, 0, 0]]))
    assert found.weights[0, :, :3].T.tolist() == [[10, 1, 0], [0, 1, 0], [0, 0, 0]]
