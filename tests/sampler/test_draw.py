from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from swaymap.sampler.randomness import stream_key
from swaymap.sampler.team import Team
from swaymap.sampler.tokens import TokenSampler
from swaymap.sampler.vectors import LANES
from swaymap.sampler.words import PlainWords
from tests.sampler.small import as_tokens, assert_frequencies, fixed_words, random_documents

VOCABULARY = 4


def random_sampler(rng, documents, topics, threads=1):
    """Random mixtures and a random state. A third of the documents have no source."""
    tokens, has_sources = as_tokens(random_documents(rng, documents, 5, VOCABULARY)), rng.random(documents) < 2 / 3
    sampler = TokenSampler(tokens, has_sources, topics, stream_key(0), Team(threads))
    is_tied = np.repeat(has_sources, sampler.lengths)
    habit, borrowed, _, repeated = sampler.mixtures
    habit[:, :topics] = rng.gamma(1, 2 / topics, topics) * rng.gamma(2, 0.5, (documents, topics))
    borrowed[1:, :topics] = rng.gamma(1, 1 / topics, topics) * rng.gamma(2, 0.5, (len(borrowed) - 1, topics))
    repeated[:] = rng.random(len(repeated)) * is_tied * (rng.random(len(repeated)) < 0.5)
    sampler.state.is_own[is_tied] = rng.integers(2, size=is_tied.sum())
    return sampler


def conditionals(sampler, words, old_topics, was_own):
    """Tokens by (not own, own) by topics, and each word's whole weight, given the state that each token met."""
    (starts, word, new_topics, is_own), topics = sampler.state, sampler.topics
    document = np.repeat(np.arange(len(sampler.lengths)), sampler.lengths)
    token, one_hot = np.arange(len(word)), np.eye(topics)
    new, old = (
        np.vstack([np.zeros(topics), np.cumsum(one_hot[topic] * own[:, None], axis=0)])
        for topic, own in ((new_topics, is_own), (old_topics, was_own))
    )
    others = new[token] - new[starts[document]] + old[starts[document + 1]] - old[token + 1]
    mix = others + sampler.mixtures.habit[document, :topics]
    itself = one_hot[old_topics]
    phi = (words.counts[word, :topics] - itself + words.prior) / (
        words.totals[:topics] - itself + VOCABULARY * words.prior
    )

    own = mix / mix.sum(1, keepdims=True) * phi
    borrowed = sampler.mixtures.borrowed[sampler.mixtures.borrowed_row[document], :topics] * phi
    topical = (own + borrowed).sum(1, keepdims=True)
    repeated = sampler.mixtures.repeated[:, None] * (own + borrowed) / topical
    weights = np.stack([borrowed + repeated, own], axis=1)
    return weights / weights.sum((1, 2), keepdims=True), weights.sum((1, 2))


@pytest.mark.parametrize("topics", [1, 3, LANES - 1, LANES, LANES + 1, 2 * LANES, 3 * LANES - 2, 5 * LANES])
def test_single_draws_follow_the_stated_conditional(topics):
    rng = np.random.default_rng(topics)
    sampler = random_sampler(rng, 16_000, topics)
    words = fixed_words(rng.integers(1, 5, (VOCABULARY, topics)))  # so few that leaving a token out matters
    state = sampler.state
    old_topics, was_own = state.topics.copy(), state.is_own.copy()
    sampler.draw(0, len(sampler.lengths), words, stream_key(1), True)

    chances, weight = conditionals(sampler, words, old_topics, was_own)
    drawn = np.zeros_like(chances)
    drawn[np.arange(len(drawn)), state.is_own, state.topics] = 1
    for group in (state.words, old_topics % 3):
        members = group == np.unique(group)[:, None]
        assert_frequencies(np.tensordot(members, drawn, 1), np.tensordot(members, chances, 1))
    # Cells grouped by their own chance would show a draw that ignores the rest of its document.
    band = np.digitize(chances, np.geomspace(1e-3, 0.9, 20)).ravel()
    assert_frequencies(np.bincount(band, drawn.ravel()), np.bincount(band, chances.ravel()))
    assert sampler.log_likelihood() == pytest.approx(np.log(weight).sum(), rel=1e-4)


def test_one_token_rounds_match_enumerated_lda():
    topics, word, prior = 2, [0, 0, 1, 1, 2], 0.3
    habit = np.array([[0.9, 0.1], [0.5, 0.5], [0.2, 1.5], [1.0, 1.0], [3.0, 1.0]])
    sampler = TokenSampler(as_tokens([[each] for each in word]), np.zeros(5, bool), topics, stream_key(0), Team(1))
    sampler.mixtures.habit[:, :topics] = habit
    words = PlainWords(3, topics, prior)
    words.start(sampler.state.words, sampler.state.topics, stream_key(0))

    exact = np.zeros((topics,) * len(word))
    for state in product(range(topics), repeat=len(word)):
        counts = np.zeros((3, topics))
        np.add.at(counts, (word, state), 1)
        evidence = gammaln(counts + prior).sum() - gammaln(counts.sum(0) + 3 * prior).sum()
        exact[state] = np.exp(evidence) * habit[np.arange(len(word)), state].prod()

    visits = np.zeros_like(exact)
    for sweep in range(4000):
        key = stream_key(0, sweep)
        for turn in range(len(word)):
            words.apply(sampler.draw_round(turn, len(word), words, key, False))
        visits[tuple(sampler.state.topics)] += sweep % 4 == 3  # far enough apart to be nearly independent
    assert_frequencies(visits, visits.sum() * exact / exact.sum())


def run_sweeps(topics, threads, rounds):
    sampler = random_sampler(np.random.default_rng(0), 300, topics, threads)
    words = PlainWords(VOCABULARY, topics)
    words.start(sampler.state.words, sampler.state.topics, stream_key(0))
    for sweep, turn in product(range(3), range(rounds)):
        words.apply(sampler.draw_round(turn, rounds, words, stream_key(0, sweep), False))
    return sampler, words


@pytest.mark.parametrize(("topics", "rounds"), [(1, 1), (5, 4), (LANES, 7), (300, 400)])
def test_counts_stay_those_of_the_tokens(topics, rounds):
    sampler, words = run_sweeps(topics, 2, rounds)
    counts = np.zeros_like(words.counts)
    np.add.at(counts, (sampler.state.words, sampler.state.topics), 1)
    assert sampler.state.topics.max() < topics
    np.testing.assert_array_equal(words.counts, counts)
    np.testing.assert_array_equal(words.totals, counts.sum(0))
    assert sampler.state.is_own[np.repeat(sampler.mixtures.borrowed_row == 0, sampler.lengths)].all()


@pytest.mark.parametrize("threads", [2, 5])
def test_draws_do_not_depend_on_the_threads(threads):
    alone, shared = (run_sweeps(20, count, 3)[0].state for count in (1, threads))
    np.testing.assert_array_equal(alone.topics, shared.topics)
    np.testing.assert_array_equal(alone.is_own, shared.is_own)
