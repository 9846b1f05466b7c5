"""What each document is about, and what it would be expected to be about if times were shuffled."""

import warnings
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.influence.arrays import indicator
from swaymap.influence.degrees import UNDATED
from swaymap.influence.fitted import Fitted

FITTING_ROUNDS = 20
LITTLE_MOVED = 0.2


def sum_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.ones(len(rows), table.dtype) @ table.take(rows, axis=0)  # several times as fast as `sum`


class Habits(NamedTuple):
    mixes: np.ndarray  # documents by topics
    departures: np.ndarray  # the mixes less their expectation under the shuffle
    period: np.ndarray  # of each document
    period_sizes: np.ndarray
    period_mixes: np.ndarray

    def excess(self, row: int, others: np.ndarray) -> np.ndarray:
        """By topic, how far the others depart from expectation in the same direction as the document."""
        period, departure = self.period[row], self.departures[row]
        # Departures sum to 0 in each period and for each author. By chance alone, then, other people's documents
        # lean away from this one within its period, and slightly toward it everywhere.
        within = np.count_nonzero(self.period[others] == period) / self.period_sizes[period]
        leaning = within - len(others) / len(self.period)
        return departure * (sum_rows(self.departures, others) + leaning * departure)


def find_habits(fitted: Fitted, rows: np.ndarray, times: np.ndarray, period_length: int) -> Habits:
    """For the documents in `rows`, which have authors and words. Undated ones form a period of their own."""
    period = np.unique(np.where(times == UNDATED, -1, (times - times.min()) // period_length), return_inverse=True)[1]
    periods = indicator(period, period.max() + 1).astype(np.float32)
    mixes = topics_by_words(fitted, rows)
    expected = shuffled_mixes(mixes, fitted.network.authorship[rows], periods)
    departures = np.subtract(mixes, expected, out=expected)
    movable, variation = np.linalg.norm(departures) ** 2, len(mixes) * mixes.var(axis=0).sum()
    if movable < LITTLE_MOVED * variation:
        warnings.warn(
            f"A shuffle that keeps every author's topics can move only {movable / variation:.0%} of the differences "
            "between these documents, as when many authors wrote just one. The excess understates influence.",
            stacklevel=1,
        )
    sizes = periods.sum(axis=0)
    return Habits(mixes, departures, period, sizes, periods.T @ mixes / sizes[:, None])


def topics_by_words(fitted: Fitted, rows: np.ndarray) -> np.ndarray:
    """Topic mixes from words alone. The fitted ones lean toward linked documents, which would pass for influence."""
    counts = fitted.topic_words + 1e-6
    shares = fitted.document_words[fitted.network.originals[rows]] @ (counts / counts.sum(axis=0)).T.astype(np.float32)
    # A word by itself belongs a little to many topics. Squaring stands in for the context that would settle it.
    shares **= 2
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def shuffled_mixes(mixes: np.ndarray, authors: sp.csr_array, periods: sp.csr_array) -> np.ndarray:
    """Each document's expected topics, were times shuffled but each author's and each period's topics kept.

    Iterative proportional fitting finds it as a habit of the authors times a fashion of the period.
    """
    expected = np.full_like(mixes, 1 / mixes.shape[1])
    margins = [(groups, groups.T @ mixes) for groups in (periods, authors)]
    for groups, observed in margins * FITTING_ROUNDS:
        expected *= groups @ ((observed + 1e-9) / (groups.T @ expected + 1e-9))
        expected /= expected.sum(axis=1, keepdims=True)
    return expected
