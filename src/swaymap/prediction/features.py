"""For one document: the users worth ranking, and what is known about each."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.prediction.history import EVER, JUST_NOW, LATELY, History
from swaymap.prediction.profiles import DAY, HOUR, Habits, Sway, interests, slots
from swaymap.prediction.questions import Questions
from swaymap.prediction.signals import FAMILIES, Surroundings
from swaymap.prediction.timeline import Task
from swaymap.prediction.walks import Walk, shortlist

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
    row: int  # the document's, in those walks
    rates: np.ndarray  # what a unit of each of those columns added to the blend


class Describer:
    """Answers from one history. No question can affect another.

    `without` names groups of signals to leave out, from the choice of candidates too.
    """

    def __init__(self, history: History, task: Task, without: Collection[str] = ()) -> None:
        self.history, self.task, self.without = history, task, without
        self.families = [family for family in FAMILIES if family.group not in without]
        self.habits, self.sway, self.interests = Habits(history), Sway(history), interests(history)
        self.standing = np.hstack([self.habits.activity, self.habits.career], dtype=np.float32)
        self.prior = self._prior()
        self._lay_out()

    def describe(self, questions: Questions, count: int = CANDIDATES) -> list[Candidates]:
        near = Surroundings(self.history, self.sway, questions, self.task)
        walks = [walk for family in self.families for walk in family.signals(self.history, near)]
        prior = np.tile(self.prior, (len(questions.time), 1))
        prior[questions.present(self.task).cells] = -np.inf
        sizes, users, blend, signals, rates = shortlist(walks, self.shares, prior, count)
        parts = signals.mT, self.standing.take(users, axis=0), self._suitability(questions, users)
        table, context = np.concatenate(parts, axis=2, dtype=np.float32), self._context(questions, near)
        np.maximum(table, 0, out=table)
        table[..., self.unwanted] = 0
        return [
            Candidates(users[row, :size], blend[row, :size], table[row, :size], context[row], walks, row, rates[row])
            for row, size in enumerate(sizes)
        ]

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
        nobody, zero = Walk.of(sp.csr_array((1, 1))), np.zeros(1)
        topics = np.zeros((1, self.history.fitted.topic_count), np.float32)
        blank = Questions(nobody, nobody, nobody, zero, nobody, nobody, zero, topics, zero)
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
        self.unwanted = np.flatnonzero([column.group in self.without for column in self.columns])

    def _suitability(self, questions: Questions, users: np.ndarray) -> np.ndarray:
        """How each user's habits and interests suit each document."""
        time, topics = questions.time[:, None], questions.topics[..., None]
        habits = [
            np.where(np.isnan(time), 1 / count, shares[users, slots(time, length, count)])
            for shares, length, count in ((self.habits.hours, HOUR, 24), (self.habits.weekdays, DAY, 7))
        ]
        likeness = [np.square((side.take(users, axis=0) @ np.sqrt(topics)) ** 2) for side in self.interests]
        influence = [side.take(users, axis=0) @ topics for side in (self.sway.sways, self.sway.swayed)]
        return np.dstack([*habits, *likeness, *influence])

    def _context(self, questions: Questions, near: Surroundings) -> np.ndarray:
        history, authors, similar = self.history, questions.authors, near.similar
        gap = np.nan_to_num((questions.time - history.now) / history.pace)
        wrote, responded, received = (
            authors.times(counts[LATELY]).totals()
            for counts in (self.habits.wrote, self.habits.responded, self.habits.received)
        )
        values = [
            10 * np.maximum(gap, 0),
            10 * np.maximum(-gap, 0),
            questions.team,
            authors.times(history.known_users).totals(),
            questions.length,
            wrote,
            responded,
            received,
            10 * received / (wrote + 1),
            100 * similar.top(1).totals(),
            10 * similar.times(history.popularity[EVER]).totals() / (similar.totals() + 1e-9),
            questions.named.totals(),
            *(near.itself.times(popularity).totals() for popularity in history.popularity),
        ]
        return np.log1p(np.stack(values, axis=1, dtype=np.float32))
