"""A pruned search from every node, for the kinds of propagation that vector products cannot do.

This is the only query that needs Numba, so it is imported late.
"""

from typing import NamedTuple

import numba
import numpy as np
import scipy.sparse as sp

from swaymap.influence.propagation import Paths


class Found(NamedTuple):
    """Damped influence over paths of two links or more, for each node."""

    others: np.ndarray  # on all other owners, weighted by their votes
    watched: np.ndarray  # from the watched node


def search_all(
    transitions: sp.csr_array, votes: np.ndarray, owners: np.ndarray, paths: Paths, beam: int, watched: int = -1
) -> Found:
    """Run Eq. 7 from each node. Past the second link, only a step's `beam` strongest ends are extended."""
    rule = paths.along == "minimum", paths.across == "maximum"
    return Found(*_search(_arrays(transitions), votes, owners, rule, _dampings(paths), beam, watched))


def search_returns(
    transitions: sp.csr_array, outward: sp.csr_array, accounts: sp.csr_array, paths: Paths, beam: int
) -> np.ndarray:
    """The damped products of the walks that come back to each node from its own owner's accounts.

    Each owner has a row of `accounts`, and one of `outward` with the first links. The last link is followed backward,
    so walks of three links need no pruning.
    """
    graph, backward = _arrays(transitions), _arrays(transitions.T.tocsr())
    return _returns(graph, backward, _arrays(outward), _arrays(accounts), _dampings(paths), beam)


def _arrays(matrix: sp.csr_array) -> tuple:
    """Unsigned, which spares Numba its check for negative indices."""
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data.astype(np.float64)


def _dampings(paths: Paths) -> np.ndarray:
    return float(paths.damping) ** np.arange(1, paths.steps)


@numba.njit(cache=True, nogil=True)
def _search(
    graph: tuple, votes: np.ndarray, owners: np.ndarray, rule: tuple, dampings: np.ndarray, beam: int, watched: int
) -> tuple:
    count = len(votes)
    others, from_watched = np.zeros(count), np.zeros(count)
    sums, touched = np.zeros(count), np.empty(count + 1, np.uint32)
    for start in np.flatnonzero(votes):
        ends, values = _row(graph, start)
        for step, damping in enumerate(dampings):
            if step > 0:
                ends, values = _strongest(ends, values, beam)
            ends, values = _extend(graph, ends, values, rule, sums, touched)
            for position, end in enumerate(ends):
                if owners[end] != owners[start]:
                    others[end] += votes[start] * damping * values[position]
                if end == watched:
                    from_watched[start] += damping * values[position]
    return others, from_watched


@numba.njit(cache=True, nogil=True)
def _returns(
    graph: tuple, backward: tuple, outward: tuple, accounts: tuple, dampings: np.ndarray, beam: int
) -> np.ndarray:
    count = len(graph[0]) - 1
    returned, sums, touched = np.zeros(count), np.zeros(count), np.empty(count + 1, np.uint32)
    for owner in range(count):
        ends, values = _row(outward, owner)
        for step, damping in enumerate(dampings):
            if step > 1:
                ends, values = _strongest(ends, values, beam)
            if step > 0:
                ends, values = _extend(graph, ends, values, (False, False), sums, touched)
            for position, end in enumerate(ends):
                sums[end] = values[position]
            for account in _row(accounts, owner)[0]:
                lasts, strengths = _row(backward, np.intp(account))
                for position, last in enumerate(lasts):
                    returned[account] += damping * sums[last] * strengths[position]
            for end in ends:
                sums[end] = 0
    return returned


@numba.njit(cache=True, nogil=True)
def _row(matrix: tuple, row: int | np.integer) -> tuple:
    starts, columns, values = matrix
    return columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]


@numba.njit(cache=True, nogil=True)
def _strongest(ends: np.ndarray, values: np.ndarray, beam: int) -> tuple:
    if len(ends) <= beam:
        return ends, values
    strongest = np.argpartition(-values, beam)[:beam]
    return ends[strongest], values[strongest]


@numba.njit(cache=True, nogil=True)
def _extend(
    graph: tuple, ends: np.ndarray, values: np.ndarray, rule: tuple, sums: np.ndarray, touched: np.ndarray
) -> tuple:
    """One step of Eq. 7 on a sparse vector. `sums` is scratch space, all zero before and after."""
    starts, neighbours, strengths = graph
    minimum, maximum = rule
    found = np.uint64(0)
    for position, end in enumerate(ends):
        so_far = values[position]
        for link in range(starts[end], starts[end + 1]):
            node = neighbours[link]
            value = min(so_far, strengths[link]) if minimum else so_far * strengths[link]
            touched[found] = node
            found += np.uint64((sums[node] == 0) & (value > 0))
            sums[node] = max(sums[node], value) if maximum else sums[node] + value
    reached = touched[:found].copy()
    reached_values = sums[reached]
    sums[reached] = 0
    return reached, reached_values
