"""One task, answered by one method."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from swaymap.errors import SwaymapError
from swaymap.influence.arrays import largest_positive
from swaymap.prediction import baselines, votes
from swaymap.prediction.examples import Progress, collect
from swaymap.prediction.features import CANDIDATES, Candidates, Describer
from swaymap.prediction.history import History
from swaymap.prediction.questions import Questions
from swaymap.prediction.ranker import FEWEST_DOCUMENTS, VERSION, Judgement, Ranker, train
from swaymap.prediction.reasons import blend_lifts, give_reasons, learned_lifts
from swaymap.prediction.timeline import Task

PAPER_METHODS: dict[str, Callable[[History, Task], votes.Scores]] = {
    "influence": partial(votes.influence_vote, degrees=1),
    "influence-2": partial(votes.influence_vote, degrees=2),
    "influence-3": partial(votes.influence_vote, degrees=3),
    "friend-vote": votes.friend_vote,
    "similarity-vote": votes.similarity_vote,
}
BASELINES: dict[str, Callable[[History, Task], votes.Scores]] = {
    "recent-activity": baselines.recent_activity,
    "past-count": partial(baselines.pair_count, recent=False),
    "recent-count": partial(baselines.pair_count, recent=True),
    "similar-text": baselines.similar_text,
    "co-action": baselines.co_action,
}
METHODS = ("ranker", "blend", *PAPER_METHODS, *BASELINES)
_RULE_REASONS = {
    "influence": "direct influence",
    "influence-2": "influence within two degrees",
    "influence-3": "influence within three degrees",
}


class Answer(NamedTuple):
    users: np.ndarray  # best first
    score: np.ndarray
    probability: np.ndarray  # NaN unless the method is calibrated
    reason: np.ndarray  # positions in the forecaster's `reasons`
    evidence: np.ndarray  # document rows, or -1


NO_ANSWER = Answer(*[np.zeros(0, np.int64)] * 5)


class Rule:
    """One of the paper's methods, or a baseline. It lists only users whom it scores above 0."""

    def __init__(self, history: History, task: Task, method: str) -> None:
        self.task, self._scores = task, (PAPER_METHODS | BASELINES)[method](history, task)
        self.reasons = [_RULE_REASONS.get(method, method.replace("-", " "))]

    def prepared(self, batches: Iterable[Questions]) -> Iterable[Questions]:
        return batches

    def scores(self, questions: Questions) -> np.ndarray:
        """Documents by users."""
        scores = self._scores(questions)
        scores[questions.present(self.task).cells] = 0
        return scores

    def is_calibrated(self, questions: Questions) -> np.ndarray:
        return np.zeros(len(questions.time), bool)

    def answer(self, questions: Questions, top: int) -> list[Answer]:
        answers = []
        for scores in self.scores(questions):
            users = largest_positive(scores, top)
            unknown = np.full(len(users), np.nan), np.zeros_like(users), np.full(len(users), -1)
            answers.append(Answer(users, scores[users], *unknown))
        return answers


class Blend:
    """The fixed blend of all signals, corrected by a learned ranker where there is one."""

    def __init__(self, describer: Describer, ranker_for: Callable[[bool], Ranker | None]) -> None:
        self.describer, self.ranker_for = describer, ranker_for
        self.rankers: dict[bool, Ranker | None] = {}
        self.reasons = [*(column.reason for column in describer.columns), "is in the network"]

    def prepared(self, batches: Iterable[Questions]) -> Iterator[Questions]:
        """Pass each batch on once the rankers that it needs are ready."""
        for questions in batches:
            for known in self._known(questions):
                if known not in self.rankers:
                    self.rankers[known] = self.ranker_for(known)
            yield questions

    def scores(self, questions: Questions) -> np.ndarray:
        """Documents by users."""
        scores = np.zeros((len(questions.time), len(self.describer.prior)), np.float32)
        for candidates, _, _, score in self._judge(questions, CANDIDATES):
            scores[candidates.row, candidates.users] = score
        return scores

    def is_calibrated(self, questions: Questions) -> np.ndarray:
        return np.array([self.rankers[known] is not None for known in self._known(questions)])

    def answer(self, questions: Questions, top: int) -> list[Answer]:
        answers = [NO_ANSWER] * len(questions.time)
        for candidates, ranker, judgement, score in self._judge(questions, max(top, CANDIDATES)):
            rows = np.argsort(-score, kind="stable")[:top]
            lifts = blend_lifts(self.describer, candidates, rows)
            if ranker and judgement:
                lifts += learned_lifts(ranker, candidates, judgement, rows)
            reason, evidence = give_reasons(self.describer, candidates, rows, lifts)
            probability = score[rows] * (judgement.anyone if judgement else np.nan)
            users = candidates.users[rows]
            answers[candidates.row] = Answer(users, score[rows], probability, reason % len(self.reasons), evidence)
        return answers

    def _known(self, questions: Questions) -> list[bool]:
        return [bool(size) and self.describer.task == "audience" for size in questions.itself.sizes]

    def _judge(
        self, questions: Questions, count: int
    ) -> Iterator[tuple[Candidates, Ranker | None, Judgement | None, np.ndarray]]:
        """For each document that has candidates: they, their ranker and its judgement, and their scores."""
        for candidates, known in zip(self.describer.describe(questions, count), self._known(questions), strict=True):
            if len(candidates.users):
                ranker = self.rankers[known]
                judgement = ranker.judge(candidates) if ranker else None
                score = judgement.score if judgement else candidates.blend / candidates.blend.sum(dtype=np.float64)
                yield candidates, ranker, judgement, score


def forecaster(
    history: History, task: Task, method: str, progress: Progress, without: Collection[str] = ()
) -> Rule | Blend:
    """`without` names groups of signals to leave out of the ranker or the blend, for an ablation."""
    if method not in METHODS:
        raise SwaymapError(f'There is no method "{method}". Choose from {", ".join(METHODS)}.')
    if method not in ("ranker", "blend"):
        return Rule(history, task, method)
    describer = Describer(history, task, without)
    return Blend(describer, partial(_ranker, describer, progress) if method == "ranker" else lambda _: None)


def _ranker(describer: Describer, progress: Progress, known: bool) -> Ranker | None:
    """The ranker that the model holds, trained first if need be. It depends on the model alone."""
    history, task, kind = describer.history, describer.task, "known" if known else "new"
    extras, name = history.fitted.extras, "-".join([f"ranker{VERSION}", task, kind, *sorted(describer.without)])
    if name not in extras:
        replay = collect(history.fitted, history.timeline, task, known, progress, describer.without)
        if not replay or not (ranker := train(replay, progress)):
            cause = "The data has no dates"
            if len(history.timeline.ticks):
                cause = f"Fewer than {FEWEST_DOCUMENTS} dated documents show what happened next"
            warnings.warn(
                f"{cause}, so the {task} of {kind} documents cannot be learned. "
                "A fixed blend of the signals is used instead, and its scores are not probabilities.",
                stacklevel=1,
            )
            return None
        extras[name] = ranker.to_frame()
    return Ranker.from_frame(extras[name])
