"""All that was known at one moment, as relations to walk along.

Nothing here holds pairs of users: a tie between two people is a path through a document, so a paper with
thousands of authors costs thousands of entries, not millions.
"""

from functools import cached_property

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.arrays import ratio, squared, with_values
from swaymap.influence.fitted import Fitted
from swaymap.network.network import SCHEMAS
from swaymap.prediction.timeline import Timeline, pairs, weigh_rows
from swaymap.prediction.walks import Relation

# How long the past is remembered, as shares of all outputs. Counting outputs rather than days lets one set of
# values serve a week of posts and a century of papers, and a stray date cannot stretch the scale.
LIFETIMES = (1.5, 0.2, 0.04, 0.008)
EVER, LATELY, JUST_NOW = 0, 1, 2
MAX_ATTRIBUTES = 6


def inverse(values: np.ndarray) -> np.ndarray:
    """One over each value, and 0 for 0."""
    return ratio(1, values).astype(np.float32)


def unit_rows(matrix: sp.csr_array) -> sp.csr_array:
    return weigh_rows(matrix, inverse(np.sqrt(squared(matrix).sum(axis=1))))


class History:
    """The record before `cut`. A list holds one item for each of `EVER`, `LATELY` and `JUST_NOW`.

    Relations are named for where they lead: `authors` from documents to users, `written` back again.
    """

    def __init__(self, fitted: Fitted, timeline: Timeline, cut: float = np.inf) -> None:
        self.fitted, self.timeline = fitted, timeline
        self.seen = timeline.before(cut)
        self.known_users = timeline.users_among(self.seen)
        size = timeline.size
        self.width = max(size, len(self.known_users))  # of the widest table that a question needs
        self.age, self.now, self.pace = _clock(timeline.time, self.seen)
        # The floor keeps products clear of subnormal numbers, which are slow.
        self.output_weights = [np.exp(-self.age / life).clip(1e-6) * self.seen for life in LIFETIMES]
        self.fresh = [weights[:size] for weights in self.output_weights[:3]]
        seen_documents = self.seen[:size]

        self.authors = Relation(weigh_rows(timeline.doers[:size], seen_documents))
        self.written = self.authors.reverse()
        self.responders = [
            Relation(weigh_rows(timeline.responses(weights), seen_documents)) for weights in self.output_weights[:3]
        ]
        self.responded = [relation.reverse() for relation in self.responders]
        citers = weigh_rows(timeline.targets[:size], seen_documents).T.tocsr()
        self.references = Relation(weigh_rows(citers, seen_documents).T)
        self.mentioned = Relation(weigh_rows(timeline.mentions, seen_documents))
        self.mentioning = self.mentioned.reverse()
        self.words = weigh_rows(fitted.document_words, seen_documents)

        self.popularity = [relation.matrix.sum(axis=1) for relation in self.responders]
        self.per_author = inverse(self.authors.matrix.sum(axis=1))
        self.per_responder = inverse(np.sqrt(self.popularity[EVER] + 1))
        self.per_reference = inverse(np.sqrt(self.references.matrix.sum(axis=1)))
        self.per_document_written = inverse(self.written.matrix @ self.fresh[LATELY] + 0.5)
        self.per_response_made = inverse(np.sqrt(self.responded[EVER].matrix.sum(axis=1) + 1))
        self.per_response_received = inverse(self.written.matrix @ self.popularity[LATELY] + 0.5)

    @cached_property
    def rarity(self) -> np.ndarray:
        """Each word's inverse document frequency."""
        frequency = np.bincount(self.words.indices, minlength=self.words.shape[1])
        rarity = 1 + np.log((1 + self.seen[: self.timeline.size].sum()) / (1 + frequency))
        return np.where(frequency > 0, rarity, 0).astype(np.float32)

    def weigh_words(self, counts: sp.csr_array) -> sp.csr_array:
        """Token counts as tf-idf vectors of length 1."""
        weights = (1 + np.log(counts.data, dtype=np.float32)) * self.rarity.take(counts.indices)
        return unit_rows(with_values(counts, weights))

    @cached_property
    def containing(self) -> Relation:
        """From words to documents."""
        return Relation(self.weigh_words(self.words).T)

    @cached_property
    def friends(self) -> Relation:
        network = self.fitted.network
        users, friends = (network.user_rows(network.follows[column]) for column in ("user", "friend"))
        return Relation(pairs(users, friends, (len(network.users),) * 2))

    @cached_property
    def followers(self) -> Relation:
        return self.friends.reverse()

    @cached_property
    def per_friend(self) -> np.ndarray:
        return inverse(self.friends.matrix.sum(axis=1))

    @cached_property
    def owner(self) -> tuple[Relation, Relation]:
        return _grouping(self.fitted.network.users["owner"])

    @cached_property
    def attributes(self) -> list[tuple[Relation, Relation]]:
        """Groupings by the further text columns of the users table, such as party or institution."""
        columns = self.fitted.network.users.drop(*SCHEMAS["users"]).select(pl.col(pl.String))
        shared = [column for column in columns if 1 < column.drop_nulls().n_unique() < column.count()]
        return [_grouping(column) for column in shared[:MAX_ATTRIBUTES]]


def _clock(times: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Each output's age as the share of outputs after it; the last time; the seconds that the last fifth took."""
    dates = np.sort(times[seen & ~np.isnan(times)])
    if not len(dates):
        return np.zeros(len(times), np.float32), np.nan, 1.0
    age = 1 - np.searchsorted(dates, times, "right") / len(dates)
    earlier = dates[max(np.searchsorted(dates, dates[int(0.8 * len(dates))]) - 1, 0)]
    return np.where(np.isnan(times), 0.5, age).astype(np.float32), dates[-1], max(dates[-1] - earlier, 1.0)


def _grouping(labels: pl.Series) -> tuple[Relation, Relation]:
    """From users to the groups that share a label, and from groups to their members, who split the weight."""
    group = labels.rank("dense").fill_null(0).to_numpy()
    members = np.flatnonzero(group)
    membership = pairs(group[members], members, (group.max(initial=0) + 1, len(labels)))
    return Relation(membership.T), Relation(weigh_rows(membership, inverse(membership.sum(axis=1))))
