"""The learned ranker: its training, its answers, and its stored form."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from swaymap.prediction.calibration import RIDGE, chances, fit_chances, fit_logistic, logistic
from swaymap.prediction.encoder import Encoder, log_blend
from swaymap.prediction.examples import Examples, Progress, Replay
from swaymap.prediction.features import Candidates
from swaymap.prediction.scorer import Lists, Scorer, learn, softmax
from swaymap.threads import in_order, one_blas_thread

# Raise this whenever a signal or an array changes its meaning. A ranker of another version is trained anew.
VERSION = 1
FEWEST_DOCUMENTS = 50
NETWORKS, FOLDS = 3, 6
# Activity nearly names a user, and the same few answer in every window. Blurring it stops them being memorised.
NOISE, ACTIVITY_NOISE = 0.2, 0.7
_ENCODED_AT_ONCE = 32  # documents, which spares several copies of the whole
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
    answered = examples.answered & examples.weight.any(axis=1)
    reachable = examples.right.sum(axis=1) > 0
    if len(np.unique(examples.document[reachable])) < FEWEST_DOCUMENTS:
        return None
    progress("Training the ranker", 0, NETWORKS)
    is_activity = np.array([column.group == "activity" for column in replay.columns])
    encoder, random = Encoder.fit(examples, np.flatnonzero(answered), is_activity), np.random.default_rng(0)
    blur = encoder.by_input(np.where(is_activity, ACTIVITY_NOISE, NOISE), NOISE)
    lists, fold = _lists(encoder, examples), _folds(examples.document, reachable, random)
    shares, streams = np.zeros(lists.offset.shape), random.spawn(NETWORKS)

    def learn_one(held: int) -> Scorer:
        out, taught = np.flatnonzero(answered & (fold == held)), np.flatnonzero(reachable & (fold != held))
        held_out = lists.take(out)
        scorer = learn(lists, taught, held_out, blur, streams[held]).times(TRUST)
        shares[out] = softmax(scorer.score(held_out.inputs) + held_out.offset)
        return scorer

    scorers = []
    for scorer in in_order(learn_one, range(NETWORKS), threads=NETWORKS):
        scorers.append(scorer)
        progress("Training the ranker", len(scorers), NETWORKS)
    unseen = np.flatnonzero(answered & (fold < NETWORKS))
    summaries, weight = encoder.summarise(examples.peaks, examples.context), examples.weight[unseen]
    with one_blas_thread():
        calibration = fit_chances(
            shares[unseen] / np.maximum(weight, 1), summaries[unseen], examples.right[unseen], weight
        )
        return Ranker(encoder, Scorer.mean(scorers), calibration, _fit_anyone(summaries, examples))


def _lists(encoder: Encoder, examples: Examples) -> Lists:
    inputs = np.empty((*examples.blend.shape, len(encoder.mean)), np.float32)

    def encode(first: int) -> None:
        rows = slice(first, first + _ENCODED_AT_ONCE)
        inputs[rows] = encoder.encode(
            examples.table[rows], examples.blend[rows], examples.peaks[rows], examples.context[rows]
        )

    list(in_order(encode, range(0, len(inputs), _ENCODED_AT_ONCE)))
    target = examples.right * examples.weight
    offset = log_blend(examples.blend) + np.log(examples.weight + 1e-30)
    return Lists(inputs, offset, target / np.maximum(target.sum(axis=1, keepdims=True), 1))


def _folds(documents: np.ndarray, reachable: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Folds by document, since one may be asked about at several cuts. Those that can teach are dealt out evenly."""
    fold = random.integers(FOLDS, size=documents.max() + 1)
    teaching = random.permutation(np.unique(documents[reachable]))
    fold[teaching] = np.arange(len(teaching)) % FOLDS
    return fold[documents]


def _fit_anyone(summaries: np.ndarray, examples: Examples) -> np.ndarray:
    weights = examples.stands_for / examples.stands_for.max()
    return fit_logistic(summaries, examples.answered, weights, np.full(summaries.shape[1], RIDGE / 3))
