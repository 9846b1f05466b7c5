"""A linear-chain conditional random field over numbered binary features.

`features` is a table of tokens by templates that holds feature numbers, with -1 for none. Label 0 is "O".
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from swaymap.sampler.randomness import stream_key, uniform_pair
from swaymap.sampler.vectors import LANES, aligned_zeros, kernel, load, over_root, padded, splat, store

EPOCHS = 20
_LEAST_STEPS = 5_000  # a handful of examples needs more passes
_RATE = 0.02
_DROPOUT = 0.3
_MISS_COST = 2.5


class Chain(NamedTuple):
    weights: np.ndarray  # features by labels
    transitions: np.ndarray  # from each label, and in a last row from the start, to each label; -inf if not allowed


def train_chain(
    features: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    allowed: np.ndarray,
    seed: int,
    progress: Callable[[int, int], None] | None = None,
) -> Chain:
    """AdaGrad on the log-likelihood, one sequence at a time, averaged over the later passes.

    Features are dropped at random, so that the weak ones which carry unseen names are learned beside the strong.
    Calling an entity's token "O" carries a cost (softmax-margin; Gimpel and Smith, 2010), which evens out recall.
    """
    count, rows = allowed.shape[1], (int(features.max()) + 1, len(allowed))
    chain, squares = (Chain(*(aligned_zeros(size, padded(count)) for size in rows)) for _ in range(2))
    chain.transitions[:, :count][~allowed] = -np.inf
    mean = Chain(*(np.zeros((size, count), np.float32) for size in rows))
    epochs = max(EPOCHS, _LEAST_STEPS // len(starts))
    for epoch in range(epochs):
        key = stream_key(seed, epoch)
        order = np.random.default_rng(key).permutation(len(starts) - 1)
        _train_pass(features, labels, starts, order, chain, squares, key, _RATE, _DROPOUT, _MISS_COST)
        if epoch >= epochs // 2:
            for total, values in zip(mean, chain, strict=True):
                total += values[:, :count] / (epochs - epochs // 2)
        if progress:
            progress(epoch + 1, epochs)
    return mean


@kernel
def decode(scores: np.ndarray, starts: np.ndarray, transitions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest labels of each sequence, and the marginal probability of each of those labels."""
    labels, chances = np.zeros(len(scores), np.int32), np.zeros(len(scores), np.float32)
    factors = np.exp(transitions.astype(np.float64))
    for sequence in range(len(starts) - 1):
        first, stop = starts[sequence], starts[sequence + 1]
        if first < stop:
            labels[first:stop] = best_path(scores[first:stop], transitions)
            marginals = find_marginals(scores[first:stop], factors)[0]
            for token in range(first, stop):
                chances[token] = marginals[token - first, labels[token]]
    return labels, chances


@kernel
def add_scores(scores: np.ndarray, features: np.ndarray, weights: np.ndarray) -> None:
    """Add the weights of each token's features to its row of `scores`."""
    for token in range(len(features)):
        for template in range(features.shape[1]):
            feature = features[token, template]
            if feature >= 0:
                for label in range(weights.shape[1]):
                    scores[token, label] += weights[feature, label]


