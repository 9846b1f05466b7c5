"""What followers did after someone wrote or acted, and what shuffled times would have had them do."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swaymap.errors import SwaymapError
from swaymap.influence.arrays import indicator
from swaymap.influence.degrees import ALWAYS, UNDATED, Degrees, moments
from swaymap.influence.fitted import Fitted
from swaymap.influence.habits import Habits, find_habits, sum_rows
from swaymap.wording import counted

MOST_RESPONSES = 256  # later documents looked at, for each event and degree
PERIOD_DOCUMENTS = 100  # the fewest, on average, from which to tell a period's fashion


class Responses(NamedTuple):
    """Sums over the chances that followers had to do the same, as arrays of events by degrees by topics."""

    chances: np.ndarray
    taken: np.ndarray
    usual: np.ndarray  # how many anyone at all would have taken
    excess: np.ndarray  # how many of those taken a shuffle of times would undo

    def record(self, event: int, step: int, habits: Habits, row: int, later: np.ndarray) -> None:
        if not len(later):
            return
        mix = habits.mixes[row]
        self.chances[event, step] = mix * len(later)
        self.taken[event, step] = mix * sum_rows(habits.mixes, later)
        self.usual[event, step] = mix * sum_rows(habits.period_mixes, habits.period[later])
        self.excess[event, step] = habits.excess(row, later)


class Findings(NamedTuple):
    responses: Responses
    cluster: np.ndarray  # events that share a number are not independent
    window: int | None


@dataclass(frozen=True)
class Study:
    """Three ways to ask what follows an event. Times are in microseconds."""

    fitted: Fitted
    degrees: int
    window: int | None
    events: int
    rng: np.random.Generator

    def links(self) -> Findings:
        """How much of what other people write, so many links downstream of a document, is on its topics?"""
        network = self.fitted.network
        rows = self._documents(~network.is_retweet)
        linked = np.flatnonzero(np.isin(rows, network.link_rows[1]))
        if not len(linked):
            raise SwaymapError("Lift on links needs links to documents that have authors and text.")
        times, authors = moments(network.documents["time"])[rows], network.authorship[rows]
        habits = find_habits(self.fitted, rows, times, self._period_length(times, self._link_delay(times)))
        owned = authors @ indicator(network.owners, len(network.owners))
        by_owner = owned.T.tocsr()
        chosen, responses = self._sample(linked)
        starts = indicator(rows[chosen], len(network.documents))
        circles = Degrees.between_documents(network).around(starts, np.full(len(chosen), ALWAYS), self.degrees)
        for event, (row, degree) in enumerate(zip(chosen, circles, strict=True)):
            degree = degree.take(rows) if len(rows) < len(degree) else degree
            for owner in owned.indices[owned.indptr[row] : owned.indptr[row + 1]]:
                degree[by_owner.indices[by_owner.indptr[owner] : by_owner.indptr[owner + 1]]] = 0
            if self.window:
                degree[(times == UNDATED) | (times <= times[row]) | (times - self.window > times[row])] = 0
            for step in range(self.degrees):
                responses.record(event, step, habits, row, self._at_most(np.flatnonzero(degree == step + 1)))
        return Findings(responses, network.owners[authors.indices[authors.indptr[chosen]]], self.window)

    def friends(self) -> Findings:
        """After a document, how much of what its authors' followers write or repost in the window is on its topics?"""
        network = self.fitted.network
        times = moments(network.documents["time"])
        rows = _in_time_order(times, self._documents(np.ones(len(times), bool)), "documents")
        times, authors = times[rows], network.authorship[rows]
        window = self.window or self._link_delay(times)
        habits = find_habits(self.fitted, rows, times, self._period_length(times, window))
        chosen, responses = self._sample(np.flatnonzero(times < times[-1]))
        circles = Degrees.between_users(network).around(authors[chosen], times[chosen], self.degrees)
        for event, (row, user_degree) in enumerate(zip(chosen, circles, strict=True)):
            first, end = np.searchsorted(times, [times[row], times[row] + window], "right")
            starts = authors.indptr[first : end + 1]
            # A document is as near as its nearest author, so one with an author in common is at degree 0.
            degree = np.minimum.reduceat(user_degree[authors.indices[starts[0] : starts[-1]]], starts[:-1] - starts[0])
            for step in range(self.degrees):
                responses.record(event, step, habits, row, first + self._at_most(np.flatnonzero(degree == step + 1)))
        return Findings(responses, network.owners[authors.indices[authors.indptr[chosen]]], window)

    def actions(self) -> Findings:
        """After an action on an item, how many followers who had not yet acted on it do so within the window?"""
        network = self.fitted.network
        times = moments(network.actions["time"])
        rows = _in_time_order(times, np.arange(len(times)), "actions")
        times, actor = times[rows], network.user_rows(network.actions["user"])[rows]
        item = network.document_rows(network.actions["document"])[rows]
        by_item = np.argsort(item, kind="stable")
        firsts = np.searchsorted(item[by_item], np.arange(len(network.documents) + 1))
        window = self.window or _typical(np.diff(times[by_item])[np.diff(item[by_item]) == 0], times)
        active = np.unique(actor)
        chosen, responses = self._sample(np.flatnonzero(times < times[-1]))
        mixes, starts = (
            self.fitted.document_topics[item[chosen]].toarray(),
            indicator(actor[chosen], len(network.users)),
        )
        circles = Degrees.between_users(network).around(starts, times[chosen], self.degrees)
        for event, (row, user_degree) in enumerate(zip(chosen, circles, strict=True)):
            acts = by_item[firsts[item[row]] : firsts[item[row] + 1]]
            degree, delay = user_degree[actor[acts]], times[acts] - times[row]
            waiting = self._tally(user_degree[active]) - self._tally(degree[delay <= 0])
            soon, ever = self._tally(degree[(delay > 0) & (delay <= window)]), self._tally(degree[delay > 0])
            # Shuffling the times of the later actions deals the prompt ones evenly among all who act at last.
            usual, shuffled = (counts * soon.sum() / max(counts.sum(), 1) for counts in (waiting, ever))
            for sums, counts in zip(responses, (waiting, soon, usual, soon - shuffled), strict=True):
                sums[event] = np.outer(counts[: self.degrees], mixes[event])
        return Findings(responses, item[chosen], window)

    def _documents(self, wanted: np.ndarray) -> np.ndarray:
        has_words = np.diff(self.fitted.document_words.indptr)[self.fitted.network.originals] > 0
        usable = has_words & (np.diff(self.fitted.network.authorship.indptr) > 0)
        if not (wanted & usable).any():
            raise SwaymapError("Lift on links or friends needs documents that have authors and words.")
        if left_out := np.count_nonzero(wanted & ~usable):
            warnings.warn(
                f"Lift leaves out {counted(left_out, 'documents that have no author or no words')}.", stacklevel=1
            )
        return np.flatnonzero(wanted & usable)

    def _link_delay(self, times: np.ndarray) -> int:
        written = moments(self.fitted.network.documents["time"])
        source, target = (written[rows] for rows in self.fitted.network.link_rows)
        return _typical((source - target)[(source != UNDATED) & (target != UNDATED)], times[times != UNDATED])

    def _period_length(self, times: np.ndarray, delay: int) -> int:
        dated = times[times != UNDATED]
        span = np.ptp(dated) if len(dated) else 0
        return 1 + max(delay // 2, span // max(len(dated) // PERIOD_DOCUMENTS, 1))

    def _sample(self, rows: np.ndarray) -> tuple[np.ndarray, Responses]:
        chosen = np.sort(self._at_most(rows, self.events))
        shape = len(Responses._fields), len(chosen), self.degrees, self.fitted.topic_count
        return chosen, Responses(*np.zeros(shape, np.float32))

    def _at_most(self, values: np.ndarray, count: int = MOST_RESPONSES) -> np.ndarray:
        return values if len(values) <= count else self.rng.choice(values, count, replace=False, shuffle=False)

    def _tally(self, degree: np.ndarray) -> np.ndarray:
        """How many are at each degree from 1 to the limit, and then how many are beyond."""
        return np.bincount(degree, minlength=self.degrees + 2)[1:]


def _in_time_order(times: np.ndarray, rows: np.ndarray, what: str) -> np.ndarray:
    dated = rows[times[rows] != UNDATED]
    if not len(dated) or not np.ptp(times[dated]):
        raise SwaymapError(f"Lift needs {what} with at least two different values of `time`.")
    if len(dated) < len(rows):
        warnings.warn(f"Lift leaves out {counted(len(rows) - len(dated), what)} with no time.", stacklevel=1)
    return dated[np.argsort(times[dated], kind="stable")]


def _typical(delays: np.ndarray, times: np.ndarray) -> int:
    """The median delay or, with none to go by, a tenth of the whole time, but no less than its finest step."""
    if (delays > 0).any():
        typical = np.quantile(delays[delays > 0], 0.5, method="higher")
    else:
        steps = np.diff(np.unique(times))
        typical = max(steps.sum() // 10, steps.min()) if len(steps) else 1
    return int(typical * 1.11)  # the margin lets a window of one month or year reach the next, though it be longer
