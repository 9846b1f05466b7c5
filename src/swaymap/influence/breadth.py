"""Breadth-first searches that share each pass over the ties, one in each bit of a word."""

import numpy as np
from numba import njit

AT_ONCE = 64


@njit(cache=True, nogil=True)
def find_degrees(
    reached: np.ndarray, members: np.ndarray, bylines: tuple, ties: tuple, made: np.ndarray, limit: int
) -> np.ndarray:
    """Searches by members: the degree, or `limit + 1`. The arguments are described in `Degrees`.

    `reached` holds for each node the bits of the searches that start there. Search i may use the first `made[i]` ties.
    """
    (written, writer), (follower, leader) = bylines, ties
    degrees = np.zeros((len(made), len(members)), np.uint8)
    documents, arriving = len(reached) - len(members), np.empty_like(reached)
    for degree in range(limit + 1):
        missing = ~reached[members]
        for search in range(len(made)):
            for member in range(len(members)):
                degrees[search, member] += np.uint8((missing[member] >> np.uint64(search)) & np.uint64(1))
        if degree == limit:
            break
        for pair in range(len(written)):
            reached[written[pair]] |= reached[writer[pair]]
        arriving[:] = 0
        for search in range(len(made)):
            these_and_later = ~np.uint64(0) << np.uint64(search)
            for tie in range(made[search - 1] if search else 0, made[search]):
                arriving[follower[tie]] |= reached[leader[tie]] & these_and_later
        for pair in range(len(written)):
            reached[writer[pair]] |= arriving[written[pair]]
        for node in range(documents, len(reached)):
            reached[node] |= arriving[node]
    return degrees
