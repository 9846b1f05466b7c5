"""Changes to the word-topic counts, summed so that what travels is bounded by the table and not by the tokens."""

from typing import NamedTuple

import numpy as np

from swaymap.sampler.words import PlainWords


class Changes(NamedTuple):
    cells: np.ndarray  # distinct positions in the flattened table
    amounts: np.ndarray

    @classmethod
    def of(cls, counts: np.ndarray) -> "Changes":
        """What turns a table of zeros into `counts`, in the narrowest types that hold it."""
        cells = np.flatnonzero(counts != 0)
        amounts = counts.ravel()[cells]
        signed = np.min_scalar_type(-int(np.abs(amounts).max(initial=0)) - 1)
        return cls(cells.astype(np.min_scalar_type(counts.size)), amounts.astype(signed))

    def add_to(self, words: PlainWords) -> None:
        width = words.counts.shape[1]
        words.counts.ravel()[self.cells] += self.amounts
        words.totals += np.bincount(self.cells.astype(np.int64) % width, self.amounts, width).astype(np.int64)


class Tally(PlainWords):
    """Counts that have not been sent yet."""

    def take(self) -> Changes:
        changes = Changes.of(self.counts)
        self.counts.ravel()[changes.cells] = 0
        self.totals[:] = 0
        return changes
