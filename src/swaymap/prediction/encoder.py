"""From raw evidence to inputs of one scale."""

from typing import NamedTuple, Self

import numpy as np

from swaymap.prediction.examples import Examples


class Encoder(NamedTuple):
    """Each column is given twice, as an amount on a log scale and as a share of the document's best candidate."""

    columns: np.ndarray  # those that varied in training
    typical: np.ndarray
    highest: np.ndarray  # nothing is extrapolated beyond what training saw
    context_range: np.ndarray
    telling: np.ndarray  # which of `columns` have a peak that differs between documents, not only between cuts
    mean: np.ndarray
    gain: np.ndarray

    @classmethod
    def fit(cls, examples: Examples, documents: np.ndarray, is_activity: np.ndarray) -> Self:
        sample = examples.take(documents[:: len(documents) // 500 + 1])
        rows = sample.table[sample.weight > 0]
        columns = np.flatnonzero(np.ptp(rows, axis=0) > 0)
        typical = np.array([np.median(column[column > 0]) for column in rows.T[columns]], np.float32)
        context_range = np.stack([bound(examples.context[documents], axis=0) for bound in (np.min, np.max)])
        highest = examples.peaks[documents].max(axis=0)[columns]
        unscaled = np.zeros(1, np.float32), np.ones(1, np.float32)
        plain = cls(columns, typical, highest, context_range, ~is_activity[columns], *unscaled)
        inputs = plain.encode(sample.table, sample.blend, sample.peaks, sample.context)[sample.weight > 0]
        # The floor keeps a rare signal from being magnified into a huge input.
        return plain._replace(mean=inputs.mean(axis=0), gain=1 / np.maximum(inputs.std(axis=0), 0.15))

    def encode(self, table: np.ndarray, blend: np.ndarray, peaks: np.ndarray, context: np.ndarray) -> np.ndarray:
        """Candidates by inputs, for one document or a stack of them."""
        width = len(self.columns)
        values = table.take(self.columns, axis=-1)
        inputs = np.empty((*blend.shape, 2 * width + 1 + context.shape[-1]), np.float32)
        inputs[..., :width] = np.log1p(np.minimum(values, self.highest) / self.typical)
        inputs[..., width : 2 * width] = np.sqrt(values / (peaks[..., None, self.columns] + np.float32(1e-30)))
        inputs[..., 2 * width] = log_blend(blend)
        inputs[..., 2 * width + 1 :] = context.clip(*self.context_range)[..., None, :]
        inputs -= self.mean
        inputs *= self.gain
        return inputs

    def by_input(self, values: np.ndarray, otherwise: float) -> np.ndarray:
        """A value for each column, as one for each input."""
        twice = np.tile(values[self.columns], 2)
        return np.append(twice, np.full(len(self.mean) - len(twice), otherwise)).astype(np.float32)

    def by_column(self, values: np.ndarray) -> np.ndarray:
        """Rows of values for each input, summed for each of `columns`."""
        width = len(self.columns)
        return values[:, :width] + values[:, width : 2 * width]

    def summarise(self, peaks: np.ndarray, context: np.ndarray) -> np.ndarray:
        """What is known of a document as a whole: its context, and how strong its best evidence is."""
        strongest = np.log1p(np.minimum(peaks[..., self.columns], self.highest) / self.typical)
        return np.concatenate([context.clip(*self.context_range), strongest[..., self.telling]], axis=-1)


def log_blend(blend: np.ndarray) -> np.ndarray:
    return np.log(blend + np.float32(1e-5))
