"""Spans of time: those that users ask for, and those that a network falls into."""

import re
from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.influence.fitted import Fitted

When = int | str | date | datetime
UNITS = {"year": "1y", "month": "1mo", "week": "1w", "day": "1d", "hour": "1h"}
_ENOUGH_PERIODS = 6


def within(times: pl.Series, since: When | None, until: When | None) -> np.ndarray:
    """Which times lie in the period. Both ends count in full: until 2010 runs to the end of that year."""
    first = datetime.min if since is None else _span(since)[0]
    last = datetime.max if until is None else _span(until)[1]
    if first > last:
        raise SwaymapError(f"The period ends ({until}) before it starts ({since}).")
    if times.null_count() == len(times):
        raise SwaymapError("This network has no dates, so it cannot be narrowed to a period.")
    inside = times.is_between(first, last).fill_null(False)
    if not inside.any():
        raise SwaymapError(
            f"Nothing is dated in that period. The network runs from {times.min()!s:.10} to {times.max()!s:.10}."
        )
    return inside.to_numpy()


def periods(fitted: Fitted, every: str | None = None) -> tuple[pl.Series, np.ndarray]:
    """The start of each period in which something happened, and each output's period, or -1 if it has no date.

    Unless `every` names a unit, it is the longest one that shows a course of events.
    """
    times = fitted.outputs.time
    if every is None:
        counts = {unit: times.dt.truncate(step).drop_nulls().n_unique() for unit, step in UNITS.items()}
        every = max(counts, key=lambda unit: min(counts[unit], _ENOUGH_PERIODS))
    if every not in UNITS:
        raise SwaymapError(f'A period is one of {", ".join(UNITS)}, not "{every}".')
    starts = times.dt.truncate(UNITS[every]).alias("period")
    return starts.drop_nulls().unique().sort(), (starts.rank("dense").cast(pl.Int32) - 1).fill_null(-1).to_numpy()


def _span(when: When) -> tuple[datetime, datetime]:
    """The first and last instant of a year, month, day or moment."""
    text = str(when).strip()
    try:
        if not (parts := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", text)):
            moment = datetime.fromisoformat(text)
            moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
            return _span(moment.date()) if text.isdigit() else (moment, moment)
        year, month, day = (int(part or 1) for part in parts.groups())
        first = datetime(year, month, day)
        if parts[3]:
            return first, datetime.combine(first, datetime.max.time())
        if parts[2] and month < 12:
            return first, datetime(year, month + 1, 1) - timedelta.resolution
        return first, datetime.max.replace(year=year)
    except ValueError:
        raise SwaymapError(f'"{when}" is not a date. Write it as 2010, 2010-06 or 2010-06-30.') from None
