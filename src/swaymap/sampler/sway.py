"""The default model's chain: documents borrow topics and words from the documents that they link to."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from swaymap.sampler.chain import Chain, Estimates, Shortcuts
from swaymap.sampler.habits import TopicPrior
from swaymap.sampler.infer import word_probabilities
from swaymap.sampler.shard import Shard
from swaymap.sampler.vectors import padded
from swaymap.sampler.weights import TiePriors, TieWeights
from swaymap.sampler.words import PlainWords

_INDEPENDENT_PART = 0.55  # set so that 90% intervals cover about 90% of planted strengths
_WARM_UP = 12  # sweeps before anything is learned, since random first topics say nothing


class SwayChain(Chain):
    """`mentioned` lists the users who are a source in person; `neighbours` smooths each user's interests."""

    def __init__(
        self,
        shard: Shard,
        words: PlainWords,
        priors: TiePriors,
        mentioned: np.ndarray,
        neighbours: sp.csr_array | None,
        seed: int,
        shortcuts: Shortcuts,
    ) -> None:
        super().__init__(words, int(shard.lengths.sum()), seed, shortcuts)
        self.shard, self.mentioned, self.neighbours = shard, mentioned, neighbours
        self.weights = TieWeights(priors, shard.lengths)
        self.prior = TopicPrior.initial(words.topics, padded(words.topics))
        self.credit = np.zeros((2, len(priors.odds)), np.float32)  # topical and repeated, of the last sweep
        self.tie_sums = np.zeros((3, len(priors.odds)), np.float32)

    def _refresh(self) -> None:
        people, odds = self.shard.team.together(self._refresh_habits, self._refresh_weights)
        self.shard.set_sources(people, *odds)

    def _refresh_weights(self) -> tuple[np.ndarray, np.ndarray]:
        if self.sweeps >= _WARM_UP:
            self.weights.learn(*self.credit)
        return self.weights.odds()

    def _refresh_habits(self) -> np.ndarray:
        """Returns the topic mixes of the mentioned users."""
        interests = self.shard.sum_interests()
        if self.neighbours is not None:
            interests = interests + self.neighbours @ interests
        sums, _ = self.shard.set_habits(interests, self.prior)
        people = interests[self.mentioned] + self.prior.base / self.prior.base.sum()
        if self.sweeps >= _WARM_UP:
            self.prior.learn(*sums)
        return people / people.sum(1, keepdims=True)

    def _draw(self, turn: int, rounds: int, key: np.uint64, keep_evidence: bool) -> list[np.ndarray]:
        return self.shard.draw_round(turn, rounds, self.words, key, keep_evidence)

    def _take_stock(self, observe: bool) -> dict[str, float]:
        credit, measures = self.shard.team.together(self.shard.credit_sources, lambda: self._measure(observe))
        self.credit[0], self.credit[1] = credit.topical, credit.repeated
        if observe:
            self.shard.observe()
            self.tie_sums[2] += credit.squares
        return measures

    def _measure(self, observe: bool) -> dict[str, float]:
        weights = self.weights
        if observe:
            self.tie_sums[0] += weights.shares
            self.tie_sums[1] += weights.shares**2
        log_likelihood = self.shard.log_likelihood() + weights.log_own_weight()
        return {"log_likelihood": log_likelihood / self.tokens, "influenced": weights.influenced()}

    def state(self) -> dict[str, np.ndarray]:
        weights, ties = self.weights.state(), {"credit": self.credit, "tie_sums": self.tie_sums}
        return super().state() | self.shard.saved() | self.prior._asdict() | weights | ties

    def learned(self) -> dict[str, Any]:
        return {
            "topic_prior": float(self.prior.base.sum()),
            "loyalty": float(self.prior.loyalty[0]),
            "repeat_share": float(self.weights.repeat_share[0]),
        }

    def finish(self) -> Estimates:
        counts = self.word_sums / self.observations
        document_topics, *kept = self.shard.finish(self.observations, word_probabilities(counts))
        strength, second_moment, squares = self.tie_sums / self.observations
        error = standard_errors(strength, squares, self.weights.tie_lengths, second_moment - strength**2)
        return Estimates(counts, document_topics, strength, error, *kept)


def standard_errors(strength: np.ndarray, squares: np.ndarray, lengths: np.ndarray, wander: np.ndarray) -> np.ndarray:
    """The curvature of the likelihood gives most of a strength's error, and its `wander` along the chain the rest.

    Observed information about the log of a mixture weight is the sum over tokens of (credit - weight)². Tokens
    are not independent, since the document's own mix and its other sources are uncertain too, so only a part
    counts. Two tokens' worth is added, which bounds the error where the words say nothing.
    """
    information = _INDEPENDENT_PART * np.maximum(squares - lengths * strength**2, 0) + 2 * strength
    return np.sqrt(strength**2 / (information + 1e-12) + np.maximum(wander, 0))