@kernel
def best_path(scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Viterbi's algorithm."""
    length, count = scores.shape
    best, came_from = scores.copy(), np.zeros((length, count), np.int32)
    best[0] += transitions[count]
    for token in range(1, length):
        for label in range(count):
            top = -np.inf
            for before in range(count):
                if best[token - 1, before] + transitions[before, label] > top:
                    top, came_from[token, label] = best[token - 1, before] + transitions[before, label], before
            best[token, label] += top
    path = np.empty(length, np.int32)
    path[-1] = best[-1].argmax()
    for token in range(length - 1, 0, -1):
        path[token - 1] = came_from[token, path[token]]
    return path


@kernel
def find_marginals(scores: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Forward-backward: each token's label probabilities, and the expected count of each transition."""
    length, count = scores.shape
    local, forward, sums = np.empty((length, count)), np.zeros((length, count)), np.zeros(length)
    for token in range(length):
        top = scores[token].max()
        for label in range(count):
            local[token, label] = np.exp(max(scores[token, label] - top, -200.0))
            reach = factors[count, label] if token == 0 else 0.0
            for before in range(count if token else 0):
                reach += forward[token - 1, before] * factors[before, label]
            forward[token, label] = reach * local[token, label]
            sums[token] += forward[token, label]
        for label in range(count):
            forward[token, label] /= sums[token]

    backward, pairs = np.zeros((length, count)), np.zeros((count + 1, count))
    backward[-1] = 1
    for token in range(length - 1, 0, -1):
        for label in range(count):
            onward = local[token, label] * backward[token, label] / sums[token]
            for before in range(count):
                backward[token - 1, before] += factors[before, label] * onward
                pairs[before, label] += forward[token - 1, before] * factors[before, label] * onward
    marginals = forward * backward
    pairs[count] = marginals[0]
    return marginals, pairs


@kernel
def _train_pass(
    features: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    chain: Chain,
    squares: Chain,
    key: np.uint64,
    rate: float,
    dropout: float,
    miss_cost: float,
) -> None:
    """The rows of `chain` and `squares` are padded to whole vectors."""
    weights, transitions = chain
    count, width = len(transitions) - 1, weights.shape[1]
    for sequence in order:
        first, stop = starts[sequence], starts[sequence + 1]
        if first == stop:
            continue
        (kept, bounds), truth = _drop_out(features, first, stop, key, dropout), labels[first:stop]
        sums = np.empty((len(truth), width), np.float32)
        for token in range(len(truth)):
            for lane in range(0, width, LANES):
                total = splat(np.float32(0))
                for at in range(bounds[token], bounds[token + 1]):
                    total = total + load(weights, kept[at], lane)
                store(sums, token, lane, total)
        scores = sums[:, :count].astype(np.float64) / (1 - dropout)
        scores[:, 0] += miss_cost * (truth > 0)
        errors, pair_errors = find_marginals(scores, np.exp(transitions[:, :count].astype(np.float64)))
        for token in range(len(truth)):
            errors[token, truth[token]] -= 1
            pair_errors[truth[token - 1] if token else -1, truth[token]] -= 1
        slopes, pair_slopes = _padded(errors, width), _padded(pair_errors, width)
        for token in range(len(truth)):
            if abs(errors[token, truth[token]]) > 1e-3:
                _step(weights, squares.weights, kept[bounds[token] : bounds[token + 1]], slopes, token, rate)
        for before in range(len(transitions)):
            _step(transitions, squares.transitions, np.full(1, before, np.int32), pair_slopes, before, rate)


@kernel
def _drop_out(features: np.ndarray, first: int, stop: int, key: np.uint64, dropout: float) -> tuple:
    """The features of these tokens that are kept, and where each token's begin."""
    templates, size = features.shape[1], np.uint64(0)
    kept, bounds = np.empty((stop - first) * templates, np.int32), np.zeros(stop - first + 1, np.uint64)
    for token in range(first, stop):
        for template in range(templates):
            kept[size] = feature = features[token, template]
            size += np.uint64((feature >= 0) & (uniform_pair(key, token * templates + template)[0] >= dropout))
        bounds[token - first + 1] = size
    return kept, bounds


@kernel
def _padded(errors: np.ndarray, width: int) -> np.ndarray:
    slopes = np.zeros((len(errors), width), np.float32)
    for row in range(len(errors)):
        for label in range(errors.shape[1]):
            if abs(errors[row, label]) > 1e-15:  # the square of a smaller one is subnormal, which is slow
                slopes[row, label] = errors[row, label]
    return slopes


@kernel
def _step(values: np.ndarray, squares: np.ndarray, rows: np.ndarray, slopes: np.ndarray, at: int, rate: float) -> None:
    for lane in range(0, values.shape[1], LANES):
        slope = load(slopes, at, lane)
        for row in rows:
            square = load(squares, row, lane) + slope * slope
            change = over_root(splat(np.float32(rate)) * slope, square + splat(np.float32(0.1)))
            store(squares, row, lane, square)
            store(values, row, lane, load(values, row, lane) - change)
