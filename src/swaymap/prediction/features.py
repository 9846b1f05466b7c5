"""For one document: the users worth ranking, and what is known about each."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from swaymap.prediction.history import EVER, JUST_NOW, LATELY, History
from swaymap.prediction.profiles import DAY, HOUR, Habits, Sway, interests
from swaymap.prediction.questions import Question
from swaymap.prediction.signals import FAMILIES, Surroundings
from swaymap.prediction.timeline import Task
from swaymap.prediction.walks import Walk, tabulate

CANDIDATES = 300
ACTIVITY_SHARE = 3.0


class Column(NamedTuple):
    group: str
    reason: str


class Candidates(NamedTuple):
    users: np.ndarray  # best first by the fixed blend
    blend: np.ndarray
    table: np.ndarray  # users by columns, none negative
    context: np.ndarray  # what holds for the document as a whole
    walks: list[Walk]  # behind the first columns
    rates: np.ndarray  # what a unit of each of those columns added to the blend


class Describer:
    """Answers from one history. Each question is worked through alone, so none can affect another.

    `without` names groups of signals to leave out, from the choice of candidates too.
    """

    def __init__(self, history: History, task: Task, without: Collection[str] = ()) -> None:
        self.history, self.task, self.without = history, task, without
        self.families = [family for family in FAMILIES if family.group not in without]
        self.habits, self.sway, self.interests = Habits(history), Sway(history), interests(history)
        self.standing = np.hstack([self.habits.activity, self.habits.career], dtype=np.float32)
        self.prior = self._prior()
        self._lay_out()

    def describe(self, question: Question, count: int = CANDIDATES) -> Candidates:
        near = Surroundings(self.history, self.sway, question, self.task)
        walks = [walk for family in self.families for walk in family.signals(self.history, near)]
        prior = self.prior.copy()
        prior[question.present(self.history, self.task).nodes] = -np.inf
        users, blend, signals, rates = tabulate(walks, self.shares, prior, count)
        table = np.hstack([signals, self.standing[users], self._suitability(question, users)], dtype=np.float32)
        return Candidates(users, blend, table.clip(0) * self.wanted, self._context(question, near), walks, rates)

    def _prior(self) -> np.ndarray:
        """The part of the blend that is the same for every document: recent activity."""
        counts = self.habits.responded if self.task == "audience" else self.habits.received
        activity = counts[LATELY], counts[JUST_NOW], self.habits.wrote[LATELY]
        shares = np.mean([count / max(count.sum(), 1e-9) for count in activity], axis=0)
        # Everyone known has some chance, so that a short list is filled. A mere follower needs a signal to be listed.
        known, follows = self.history.known_users, self.history.per_friend > 0
        return np.where(known | follows, ACTIVITY_SHARE * shares + 1e-9 * known, -np.inf).astype(np.float32)

    def _lay_out(self) -> None:
        """Name the columns. A blank question shows how many signals each family has in this network."""
        nobody, topics = Walk.start([]), np.zeros(self.history.fitted.topic_count, np.float32)
        blank = Question(-1, nobody, 0, nobody, nobody, 0, topics, np.nan)
        near = Surroundings(self.history, self.sway, blank, self.task)
        sizes = [len(family.signals(self.history, near)) for family in self.families]
        each = [(family, size) for family, size in zip(self.families, sizes, strict=True) for _ in range(size)]
        self.shares = np.array([getattr(family, self.task) / size for family, size in each])
        self.columns = [
            *(Column(family.group, family.reason) for family, _ in each),
            *[Column("activity", "writes often")] * len(self.habits.wrote),
            *[Column("activity", "responds often")] * len(self.habits.responded),
            *[Column("activity", "is often drawn on")] * len(self.habits.received),
            *[Column("activity", "has a fitting record of activity")] * self.habits.career.shape[1],
            *[Column("activity", "is active at this hour or on this weekday")] * 2,
            *[Column("topics", "is interested in its topics")] * 2,
            Column("influence", "is influential on its topics"),
            Column("influence", "is open to influence on its topics"),
        ]
        reasons = [column.reason for column in self.columns]
        self.family_starts = np.unique([reasons.index(reason) for reason in reasons])
        self.prior_column = reasons.index("responds often" if self.task == "audience" else "is often drawn on")
        self.wanted = np.array([column.group not in self.without for column in self.columns], np.float32)

    def _suitability(self, question: Question, users: np.ndarray) -> np.ndarray:
        """How each user's habits and interests suit the document."""
        hour, weekday = np.full(len(users), 1 / 24), np.full(len(users), 1 / 7)
        if not np.isnan(question.time):
            hour = self.habits.hours[users, int(question.time // HOUR % 24)]
            weekday = self.habits.weekdays[users, int(question.time // DAY % 7)]
        likeness = (self.interests[users].reshape(-1, len(question.topics)) @ np.sqrt(question.topics)).reshape(-1, 2)
        influence = (side[users] @ question.topics for side in (self.sway.sways, self.sway.swayed))
        return np.column_stack([hour, weekday, likeness**4, *influence])

    def _context(self, question: Question, near: Surroundings) -> np.ndarray:
        history, authors = self.history, question.authors.nodes
        gap = np.nan_to_num((question.time - history.now) / history.pace)
        wrote, responded, received = (
            counts[LATELY][authors].sum() for counts in (self.habits.wrote, self.habits.responded, self.habits.received)
        )
        values = [
            10 * max(gap, 0),
            10 * max(-gap, 0),
            question.team,
            history.known_users[authors].sum(),
            question.length,
            wrote,
            responded,
            received,
            10 * received / (wrote + 1),
            100 * near.similar.weights.max(initial=0),
            10 * near.similar.times(history.popularity[EVER]).weights.sum() / (near.similar.weights.sum() + 1e-9),
            question.named.weights.sum(),
            *(popularity[near.itself.nodes].sum() for popularity in history.popularity),
        ]
        return np.log1p(np.array(values, np.float32))
