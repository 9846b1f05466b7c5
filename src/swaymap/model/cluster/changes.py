"""Changes to the word-topic counts, summed so that what travels is bounded by the table and not by the tokens."""

from typing import NamedTuple

import numpy as np

from swaymap.sampler.words import PlainWords


class Changes(NamedTuple):
    cells: np.ndarray  # positions in the flattened table, ascending
    amounts: np.ndarray

    @classmethod
    def of(cls, counts: np.ndarray) -> "Changes":
        """What turns a table of zeros into `counts`, in the narrowest types that hold it."""
        cells = np.flatnonzero(counts != 0)
        amounts = counts.ravel()[cells]
        signed = np.min_scalar_type(-int(np.abs(amounts).max(initial=0)) - 1)
        return cls(cells.astype(np.min_scalar_type(counts.size)), amounts.astype(signed))

    @classmethod
    def take(cls, words: PlainWords) -> "Changes":
        """Empty the counts of `words`, and return what they were."""
        changes = cls.of(words.cells)
        words.cells.ravel()[changes.cells] = 0
        words.totals[:] = 0
        return changes

    def add_to(self, words: PlainWords) -> None:
        words.cells.ravel()[self.cells] += self.amounts
        width, of_words = len(words.totals), np.count_nonzero(self.cells < words.counts.size)  # senses come last
        columns = self.cells[:of_words].astype(np.int64) % width
        words.totals += np.bincount(columns, self.amounts[:of_words], width).astype(np.int64)
