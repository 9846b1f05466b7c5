"""Columns and frames out of values whose types do not agree."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl


def column_of(values: list[Any]) -> pl.Series:
    """A column from Python values of any mix of types. Long whole numbers keep every digit."""
    types = set(map(type, values)) - {type(None)}
    if list in types:
        lists = [re.findall(r"[^;\s](?:[^;]*[^;\s])?", value) if isinstance(value, str) else value for value in values]
        items = [v if v is None else [_text(item) for item in (v if isinstance(v, list) else [v])] for v in lists]
        return pl.Series(items, dtype=pl.List(pl.String))
    if types == {bool} or (types and types <= {int, float} and all(abs(value or 0) < 2**53 for value in values)):
        return pl.Series(values, dtype=pl.Float64 if float in types else None, strict=False)
    return pl.Series(values if types == {str} else [_text(value) for value in values], dtype=pl.String)


def _text(value: Any) -> str | None:
    if isinstance(value, dict):  # a person or a cited work, given as a record
        value = next((value[key] for key in ("id", "name") if value.get(key) is not None), value)
    return None if value is None else str(value)


def stack(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Frames one under another, with the columns of all. A column whose types disagree becomes text, or lists of it."""
    if len(frames) == 1:
        return frames[0]
    types: dict[str, set[pl.DataType]] = {}
    for frame in frames:
        for name, dtype in frame.schema.items():
            types.setdefault(name, set()).update([] if dtype == pl.Null else [dtype])
    mixed = {name: found for name, found in types.items() if len(found) > 1 and not all(t.is_numeric() for t in found)}

    def common(column: pl.Series) -> pl.Series:
        as_list = any(isinstance(dtype, pl.List) for dtype in mixed[column.name])
        if column.dtype.is_nested() and column.dtype != pl.List(pl.String):
            column = column_of(column.to_list()).alias(column.name)
        if column.dtype.is_nested():
            return column
        return column.cast(pl.String).str.split(";") if as_list else column.cast(pl.String)

    alike = [frame.with_columns(common(frame[name]) for name in mixed if name in frame) for frame in frames]
    return pl.concat(alike, how="diagonal_relaxed")
