"""Finding the header among a file's first rows, by the names in it."""

from collections.abc import Collection, Sequence

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.readers.cells import tidy
from swaymap.readers.table import Table, column_key, plain_name


class UnrecognisedError(SwaymapError):
    """A file that is nothing we read. In a folder it is passed over, where a damaged table or export is not."""


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> tuple[tuple[int, int], int]:
    """The first row with the most known names, else the first of the fullest rows: its score and position."""
    scores = []
    for row in rows:
        names = len({key for cell in row if len(cell) < 100 and (key := column_key(cell)) in known})
        filled = sum(bool(cell.strip()) for cell in row)
        scores.append((names, 0) if names > 1 or names == filled else (0, filled))
    best = max(scores, default=(0, 0))
    return best, scores.index(best) if scores else 0


def under_header(table: Table, header: Sequence[str]) -> Table:
    """Name the columns, and leave out empty rows, nameless columns and the repeated headers of joined files."""
    columns: dict[str, pl.Series] = {}
    for title, column in zip(header, table.frame, strict=True):
        name = plain_name(title.strip())
        if name in columns and not column.equals(columns[name]):
            name = f"{name} ({len(columns) + 1})"
        if name:
            columns[name] = column
    if not columns:
        raise SwaymapError(f"{table.name} has no header row.")
    frame = tidy_cells(pl.DataFrame(columns))
    cells = list(frame)
    empty = pl.all_horizontal(cell.is_null() for cell in cells)
    header_again = pl.all_horizontal(cell.str.strip_prefix("\ufeff").eq_missing(cell.name) for cell in cells)
    return Table(table.name, table.stem, frame, table.rows).filter(pl.select(~empty & ~header_again).to_series())


def tidy_cells(frame: pl.DataFrame) -> pl.DataFrame:
    items = pl.element().map_batches(tidy, pl.String, is_elementwise=True)
    texts = (tidy(column) for column in frame if column.dtype == pl.String)
    return frame.with_columns(*texts, pl.col(pl.List(pl.String)).list.eval(items))
