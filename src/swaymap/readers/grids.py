"""Tables out of Parquet, workbooks, delimited text and JSON records. A header is found by the names in it."""

import csv
import io
import os
import re
import tempfile
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.readers import limits
from swaymap.readers.frames import column_of, stack
from swaymap.readers.headers import UnrecognisedError, find_header, tidy_cells, under_header
from swaymap.readers.json_values import is_json, json_values
from swaymap.readers.sources import Source, is_workbook
from swaymap.readers.table import Table, plain_name
from swaymap.readers.workbooks import load_sheets
from swaymap.wording import counted

_SEPARATORS = ",\t;|"
_BYTES_PER_CELL = 16
_NOT_TABLES = {
    "```|//": "starts with a code fence or a comment, which is no part of the data. Remove that line",
    r"<[?!]|<html": "is XML or HTML. Of these, only the posts, comments and users of Stack Exchange are read",
    r"(.*\n){0,3}\s*(@\w+\{|TY  - |PMID- )": "is BibTeX, RIS or MEDLINE, which seldom hold references. Export as CSV",
}
_BATCH_ROWS = 20_000
_STANDARD_ERROR = threading.Lock()


def is_parquet(source: Source) -> bool:
    return source.head(4) == b"PAR1"


def load_tables(source: Source, known: Collection[str], short_rows: bool = False) -> list[Table]:
    """The table in a file, or one for each sheet that has any. `known` holds the keys of expected column names."""
    if is_parquet(source):
        return [_parquet(source)]
    if is_workbook(source):
        return load_sheets(source, known)
    if source.encoding is None:
        raise UnrecognisedError(
            f"{source} is not text, Parquet or a workbook. If it is a tar or 7z archive, unpack it."
        )
    if not source.opening().strip():
        raise UnrecognisedError(f"{source} is empty.")
    for start, cause in _NOT_TABLES.items():
        if re.match(rf"\s*(?:{start})", source.opening()):
            raise UnrecognisedError(f"{source} {cause}.")
    return [_json_table(source) if is_json(source.opening()) else _delimited(source, known, short_rows)]


def _parquet(source: Source) -> Table:
    with parquet_rows(source) as rows:
        return Table(str(source), source.stem, rows.collect().rename(plain_name))


@contextmanager
def parquet_rows(source: Source) -> Iterator[pl.LazyFrame]:
    with reading_parquet(source):
        rows = pl.scan_parquet(file := source.whole(), glob=False)
        source.check_expansion(rows.select(pl.len().cast(pl.Int64)).collect().item() * _BYTES_PER_CELL, file)
        yield rows


@contextmanager
def reading_parquet(source: Source | Path) -> Iterator[None]:
    """Turn Polars's ways of rejecting a file into one clear error."""
    try:
        with _without_panic_messages():
            yield
    except FileNotFoundError as error:
        raise SwaymapError(f"Cannot read {source}: it is no longer there.") from error
    except pl.exceptions.PanicException as error:
        raise SwaymapError(f"{source} is a damaged Parquet file.") from error
    except (pl.exceptions.PolarsError, OSError) as error:
        raise SwaymapError(f"{source} is a damaged Parquet file: {str(error).splitlines()[0]}.") from error


@contextmanager
def _without_panic_messages() -> Iterator[None]:
    """Rust prints a panic to standard error before Polars raises it. Hold that stream, and pass on any other text."""
    with _STANDARD_ERROR, tempfile.TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as real:
        os.dup2(held.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(real.fileno(), 2)
            held.seek(0)
            if b"panicked at" not in (printed := held.read()):
                real.write(printed)


def _delimited(source: Source, known: Collection[str], short_rows: bool) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))
    opening = source.opening()
    headers = {separator: find_header(_top_rows(opening, separator), known) for separator in _SEPARATORS}
    # Split at the wrong separator, a row of running text can look like a header too, but never an earlier one.
    likely = [separator for separator, ((names, _), _) in headers.items() if names > 1]
    first = min((headers[separator][1] for separator in likely), default=None)
    separator = max([s for s in likely if headers[s][1] == first] or headers, key=lambda s: headers[s][0])
    (names, _), at = headers[separator]
    try:
        return _read_rows(source, separator, at, short_rows, quoted=True)
    except SwaymapError as error:
        if separator == "\t":  # many programs write tabs without quoting, and then a quotation mark is only a letter
            with suppress(SwaymapError):
                return _read_rows(source, separator, at, short_rows, quoted=False)
        if names > 1:
            raise
        raise UnrecognisedError(f"{source} is no export that swaymap knows, and no table. {error}") from error


