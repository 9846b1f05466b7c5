"""Topics' word distributions under a flat Dirichlet prior."""

from collections.abc import Callable
from functools import partial

import numpy as np

from swaymap.sampler.draw import WordTable
from swaymap.sampler.vectors import aligned_zeros, kernel, padded, prefetch_to_write

WORD_PRIOR = 0.01
_AHEAD = 64  # moves


class PlainWords:
    """Word-topic counts, frozen while a round of documents is drawn and updated from its moves afterwards.

    `left_out` and `moves` run on several threads, each for its own span of tokens, and change no shared count.
    """

    def __init__(self, vocabulary_size: int, topics: int, prior: float = WORD_PRIOR, senses: int = 0) -> None:
        self.topics, self.prior = topics, prior
        self.cells = aligned_zeros(vocabulary_size + senses, padded(topics))  # all that moves change
        self.counts = self.cells[:vocabulary_size]
        self.totals = np.zeros(padded(topics), np.int64)

    def maker(self) -> Callable[[], "PlainWords"]:
        """Makes the same model with nothing counted, and is small enough to send to another process."""
        return partial(PlainWords, len(self.counts), self.topics, self.prior)

    def start(self, words: np.ndarray, topics: np.ndarray, key: np.uint64) -> None:
        """Count the tokens' first topics."""
        _count(words, topics, self.counts, self.totals)

    def table(self) -> WordTable:
        mass = self.totals + len(self.counts) * self.prior
        scale = np.where(np.arange(len(mass)) < self.topics, 1 / mass, 0).astype(np.float32)
        rescale = (mass / np.maximum(mass - 1, self.prior)).astype(np.float32)
        return WordTable(self.counts, np.float32(self.prior), scale[None], rescale)

    def left_out(self, span: slice, words: np.ndarray, topics: np.ndarray) -> np.ndarray | None:
        """Each token's weight in the table, prior included, without the token; None for "its count less one"."""
        return None

    def moves(self, span: slice, words: np.ndarray, old: np.ndarray, new: np.ndarray, key: np.uint64) -> np.ndarray:
        """What `apply` needs to know about the draws of the tokens in `span`, whose arrays these are."""
        return _list_moves(words, old, new)

    def apply(self, moves: list[np.ndarray]) -> None:
        for part in moves:
            _apply_moves(part, self.counts, self.totals)

    def state(self) -> dict[str, np.ndarray]:
        """The arrays that a checkpoint saves, and restores in place."""
        return {"cells": self.cells, "totals": self.totals} | self.token_state()

    def token_state(self) -> dict[str, np.ndarray]:
        """Those of them that have an entry for each token given to `start`."""
        return {}

    def observe(self) -> None:
        """Called on each sweep that the estimates average over."""


@kernel
def _count(words: np.ndarray, topics: np.ndarray, counts: np.ndarray, totals: np.ndarray) -> None:
    for token in range(len(words)):
        counts[words[token], topics[token]] += 1
        totals[topics[token]] += 1


@kernel
def _list_moves(words: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """One row for each token that changed topic: its word, then its old and new topics in 16 bits each."""
    moves = np.empty((len(words) + 1, 2), np.uint32)
    moved = np.uint64(0)
    for token in range(len(words)):
        moves[moved, 0] = words[token]
        moves[moved, 1] = np.uint32(old[token]) << 16 | new[token]
        moved += np.uint64(old[token] != new[token])
    return moves[:moved]


@kernel
def _apply_moves(moves: np.ndarray, counts: np.ndarray, totals: np.ndarray) -> None:
    for move in range(len(moves)):
        # Other cores have just read these rows, and taking one back from them is slow.
        coming = np.uint64(min(move + _AHEAD, len(moves) - 1))
        prefetch_to_write(counts, moves[coming, 0], moves[coming, 1] >> 16)
        prefetch_to_write(counts, moves[coming, 0], moves[coming, 1] & 0xFFFF)
        word, old, new = moves[move, 0], np.uint16(moves[move, 1] >> 16), np.uint16(moves[move, 1] & 0xFFFF)
        counts[word, old] -= np.float32(1)
        counts[word, new] += np.float32(1)
        totals[old] -= 1
        totals[new] += 1
