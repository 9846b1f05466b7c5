"""Reverse-reachable sets: in one random run of a spread, everyone from whom it would have come to a given user."""

from typing import Literal

import numpy as np
import scipy.sparse as sp
from numba import njit

Spread = Literal["threshold", "cascade"]


class ReverseSets:
    """A growing sample that has equally many sets for each user. Sets that hold only that user are just counted."""

    def __init__(self, weights: sp.csr_array, spread: Spread, rng: np.random.Generator) -> None:
        self.users = weights.shape[0]
        self.rounds = 0
        self.alone = np.zeros(self.users, np.int64)
        self.members = np.empty(0, np.int32)
        self.sizes = np.empty(0, np.int32)
        self._rng, self._cascade = rng, spread == "cascade"
        steps = weights.data.astype(np.float64)
        if self._cascade:
            # Successes of independent trials are the hits of a Poisson process on their summed hazards,
            # so a user with many weak ties costs a search for each success, not a draw for each tie.
            steps = -np.log1p(-np.minimum(steps, 1 - 1e-12))
        self._graph = weights.indptr.astype(np.int64), weights.indices.astype(np.int32), np.append(0, np.cumsum(steps))

    def grow(self, rounds: int) -> None:
        """Bring the sample up to `rounds` sets for each user."""
        members, sizes = _draw(*self._graph, self._cascade, rounds - self.rounds, self.alone, self._rng)
        self.members, self.sizes = np.append(self.members, members), np.append(self.sizes, sizes)
        self.rounds = rounds

    def matrix(self) -> sp.csr_array:
        """Sets by users, without those counted in `alone`."""
        starts = np.append(0, np.cumsum(self.sizes)).astype(np.int32)
        return sp.csr_array((np.ones(len(self.members), bool), self.members, starts), (len(self.sizes), self.users))


@njit(cache=True, nogil=True)
def _draw(
    starts: np.ndarray,
    sources: np.ndarray,
    ladder: np.ndarray,
    cascade: bool,
    rounds: int,
    alone: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    users = len(alone)
    members, sizes = np.empty(0, np.int32), np.empty(rounds * users, np.int32)
    seen_in = np.full(users, -1)
    used = kept = number = 0
    while number < rounds * users:
        members = np.concatenate((members, np.empty(used + 2 * users, np.int32)))
        # A loop of its own: Numba counts references on every pass of one that may replace an array.
        while number < rounds * users and used + users <= len(members):
            root = number // rounds
            members[used], seen_in[root] = root, number
            visited, end = used, used + 1
            while visited < end:
                tie, last = starts[members[visited]], starts[members[visited] + 1]
                visited += 1
                while tie < last:
                    height = ladder[tie] + (rng.standard_exponential() if cascade else rng.random())
                    if height >= ladder[last]:
                        break
                    tie = _rung(ladder, height, tie, last)
                    if seen_in[sources[tie]] != number:
                        members[end], seen_in[sources[tie]] = sources[tie], number
                        end += 1
                    # Linear threshold is the same as each user heeding one source at most (Kempe et al., 2003).
                    tie = tie + 1 if cascade else last
            if end == used + 1:
                alone[root] += 1
            else:
                sizes[kept] = end - used
                used, kept = end, kept + 1
            number += 1
    return members[:used], sizes[:kept]


@njit(cache=True, nogil=True)
def _rung(ladder: np.ndarray, height: float, low: int, high: int) -> int:
    """The last place from `low` up to `high` at which the ladder is not above `height`."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if ladder[middle] <= height else (low, middle)
    return low
