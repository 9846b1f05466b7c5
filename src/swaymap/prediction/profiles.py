"""What the past says of each user, whatever the document: activity, habits, interests and influence."""

import numpy as np
import scipy.sparse as sp

from swaymap.influence.arrays import indicator
from swaymap.influence.sources import user_sources
from swaymap.prediction.history import EVER, JUST_NOW, LATELY, History, inverse
from swaymap.prediction.timeline import pairs, present, weigh_rows
from swaymap.prediction.walks import Relation, Walk

HOUR, DAY = 3600, 86_400
PERIODS = 40


def slots(times: np.ndarray, length: int, count: int) -> np.ndarray:
    """The hour of the day or the day of the week."""
    return (np.nan_to_num(times) // length % count).astype(np.int32)


class Habits:
    """Arrays with a row for each user.

    Attributes:
        activity: How much they wrote, responded and drew responses, at each rate of forgetting.
        career: How long, how steadily and how recently they have been about, and what they tend to respond to.
        hours, weekdays: When they are active, as shares.
    """

    def __init__(self, history: History) -> None:
        timeline, written = history.timeline, history.written.matrix
        by_user = weigh_rows(timeline.doers, history.seen).T.tocsr()
        targets = weigh_rows(timeline.targets, history.seen)
        seen_documents = history.seen[: timeline.size].astype(np.float32)
        references = targets @ seen_documents
        self.wrote = [written @ weights[: timeline.size] for weights in history.output_weights]
        self.responded = [by_user @ (weights * references) for weights in history.output_weights]
        self.received = [written @ (weights @ targets) for weights in history.output_weights]
        self.activity = np.column_stack([*self.wrote, *self.responded, *self.received])
        self.career = np.column_stack([*_span(history, by_user), *_tastes(history)])

        dated = weigh_rows(timeline.doers, history.output_weights[LATELY] * ~np.isnan(timeline.time)).T
        hours = _shares_by_slot(dated, slots(timeline.time, HOUR, 24), 24)
        # A response takes a while, so the hours just after a document count for more than the one before.
        nearby = [np.roll(hours, -ahead, axis=1) * part for ahead, part in enumerate((3, 4, 3, 2), -1)]
        self.hours = np.sum(nearby, axis=0) / 12
        self.weekdays = _shares_by_slot(dated, slots(timeline.time, DAY, 7), 7)


def _span(history: History, by_user: sp.csr_array) -> list[np.ndarray]:
    age = history.age
    period = np.minimum(age * PERIODS, PERIODS - 1).astype(np.int32)
    periods = present(by_user @ pairs(np.arange(len(age)), period, (len(age), PERIODS)))
    first, last = (by_user.multiply(values).max(axis=1).toarray() for values in (age, 1 - age))
    steadiness = [periods @ np.exp(-np.arange(PERIODS) / life) for life in (PERIODS, PERIODS / 8)]
    return [first, 1 - last, first + last - 1 + (last == 0), *steadiness]


def _tastes(history: History) -> list[np.ndarray]:
    responded = history.responded[LATELY].matrix
    per_response = inverse(responded.sum(axis=1))
    popular = responded @ np.log1p(history.popularity[EVER]) * per_response
    new = responded @ history.fresh[LATELY] * per_response
    team = history.written.matrix @ history.per_author * inverse(history.written.matrix.sum(axis=1))
    mentioned = history.mentioning.matrix @ history.fresh[LATELY]
    follows = (relation.matrix.sum(axis=1) for relation in (history.friends, history.followers))
    lively_friends = history.friends.matrix @ history.responded[JUST_NOW].matrix.sum(axis=1) * history.per_friend
    return [popular, new, team, mentioned, *follows, lively_friends]


def _shares_by_slot(outputs: sp.sparray, slot: np.ndarray, count: int) -> np.ndarray:
    totals = (outputs @ pairs(np.arange(len(slot)), slot, (len(slot), count))).toarray() + 1 / count
    return totals / totals.sum(axis=1, keepdims=True)


def interests(history: History) -> list[np.ndarray]:
    """Twice users by topics: the direction of what each wrote, and of what each responded to."""
    topics = history.fitted.document_topics.toarray()
    both = history.written.matrix @ (topics * history.fresh[LATELY][:, None]), history.responded[LATELY].matrix @ topics
    return [np.sqrt(side * inverse(side.sum(axis=1, keepdims=True))) for side in both]


class Sway:
    """The fit's ties from outputs before the cut. A tie joins an output to a source: a document or a person.

    Attributes:
        strength, fresh, recent: For each tie: its strength, how recent it is, and the two multiplied.
        topics: From ties to topics, by recent strength.
        onto, origins: From sources to the ties that credit them, and from outputs to their ties.
        sways, swayed: Users by topics: recent strength exerted and undergone.
    """

    def __init__(self, history: History) -> None:
        fitted = history.fitted
        output, target, strength = (fitted.ties[column].to_numpy() for column in ("output", "target", "strength"))
        source, givers = user_sources(fitted)
        seen = history.seen[output] & ((target < 0) | history.seen[target])
        self.strength, self.fresh = strength * seen, history.output_weights[LATELY][output] * seen
        self.recent = self.strength * self.fresh
        self.topics = Relation(weigh_rows(fitted.tie_topics, self.fresh))

        self._givers, self._takers = Relation(givers), Relation(fitted.outputs.users)
        self._source = Relation(indicator(np.where(seen, source, -1), givers.shape[0]))
        self._output = Relation(indicator(np.where(seen, output, -1), len(history.seen)))
        self._sources_of, self._outputs_of = self._givers.reverse(), self._takers.reverse()
        self.onto, self.origins = self._source.reverse(), self._output.reverse()
        self.sways = (self._sources_of.matrix @ (self.onto.matrix @ self.topics.matrix)).toarray()
        self.swayed = (self._outputs_of.matrix @ (self.origins.matrix @ self.topics.matrix)).toarray()

    def given(self, users: Walk) -> Walk:
        """The ties that credit these users."""
        return users.to(self._sources_of).to(self.onto)

    def taken(self, users: Walk) -> Walk:
        """The ties of these users' outputs."""
        return users.to(self._outputs_of).to(self.origins)

    def influenced(self, ties: Walk) -> Walk:
        return ties.to(self._output).to(self._takers)

    def influencers(self, ties: Walk) -> Walk:
        return ties.to(self._source).to(self._givers)
