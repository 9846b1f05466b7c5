"""The loops behind walks. Indices are unsigned, which spares Numba its check for negative ones."""

import numpy as np
from numba import njit

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # as in CSR: uint64 starts, uint32 nodes, float32 weights


@njit(cache=True, nogil=True)
def step(walk: Rows, relation: Rows, totals: np.ndarray, peak: bool) -> Rows:
    (rows, nodes, weights), (starts, ends, factors) = walk, relation
    room = np.int64(1)
    for row in range(len(rows) - 1):
        steps = np.int64(0)
        for i in range(rows[row], rows[row + 1]):
            steps += np.int64(starts[nodes[i] + 1] - starts[nodes[i]])
        room += np.minimum(steps, len(totals))
    bounds, reached, found = np.zeros(len(rows), np.uint64), np.empty(room, np.uint32), np.empty(room, np.float32)
    count = np.uint64(0)
    for row in range(len(rows) - 1):
        for i in range(rows[row], rows[row + 1]):
            weight = weights[i]
            for j in range(starts[nodes[i]], starts[nodes[i] + 1]):
                end, flow = ends[j], weight * factors[j]
                before = totals[end]
                # Always written, kept only on a first visit: a branch here would be mispredicted half the time.
                reached[count] = end
                count += np.uint64((before == 0) & (flow > 0))
                totals[end] = max(before, flow) if peak else before + flow
        for i in range(bounds[row], count):
            found[i] = totals[reached[i]]
            totals[reached[i]] = 0
        bounds[row + 1] = count
    return bounds, reached[:count], found[:count]


@njit(cache=True, nogil=True)
def step_densely(walk: Rows, relation: Rows, totals: np.ndarray) -> None:
    (rows, nodes, weights), (starts, ends, factors) = walk, relation
    for row in range(len(rows) - 1):
        for i in range(rows[row], rows[row + 1]):
            weight = weights[i]
            for j in range(starts[nodes[i]], starts[nodes[i] + 1]):
                totals[row, ends[j]] += weight * factors[j]


@njit(cache=True, nogil=True)
def last_origins(nodes: np.ndarray, relation: Rows, size: int) -> np.ndarray:
    starts, ends, _ = relation
    origins = np.full(size, -1, np.int32)
    for node in nodes:
        for j in range(starts[node], starts[node + 1]):
            origins[ends[j]] = node
    return origins


@njit(cache=True, nogil=True)
def row_products(walk: Rows, relation: Rows, vectors: np.ndarray) -> np.ndarray:
    (rows, nodes, _), (starts, ends, factors) = walk, relation
    products = np.empty(len(nodes), np.float32)
    for row in range(len(rows) - 1):
        for i in range(rows[row], rows[row + 1]):
            total = np.float32(0)
            for j in range(starts[nodes[i]], starts[nodes[i] + 1]):
                total += factors[j] * vectors[row, ends[j]]
            products[i] = total
    return products


@njit(cache=True, nogil=True)
def heaviest(walk: Rows, count: int) -> Rows:
    """Each row's `count` largest positive weights, in their old order."""
    rows, nodes, weights = walk
    room = min((len(rows) - 1) * count, len(weights))
    bounds, kept, found = np.zeros(len(rows), np.uint64), np.empty(room, np.uint32), np.empty(room, np.float32)
    keys, size = weights.view(np.int32), np.uint64(0)  # positive floats are in the order of their bits
    for row in range(len(rows) - 1):
        floor, ties_left = _floor(keys[rows[row] : rows[row + 1]], count)
        for i in range(rows[row], rows[row + 1]):
            if keys[i] >= floor and (keys[i] > floor or ties_left > 0):
                ties_left -= keys[i] == floor
                kept[size], found[size] = nodes[i], weights[i]
                size += np.uint64(1)
        bounds[row + 1] = size
    return bounds, kept[:size], found[:size]


@njit(cache=True, nogil=True)
def _floor(keys: np.ndarray, count: int) -> tuple[int, int]:
    """The `count`-th largest positive key, found a few bits at a time, and how many equal to it are needed."""
    if len(keys) <= count:
        return 0, 0
    floor, left = 0, np.empty(len(keys), np.int32)
    for shift, digits in ((19, 4096), (12, 128), (6, 64), (0, 64)):
        tally, digit, size = np.zeros(digits, np.int32), 0, np.uint64(0)
        for key in keys:
            found = (max(key, 0) - floor) >> shift
            tally[np.uint64(found)] += 1
            digit = max(digit, found)
        while tally[digit] < count:
            count -= tally[digit]
            digit -= 1
        floor += digit << shift
        if tally[digit] == count:
            break
        for key in keys:
            left[size] = key
            size += np.uint64(max(key, 0) >> shift == floor >> shift)
        keys = left[:size]
    return floor, count if floor else 0


@njit(cache=True, nogil=True)
def add_parts(walk: Rows, share: float, favour: np.ndarray) -> np.ndarray:
    """Divide `share` among each row's nodes by their weights, and return what a unit of weight got."""
    rows, nodes, weights = walk
    rates = np.empty(len(favour), np.float32)
    for row in range(len(favour)):
        total = 1e-20
        for i in range(rows[row], rows[row + 1]):
            total += weights[i]
        rates[row] = rate = share / total
        for i in range(rows[row], rows[row + 1]):
            favour[row, nodes[i]] += rate * weights[i]
    return rates


@njit(cache=True, nogil=True)
def gather(walk: Rows, places: np.ndarray, table: np.ndarray, number: int) -> None:
    rows, nodes, weights = walk
    for row in range(len(table)):
        for i in range(rows[row], rows[row + 1]):
            table[row, number, places[row, nodes[i]]] = weights[i]
