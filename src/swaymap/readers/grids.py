"""Tables out of Parquet, workbooks, delimited text and JSON records. A header is found by the names in it."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.readers import limits
from swaymap.readers.json_values import is_json, json_values
from swaymap.readers.sources import Source, is_workbook
from swaymap.readers.table import Table, column_key

_SEPARATORS = ",\t;|"
_BATCH_ROWS = 20_000


class UnrecognisedError(SwaymapError):
    """A file that is nothing we read. In a folder it is passed over, where a damaged table or export is not."""


def is_parquet(source: Source) -> bool:
    return source.head(4) == b"PAR1"


def load_tables(source: Source, known: Collection[str], short_rows: bool = False) -> list[Table]:
    """The table in a file, or one for each sheet that has any. `known` holds the keys of expected column names."""
    if is_parquet(source):
        return [_parquet(source)]
    if is_workbook(source):
        return _sheets(source, known)
    if source.encoding is None:
        raise UnrecognisedError(
            f"{source} is not text, Parquet or a workbook. If it is a tar or 7z archive, unpack it."
        )
    if not source.opening().strip():
        raise UnrecognisedError(f"{source} is empty.")
    return [_json_table(source) if is_json(source.opening()) else _delimited(source, known, short_rows)]


def _parquet(source: Source) -> Table:
    try:
        return Table(str(source), source.stem, pl.read_parquet(source.whole(), glob=False))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise SwaymapError(f"{source} is a damaged Parquet file: {str(error).splitlines()[0]}.") from error


def _sheets(source: Source, known: Collection[str]) -> list[Table]:
    import fastexcel

    try:
        book = fastexcel.read_excel(source.whole())
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        grids = {sheet.name: sheet.to_polars() for sheet in sheets if sheet.height}
    except fastexcel.FastExcelError as error:
        raise SwaymapError(f"Cannot read the workbook {source}: {str(error).splitlines()[0]}.") from error
    tables = []
    for name, grid in grids.items():
        top = [[cell or "" for cell in row] for row in grid.head(limits.ROWS_ABOVE_HEADER + 1).rows()]
        _, at = _find_header(top, known)
        rows = pl.int_range(at + 2, len(grid) + 1, eager=True)
        label, stem = (f"{source}, sheet {name!r}", name.casefold()) if len(grids) > 1 else (str(source), source.stem)
        tables.append(_named(Table(label, stem, grid[at + 1 :], rows), top[at]))
    if not tables:
        raise UnrecognisedError(f"{source} is empty.")
    return tables


def _find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> tuple[tuple[int, int], int]:
    """The first row with the most known names, else the first of the fullest rows: its score and position."""
    scores = []
    for row in rows:
        names = len({key for cell in row if len(cell) < 100 and (key := column_key(cell)) in known})
        filled = sum(bool(cell.strip()) for cell in row)
        scores.append((names, 0) if names > 1 or names == filled else (0, filled))
    best = max(scores, default=(0, 0))
    return best, scores.index(best) if scores else 0


def _delimited(source: Source, known: Collection[str], short_rows: bool) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))
    opening = source.opening()
    headers = {separator: _find_header(_top_rows(opening, separator), known) for separator in _SEPARATORS}
    separator = max(headers, key=lambda separator: headers[separator][0])
    (names, _), at = headers[separator]
    try:
        return _read_rows(source, separator, at, short_rows, quoted=True)
    except SwaymapError as error:
        if separator == "\t":  # many programs write tabs without quoting, and then a quotation mark is only a letter
            with suppress(SwaymapError):
                return _read_rows(source, separator, at, short_rows, quoted=False)
        if names:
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
    return _named(Table(str(source), source.stem, pl.concat(frames), pl.concat(numbers)), header)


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
                    f"{source}, row {number:,}: {len(row)} cells under a header of {width} columns, so cells would "
                    "land in the wrong columns. Export the file again, or mend the row."
                )
        usual = usual or len(row)
        yield number, row if len(row) == width else (row + [""] * width)[:width]


def _check_width(source: Source, width: int) -> None:
    if width > limits.COLUMNS:
        raise SwaymapError(f"{source} has more columns than the limit of {limits.COLUMNS:,}.")


def _named(table: Table, header: Sequence[str]) -> Table:
    """Name the columns, and leave out empty rows, nameless columns and the repeated headers of joined files."""
    columns: dict[str, pl.Series] = {}
    for title, column in zip(header, table.frame, strict=True):
        name = title.strip()
        if name in columns and not column.equals(columns[name]):
            name = f"{name} ({len(columns) + 1})"
        if name:
            columns[name] = column
    if not columns:
        raise SwaymapError(f"{table.name} has no header row.")
    frame = _tidy(pl.DataFrame(columns))
    cells = list(frame)
    empty = pl.all_horizontal(cell.is_null() for cell in cells)
    header_again = pl.all_horizontal(cell.str.strip_prefix("\ufeff").eq_missing(cell.name) for cell in cells)
    return Table(table.name, table.stem, frame, table.rows).filter(pl.select(~empty & ~header_again).to_series())


def _tidy(frame: pl.DataFrame) -> pl.DataFrame:
    """Text without padding, and with accents composed, so that a name typed twice is the same name."""

    def tidy(text: pl.Expr) -> pl.Expr:
        return text.str.replace_all("\u00a0", " ").str.strip_chars().str.strip_chars_end("\0").str.normalize("NFC")

    return frame.with_columns(
        tidy(pl.col(pl.String)).replace("", None), pl.col(pl.List(pl.String)).list.eval(tidy(pl.element()))
    )


def _json_table(source: Source) -> Table:
    values, frames, lines = json_values(source), [], []
    while batch := list(islice(values, _BATCH_ROWS)):
        if odd := [line for line, record in batch if not isinstance(record, dict)]:
            raise source.error(odd[0], "a record must be a JSON object")
        names = dict.fromkeys(name for _, record in batch for name in record)
        _check_width(source, len(names))
        frames.append(pl.DataFrame({name: column_of([record.get(name) for _, record in batch]) for name in names}))
        lines += [line for line, _ in batch]
    if not all(frame.width for frame in frames) or not frames:
        raise UnrecognisedError(f"{source} is empty.")
    rows = pl.Series(lines) if len(set(lines)) == len(lines) else None
    return Table(str(source), source.stem, _tidy(stack(frames)), rows)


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
