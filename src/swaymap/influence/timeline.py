"""A user's influence over time."""

from typing import Unpack

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.influence.arrays import indicator, scale_rows, squared
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.intervals import estimate
from swaymap.influence.lookup import find_user
from swaymap.influence.periods import periods
from swaymap.influence.selection import Scope, select
from swaymap.influence.topics import Topic, labels


def timeline(
    fitted: Fitted,
    user: str,
    topic: Topic | None = None,
    *,
    by_topic: bool = True,
    every: str | None = None,
    **scope: Unpack[Scope],
) -> pl.DataFrame:
    """The direct influence of `user` on what others did in each period, in documents' worth.

    There is a row for each period and each topic on which the user had influence; without `by_topic`, the topics are
    summed. `every` is "year", "month", "week", "day" or "hour", and by default suits the network's span.
    """
    starts, period = periods(fitted, every)
    if starts.is_empty():
        raise SwaymapError("This network has no dates, so influence cannot be traced over time.")
    row, flow = find_user(fitted, user), Flow(fitted, select(fitted, topic, **scope))
    ties, parts = flow.ties_to(row)
    split = by_topic and topic is None
    mixes = flow.topic_mixes(ties) if split else indicator(np.zeros(len(ties), int), 1)
    by_output = indicator(flow.tie_outputs[ties], len(period)).T
    credit = by_output @ scale_rows(mixes, parts * flow.selection.strength[ties])
    variance = by_output @ scale_rows(mixes, parts**2 * flow.selection.variance[ties]) + squared(credit.tocsr())
    score, variance = ((indicator(period, len(starts)).T @ values).toarray() for values in (credit, variance))
    asked = np.unique(period[flow.selection.in_period & (period >= 0)])
    curves = np.flatnonzero(score.any(axis=0)) if split else np.zeros(1, int)
    when, curve = np.tile(asked, len(curves)), np.repeat(curves, len(asked))
    numbers = pl.Series(curve if split else [flow.selection.topic] * len(curve), dtype=pl.Int32)
    return pl.DataFrame(
        {
            "period": starts.gather(when),
            "topic": numbers,
            "label": pl.Series(labels(fitted)).gather(numbers),
            **estimate("score", score[when, curve], np.sqrt(variance[when, curve])),
        }
    )
