"""What the chains of both models have in common: sweeps, averages and the state that a checkpoint keeps."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from swaymap.sampler.randomness import stream_key
from swaymap.sampler.words import PlainWords


class Shortcuts(NamedTuple):
    """Where the chain works from counts that are a little out of date."""

    refresh_every: int = 4  # sweeps between updates of the authors' interests and the sources' mixes and weights
    round_tokens: int = 400_000  # at most this many tokens are drawn between updates of the word counts,
    least_rounds: int = 4  # and each sweep has at least this many such rounds

    def rounds(self, tokens: int) -> int:
        return max(self.least_rounds, -(-tokens // self.round_tokens))


class Estimates(NamedTuple):
    """Averages over the chain. Tables of topics are padded."""

    word_topics: np.ndarray  # token counts
    document_topics: np.ndarray
    strength: np.ndarray  # for each tie
    error: np.ndarray
    kept_topics: np.ndarray  # ties by a few topics
    kept_parts: np.ndarray  # in proportion to the tie's strength on those


class Chain(ABC):
    def __init__(self, words: PlainWords, tokens: int, seed: int, shortcuts: Shortcuts) -> None:
        self.words, self.tokens, self.seed, self.shortcuts = words, tokens, seed, shortcuts
        self.word_sums = np.zeros_like(words.counts)
        self.clock = np.zeros(2, np.int64)

    @property
    def sweeps(self) -> int:
        return int(self.clock[0])

    @property
    def observations(self) -> int:
        return int(self.clock[1])

    def advance(self, sweeps: int, observe: bool) -> dict[str, float]:
        """Refresh the mixtures, sweep, and take stock. With `observe`, the result joins the averages."""
        self._refresh()
        rounds = self.shortcuts.rounds(self.tokens)
        for left in reversed(range(sweeps)):
            self.clock[0] += 1
            key = stream_key(self.seed, self.sweeps)
            for turn in range(rounds):
                self.words.apply(self._draw(turn, rounds, key, left == 0))
        if observe:
            self.clock[1] += 1
            self.word_sums += self.words.counts
            self.words.observe()
        return self._take_stock(observe)

    def state(self) -> dict[str, np.ndarray]:
        """The arrays that decide the rest of the chain. Writing to them restores it."""
        words = {f"words-{name}": array for name, array in self.words.state().items()}
        return {"clock": self.clock, "word_sums": self.word_sums, **words}

    @abstractmethod
    def _refresh(self) -> None: ...

    @abstractmethod
    def _draw(self, turn: int, rounds: int, key: np.uint64, keep_evidence: bool) -> list[np.ndarray]: ...

    @abstractmethod
    def _take_stock(self, observe: bool) -> dict[str, float]:
        """Credit the sources. Returns `log_likelihood` for each token, and `influenced`, a share of tied text."""

    @abstractmethod
    def learned(self) -> dict[str, Any]:
        """Hyperparameters, as JSON values."""

    @abstractmethod
    def finish(self) -> Estimates: ...
