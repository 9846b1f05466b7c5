"""One table by itself: feedback, labels, aliases, or documents to predict or tag."""

from collections.abc import Mapping, Sequence
from os import PathLike as OsPath
from pathlib import Path
from typing import Any

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.readers.cells import read_ids
from swaymap.readers.frames import column_of
from swaymap.readers.grids import load_tables
from swaymap.readers.sources import Source, find_paths
from swaymap.readers.table import Table, column_key, plain_name


def read_table(
    table: Any,
    required: Sequence[str],
    optional: Sequence[str] = (),
    other_names: Mapping[str, Sequence[str]] | None = None,
) -> pl.DataFrame:
    """Read the named columns of a CSV, TSV, Excel, JSON Lines or Parquet file, or of a Polars or pandas frame.

    Names match whatever their case and spacing, and `other_names` lists what else a column may be called. Every column
    comes back as text, with null for an empty cell or an absent optional column. A further column, `row`, holds each
    row's number in the file, for messages.
    """
    names = {column: [column, *(other_names or {}).get(column, ())] for column in (*required, *optional)}
    if is_path(table):
        known = {column_key(name) for spellings in names.values() for name in spellings}
        sheets = load_tables(Source(_one_file(table)), known, short_rows=len(names) <= 2)
        found = max(sheets, key=lambda sheet: len(known & sheet.keys.keys()))
    else:
        found = frame_table(table, "The table")
    columns = {"row": pl.int_range(1, len(found.frame) + 1, eager=True) if found.rows is None else found.rows}
    for column, spellings in names.items():
        if name := found.find(*spellings):
            columns[column] = read_ids(found, name)
        elif column in required:
            raise found.lacks(column)
        else:
            columns[column] = pl.repeat(None, len(found.frame), dtype=pl.String, eager=True)
    return pl.DataFrame(columns).select(*names, "row")


def frame_table(frame: Any, name: str) -> Table:
    """A frame of Polars, pandas or any other library that Narwhals knows."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return Table(name, name, frame.rename(plain_name))
    import narwhals as nw

    try:
        wrapped = nw.from_native(frame, eager_only=True)
    except (TypeError, ValueError) as error:
        raise SwaymapError(f"{name} must be a Polars or pandas frame with distinct column names: {error}") from error
    if (index := nw.maybe_get_index(wrapped)) is not None and index.name and index.name not in wrapped.columns:
        wrapped = nw.from_native(frame.reset_index(), eager_only=True)
    return Table(
        name, name, pl.DataFrame({plain_name(str(column.name)): _polars(column) for column in wrapped.iter_columns()})
    )


def _polars(column: Any) -> pl.Series:
    try:
        return column.to_polars()
    except (ImportError, TypeError, ValueError, OverflowError):  # mixed types, or pandas without PyArrow
        cells = zip(column.to_list(), column.is_null().to_list(), strict=True)
        return column_of([None if null else cell.tolist() if hasattr(cell, "tolist") else cell for cell, null in cells])


def is_path(value: Any) -> bool:
    return isinstance(value, str | OsPath)


def _one_file(name: Any) -> Path:
    paths = find_paths(name)
    if len(paths) > 1 or paths[0].is_dir():
        raise SwaymapError(f"{name} must be one file.")
    return paths[0]
