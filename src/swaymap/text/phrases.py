"""Finding listed phrases in numbered text."""

from typing import NamedTuple

import numpy as np
import polars as pl

from swaymap.network.network import rows_of
from swaymap.text.split import flatten, spans


class Matches(NamedTuple):
    first: np.ndarray  # position of the first token
    length: np.ndarray
    phrase: np.ndarray  # row in the list of phrases

    def take(self, rows: np.ndarray) -> "Matches":
        return Matches(self.first[rows], self.length[rows], self.phrase[rows])


class PhraseFinder:
    """A trie of distinct phrases, each with spaces between its words, that is walked from all positions at once."""

    def __init__(self, phrases: pl.Series) -> None:
        parts, starts = flatten(phrases.str.split(" "))
        self.parts = parts.unique()
        numbers, lengths = rows_of(parts, self.parts), np.diff(starts)
        self.levels: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        rows, nodes = np.arange(len(phrases)), np.zeros(len(phrases), np.int64)
        while len(rows):
            depth = len(self.levels)
            words = numbers[starts[rows] + depth]
            edges, nodes = np.unique(nodes * len(self.parts) + words, return_inverse=True)
            ends = lengths[rows] == depth + 1
            phrase_at = np.full(len(edges), -1)
            phrase_at[nodes[ends]] = rows[ends]
            occurs = np.zeros(len(self.parts) + 1, bool)  # the last entry answers for unknown words
            occurs[words] = True
            self.levels.append((edges, phrase_at, occurs))
            rows, nodes = rows[~ends], nodes[~ends]

    def find_all(self, spellings: pl.Series, numbers: np.ndarray, starts: np.ndarray) -> Matches:
        """Every occurrence that lies within one document, overlapping ones too."""
        found = [Matches(*np.zeros((3, 0), np.int64))]
        part_of = rows_of(spellings, self.parts)
        opens = np.zeros(len(numbers) + 1, bool)
        opens[starts] = True
        for depth, (edges, phrase_at, occurs) in enumerate(self.levels):
            if depth == 0:
                firsts = np.flatnonzero(occurs[part_of][numbers])
                nodes = np.searchsorted(edges, part_of)[numbers[firsts]]
            else:
                alive = np.flatnonzero(~opens[firsts + depth])
                words = part_of[numbers[firsts[alive] + depth]]
                alive, words = alive[occurs[words]], words[occurs[words]]
                wanted = nodes[alive] * len(self.parts) + words
                nodes = np.minimum(np.searchsorted(edges, wanted), len(edges) - 1)
                followed = edges[nodes] == wanted
                firsts, nodes = firsts[alive[followed]], nodes[followed]
            ends = np.flatnonzero(phrase_at[nodes] >= 0)
            found.append(Matches(firsts[ends], np.full(len(ends), depth + 1), phrase_at[nodes[ends]]))
        return Matches(*map(np.concatenate, zip(*found, strict=True)))

    def find(self, spellings: pl.Series, numbers: np.ndarray, starts: np.ndarray) -> Matches:
        """Occurrences that do not overlap, in reading order. A phrase wins over those listed after it."""
        matches = self.find_all(spellings, numbers, starts)
        # A phrase can overlap itself. Scrambling those ties lets a long run of it settle in a few passes.
        offsets = matches.first - starts[np.searchsorted(starts, matches.first, "right") - 1]
        ranks = (matches.phrase << 32) | (offsets * 2654435761 & 0xFFFFFFFF)
        won = np.zeros(len(ranks), bool)
        best, taken = np.empty(len(numbers), np.int64), np.zeros(len(numbers), bool)
        rivals = np.arange(len(ranks))
        while len(rivals):
            lengths = matches.length[rivals]
            covered, bounds = spans(matches.first[rivals], lengths)
            claims = np.repeat(ranks[rivals], lengths)
            best[covered] = claims
            np.minimum.at(best, covered, claims)
            wins = np.logical_and.reduceat(best[covered] == claims, bounds[:-1])
            won[rivals[wins]] = True
            taken[covered[np.repeat(wins, lengths)]] = True
            rivals = rivals[~np.logical_or.reduceat(taken[covered], bounds[:-1])]
        winners = np.flatnonzero(won)
        return matches.take(winners[np.argsort(matches.first[winners])])
