import numpy as np
import pytest
import scipy.sparse as sp
from pytest import approx

from swaymap import SwaymapError
from swaymap.influence.propagation import Paths, indirect_from, indirect_to, indirect_totals, indirect_variance
from swaymap.influence.search import search_all
from tests.influence.handmade import recursion


def random_transitions(seed, nodes=9, density=0.4):
    generator = np.random.default_rng(seed)
    matrix = generator.random((nodes, nodes)) * (generator.random((nodes, nodes)) < density)
    return matrix / (matrix.sum(axis=1, keepdims=True) + 0.3)


@pytest.mark.parametrize("steps", [1, 2, 3, 5])
@pytest.mark.parametrize("along", ["product", "minimum"])
@pytest.mark.parametrize("across", ["sum", "maximum"])
def test_propagation_equals_the_plain_recursion(steps, along, across):
    dense, paths = random_transitions(steps), Paths(steps, 0.7, along, across)
    matrix, expected = sp.csr_array(dense), recursion(dense, paths)
    votes, owners = np.linspace(0, 2, 9), np.array([0, 1, 1, 3, 4, 5, 1, 7, 8], np.int32)
    for node in range(9):
        assert indirect_from(matrix, node, paths) == approx(expected[node])
        assert indirect_to(matrix, node, paths) == approx(expected[:, node])
    assert indirect_totals(matrix, votes, owners, paths) == approx(votes @ (expected * (owners[:, None] != owners)))


def test_two_people_who_only_cite_each_other_gain_nothing_indirectly():
    matrix = sp.csr_array([[0, 0.9], [0.7, 0]])
    assert not indirect_totals(matrix, np.array([0.3, 0.1]), np.arange(2), Paths()).any()


def test_a_narrow_beam_drops_only_weak_walks():
    matrix, nodes = sp.csr_array(random_transitions(0, 60, 0.1) ** 3), np.arange(60, dtype=np.int32)
    pruned, whole = (search_all(matrix, np.ones(60), nodes, Paths(4), beam).others for beam in (10, 60))
    assert 0.99 * whole.sum() < pruned.sum() < whole.sum()


def test_indirect_variance_matches_redrawn_links():
    dense, generator = random_transitions(1) * (1 - np.eye(9)), np.random.default_rng(0)
    drawn = dense * (1 + 0.1 * generator.standard_normal((4000, 9, 9)))
    found = indirect_variance(sp.csr_array(dense), sp.csr_array((0.1 * dense) ** 2), 0, Paths())
    assert found == approx((0.5 * drawn @ drawn)[:, 0].var(axis=0), rel=0.1)


@pytest.mark.parametrize("options", [{"steps": 0}, {"damping": 2}, {"along": "sum"}, {"across": "product"}])
def test_bad_options_are_named(options):
    with pytest.raises(SwaymapError, match=next(iter(options))):
        Paths(**options)
