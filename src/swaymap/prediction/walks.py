"""Weights that flow along relations: sparse vectors whose cost follows what they reach, not the network's size."""

from typing import NamedTuple, Self

import numba
import numpy as np
import scipy.sparse as sp


class Relation:
    """Weighted steps from the rows of a matrix to its columns."""

    def __init__(self, matrix: sp.sparray) -> None:
        self.matrix = sp.csr_array(matrix, dtype=np.float32)
        self.arrays = (
            self.matrix.indptr.astype(np.int64),
            self.matrix.indices.astype(np.int32, copy=False).view(np.uint32),  # unsigned: no wrap-around check
            self.matrix.data,
        )
        # Zero between calls. The kernels hold the GIL, so threads can share it.
        self.scratch = np.zeros(self.matrix.shape[1], np.float32)

    def reverse(self) -> "Relation":
        return Relation(self.matrix.T)


class Walk(NamedTuple):
    """Distinct nodes (users, documents, ties or words), each with a weight."""

    nodes: np.ndarray  # int32
    weights: np.ndarray  # float32
    last_step: "tuple[Walk, Relation] | None" = None

    @classmethod
    def start(cls, nodes: np.ndarray | list[int]) -> Self:
        return cls(np.array(nodes, np.int32), np.ones(len(nodes), np.float32))

    @classmethod
    def best(cls, values: np.ndarray, count: int) -> Self:
        """The `count` largest positive entries of a dense float32 vector."""
        return cls(*_best(values, count))

    def to(self, relation: Relation) -> "Walk":
        if not len(self.nodes):
            return Walk(self.nodes, self.weights)
        return Walk(*_step(self.nodes, self.weights, *relation.arrays, relation.scratch, False), (self, relation))

    def peak(self, relation: Relation) -> "Walk":
        """Like `to`, but a node takes its heaviest incoming step instead of their sum."""
        return Walk(*_step(self.nodes, self.weights, *relation.arrays, relation.scratch, True), (self, relation))

    def origins(self, nodes: np.ndarray) -> np.ndarray:
        """For each of these nodes, the heaviest node that the last step came to it from, or -1."""
        assert self.last_step is not None
        before, relation = self.last_step
        lightest_first = before.nodes[np.argsort(before.weights, kind="stable")]
        return _last_origins(lightest_first, *relation.arrays[:2], len(relation.scratch))[nodes]

    def everywhere(self, relation: Relation) -> np.ndarray:
        """Like `to`, as a dense vector: quicker where most nodes are reached."""
        return _step_densely(self.nodes, self.weights, *relation.arrays, len(relation.scratch))

    def times(self, factors: np.ndarray) -> "Walk":
        """Scale each weight by its node's entry in a dense float32 vector."""
        return Walk(self.nodes, self.weights * factors.take(self.nodes))

    def toward(self, relation: Relation, vector: np.ndarray) -> "Walk":
        """Scale each weight by the product of its node's row in `relation` with a dense float32 vector."""
        return Walk(self.nodes, self.weights * _row_products(self.nodes, *relation.arrays, vector))

    def power(self, exponent: int) -> "Walk":
        return Walk(self.nodes, self.weights**exponent)

    def top(self, count: int) -> "Walk":
        if len(self.nodes) <= count:
            return self
        kept, weights = _best(self.weights, count)
        return Walk(self.nodes.take(kept), weights)


