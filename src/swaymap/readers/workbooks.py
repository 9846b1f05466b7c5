"""The sheets of an Excel or OpenDocument workbook, as tables of text."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.readers import limits
from swaymap.readers.headers import UnrecognisedError, find_header, under_header
from swaymap.readers.sources import Source, zip_members
from swaymap.readers.table import Table


def sheet_rows(source: Source) -> list[list[list[str]]]:
    """The rows of each sheet as they stand, for a small file whose columns need not all have names."""
    return [[list(row) for row in grid.fill_null("").rows()] for grid in _open(source)[1].values()]


def _open(source: Source) -> tuple[Any, dict[str, pl.DataFrame]]:
    import fastexcel

    try:
        book = fastexcel.read_excel(_within_bounds(source))
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        return book, {sheet.name: sheet.to_polars() for sheet in sheets if sheet.height}
    except fastexcel.FastExcelError as error:
        raise SwaymapError(f"Cannot read the workbook {source}: {str(error).splitlines()[0]}.") from error


def load_sheets(source: Source, known: Collection[str]) -> list[Table]:
    book, grids = _open(source)
    tables = []
    for name, grid in grids.items():
        top = [[cell or "" for cell in row] for row in grid.head(limits.ROWS_ABOVE_HEADER + 1).rows()]
        _, at = find_header(top, known)
        rows = pl.int_range(at + 2, len(grid) + 1, eager=True)
        label, stem = (f"{source}, sheet {name!r}", name.casefold()) if len(grids) > 1 else (str(source), source.stem)
        cells = _with_long_numbers_marked(grid[at + 1 :], book, name, at + 1)
        tables.append(under_header(Table(label, stem, cells, rows), top[at]))
    if not tables:
        raise UnrecognisedError(f"{source} is empty.")
    return tables


def _with_long_numbers_marked(cells: pl.DataFrame, book: Any, sheet: str, first_row: int) -> pl.DataFrame:
    """A workbook keeps 15 digits of a number. Longer ones are written as it shows them, so that no id is made up."""
    long = [column.name for column in cells if column.str.contains(r"^[0-9]{16,}$").any()]
    if not long:
        return cells
    typed = book.load_sheet(sheet, header_row=None, skip_rows=first_row, schema_sample_rows=None).to_polars()
    numeric = [name for name in long if typed[name].dtype.is_numeric()]
    return cells.with_columns(
        pl.Series(name, [f"{float(cell):.15E}" if cell and len(cell) > 15 else cell for cell in cells[name]])
        for name in numeric
    )


def _within_bounds(source: Source) -> Path | bytes:
    """The workbook. Its reader makes room for every cell up to the last, so one stray cell can take all memory."""
    for member in zip_members(source) if isinstance(source.whole(), Path) else ():
        extent = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', Source(source.path, member).head(4096))
        if extent:
            width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(extent[1])))
            if width * int(extent[2]) > limits.SHEET_CELLS:
                raise SwaymapError(
                    f"{source} has a sheet that reaches cell {(extent[1] + extent[2]).decode()}, past the limit of "
                    f"{limits.SHEET_CELLS:,} cells. Delete the stray rows and columns."
                )
    return source.whole()
