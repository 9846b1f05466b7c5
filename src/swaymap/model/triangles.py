"""Triangles of links: a document cites a source, and also something that the source cites."""

import numpy as np

from swaymap.sampler.vectors import kernel

_MAX_REFERENCES = 1000  # of one source


def credit_originals(starts: np.ndarray, target: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Move credit to where it began. If a document cites both a source and that source's own source, the part that
    the first took from the second goes to the second. Each document's total stays as it is.
    """
    passed_on, _, inherited = sum_triangles(starts, target, strength)
    return strength * (1 - passed_on) + inherited


@kernel
def sum_triangles(starts: np.ndarray, target: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Three rows over the triangles a→b, b→c, a→c: for a→b the weights of b→c, for b→c the weights of a→b, and for
    a→c their products. With weights of 1, the first two count shared references and documents that cite both ends.
    """
    sums = np.zeros((3, len(target)), np.float32)
    tie_to = np.full(len(starts), -1, np.int32)  # the last entry takes the ties that have no target
    for document in range(len(starts) - 1):
        for tie in range(starts[document], starts[document + 1]):
            tie_to[target[tie]] = tie
        tie_to[-1] = -1
        for tie in range(starts[document], starts[document + 1]):
            if target[tie] >= 0:
                begin = starts[target[tie]]
                for onward in range(begin, min(starts[target[tie] + 1], begin + _MAX_REFERENCES)):
                    closing = tie_to[target[onward]]
                    if closing >= 0:
                        sums[0, tie] += weight[onward]
                        sums[1, onward] += weight[tie]
                        sums[2, closing] += weight[tie] * weight[onward]
        for tie in range(starts[document], starts[document + 1]):
            tie_to[target[tie]] = -1
    return sums
