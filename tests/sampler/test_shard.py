from itertools import product

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.special import gammaln

from swaymap.sampler.habits import SHORT_TEXT, UNKNOWN_AUTHOR, TopicPrior
from swaymap.sampler.randomness import stream_key
from swaymap.sampler.shard import Shard, ShardTies
from swaymap.sampler.vectors import LANES, padded
from tests.sampler.small import as_tokens, assert_frequencies, fixed_words, random_documents

TOPICS, VOCABULARY, USERS, SOURCES = 19, 12, 6, 7


def make_shard(documents, ties, repeat_chances, topics, authorship=None, cited=(), threads=1):
    """`ties` lists each document's sources, as rows of `repeat_chances`."""
    rows, starts = as_tokens(ties)
    ties = ShardTies(starts, rows.astype(np.uint32), np.array(cited, np.int32), sp.csr_array(repeat_chances, dtype="f"))
    authorship = sp.csr_array((len(documents), 1) if authorship is None else authorship, dtype="f")
    return Shard(as_tokens(documents), authorship, ties, topics, stream_key(0), threads)


def set_sources(shard, profiles, topic_odds, repeat_odds):
    rows = np.pad(profiles, ((0, 0), (0, padded(shard.topics) - shard.topics)))
    shard.set_sources(*(np.asarray(values, np.float32) for values in (rows, topic_odds, repeat_odds)))


class TestTinyDocument:
    """Many copies of one document, each with its own chain, against the sum over every story of its four tokens."""

    DOCUMENT, COPIES = (0, 1, 0, 2), 30_000
    PHI = np.array([[0.6, 0.1], [0.3, 0.2], [0.1, 0.7]])
    HABIT = np.array([0.7, 0.2])
    PROFILES, CHANCES = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([[0.5, 0.5, 0], [0.2, 0, 0.8]])
    TOPIC_ODDS, REPEAT_ODDS = np.array([0.5, 0.2]), np.array([0.1, 0.3])

    @pytest.fixture(scope="class")
    @classmethod
    def shard(cls):
        shard = make_shard([cls.DOCUMENT] * cls.COPIES, [[0, 1]] * cls.COPIES, cls.CHANCES, 2)
        shard.mixtures.habit[:, :2] = cls.HABIT
        set_sources(shard, cls.PROFILES, np.tile(cls.TOPIC_ODDS, cls.COPIES), np.tile(cls.REPEAT_ODDS, cls.COPIES))
        words = fixed_words(np.round(cls.PHI * 1e6))  # so many that one token changes nothing
        for sweep in range(25):
            shard.draw(0, cls.COPIES, words, stream_key(0, sweep), True)
        return shard

    def stories(self):
        """Each story with its probability. A token is (own, topic), (topical, source) or (repeated, source)."""
        phi = self.PHI[list(self.DOCUMENT)]
        weights = {
            "own": phi,
            "topical": phi @ self.PROFILES.T * self.TOPIC_ODDS,
            "repeated": self.CHANCES.T[list(self.DOCUMENT)] * self.REPEAT_ODDS,
        }
        stories = {}
        for story in product(product(weights, range(2)), repeat=len(self.DOCUMENT)):
            own = self.HABIT + np.array([story.count(("own", topic)) for topic in range(2)])
            words = np.prod([weights[how][place, which] for place, (how, which) in enumerate(story)])
            stories[story] = words * np.exp(gammaln(own).sum() - gammaln(own.sum()))
        total = sum(stories.values())
        return [(story, weight / total) for story, weight in stories.items()]

    def test_own_tokens_and_their_topics_match_the_posterior(self, shard):
        exact, seen = np.zeros((2, 3, 3, 3, 3))
        for story, chance in self.stories():
            exact[tuple(which if how == "own" else 2 for how, which in story)] += chance
        np.add.at(seen, tuple(np.where(shard.state.is_own, shard.state.topics, 2).reshape(-1, 4).T), 1)
        assert_frequencies(seen, self.COPIES * exact)

    @pytest.mark.parametrize("how", ["topical", "repeated"])
    def test_credit_is_the_expected_number_of_tokens(self, shard, how):
        exact = [sum(chance * story.count((how, source)) for story, chance in self.stories()) for source in range(2)]
        credit = getattr(shard.credit_sources(), how).reshape(-1, 2)
        np.testing.assert_allclose(credit.mean(0, dtype=float), exact, rtol=0.015)


@pytest.fixture(params=[1, 3])
def tied(request):
    """A shard with random sources, some of which have no words, and what each tie offers its document."""
    rng = np.random.default_rng(request.param)
    documents, ties = random_documents(rng, 60, 15, VOCABULARY), random_documents(rng, 60, 4, SOURCES)
    chances = rng.random((SOURCES, VOCABULARY)) * (
        rng.random((SOURCES, VOCABULARY)) < np.linspace(0, 1, SOURCES)[:, None]
    )
    profiles, odds = rng.dirichlet(np.ones(TOPICS), SOURCES), rng.random((2, sum(map(len, ties))))
    shard = make_shard(documents, ties, chances, TOPICS, threads=request.param)
    shard.mixtures.habit[:, :TOPICS] = 0.3
    set_sources(shard, profiles, *odds[::-1])  # which the next call must wholly replace
    set_sources(shard, profiles, *odds)
    ends = [(document, source) for document, sources in enumerate(ties) for source in sources]
    offers = [
        (document, topical * profiles[source], repeat * chances[source, documents[document]])
        for (document, source), topical, repeat in zip(ends, *odds, strict=True)
    ]
    return shard, offers


