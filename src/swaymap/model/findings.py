"""A chain's estimates, turned into the tables of a fitted model."""

from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.fitted import TIE_SCHEMA
from swaymap.sampler.rows import narrow, scaled_to
from swaymap.sampler.vectors import kernel

_NEGLIGIBLE = 0.02  # of a document's largest topic


class Findings(NamedTuple):
    """Topics are in the sampler's order."""

    word_topics: np.ndarray
    document_topics: sp.csr_array
    ties: pl.DataFrame
    tie_topics: sp.csr_array


def tie_table(ties: pl.DataFrame, strength: np.ndarray, error: np.ndarray) -> pl.DataFrame:
    columns = ties.with_columns(strength=pl.Series(strength), error=pl.Series(error))
    return columns.select(TIE_SCHEMA.names()).cast(TIE_SCHEMA)


def main_topics(mixes: np.ndarray, topics: int) -> sp.csr_array:
    """Rows that sum to 1, without their negligible entries."""
    starts, columns, values = _sparse_rows(mixes, topics)
    return scaled_to(sp.csr_array((values, columns, starts), (len(mixes), topics)), np.float32(1))


def kept_topics(topics: np.ndarray, parts: np.ndarray, topic_count: int) -> sp.csr_array:
    kept = parts > 0
    starts = np.concatenate([[0], np.cumsum(np.count_nonzero(kept, axis=1))])
    return sp.csr_array((parts[kept], topics[kept].astype(np.int32), narrow(starts)), (len(parts), topic_count))


@kernel
def _sparse_rows(mixes: np.ndarray, topics: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts, floors = np.zeros(len(mixes) + 1, np.int64), np.zeros(len(mixes), np.float32)
    for row in range(len(mixes)):
        largest, kept = np.float32(0), 0
        for topic in range(topics):
            largest = max(largest, mixes[row, topic])
        floors[row] = _NEGLIGIBLE * largest
        for topic in range(topics):
            kept += mixes[row, topic] > floors[row]
        starts[row + 1] = starts[row] + kept
    columns, values = np.empty(starts[-1] + 1, np.int32), np.empty(starts[-1] + 1, np.float32)
    at = 0
    for row in range(len(mixes)):
        for topic in range(topics):
            columns[at], values[at] = topic, mixes[row, topic]
            at += mixes[row, topic] > floors[row]
    return starts, columns[:-1], values[:-1]
