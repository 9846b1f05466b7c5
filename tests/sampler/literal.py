"""Eqs. 1 to 6 of Liu et al. (2010) as printed: one token and one variable at a time, from fresh counts."""

from typing import NamedTuple

import numpy as np
from numba import njit


class Priors(NamedTuple):
    profile: float  # α_θ and α_ψ
    word: float  # α_φ
    coin: float  # α_λ
    choice: float  # α_γ


class Counts(NamedTuple):
    """The paper's N(*)."""

    word_topic: np.ndarray
    topic: np.ndarray
    given: np.ndarray  # θ: users by topics, in their linked-to documents and in what others took from them
    own: np.ndarray  # ψ: users by topics
    coins: np.ndarray  # λ: users by s
    chosen: np.ndarray  # γ: x by z by y


class Findings(NamedTuple):
    influenced_share: float  # of the tokens of linking documents
    strength: np.ndarray  # x by y: the mean, over x's documents, of the fraction taken from y
    share: np.ndarray  # x by z by y: Eq. 6
    topic_words: np.ndarray


def literal_fit(network, document_words, topics, sweeps, priors, seed):
    """For documents with one author each. The second half of the chain is averaged."""
    users, author = len(network.users), network.authorship.indices
    source, target = network.link_rows
    is_candidate = np.zeros((len(author), users), bool)
    is_candidate[source, author[target]] = True
    cells = document_words.tocoo()
    document, word = (np.repeat(index, cells.data.astype(int)) for index in cells.coords)
    # A document that both links and is linked to is generated twice.
    is_linked_to = np.isin(document, target)
    first, second = np.flatnonzero(is_linked_to), np.flatnonzero(np.isin(document, source) | ~is_linked_to)
    is_source = np.arange(len(first) + len(second)) < len(first)
    document, word = document[np.append(first, second)], word[np.append(first, second)]
    candidate_starts = np.append(0, np.cumsum(is_candidate.sum(1)))
    tokens = document, word, author[document], is_source, candidate_starts, np.nonzero(is_candidate)[1].copy()

    shapes = (document_words.shape[1], topics), topics, (users, topics), (users, topics), (users, 2)
    counts = Counts(*map(np.zeros, shapes), np.zeros((users, topics, users)))
    rng = np.random.default_rng(seed)
    z, s, y = rng.integers(topics, size=len(word)), np.ones(len(word), int), np.zeros(len(word), int)
    can_take = is_candidate.any(1)[document] & ~is_source
    s[can_take] = rng.integers(2, size=can_take.sum())
    y[can_take] = (is_candidate[document[can_take]] * rng.random((can_take.sum(), users))).argmax(1)

    ever_candidate = (network.authorship.T @ is_candidate > 0)[:, None, :]
    weight = 1 / (document_words.sum(1)[document] * np.bincount(author)[author[document]])
    samples = []
    for sweep in range(sweeps + 1):
        _sweep(*tokens, z, s, y, counts, priors, rng, sweep == 0)
        if sweep > sweeps // 2:
            strength = np.bincount(author[document] * users + y, weight * (s == 0), users**2).reshape(users, users)
            smoothed = (counts.chosen + priors.choice) * ever_candidate
            share = smoothed / np.maximum(smoothed.sum(2, keepdims=True), priors.choice)
            samples.append((np.mean(s[can_take] == 0), strength, share, counts.word_topic.T.copy()))
    return Findings(*(np.mean(values, axis=0) for values in zip(*samples, strict=True)))


@njit(cache=True)
def _sweep(document, word, author, is_source, candidate_starts, candidates, z, s, y, counts, priors, rng, only_count):
    word_topic, topic, given, own, coins, chosen = counts
    topics, words = len(topic), len(word_topic)
    weights = np.zeros(max(topics, len(given)))

    def count(i, change):
        word_topic[word[i], z[i]] += change
        topic[z[i]] += change
        if is_source[i]:
            given[author[i], z[i]] += change
            return
        coins[author[i], s[i]] += change
        if s[i] == 1:
            own[author[i], z[i]] += change
        else:
            given[y[i], z[i]] += change
            chosen[author[i], z[i], y[i]] += change

    def ratio(table, user, k):
        total = topics * priors.profile
        for other in range(topics):
            total += table[user, other]
        return (table[user, k] + priors.profile) / total

    def draw(choices):
        total = 0.0
        for choice in range(choices):
            total += weights[choice]
        left, choice = rng.random() * total - weights[0], 0
        while left > 0 and choice < choices - 1:
            choice += 1
            left -= weights[choice]
        return choice

    for i in range(len(word)):
        if not only_count:
            count(i, -1)
            x, first = author[i], candidate_starts[document[i]]
            choices = 0 if is_source[i] else candidate_starts[document[i] + 1] - first
            if choices:
                weights[0] = ratio(given, y[i], z[i]) * (coins[x, 0] + priors.coin)  # Eq. 1
                weights[1] = ratio(own, x, z[i]) * (coins[x, 1] + priors.coin)  # Eq. 2
                s[i] = draw(2)
                # Eq. 3. Eq. 1 needs a y for an own token too, and there only the first factor bears on it.
                for choice in range(choices):
                    friend = candidates[first + choice]
                    weights[choice] = chosen[x, z[i], friend] + priors.choice
                    if s[i] == 0:
                        weights[choice] *= ratio(given, friend, z[i])
                y[i] = candidates[first + draw(choices)]
            for k in range(topics):  # Eqs. 4 and 5
                weights[k] = (word_topic[word[i], k] + priors.word) / (topic[k] + words * priors.word)
                if s[i] == 1 and not is_source[i]:
                    weights[k] *= own[x, k] + priors.profile
                else:
                    weights[k] *= given[x if is_source[i] else y[i], k] + priors.profile
            z[i] = draw(topics)
        count(i, 1)