def test_folding_sums_what_each_tie_offers(tied):
    shard, offers = tied
    starts, mixtures = shard.state.starts, shard.mixtures
    borrowed, repeated = np.zeros((len(shard.lengths), TOPICS)), np.zeros(starts[-1])
    for document, topics, repeats in offers:
        borrowed[document] += topics
        repeated[starts[document] : starts[document + 1]] += repeats
    np.testing.assert_allclose(mixtures.borrowed[mixtures.borrowed_row, :TOPICS], borrowed, rtol=1e-5)
    np.testing.assert_allclose(mixtures.repeated, repeated, rtol=1e-5)


def test_credit_is_summed_token_by_token(tied):
    shard, offers = tied
    words = fixed_words(np.random.default_rng(0).integers(1, 50, (VOCABULARY, TOPICS)))
    shard.draw(0, len(shard.lengths), words, stream_key(1), True)
    credit, starts = shard.credit_sources(), shard.state.starts
    for tie, (document, topics, repeats) in enumerate(offers):
        span = slice(starts[document], starts[document + 1])
        topical = topics[shard.state.topics[span]] @ shard.evidence.pull[span]
        assert credit.topical[tie] == pytest.approx(topical, rel=1e-4)
        assert credit.repeated[tie] == pytest.approx(repeats @ shard.evidence.surprise[span], rel=1e-4)
    given = np.bincount([offer[0] for offer in offers], credit.topical + credit.repeated, len(shard.lengths))
    assert (given <= shard.lengths).all()


@pytest.mark.parametrize("length", [2**16, 2**16 + 1])
def test_a_very_long_document_shares_many_words_with_each_source(length):
    rng, vocabulary = np.random.default_rng(length), 50
    document = np.append(rng.integers(vocabulary - 1, size=length - 1), vocabulary - 1)  # the last word is new
    shared = [vocabulary, 0, LANES, 1, LANES + 1]
    chances = rng.random((len(shared), vocabulary)) * (np.arange(vocabulary) < np.array(shared)[:, None])
    shard, odds = make_shard([document], [range(len(shared))], chances, TOPICS), rng.random(len(shared))
    shard.mixtures.habit[:, :TOPICS] = 0.3
    set_sources(shard, rng.dirichlet(np.ones(TOPICS), len(shared)), odds, odds)
    offered = odds[:, None] * chances[:, document]
    np.testing.assert_allclose(shard.mixtures.repeated, offered.sum(0), rtol=1e-5)
    shard.draw(0, 1, fixed_words(rng.integers(1, 50, (vocabulary, TOPICS))), stream_key(1), True)
    np.testing.assert_allclose(shard.credit_sources().repeated, offered @ shard.evidence.surprise, rtol=1e-4)


def test_a_habit_comes_from_the_authors_other_documents():
    rng = np.random.default_rng(0)
    documents, is_author, cited = random_documents(rng, 40, 30, VOCABULARY), rng.random((40, USERS)) < 0.25, [3, 4, 17]
    is_author[:, 0] = np.arange(40) == 4  # who wrote nothing else
    authorship = is_author / np.maximum(is_author.sum(1, keepdims=True), 1)
    shard = make_shard(documents, [[0]] * 40, np.ones((3, VOCABULARY)), TOPICS, authorship, cited, threads=2)
    state = shard.state
    state.is_own[:] = rng.integers(2, size=len(state.is_own))
    prior = TopicPrior.initial(TOPICS, padded(TOPICS))
    prior.loyalty[0] = 7
    shard.set_habits(shard.sum_interests(), prior)

    counts = np.zeros((2, 40, TOPICS))
    np.add.at(counts, (state.is_own, np.repeat(np.arange(40), shard.lengths), state.topics), 1)
    told = counts[1] / (shard.lengths[:, None] + SHORT_TEXT)
    for document in range(40):
        habit = prior.base[0, :TOPICS].astype(float)
        for author in np.flatnonzero(is_author[document]):
            others = told[is_author[:, author] & (np.arange(40) != document)].sum(0)
            habit += 7 * authorship[document, author] * others / (others.sum() + UNKNOWN_AUTHOR)
        np.testing.assert_allclose(shard.mixtures.habit[document, :TOPICS], habit, rtol=1e-4)
        if document in cited:
            mix = (counts[:, document].sum(0) + habit / habit.sum()) / (shard.lengths[document] + 1)
            np.testing.assert_allclose(shard.sources.profiles[cited.index(document), :TOPICS], mix, rtol=1e-4)
    assert not shard.mixtures.habit[:, TOPICS:].any()


def test_the_topic_prior_is_learned_from_planted_mixes():
    rng, base = np.random.default_rng(0), np.array([0.2, 0.5, 1.5])
    shard = make_shard([[0] * 30] * 3000, [[]] * 3000, np.ones((1, 1)), 3)
    counts = rng.multinomial(30, rng.dirichlet(base, 3000))
    shard.state.topics[:] = np.repeat(np.tile(np.arange(3), 3000), counts.ravel())
    prior = TopicPrior.initial(3, padded(3))
    for _ in range(100):
        prior.learn(*shard.set_habits(shard.sum_interests(), prior)[0])
    np.testing.assert_allclose(prior.base[0, :3], base, rtol=0.1)
