"""Credit for votes and retweets. An act has no words: it picks one item, by the user's own taste or from a source."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

_STEPS = 40
_CONCENTRATION = 20.0  # acts: how firmly a user's weights are held to an even split of the common rate
_FEED_TOP = 5.0  # the newest few entries of a feed are about equally visible
_DEPENDENCE = 1.5  # a pair's acts share one uncertain weight, so their variances understate that of their sum
_CHUNK = 1 << 16


class ActTies(NamedTuple):
    act: np.ndarray
    pair: np.ndarray  # numbers the pairs of actor and source
    chance: np.ndarray  # that the source, if followed, would have led to this item
    prior: np.ndarray  # the source's part of the actor's attention before any evidence


def feed_chance(newer: np.ndarray, length: np.ndarray) -> np.ndarray:
    """The chance of picking an entry with `newer` ones above it from a feed: Zipf's law, so no time scale is needed."""
    return np.log1p(1 / (newer + _FEED_TOP)) / np.log1p(np.maximum(length, 1) / _FEED_TOP)


def own_chances(actor: np.ndarray, item: np.ndarray, item_topics: sp.csr_array, written: sp.csr_array) -> np.ndarray:
    """The chance of each act's item by taste alone: a topic by the user's interests, then an item by its popularity.

    `written` is users by topics. Interests and popularity leave out the act itself.
    """
    popularity = np.bincount(item, minlength=item_topics.shape[0])
    topic_mass = item_topics.T @ (popularity + 0.5) + 1e-9
    acted = sp.csr_array((np.ones(len(item), np.float32), (actor, item)), (written.shape[0], item_topics.shape[0]))
    interests = sp.csr_array(written + acted @ item_topics)
    chances = np.empty(len(item))
    for first in range(0, len(item), _CHUNK):
        span = slice(first, first + _CHUNK)
        topics = item_topics[item[span]].toarray()
        taste = np.maximum(interests[actor[span]].toarray() - topics, 0) + 2 * topic_mass / topic_mass.sum()
        chances[span] = (taste * topics) @ (1 / topic_mass) / taste.sum(1)
    return chances * (popularity[item] - 0.5)


def credit_acts(actor: np.ndarray, own: np.ndarray, ties: ActTies) -> np.ndarray:
    """The probability that each tie caused its act. Weights are pooled by pair, leaving out the act being judged."""
    acts = np.bincount(actor)[actor] - 1 + _CONCENTRATION
    can_follow = np.isin(actor, actor[ties.act])
    rate, credit = 0.3, np.zeros(len(ties.act))
    followed: np.ndarray = np.zeros(len(actor))
    for _ in range(_STEPS):
        repetition = np.maximum(np.bincount(ties.pair, credit)[ties.pair] - credit, 0)
        pull = (repetition + _CONCENTRATION * rate * ties.prior) * ties.chance
        stays = (acts - (np.bincount(actor, followed)[actor] - followed) - _CONCENTRATION * rate) * own
        credit = pull / (stays + np.bincount(ties.act, pull, len(actor)))[ties.act]
        followed = np.bincount(ties.act, credit, len(actor))
        rate = (followed.sum() + 1) / (can_follow.sum() + 2)
    return credit


def act_errors(credit: np.ndarray) -> np.ndarray:
    """A tie either caused its act or did not, so its error is a coin's."""
    return np.sqrt(_DEPENDENCE * credit * np.maximum(1 - credit, 0))
