import numpy as np
import pytest

from swaymap.evaluation.measures import Judge, reliability, summarise, threshold_curve


@pytest.mark.parametrize("seed", range(8))
def test_measures_match_their_definitions(seed):
    random = np.random.default_rng(seed)
    scores, tie_break = random.integers(0, 5, (2, 250))
    right = random.random(250) < (0.05, 0.6)[seed % 2]
    keys = list(zip(scores, tie_break, strict=True))
    ranked = [right[user] for user in sorted(range(250), key=lambda user: (-scores[user], -tie_break[user]))]
    precisions = [sum(ranked[:rank]) / rank for rank in range(1, 101) if ranked[rank - 1]]
    duels = [
        (keys[hit] > keys[miss]) + (keys[hit] == keys[miss]) / 2
        for hit in np.flatnonzero(right)
        for miss in np.flatnonzero(~right)
    ]
    recalls = [sum(ranked[:k]) / right.sum() for k in (10, 100)]
    expected = [sum(precisions) / min(100, right.sum()), *recalls, np.mean(duels)]
    # Ten more users, who would lead, are not eligible.
    judge, eligible = Judge(np.append(tie_break, np.arange(10))), np.arange(260) < 250
    assert judge.measure(np.append(scores, [9] * 10), eligible, np.flatnonzero(right)) == pytest.approx(expected)


def test_intervals_have_the_normal_width_and_differences_are_paired():
    values = np.random.default_rng(0).normal(0.5, 0.2, (400, 4))
    frame = summarise({"first": values, "second": values - 0.1}, seed=0)
    assert (frame["high"] - frame["low"]).to_numpy() == pytest.approx(2 * 1.645 * 0.2 / 20, rel=0.15)
    for column in ("difference", "difference_low", "difference_high"):
        assert frame.filter(method="second")[column].to_numpy() == pytest.approx(-0.1)


def test_one_document_has_no_interval():
    assert summarise({"only": np.ones((1, 4))}, seed=0)["low"].null_count() == 4


def test_threshold_curve_counts_scores_strictly_above():
    curve = dict(threshold_curve(np.array([0, 0.25, 0.5, 1])).iter_rows())
    assert (curve[0], curve[0.5], curve[1]) == (0.75, 0.25, 0)


def test_reliability_compares_within_bands():
    frame = reliability(np.array([0.9, 0.02, 0.9, 0.02]), np.array([True, False, False, False]))
    assert frame.rows() == [(0.02, 0, 2), (0.9, 0.5, 2)]
