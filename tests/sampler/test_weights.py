import numpy as np
import pytest
import scipy.sparse as sp

from swaymap.sampler.repeats import repeat_chances
from swaymap.sampler.weights import LEAST_POOL_PRIOR, POOL_PRIOR, Pool, TiePriors, TieWeights

DOCUMENTS, LENGTH = 200, 60


def test_a_ties_affinity_comes_from_the_other_ties_of_its_groups():
    rng = np.random.default_rng(0)
    members = (rng.random((30, 8)) < 0.2) * rng.choice([0.25, 0.5, 1], (30, 1))
    taken, expected = 5 * rng.random((2, 30))
    pool = Pool(sp.csr_array(members))
    for tie, affinity in enumerate(pool.affinity(taken, expected)):
        overlap = members @ members[tie] * (np.arange(30) != tie)
        witnesses = overlap.sum() / max(members[tie] @ members[tie], 1e-6)
        prior = max(POOL_PRIOR / (1 + witnesses) ** 2, LEAST_POOL_PRIOR)
        assert affinity == pytest.approx((overlap @ taken + prior) / (overlap @ expected + prior), rel=1e-5)


def learned_weights(tokens, can_repeat):
    """Each document has two ties, one to each of two groups, which give it these tokens: a quarter as repeats."""
    group = np.tile([0, 1], DOCUMENTS)
    author, pairs = sp.csr_array(np.ones((DOCUMENTS, 1), "f")), sp.csr_array(np.eye(2, dtype="f")[group])
    document, odds = np.arange(len(group)) // 2, np.ones(len(group), "f")
    priors = TiePriors(document, odds, 0 * group, np.array(can_repeat)[group], author, pairs)
    weights, given = TieWeights(priors, np.full(DOCUMENTS, LENGTH)), np.array(tokens, np.float32)[group]
    repeated = given / 4 * priors.can_repeat
    for _ in range(60):
        weights.learn(given - repeated, repeated)
    return weights


@pytest.mark.parametrize("tokens", [(18, 6), (24, 0), (0, 0)])
def test_ties_that_always_give_the_same_settle_on_that_share(tokens):
    shares = learned_weights(tokens, (True, True)).shares
    np.testing.assert_allclose(shares, np.tile(tokens, DOCUMENTS) / LENGTH, atol=0.005)


def test_odds_are_against_the_own_share_and_only_sources_with_words_repeat():
    topical, repeated = learned_weights((18, 6), (True, False)).odds()
    np.testing.assert_allclose(topical[:2], np.array([13.5, 6]) / 36, rtol=0.03)
    np.testing.assert_allclose(repeated[:2], np.array([4.5, 0]) / 36, rtol=0.03)


def test_a_wholly_borrowed_document_keeps_finite_odds():
    odds = np.array(learned_weights((LENGTH, 0), (True, True)).odds())
    assert ((odds >= 0) & (odds < 1e3)).all()


def test_a_sources_chances_sum_to_one_and_rise_with_use():
    words = sp.csr_array([[3, 0, 1], [0, 0, 0], [0, 2, 0]], dtype="f")
    no_titles, evenly = sp.csr_array((3, 3), dtype="f"), np.full(3, 0.1)
    chances = repeat_chances(words, no_titles, evenly).toarray()
    np.testing.assert_allclose(chances.sum(1), [1, 0, 1], rtol=1e-6)
    assert chances[0, 0] > chances[0, 2] > chances[0, 1] == 0
    assert repeat_chances(words, no_titles, np.array([0.1, 0.1, 0.01]))[0, 2] > chances[0, 2]
    assert repeat_chances(words, sp.csr_array(np.eye(3, k=2, dtype="f")), evenly)[0, 2] > chances[0, 2]
