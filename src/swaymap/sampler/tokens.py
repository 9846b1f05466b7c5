"""A set of documents being sampled: their tokens' state, and one round of draws over them."""

from functools import cache, partial

import numpy as np

from swaymap.sampler.draw import Evidence, Mixtures, TokenState, draw_documents
from swaymap.sampler.team import Team, even_spans
from swaymap.sampler.vectors import LANES, aligned_zeros, padded
from swaymap.sampler.words import PlainWords
from swaymap.text.vocabulary import Tokens

_NO_EVIDENCE = Evidence(np.empty(0, np.float32), np.empty(0, np.float32))


class TokenSampler:
    """Draws tokens from `mixtures`, which a model fills in."""

    def __init__(self, tokens: Tokens, has_sources: np.ndarray, topics: int, key: np.uint64, team: Team) -> None:
        count, width = len(tokens.words), padded(topics)
        self.topics, self.team = topics, team
        self.lengths = np.diff(tokens.starts)
        first_topics = np.random.default_rng(key).integers(0, topics, count, np.uint16)
        self.state = TokenState(tokens.starts, tokens.words.view(np.uint32), first_topics, np.ones(count, np.uint8))
        self.mixtures = Mixtures(
            habit=aligned_zeros(len(has_sources), width),
            borrowed=aligned_zeros(int(has_sources.sum()) + 1, width),
            borrowed_row=(np.cumsum(has_sources) * has_sources).astype(np.uint32),
            repeated=np.zeros(count, np.float32),
        )
        self.evidence = Evidence(np.zeros(count, np.float32), np.zeros(count, np.float32))
        self._parts = 2 * team.threads if team.threads > 1 else 1  # a thread that is held up leaves one to the others
        self._spans = cache(partial(even_spans, tokens.starts))  # every sweep is cut in the same way

    def draw_round(
        self, turn: int, rounds: int, words: PlainWords, key: np.uint64, keep_evidence: bool
    ) -> list[np.ndarray]:
        """Redraw one of the `rounds` equal parts of a sweep."""
        spans = self._spans(rounds)
        return self.draw(*spans[turn], words, key, keep_evidence) if turn < len(spans) else []

    def draw(self, first: int, stop: int, words: PlainWords, key: np.uint64, keep_evidence: bool) -> list[np.ndarray]:
        """Redraw documents `first` to `stop`, and return the moves to apply to `words`."""
        state, table = self.state, words.table()
        evidence = self.evidence if keep_evidence else _NO_EVIDENCE

        last_topic = np.uint32(self.topics - 1)  # rounding can reach the padding
        columns = tuple(range(0, table.weights.shape[1], LANES))

        def job(first: int, stop: int) -> np.ndarray:
            span = slice(state.starts[first], state.starts[stop])
            old = state.topics[span].copy()
            left_out = words.left_out(span, state.words[span], old)
            draw_documents(first, stop, state, self.mixtures, table, left_out, last_topic, key, evidence, columns)
            return words.moves(span, state.words[span], old, state.topics[span], ~key)

        return self.team.run(job, self._spans(self._parts, first, stop))

    def log_likelihood(self) -> float:
        """The sum over tokens of the log probability of their word given all else, up to the mixtures' scale."""
        parts = np.array_split(self.evidence.surprise, 1 + len(self.evidence.surprise) // 2**17)  # each stays in cache
        return -sum(float(np.log(part).sum()) for part in parts)

    def saved(self) -> dict[str, np.ndarray]:
        """The arrays that a checkpoint keeps."""
        return {"token_topics": self.state.topics, "is_own": self.state.is_own}
