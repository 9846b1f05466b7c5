"""Authors' standing interests, and the prior that they give each document's own topic mix."""

from typing import NamedTuple

import numpy as np

from swaymap.sampler.draw import TokenState
from swaymap.sampler.vectors import LANES, kernel, lane_sum, load, prefetch, splat, store

SHORT_TEXT = 10.0  # a document of this many tokens tells half as much about its authors as a long one
UNKNOWN_AUTHOR = 1.0  # the number of documents at which an author's habit carries half its full weight
_AHEAD = 4  # documents


class TopicPrior(NamedTuple):
    """A document's prior is `base` plus `loyalty` times the mean of its authors' interests in their other work."""

    base: np.ndarray  # 1 by padded topics
    loyalty: np.ndarray  # of length 1

    @classmethod
    def initial(cls, topics: int, width: int) -> "TopicPrior":
        base = np.where(np.arange(width) < topics, 5 / topics, 0).astype(np.float32)
        return cls(base[None], np.ones(1, np.float32))

    def learn(self, credit: np.ndarray, exposure: np.ndarray) -> None:
        """One step of Minka's fixed point, from the sums that `set_habits` gives. The last entry is loyalty's."""
        current = np.append(self.base, self.loyalty)
        # One imagined observation of the current value keeps a tiny corpus from running away.
        learned = current * (current * credit + 1) / (current * exposure + 1)
        learned = np.where(current > 0, np.maximum(learned, 1e-3), 0)
        self.base[0], self.loyalty[0] = learned[:-1], learned[-1]


@kernel
def sum_interests(
    first: int, stop: int, state: TokenState, work_starts: np.ndarray, works: np.ndarray, interests: np.ndarray
) -> None:
    """For users `first` to `stop`, add up the own tokens of their documents, each document weighing about 1."""
    starts, _, topics, is_own = state
    for user in range(first, stop):
        for column in range(0, interests.shape[1], LANES):
            store(interests, user, column, splat(0))
        for at in range(work_starts[user], work_starts[user + 1]):
            # A user's documents lie far apart.
            prefetch(starts, 0, works[min(at + 2 * _AHEAD, len(works) - 1)])
            document, coming = works[at], starts[works[min(at + _AHEAD, len(works) - 1)]]
            for line in range(3):
                prefetch(topics, 0, coming + 32 * line)
            for line in range(2):
                prefetch(is_own, 0, coming + 64 * line)
            weight = np.float32(1 / (starts[document + 1] - starts[document] + SHORT_TEXT))
            for token in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
                interests[user, topics[token]] += weight * np.float32(is_own[token])


@kernel
def set_habits(
    first: int,
    stop: int,
    state: TokenState,
    author_starts: np.ndarray,
    authors: np.ndarray,
    interests: np.ndarray,
    interest_totals: np.ndarray,
    prior: TopicPrior,
    habit: np.ndarray,
    learn_every: int,
    sums: np.ndarray,
) -> None:
    """Write each document's prior, and add every `learn_every`th one's part to the `sums` of `TopicPrior.learn`."""
    starts, _, topics, is_own = state
    width = habit.shape[1]
    usual, seen = np.zeros((1, width), np.float32), np.zeros(width, np.float32)
    for document in range(first, stop):
        begin, end = np.uint64(starts[document]), np.uint64(starts[document + 1])
        weight = np.float32(1 / (end - begin + SHORT_TEXT))
        own = 0
        for token in range(begin, end):
            own += is_own[token]
        for column in range(0, width, LANES):
            store(usual, 0, column, splat(0))
        parts = np.float32(0)
        for at in range(author_starts[document], author_starts[document + 1]):
            others = max(interest_totals[authors[at]] - weight * own, 0) + UNKNOWN_AUTHOR
            part = np.float32(1 / (others * (author_starts[document + 1] - author_starts[document])))
            parts += part
            for column in range(0, width, LANES):
                store(usual, 0, column, load(usual, 0, column) + splat(part) * load(interests, authors[at], column))
        for token in range(begin, end):  # a document is no evidence for its own prior
            usual[0, topics[token]] = max(usual[0, topics[token]] - parts * weight * is_own[token], 0)
        known, mass = splat(0), splat(0)
        for column in range(0, width, LANES):
            combined = load(prior.base, 0, column) + splat(prior.loyalty[0]) * load(usual, 0, column)
            store(habit, document, column, combined)
            known, mass = known + load(usual, 0, column), mass + combined

        if document % learn_every == 0:
            exposure, total = 0.0, lane_sum(mass)
            for token in range(begin, end):
                if is_own[token]:
                    topic = topics[token]
                    chance = 1 / (habit[document, topic] + seen[topic])
                    sums[0, topic] += chance
                    sums[0, width] += chance * usual[0, topic]
                    exposure += 1 / total
                    total += 1
                    seen[topic] += 1
            for topic in range(width):
                sums[1, topic] += exposure
                seen[topic] = 0
            sums[1, width] += exposure * lane_sum(known)


@kernel
def set_profiles(
    first: int, stop: int, state: TokenState, documents: np.ndarray, habit: np.ndarray, profiles: np.ndarray, add: bool
) -> None:
    """Write or add the topic mix of each of `documents`, smoothed by one token's worth of its prior."""
    starts, _, topics, _ = state
    width = habit.shape[1]
    for row in range(first, stop):
        document = documents[row]
        unit = np.float32(1 / (starts[document + 1] - starts[document] + 1))
        mass = splat(0)
        for column in range(0, width, LANES):
            mass = mass + load(habit, document, column)
        smoothing = splat(unit / lane_sum(mass))
        for column in range(0, width, LANES):
            before = load(profiles, row, column) if add else splat(0)
            store(profiles, row, column, before + smoothing * load(habit, document, column))
        for token in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
            profiles[row, topics[token]] += unit