def tabulate(walks: list[Walk], shares: np.ndarray, prior: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """Pick the `count` nodes that the walks favour, and list every walk's weight on each.

    A node's favour is its `prior` plus its part of each walk, the walks counting as much as their `shares`.
    A prior of minus infinity bars a node. Returns the nodes, best first; their favour; nodes by walks;
    and the favour that a unit of each walk's weight gave.
    """
    nodes, weights = np.concatenate([walk.nodes for walk in walks]), np.concatenate([walk.weights for walk in walks])
    starts = np.cumsum([0, *(len(walk.nodes) for walk in walks)])
    favour = prior.copy()
    rates = _add_parts(nodes, weights, starts, shares, favour)
    chosen = _best(favour, count)[0]
    chosen = chosen[np.argsort(-favour[chosen], kind="stable")]
    return chosen, favour[chosen], _gather(nodes, weights, starts, chosen, len(favour)), rates


@numba.njit(cache=True)
def _step(
    nodes: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    factors: np.ndarray,
    totals: np.ndarray,
    peak: bool,
) -> tuple[np.ndarray, np.ndarray]:
    steps = 0
    for node in nodes:
        steps += starts[node + 1] - starts[node]
    reached = np.empty(min(steps, len(totals)) + 1, np.uint32)
    count = 0
    for i, node in enumerate(nodes):
        for j in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            end, flow = ends[j], weights[i] * factors[j]
            before = totals[end]
            # Always written, kept only on a first visit: a branch here would be mispredicted half the time.
            reached[count] = end
            count += (before == 0) & (flow > 0)
            totals[end] = max(before, flow) if peak else before + flow
    found = np.empty(count, np.float32)
    for i in range(count):
        found[i] = totals[reached[i]]
        totals[reached[i]] = 0
    return reached[:count].view(np.int32), found


@numba.njit(cache=True)
def _step_densely(
    nodes: np.ndarray, weights: np.ndarray, starts: np.ndarray, ends: np.ndarray, factors: np.ndarray, size: int
) -> np.ndarray:
    totals = np.zeros(size, np.float32)
    for i, node in enumerate(nodes):
        for j in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            totals[ends[j]] += weights[i] * factors[j]
    return totals


@numba.njit(cache=True)
def _last_origins(nodes: np.ndarray, starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    origins = np.full(size, -1, np.int32)
    for node in nodes:
        for j in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            origins[ends[j]] = node
    return origins


@numba.njit(cache=True)
def _row_products(
    nodes: np.ndarray, starts: np.ndarray, ends: np.ndarray, factors: np.ndarray, vector: np.ndarray
) -> np.ndarray:
    products = np.empty(len(nodes), np.float32)
    for i, node in enumerate(nodes):
        total = np.float32(0)
        for j in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            total += factors[j] * vector[ends[j]]
        products[i] = total
    return products


def _best(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions and values of the `count` largest positive values. The first of equal values wins."""
    positions, positive = _positive(values)  # NumPy partitions slowly among many zeros
    if len(positive) <= count:
        return positions, positive
    return _reaching(positions, positive, np.partition(positive, -count)[-count], count)


@numba.njit(cache=True)
def _positive(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    positions, found, size = np.empty(len(values), np.int32), np.empty_like(values), np.uint64(0)
    for position, value in enumerate(values):
        positions[size], found[size] = position, value
        size += np.uint64(value > 0)
    return positions[:size], found[:size]


@numba.njit(cache=True)
def _reaching(positions: np.ndarray, values: np.ndarray, floor: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    ties_left = count - np.count_nonzero(values > floor)
    kept, found, size = np.empty(count, np.int32), np.empty(count, np.float32), 0
    for i, value in enumerate(values):
        if value >= floor and (value > floor or ties_left > 0):
            ties_left -= value == floor
            kept[size], found[size] = positions[i], value
            size += 1
    return kept, found


@numba.njit(cache=True)
def _add_parts(
    nodes: np.ndarray, weights: np.ndarray, starts: np.ndarray, shares: np.ndarray, favour: np.ndarray
) -> np.ndarray:
    rates = np.empty(len(shares), np.float32)
    for walk, share in enumerate(shares):
        total = 1e-20
        for j in range(starts[walk], starts[walk + 1]):
            total += weights[j]
        rates[walk] = scale = share / total
        for j in range(starts[walk], starts[walk + 1]):
            favour[np.uint32(nodes[j])] += scale * weights[j]
    return rates


@numba.njit(cache=True)
def _gather(nodes: np.ndarray, weights: np.ndarray, starts: np.ndarray, chosen: np.ndarray, size: int) -> np.ndarray:
    rows = np.full(size, len(chosen), np.uint32)  # nodes that were not chosen land in a spare last row
    for row, node in enumerate(chosen):
        rows[node] = row
    table = np.zeros((len(chosen) + 1, len(starts) - 1), np.float32)
    for walk in range(len(starts) - 1):
        for j in range(starts[walk], starts[walk + 1]):
            table[rows[np.uint32(nodes[j])], walk] = weights[j]
    return table[:-1]
