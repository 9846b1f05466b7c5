"""The learned ranker: its training, its answers, and its stored form."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from swaymap.prediction.calibration import RIDGE, chances, fit_chances, fit_logistic, logistic
from swaymap.prediction.encoder import Encoder, log_blend
from swaymap.prediction.examples import Examples, Progress, Replay
from swaymap.prediction.features import Candidates
from swaymap.prediction.scorer import Lists, Scorer, learn, softmax

# Raise this whenever a signal or an array changes its meaning. A ranker of another version is trained anew.
VERSION = 1
FEWEST_DOCUMENTS = 50
NETWORKS, FOLDS = 3, 6
# Activity nearly names a user, and the same few answer in every window. Blurring it stops them being memorised.
NOISE, ACTIVITY_NOISE = 0.2, 0.7
TRUST = 0.8  # the future is less like the past than held-out documents are, so only part of a correction is applied


class Judgement(NamedTuple):
    score: np.ndarray  # each candidate's probability, given that anyone known responds
    anyone: float  # the probability that anyone does
    inputs: np.ndarray


class Ranker(NamedTuple):
    encoder: Encoder
    scorer: Scorer
    calibration: np.ndarray
    anyone: np.ndarray

    def judge(self, candidates: Candidates) -> Judgement:
        peaks = candidates.table.max(axis=0, initial=0)
        inputs = self.encoder.encode(candidates.table, candidates.blend, peaks, candidates.context)
        shares = softmax(self.scorer.score(inputs) + log_blend(candidates.blend))
        summary = self.encoder.summarise(peaks, candidates.context)
        return Judgement(chances(self.calibration, shares, summary), float(logistic(self.anyone, summary)), inputs)

    def to_frame(self) -> pl.DataFrame:
        arrays = (
            self.encoder._asdict() | self.scorer._asdict() | {"calibration": self.calibration, "anyone": self.anyone}
        )
        rows = [(name, array.dtype.name, array.shape, array.ravel().tolist()) for name, array in arrays.items()]
        schema = pl.Schema(
            {"name": pl.String(), "type": pl.String(), "shape": pl.List(pl.Int64), "values": pl.List(pl.Float64)}
        )
        return pl.DataFrame(rows, schema, orient="row")

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> Self:
        arrays = {name: np.array(values, kind).reshape(shape) for name, kind, shape, values in frame.iter_rows()}
        encoder, scorer = ([arrays[name] for name in part._fields] for part in (Encoder, Scorer))
        return cls(Encoder(*encoder), Scorer(*scorer), arrays["calibration"], arrays["anyone"])


def train(replay: Replay, progress: Progress) -> Ranker | None:
    """Learn from a replay of the past. None if it holds too few answers."""
    examples = replay.examples
    answered = examples.take(np.flatnonzero(examples.answered & examples.weight.any(axis=1)))
    reachable = answered.right.sum(axis=1) > 0
    if len(np.unique(answered.document[reachable])) < FEWEST_DOCUMENTS:
        return None
    is_activity = np.array([column.group == "activity" for column in replay.columns])
    encoder, random = Encoder.fit(answered, is_activity), np.random.default_rng(0)
    blur, lists = encoder.by_input(np.where(is_activity, ACTIVITY_NOISE, NOISE), NOISE), _lists(encoder, answered)
    fold = _folds(answered.document, reachable, random)

    scorers, shares = [], np.zeros(lists.offset.shape)
    for held in range(NETWORKS):
        progress("Training the ranker", held, NETWORKS)
        out = np.flatnonzero(fold == held)
        held_out = lists.take(out)
        scorers.append(learn(lists, np.flatnonzero(reachable & (fold != held)), held_out, blur, random).times(TRUST))
        shares[out] = softmax(scorers[-1].score(held_out.inputs) + held_out.offset)
    progress("Training the ranker", NETWORKS, NETWORKS)
    unseen = np.flatnonzero(fold < NETWORKS)
    calibration = _calibrate(encoder, answered.take(unseen), shares[unseen])
    return Ranker(encoder, Scorer.mean(scorers), calibration, _fit_anyone(encoder, examples))


def _lists(encoder: Encoder, examples: Examples) -> Lists:
    inputs = np.empty((*examples.blend.shape, len(encoder.mean)), np.float32)
    for row, parts in enumerate(zip(examples.table, examples.blend, examples.peaks, examples.context, strict=True)):
        inputs[row] = encoder.encode(*parts)  # a document at a time, which spares several copies of the whole
    target = examples.right * examples.weight
    offset = log_blend(examples.blend) + np.log(examples.weight + 1e-30)
    return Lists(inputs, offset, target / np.maximum(target.sum(axis=1, keepdims=True), 1))


def _folds(documents: np.ndarray, reachable: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Folds by document, since one may be asked about at several cuts. Those that can teach are dealt out evenly."""
    fold = random.integers(FOLDS, size=documents.max() + 1)
    teaching = random.permutation(np.unique(documents[reachable]))
    fold[teaching] = np.arange(len(teaching)) % FOLDS
    return fold[documents]


def _calibrate(encoder: Encoder, examples: Examples, shares: np.ndarray) -> np.ndarray:
    summaries = encoder.summarise(examples.peaks, examples.context)
    return fit_chances(shares / np.maximum(examples.weight, 1), summaries, examples.right, examples.weight)


def _fit_anyone(encoder: Encoder, examples: Examples) -> np.ndarray:
    summaries = encoder.summarise(examples.peaks, examples.context)
    weights = examples.stands_for / examples.stands_for.max()
    return fit_logistic(summaries, examples.answered, weights, np.full(summaries.shape[1], RIDGE / 3))
