"""The default model's work on one set of documents. A fit on one machine has a single shard; a cluster has several."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.sampler.credit import TOPICS_KEPT, Credit, Sources, credit_sources, fold_sources, split_by_topic
from swaymap.sampler.habits import TopicPrior, set_habits, set_profiles, sum_interests
from swaymap.sampler.repeats import index_repeats
from swaymap.sampler.team import Team, even_spans
from swaymap.sampler.tokens import TokenSampler
from swaymap.sampler.vectors import aligned_zeros, padded
from swaymap.text.vocabulary import Tokens

_LEARN_FROM = 5000  # documents: enough for a few hyperparameters
_SPANS = 8  # fixed, so that sums are added in the same order on any number of threads


class ShardTies(NamedTuple):
    """A shard's sources are its `cited` documents, then the rows that it is handed: other shards' and users'."""

    starts: np.ndarray  # for each document
    rows: np.ndarray  # for each tie, its source
    cited: np.ndarray  # the documents here that are a source, here or elsewhere
    words: sp.csr_array  # for each source, its chance of repeating each word


class Shard(TokenSampler):
    def __init__(
        self, tokens: Tokens, authorship: sp.csr_array, ties: ShardTies, topics: int, key: np.uint64, threads: int
    ) -> None:
        super().__init__(tokens, np.diff(ties.starts) > 0, topics, key, Team(threads))
        width, tie_count = padded(topics), len(ties.rows)
        self.authorship, self.cited = authorship, ties.cited
        self.works = sp.csr_array(authorship.T)
        self.repeats = index_repeats(self.state, ties.starts, ties.rows, ties.words, self.team)
        odds = np.zeros((2, tie_count), np.float32)
        self.sources = Sources(ties.starts, ties.rows, aligned_zeros(ties.words.shape[0], width), *odds)
        self.credit = Credit(*np.zeros((3, tie_count), np.float32))
        self.interests = aligned_zeros(authorship.shape[1], width)
        self.topic_sums = aligned_zeros(len(self.lengths), width)

        work = tokens.starts + 20 * np.arange(len(tokens.starts))
        work_by_user = np.concatenate([[0], np.cumsum(self.lengths[self.works.indices])])[self.works.indptr]
        self._by_tokens = even_spans(work, _SPANS)
        self._by_ties = even_spans(self.repeats.starts[ties.starts] + 10 * ties.starts.astype(np.int64), _SPANS)
        self._by_users = even_spans(work_by_user + np.arange(len(work_by_user)), _SPANS)
        self._by_cited = even_spans(np.arange(len(ties.cited) + 1), threads)

    def sum_interests(self) -> np.ndarray:
        works = self.works.indptr, self.works.indices
        self.team.share(sum_interests, self._by_users, self.state, *works, self.interests)
        return self.interests

    def set_habits(self, interests: np.ndarray, prior: TopicPrior) -> tuple[np.ndarray, np.ndarray]:
        """Refresh each document's prior. Returns the sums that the prior is learned from, and the cited profiles."""
        habit, profiles = self.mixtures.habit, self.sources.profiles
        authors = self.authorship.indptr, self.authorship.indices, interests, np.einsum("uk->u", interests)
        learn_every = max(len(habit) // _LEARN_FROM, 1)

        def job(first: int, stop: int) -> np.ndarray:
            sums = np.zeros((2, habit.shape[1] + 1))
            set_habits(first, stop, self.state, *authors, prior, habit, learn_every, sums)
            return sums

        sums = np.sum(self.team.run(job, self._by_tokens), axis=0)
        self.team.share(set_profiles, self._by_cited, self.state, self.cited, habit, profiles, False)
        return sums, profiles[: len(self.cited)]

    def set_sources(self, handed: np.ndarray, topic_odds: np.ndarray, repeat_odds: np.ndarray) -> None:
        self.sources.profiles[len(self.cited) :] = handed
        self.sources = self.sources._replace(topic_odds=topic_odds, repeat_odds=repeat_odds)
        self.team.share(fold_sources, self._by_ties, self.state, self.sources, self.repeats, self.mixtures)

    def credit_sources(self) -> Credit:
        arrays = self.state, self.sources, self.repeats, self.evidence, self.credit
        self.team.share(credit_sources, self._by_ties, *arrays)
        return self.credit

    def observe(self) -> None:
        """Add the documents' topic mixes to their running sums."""
        everything = np.arange(len(self.lengths), dtype=self.cited.dtype)
        arrays = self.state, everything, self.mixtures.habit, self.topic_sums
        self.team.share(set_profiles, self._by_tokens, *arrays, True)

    def saved(self) -> dict[str, np.ndarray]:
        return super().saved() | {"topic_sums": self.topic_sums}

    def finish(self, observations: int, word_topics: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The documents' mean topic mixes; and each tie's largest topics, with their parts of its credit."""
        means = self.topic_sums
        means /= observations
        means.take(self.cited, 0, self.sources.profiles[: len(self.cited)], "clip")  # with no copy in between
        shape = len(self.sources.rows), TOPICS_KEPT
        kept = np.zeros(shape, np.uint16), np.zeros(shape, np.float32)
        arrays = self.state, self.sources, self.repeats, self.evidence, self.mixtures, means, word_topics
        self.team.share(split_by_topic, self._by_ties, *arrays, *kept)
        return means, *kept