def _top_rows(opening: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(opening, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice(rows, limits.ROWS_ABOVE_HEADER + 1))


def _read_rows(source: Source, separator: str, header_at: int, short_rows: bool, quoted: bool) -> Table:
    rows = _numbered_rows(source, separator, quoted)
    _, header = next(islice(rows, header_at, None), (0, []))
    _check_width(source, len(header))
    schema = {str(position): pl.String for position in range(len(header))}
    even = _even_rows(source, rows, header, short_rows)
    frames, numbers = [pl.DataFrame(schema=schema)], [pl.Series(dtype=pl.Int64)]
    while batch := list(islice(even, _BATCH_ROWS)):
        numbers.append(pl.Series([number for number, _ in batch]))
        frames.append(pl.DataFrame(list(zip(*(row for _, row in batch), strict=True)), schema, orient="col"))
    return under_header(Table(str(source), source.stem, pl.concat(frames), pl.concat(numbers)), header)


def _numbered_rows(source: Source, separator: str, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    rows = csv.reader(
        source.lines(newline=""), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            yield number, row
    except csv.Error as error:
        cause = limits.too_large("a cell") if "limit" in str(error) else f"a quotation mark is out of place ({error})"
        raise SwaymapError(f"{source}, row {number + 1:,}: {cause}.") from error


def _even_rows(
    source: Source, rows: Iterable[tuple[int, list[str]]], header: list[str], short_rows: bool
) -> Iterator[tuple[int, list[str]]]:
    """Rows as wide as the header. Any other would shift its cells into the wrong columns."""
    width, usual = len(header), None
    named = max((position + 1 for position, name in enumerate(header) if name.strip()), default=0)
    for number, row in rows:
        if len(row) != width:
            if not "".join(row).strip():
                continue
            closed_by_separator = len(row) == (usual or len(row)) > width and not "".join(row[width:]).strip()
            if not (closed_by_separator or (0 if short_rows else named) <= len(row) < width):
                raise SwaymapError(
                    f"{source}, row {number:,}: {counted(len(row), 'cells')} under a header of "
                    f"{counted(width, 'columns')}, so cells would land in the wrong columns. "
                    "Export the file again, or mend the row."
                )
        usual = usual or len(row)
        yield number, row if len(row) == width else (row + [""] * width)[:width]


def _check_width(source: Source, width: int) -> None:
    if width > limits.COLUMNS:
        raise SwaymapError(f"{source} has more columns than the limit of {limits.COLUMNS:,}.")


def _json_table(source: Source) -> Table:
    values, frames, lines = json_values(source), [], []
    while batch := list(islice(values, _BATCH_ROWS)):
        if odd := [line for line, record in batch if not isinstance(record, dict)]:
            raise source.error(odd[0], "a record must be a JSON object")
        names = dict.fromkeys(name for _, record in batch for name in record)
        _check_width(source, len(names))
        frames.append(
            pl.DataFrame({plain_name(name): column_of([record.get(name) for _, record in batch]) for name in names})
        )
        lines += [line for line, _ in batch]
    if not all(frame.width for frame in frames) or not frames:
        raise UnrecognisedError(f"{source} is empty.")
    rows = pl.Series(lines) if len(set(lines)) == len(lines) else None
    return Table(str(source), source.stem, tidy_cells(stack(frames)), rows)
