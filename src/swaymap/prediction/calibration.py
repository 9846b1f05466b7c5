"""Turning scores into probabilities."""

import numpy as np
from scipy.special import expit

KNOTS = np.array([-9, -7, -5, -4, -3, -2, 0, 10])  # in log-odds
PIVOT = -4
RIDGE = 30.0


def fit_chances(shares: np.ndarray, summaries: np.ndarray, right: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Coefficients for `chances`, from documents by listed users. They never reverse the order of a list."""
    listed = weight > 0
    inputs = np.hstack([_curve(shares[listed]), summaries[np.nonzero(listed)[0]]], dtype=np.float32)
    ridge = np.append(0.01, np.full(inputs.shape[1] - 1, RIDGE))
    coefficients = fit_logistic(inputs, right[listed], weight[listed], ridge)
    coefficients[0] = max(coefficients[0], 0.05)
    coefficients[1 : len(KNOTS)] = np.maximum(coefficients[1 : len(KNOTS)], -0.9 * coefficients[0])
    return coefficients


def chances(coefficients: np.ndarray, shares: np.ndarray, summary: np.ndarray) -> np.ndarray:
    """Each user's probability: a rising curve of their softmax share, shifted by what is known of the document."""
    curve, shift = coefficients[: len(KNOTS)], coefficients[len(KNOTS) :]
    return expit(_curve(shares) @ curve + summary @ shift[:-1] + shift[-1])


def _curve(shares: np.ndarray) -> np.ndarray:
    """The log-odds, and the part of them between each two knots.

    All are 0 at `PIVOT`, a typical share, so that limiting a slope after the fit leaves the level where it was.
    """
    log_odds = np.log(shares.astype(np.float64) / np.maximum(1 - shares, 1e-4))[:, None]
    return np.hstack([log_odds - PIVOT, log_odds.clip(KNOTS[:-1], KNOTS[1:]) - np.clip(PIVOT, KNOTS[:-1], KNOTS[1:])])


def fit_logistic(inputs: np.ndarray, outcomes: np.ndarray, weights: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """Coefficients, the intercept last, by Newton's method. `ridge` penalises each standardised input."""
    mean, design = inputs.mean(axis=0, dtype=np.float64), np.ones((len(inputs), inputs.shape[1] + 1), np.float32)
    centred = np.subtract(inputs, mean, out=design[:, :-1])
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(inputs)).clip(0.1)
    centred /= spread
    penalty = np.append(ridge, 0.05)  # a little on the intercept keeps it finite when every outcome is the same
    fitted = np.zeros(design.shape[1])
    for _ in range(50):
        chance = expit(design @ fitted.astype(np.float32))
        slope = (weights * (outcomes - chance)).astype(np.float32) @ design - penalty * fitted
        scaled = design * np.sqrt(weights * chance * (1 - chance), dtype=np.float32)[:, None]
        curvature = scaled.T @ scaled + np.diag(penalty)
        step = np.linalg.solve(curvature, slope)
        size = np.abs(step).max()
        fitted += step / max(size, 1)
        if size < 1e-3:
            break
    slopes = fitted[:-1] / spread
    return np.append(slopes, fitted[-1] - mean @ slopes)


def logistic(coefficients: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    return expit(inputs @ coefficients[:-1] + coefficients[-1])
