"""Training examples, made by going back in time and asking what came next."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.influence.fitted import Fitted
from swaymap.prediction.features import Candidates, Column, Describer
from swaymap.prediction.history import History
from swaymap.prediction.questions import Questions, pose
from swaymap.prediction.timeline import Task, Timeline
from swaymap.threads import in_order

Progress = Callable[[str, int, int], None]

# Shares of the record. Each cut is followed by a long window, because users ask about documents that come long
# after a model's last day, and the ranker has to learn how the evidence fades with that gap.
CUTS, WINDOW = (0.58, 0.66, 0.74, 0.82, 0.9), 0.18
ANSWERED, UNANSWERED = 1000, 150  # documents per cut
LISTED, MOST_RIGHT = 64, 24  # users per document
_AHEAD = 32  # batches, so that the next cut is prepared meanwhile


class Examples(NamedTuple):
    """A sample of each document's candidates. The first axis of every array is the document."""

    document: np.ndarray
    answered: np.ndarray  # whether anyone responded, among the candidates or not
    stands_for: np.ndarray  # how many such documents this one was drawn from
    context: np.ndarray
    peaks: np.ndarray  # each column's highest value over all candidates
    table: np.ndarray
    blend: np.ndarray
    right: np.ndarray
    weight: np.ndarray  # how many candidates each stands for, and 0 for padding

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples(*(array[rows] for array in self))


class Replay(NamedTuple):
    examples: Examples
    columns: list[Column]


class _Batch(NamedTuple):
    describer: Describer
    questions: Questions
    documents: np.ndarray
    answers: sp.csr_array
    stands_for: float
    random: np.random.Generator


def collect(
    fitted: Fitted, timeline: Timeline, task: Task, known: bool, progress: Progress, without: Collection[str] = ()
) -> Replay | None:
    """Examples of documents that were `known` at a cut, or new after it; None if the record has none."""
    parts = list(in_order(_replay, _batches(fitted, timeline, task, known, progress, without), _AHEAD))
    if not parts:
        return None
    return Replay(
        Examples(*map(np.concatenate, zip(*(part.examples for part in parts), strict=True))), parts[0].columns
    )


def _batches(
    fitted: Fitted, timeline: Timeline, task: Task, known: bool, progress: Progress, without: Collection[str]
) -> Iterator[_Batch]:
    random = np.random.default_rng(0)
    windows = sorted({timeline.moment(share): timeline.moment(share + WINDOW) for share in CUTS}.items())
    for done, (cut, end) in enumerate(windows):
        progress("Replaying the past", done, len(windows))
        if not np.isfinite(cut):
            continue
        cases = timeline.cases(task, known, cut, end if end > cut else np.inf)
        if not cases.answered.any():
            continue
        history = History(fitted, timeline, cut)
        describer = Describer(history, task, without)
        for answered, limit in ((True, ANSWERED), (False, UNANSWERED)):
            pool = np.flatnonzero(cases.answered == answered)
            drawn = random.permutation(pool)[:limit]
            rows, first = cases.documents[drawn], 0
            asked = pose(history, fitted.network.documents[rows], rows, fitted.document_words[rows])
            for questions in asked.batches(history.width):
                part = slice(first, first := first + len(questions.time))
                answers = cases.answers[drawn[part]]
                yield _Batch(describer, questions, rows[part], answers, len(pool) / len(drawn), *random.spawn(1))
    progress("Replaying the past", len(windows), len(windows))


def _replay(batch: _Batch) -> Replay:
    rows, described = [], batch.describer.describe(batch.questions)
    for document, answers, candidates in zip(batch.documents, batch.answers.toarray() > 0, described, strict=True):
        sample = _sample(candidates, answers[candidates.users], batch.random)
        peaks = candidates.table.max(axis=0, initial=0)
        rows.append((document, answers.any(), batch.stands_for, candidates.context, peaks, *sample))
    return Replay(Examples(*map(np.array, zip(*rows, strict=True))), batch.describer.columns)


def _sample(candidates: Candidates, right: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Right answers, and wrong ones drawn mostly from the top of the list, where mistakes cost most."""
    hits, misses = np.flatnonzero(right), np.flatnonzero(~right)
    kept = random.permutation(hits)[:MOST_RIGHT]
    # Priority sampling (Duffield, Lund and Thorup), whose weights make sums over the sample unbiased.
    size = 1 / (misses + 5)
    priority = size / (1 - random.random(len(misses)))
    order, room = np.argsort(-priority), LISTED - len(kept)
    threshold = priority[order[room]] if len(order) > room else 0
    listed = np.concatenate([kept, misses[order[:room]]])
    weight = np.concatenate(
        [np.full(len(kept), len(hits) / max(len(kept), 1)), np.maximum(1, threshold / size[order[:room]])]
    )
    parts = candidates.table[listed], candidates.blend[listed], right[listed], weight.astype(np.float32)
    return [np.concatenate([part, np.zeros((LISTED - len(part), *part.shape[1:]), part.dtype)]) for part in parts]
