"""The periods that charts run over, and the few longer spans to which a view can be narrowed."""

from itertools import combinations_with_replacement

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.arrays import indicator, with_values
from swaymap.influence.flow import Flow
from swaymap.influence.fitted import Fitted
from swaymap.influence.periods import periods

MOST_SPANS = 8
_FORMATS = {"1y": "%Y", "1mo": "%b %Y", "1d": "%-d %b %Y"}


class Timescale:
    """`period` and `span` number each output's time. Undated outputs have period -1 and a last span of their own."""

    def __init__(self, fitted: Fitted) -> None:
        self.starts, self.period = periods(fitted)
        self.labels: list[str] = as_dates(self.starts).to_list()
        count = len(self.labels)
        length = max(-(-count // MOST_SPANS), 1)
        self.spans = [(first, min(first + length, count) - 1) for first in range(0, count, length)]
        self.span = np.where(self.period >= 0, self.period // length, len(self.spans))
        self.by_period = indicator(self.period, count).T.tocsr()  # periods by outputs
        self.by_span = indicator(self.span, len(self.spans) + 1).T.tocsr()
        self.ranges = list(combinations_with_replacement(range(len(self.spans)), 2))

    def label_of(self, outputs: np.ndarray) -> pl.Series:
        return pl.Series([*self.labels, None], dtype=pl.String).gather(self.period[outputs])


def as_dates(times: pl.Series, with_hours: bool = True) -> pl.Series:
    """Times as text, no more precise than they are."""
    for step, spelling in _FORMATS.items():
        if (times.dt.truncate(step) == times).all():
            return times.dt.strftime(spelling)
    return times.dt.strftime("%-d %b %H:%M" if with_hours else _FORMATS["1d"])


def felt_in(times: sp.csr_array, flow: Flow) -> sp.csr_array:
    """`by_period` or `by_span` without the authorless outputs, whose sources influenced nobody."""
    return with_values(times, (np.diff(flow.takers.indptr) > 0)[times.indices] * times.data)
