"""The periods that charts run over, and the few longer spans to which a view can be narrowed."""

from itertools import combinations_with_replacement

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.arrays import indicator, with_values
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow, Passed
from swaymap.influence.periods import periods

MOST_SPANS = 8
DAY, _WITH_HOURS = "%-d %b %Y", "%-d %b %H:%M"
_FORMATS = {"1y": "%Y", "1mo": "%b %Y", "1d": DAY}


class Timescale:
    """`period` and `span` number each output's time. Undated outputs have period -1 and a last span of their own."""

    def __init__(self, fitted: Fitted) -> None:
        self.starts, self.period = periods(fitted)
        spelling = date_format(self.starts) or _WITH_HOURS
        self.labels: list[str] = self.starts.dt.strftime(spelling).to_list()
        # A week is labelled by its first day, but a range of weeks must end on a last day.
        dated = pl.DataFrame({"period": self.period, "time": fitted.outputs.time}).drop_nulls()
        self.ends: list[str] = dated.group_by("period").max().sort("period")["time"].dt.strftime(spelling).to_list()
        count = len(self.labels)
        length = max(-(-count // MOST_SPANS), 1)
        self.spans = [(first, min(first + length, count) - 1) for first in range(0, count, length)]
        self.span = np.where(self.period >= 0, self.period // length, len(self.spans))
        self.by_period = indicator(self.period, count).T.tocsr()  # periods by outputs
        self.by_span = indicator(self.span, len(self.spans) + 1).T.tocsr()
        self.ranges = list(combinations_with_replacement(range(len(self.spans)), 2))

    def label_of(self, outputs: np.ndarray) -> pl.Series:
        return pl.Series([*self.labels, None], dtype=pl.String).gather(self.period[outputs])


def date_format(times: pl.Series) -> str | None:
    """How to write these times no more precisely than they are, or None if they have hours."""
    return next((spelling for step, spelling in _FORMATS.items() if (times.dt.truncate(step) == times).all()), None)


def credit_in(times: sp.csr_array, flow: Flow, passed: Passed | None = None) -> sp.csr_array:
    """Periods or spans by nodes: the flow's credit, or `passed`, summed over the outputs that have an author."""
    listed, crowd, givers = flow.passed if passed is None else passed
    felt = with_values(times, (np.diff(flow.takers.indptr) > 0)[times.indices] * times.data)
    return felt @ listed + (felt @ crowd) @ givers if crowd.nnz else felt @ listed
