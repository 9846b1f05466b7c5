"""Weights that flow along relations: sparse vectors whose cost follows what they reach, not the network's size.

A walk has a row for each of several questions, so that Python's cost is shared and kernels run long enough for threads
to help. No row affects another.
"""

import threading
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from swaymap.prediction import kernels

_own = threading.local()


def _scratch(size: int) -> np.ndarray:
    """This thread's zeros, which a kernel must leave as it found them."""
    if not hasattr(_own, "zeros") or len(_own.zeros) < size:
        _own.zeros = np.zeros(size, np.float32)
    return _own.zeros[:size]


def _arrays(matrix: sp.csr_array) -> kernels.Rows:
    nodes = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.uint64), nodes, matrix.data.astype(np.float32, copy=False)


class Relation:
    """Weighted steps from the rows of a matrix to its columns."""

    def __init__(self, matrix: sp.sparray) -> None:
        self.matrix = sp.csr_array(matrix, dtype=np.float32)
        self.arrays, self.width = _arrays(self.matrix), self.matrix.shape[1]

    def reverse(self) -> "Relation":
        return Relation(self.matrix.T)


class Walk(NamedTuple):
    """Rows of distinct nodes (users, documents, ties or words), each with a weight. Dense arguments are float32."""

    starts: np.ndarray
    nodes: np.ndarray
    weights: np.ndarray
    last_step: "tuple[Walk, Relation] | None" = None

    @classmethod
    def of(cls, matrix: sp.csr_array) -> Self:
        return cls(*_arrays(matrix))

    @classmethod
    def best(cls, values: np.ndarray, count: int) -> "Walk":
        """The `count` largest positive entries in each row of a dense table. The first of equal ones wins."""
        (rows, width), groups = values.shape, 4 * count
        floor = np.full((rows, 1), np.finfo(np.float32).smallest_subnormal)
        if 0 < groups < width:  # `count` entries reach the `count`-th largest of the groups' maxima, and few more
            maxima = values[:, : width - width % groups].reshape(rows, -1, groups).max(axis=1)
            floor = np.maximum(floor, np.partition(maxima, -count)[:, [-count]])
        cells = np.flatnonzero(values >= floor)
        starts = np.searchsorted(cells, np.arange(rows + 1) * width).astype(np.uint64)
        return cls(starts, (cells % width).astype(np.uint32), values.take(cells)).top(count)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts).astype(np.intp)

    @property
    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The row and node of each weight, as an index into a dense table."""
        return np.repeat(np.arange(len(self.starts) - 1), self.sizes), self.nodes

    def part(self, first: int, stop: int) -> "Walk":
        starts = self.starts[first : stop + 1]
        return Walk(starts - starts[0], self.nodes[starts[0] : starts[-1]], self.weights[starts[0] : starts[-1]])

    def to(self, relation: Relation) -> "Walk":
        return Walk(*kernels.step(self[:3], relation.arrays, _scratch(relation.width), False), (self, relation))

    def peak(self, relation: Relation) -> "Walk":
        """Like `to`, but a node takes its heaviest incoming step instead of their sum."""
        return Walk(*kernels.step(self[:3], relation.arrays, _scratch(relation.width), True), (self, relation))

    def origins(self, row: int, nodes: np.ndarray) -> np.ndarray:
        """For each of these nodes in one row, the heaviest node that the last step came to it from, or -1."""
        assert self.last_step is not None
        before, relation = self.last_step[0].part(row, row + 1), self.last_step[1]
        lightest_first = before.nodes[np.argsort(before.weights, kind="stable")]
        return kernels.last_origins(lightest_first, relation.arrays, relation.width)[nodes]

    def everywhere(self, relation: Relation) -> np.ndarray:
        """Like `to`, as a dense table: quicker where most nodes are reached."""
        totals = np.zeros((len(self.starts) - 1, relation.width), np.float32)
        kernels.step_densely(self[:3], relation.arrays, totals)
        return totals

    def times(self, factors: np.ndarray) -> "Walk":
        """Scale each weight by its node's entry in a vector, or in its own row of a table."""
        found = factors.take(self.nodes) if factors.ndim == 1 else factors[self.cells]
        return Walk(self.starts, self.nodes, self.weights * found)

    def toward(self, relation: Relation, vectors: np.ndarray) -> "Walk":
        """Scale each weight by the product of its node's row in `relation` with its own row of `vectors`."""
        return Walk(self.starts, self.nodes, self.weights * kernels.row_products(self[:3], relation.arrays, vectors))

    def power(self, exponent: int) -> "Walk":
        return Walk(self.starts, self.nodes, self.weights**exponent)

    def top(self, count: int) -> "Walk":
        """The `count` heaviest nodes of each row."""
        return Walk(*kernels.heaviest(self[:3], count))

    def totals(self) -> np.ndarray:
        return np.bincount(self.cells[0], self.weights, len(self.starts) - 1)


class Shortlist(NamedTuple):
    """For each row of some walks, the nodes that they favour, best first. Past a row's size, the favour is 0."""

    sizes: np.ndarray
    nodes: np.ndarray
    favour: np.ndarray
    weights: np.ndarray  # rows by walks by nodes
    rates: np.ndarray  # rows by walks: the favour that a unit of weight gave


def shortlist(walks: list[Walk], shares: np.ndarray, favour: np.ndarray, count: int) -> Shortlist:
    """Add to each node's `favour` its part of each walk, times the walk's share, and keep the best `count` of each row.

    A favour of minus infinity bars a node.
    """
    rates = [kernels.add_parts(walk[:3], share, favour) for walk, share in zip(walks, shares, strict=True)]
    count = min(count, favour.shape[1])
    chosen = Walk.best(favour, count)
    listed = np.arange(count) < chosen.sizes[:, None]
    nodes, found = np.zeros(listed.shape, np.intp), np.zeros(listed.shape, np.float32)
    nodes[listed], found[listed] = chosen.nodes, chosen.weights
    order = np.argsort(-found, kind="stable")
    nodes, found = np.take_along_axis(nodes, order, axis=1), np.take_along_axis(found, order, axis=1)

    places = np.full(favour.shape, count, np.uint32)  # nodes that were not chosen land in a spare last place
    places[chosen.cells[0], nodes[listed]] = np.nonzero(listed)[1]
    weights = np.zeros((len(favour), len(walks), count + 1), np.float32)
    for number, walk in enumerate(walks):
        kernels.gather(walk[:3], places, weights, number)
    return Shortlist(chosen.sizes, nodes, found, weights[..., :-1], np.column_stack(rates))
