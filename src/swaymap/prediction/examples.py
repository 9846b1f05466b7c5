"""Training examples, made by going back in time and asking what came next."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from swaymap.influence.fitted import Fitted
from swaymap.prediction.features import Candidates, Column, Describer
from swaymap.prediction.history import History
from swaymap.prediction.questions import pose
from swaymap.prediction.timeline import Cases, Task, Timeline

Progress = Callable[[str, int, int], None]

# Shares of the record. Each cut is followed by a long window, because users ask about documents that come long
# after a model's last day, and the ranker has to learn how the evidence fades with that gap.
CUTS, WINDOW = (0.58, 0.66, 0.74, 0.82, 0.9), 0.18
ANSWERED, UNANSWERED = 1000, 150  # documents per cut
LISTED, MOST_RIGHT = 64, 24  # users per document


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


def collect(
    fitted: Fitted, timeline: Timeline, task: Task, known: bool, progress: Progress, without: Collection[str] = ()
) -> Replay | None:
    """Examples of documents that were `known` at a cut, or new after it; None if the record has none."""
    random = np.random.default_rng(0)
    windows = sorted({timeline.moment(share): timeline.moment(share + WINDOW) for share in CUTS}.items())
    rows: list[tuple] = []
    for done, (cut, end) in enumerate(windows):
        progress("Replaying the past", done, len(windows))
        if np.isfinite(cut):
            cases = timeline.cases(task, known, cut, end if end > cut else np.inf)
            if cases.answered.any():
                describer = Describer(History(fitted, timeline, cut), task, without)
                rows.extend(_replay(describer, cases, random))
    progress("Replaying the past", len(windows), len(windows))
    if not rows:
        return None
    return Replay(Examples(*(np.array(column) for column in zip(*rows, strict=True))), describer.columns)


def _replay(describer: Describer, cases: Cases, random: np.random.Generator) -> Iterator[tuple]:
    fitted, answers = describer.history.fitted, cases.answers
    for answered, limit in ((True, ANSWERED), (False, UNANSWERED)):
        pool = np.flatnonzero(cases.answered == answered)
        drawn = random.permutation(pool)[:limit]
        rows = cases.documents[drawn]
        questions = pose(describer.history, fitted.network.documents[rows], rows, fitted.document_words[rows])
        for case, row, question in zip(drawn, rows, questions, strict=True):
            candidates = describer.describe(question)
            right = np.isin(candidates.users, answers.indices[answers.indptr[case] : answers.indptr[case + 1]])
            peaks = candidates.table.max(axis=0, initial=0)
            yield row, answered, len(pool) / len(drawn), candidates.context, peaks, *_sample(candidates, right, random)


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
