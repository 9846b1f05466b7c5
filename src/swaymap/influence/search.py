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
    returned: np.ndarray  # on its own owner's accounts, weighted likewise
    watched: np.ndarray  # from the watched node


def search_all(
    transitions: sp.csr_array, votes: np.ndarray, owners: np.ndarray, paths: Paths, beam: int, watched: int = -1
) -> Found:
    """Run Eq. 7 from each node. Past the second link, only a step's `beam` strongest ends are extended."""
    graph = transitions.indptr.astype(np.int64), transitions.indices.astype(np.int32), transitions.data
    rule = paths.along == "minimum", paths.across == "maximum"
    dampings = float(paths.damping) ** np.arange(1, paths.steps)
    return Found(*_search(graph, votes, owners, rule, dampings, beam, watched))


@numba.njit(cache=True, nogil=True)
def _search(
    graph: tuple, votes: np.ndarray, owners: np.ndarray, rule: tuple, dampings: np.ndarray, beam: int, watched: int
) -> tuple:
    starts, neighbours, strengths = graph
    count = len(votes)
    others, returned, from_watched = np.zeros(count), np.zeros(count), np.zeros(count)
    sums, touched = np.zeros(count), np.empty(count + 1, np.int32)
    for start in np.flatnonzero(votes):
        ends, values = neighbours[starts[start] : starts[start + 1]], strengths[starts[start] : starts[start + 1]]
        for step, damping in enumerate(dampings):
            if step > 0 and len(ends) > beam:
                strongest = np.argpartition(-values, beam)[:beam]
                ends, values = ends[strongest], values[strongest]
            ends, values = _extend(graph, ends, values, rule, sums, touched)
            for position, end in enumerate(ends):
                totals = returned if owners[end] == owners[start] else others
                totals[end] += votes[start] * damping * values[position]
                if end == watched:
                    from_watched[start] += damping * values[position]
    return others, returned, from_watched


@numba.njit(cache=True, nogil=True)
def _extend(
    graph: tuple, ends: np.ndarray, values: np.ndarray, rule: tuple, sums: np.ndarray, touched: np.ndarray
) -> tuple:
    """One step of Eq. 7 on a sparse vector. `sums` is scratch space, all zero before and after."""
    starts, neighbours, strengths = graph
    minimum, maximum = rule
    found = 0
    for position, end in enumerate(ends):
        so_far = values[position]
        for link in range(starts[end], starts[end + 1]):
            node = neighbours[link]
            value = min(so_far, strengths[link]) if minimum else so_far * strengths[link]
            touched[found] = node
            found += (sums[node] == 0) & (value > 0)
            sums[node] = max(sums[node], value) if maximum else sums[node] + value
    reached = touched[:found].copy()
    reached_values = sums[reached]
    sums[reached] = 0
    return reached, reached_values
