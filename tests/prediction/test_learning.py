from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit

from swaymap.prediction.calibration import chances, fit_chances, fit_logistic
from swaymap.prediction.examples import LISTED, _sample
from swaymap.prediction.scorer import Lists, Scorer, learn


def planted_lists(count, random):
    """The right user has the largest product of two inputs, which no linear score can find."""
    inputs = random.normal(size=(count, 8, 4)).astype(np.float32)
    target = np.eye(8, dtype=np.float32)[(inputs[..., 0] * inputs[..., 1]).argmax(axis=1)]
    return Lists(inputs, np.zeros((count, 8), np.float32), target)


def random_scorer(random):
    return Scorer(*(random.normal(0, 0.3, array.shape) for array in Scorer.untrained(4, random)))


def test_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    lists, scorer = planted_lists(5, random), random_scorer(random)
    for field, weights, slope in zip(Scorer._fields, scorer, scorer.gradient(lists), strict=True):
        nudge = 1e-7 * random.normal(size=weights.shape)
        change = scorer._replace(**{field: weights + nudge}).loss(lists) - scorer.loss(lists)
        assert change == pytest.approx((slope * nudge).sum(), rel=1e-3)


def test_slopes_and_mean_describe_the_score():
    random = np.random.default_rng(1)
    first, second = random_scorer(random), random_scorer(random)
    inputs, nudge = random.normal(size=(2, 6, 4))
    change = first.score(inputs + 1e-7 * nudge) - first.score(inputs)
    assert change == pytest.approx(1e-7 * (first.slopes(inputs) * nudge).sum(axis=1), rel=1e-3)
    assert Scorer.mean([first, second]).score(inputs) == pytest.approx((first.score(inputs) + second.score(inputs)) / 2)


def test_learns_a_planted_interaction():
    random = np.random.default_rng(2)
    lists, held_out, fresh = (planted_lists(count, random) for count in (1000, 200, 500))
    scorer = learn(lists, np.arange(1000), held_out, np.zeros(4, np.float32), random)
    assert np.mean(scorer.score(fresh.inputs).argmax(axis=1) == fresh.target.argmax(axis=1)) > 0.75


def test_a_lesson_that_fails_on_held_out_lists_is_not_kept():
    random = np.random.default_rng(3)
    lists = planted_lists(300, random)
    contrary = lists._replace(inputs=lists.inputs * np.float32([-1, 1, 1, 1]))
    assert not learn(lists, np.arange(300), contrary, np.zeros(4, np.float32), random).score(lists.inputs).any()


def test_logistic_fit_recovers_planted_coefficients():
    random = np.random.default_rng(4)
    inputs = random.normal(3, 2, (100_000, 2))
    outcomes = random.random(100_000) < expit(inputs @ [0.8, -0.5] - 1)
    assert fit_logistic(inputs, outcomes, np.ones(100_000), np.zeros(2)) == pytest.approx([0.8, -0.5, -1], abs=0.08)


def test_calibration_never_reverses_a_list():
    random = np.random.default_rng(5)
    shares = random.dirichlet(np.full(20, 0.5), 400)
    perverse = shares < 0.01
    coefficients = fit_chances(shares, np.zeros((400, 1)), perverse, np.ones_like(shares))
    assert (np.diff(chances(coefficients, np.geomspace(1e-8, 0.99, 200), np.zeros(1))) > 0).all()


def test_sampled_candidates_stand_for_the_whole_list():
    random, blend, right = np.random.default_rng(6), np.linspace(1, 0, 400), np.arange(400) % 10 == 0
    candidates = SimpleNamespace(table=np.zeros((400, 1)), blend=blend)
    samples = [_sample(candidates, right, random) for _ in range(500)]
    assert {len(sample[1]) for sample in samples} == {LISTED}
    assert np.mean([weight @ values for _, values, _, weight in samples]) == pytest.approx(blend.sum(), rel=0.02)
    assert np.mean([weight @ hits for _, _, hits, weight in samples]) == pytest.approx(40)
