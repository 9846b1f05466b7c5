"""A small neural network that orders a document's candidates, trained on whole lists."""

from typing import NamedTuple, Self

import numpy as np

HIDDEN, BATCH, STEPS, CHECKS = 48, 32, 1500, 10
RATE, DECAY, AVERAGING = 2e-3, 0.7, 0.99


class Lists(NamedTuple):
    """Documents by listed users."""

    inputs: np.ndarray  # with a last axis of features
    offset: np.ndarray  # the log of the fixed blend's score and of the sampling weight
    target: np.ndarray  # rows sum to 1

    def take(self, rows: np.ndarray) -> "Lists":
        return Lists(*(array[rows] for array in self))


class Scorer(NamedTuple):
    """A correction to the log of the fixed blend: linear, plus one layer of rectified units."""

    inward: np.ndarray
    bias: np.ndarray
    outward: np.ndarray
    direct: np.ndarray

    @classmethod
    def untrained(cls, features: int, random: np.random.Generator) -> Self:
        """A correction of zero, so that what the data cannot teach is left to the blend."""
        inward = random.normal(0, 0.5 / np.sqrt(features), (features, HIDDEN)).astype(np.float32)
        return cls(inward, *(np.zeros(size, np.float32) for size in (HIDDEN, HIDDEN, features)))

    @classmethod
    def mean(cls, scorers: list["Scorer"]) -> Self:
        """One wider network that gives the mean of their scores."""
        inward, bias, outward, direct = zip(*scorers, strict=True)
        return cls(np.hstack(inward), np.hstack(bias), np.hstack(outward) / len(scorers), np.mean(direct, axis=0))

    def times(self, factor: float) -> Self:
        return self._replace(outward=factor * self.outward, direct=factor * self.direct)

    def units(self, inputs: np.ndarray) -> np.ndarray:
        units = inputs @ self.inward
        units += self.bias
        return np.maximum(units, 0, out=units)

    def score(self, inputs: np.ndarray) -> np.ndarray:
        flat = inputs.reshape(-1, inputs.shape[-1])
        return (self.units(flat) @ self.outward + flat @ self.direct).reshape(inputs.shape[:-1])

    def slopes(self, inputs: np.ndarray) -> np.ndarray:
        """How each row's score moves with each of its inputs."""
        return ((self.units(inputs) > 0) * self.outward) @ self.inward.T + self.direct

    def loss(self, lists: Lists) -> float:
        """Cross-entropy between each list's softmax and its right answers."""
        chances = softmax(self.score(lists.inputs) + lists.offset)
        return float(-(lists.target * np.log(chances + 1e-30)).sum() / lists.target.sum())

    def gradient(self, lists: Lists) -> "Scorer":
        flat = lists.inputs.reshape(-1, lists.inputs.shape[-1])
        units = self.units(flat)
        scores = (units @ self.outward + flat @ self.direct).reshape(lists.offset.shape)
        error = (softmax(scores + lists.offset) - lists.target).ravel() / len(scores)
        back = (units > 0) * error[:, None]
        return Scorer(flat.T @ back * self.outward, back.sum(axis=0) * self.outward, error @ units, error @ flat)


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True, initial=-np.inf), -40))
    return weights / weights.sum(axis=-1, keepdims=True)


def learn(lists: Lists, rows: np.ndarray, held_out: Lists, noise: np.ndarray, random: np.random.Generator) -> Scorer:
    """Train on `rows` by AdamW, and return the running average of the weights that did best on `held_out`.

    Each input is blurred by its own amount of `noise` in training.
    """
    # Drawn once and reused, since drawing costs more than a step.
    blur = random.standard_normal((BATCH * 8, *lists.inputs.shape[1:]), np.float32) * noise
    scorer = Scorer.untrained(lists.inputs.shape[-1], random)
    average, best = (Scorer(*(array.copy() for array in scorer)) for _ in range(2))
    momentum, spread = ([np.zeros_like(array) for array in scorer] for _ in range(2))
    steps, lowest = min(STEPS, max(100, len(rows))), best.loss(held_out)
    for step in range(1, steps + 1):
        batch = lists.take(random.choice(rows, BATCH))
        first_blur = random.integers(len(blur) - BATCH)
        np.add(batch.inputs, blur[first_blur : first_blur + BATCH], out=batch.inputs)
        gradient = scorer.gradient(batch)
        rate = RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for weights, slope, first, second, mean in zip(scorer, gradient, momentum, spread, average, strict=True):
            first += 0.1 * (slope - first)
            second += 0.001 * (slope * slope - second)
            weights -= rate * first / (np.sqrt(second) + 1e-8) + RATE * DECAY * weights
            mean += max(1 - AVERAGING, 4 / (step + 3)) * (weights - mean)
        if step % (steps // CHECKS) == 0 and (loss := average.loss(held_out)) < lowest:
            best, lowest = Scorer(*(array.copy() for array in average)), loss
    return best
