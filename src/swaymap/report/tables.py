"""Writing a table in the format that the file's extension names."""

from collections.abc import Callable
from pathlib import Path

import polars as pl
import polars.selectors as cs

from swaymap.errors import SwaymapError
from swaymap.files import PathLike, replacing

EXCEL_ROWS = 1_048_575  # below the header
EXCEL_CELL = 32_767  # characters
# What drives a terminal, turns the following text around, or cannot be held in XML; each with its visible spelling.
CONTROLS = {
    chr(code): ascii(chr(code)).strip("'")
    for code in (*range(9), 11, 12, *range(14, 32), *range(127, 160), 0x202D, 0x202E, 0xFFFE, 0xFFFF)
}
FORMULA_START = r"^\s*[=+\-@]"
# A signed number, a handle or an id such as "-x_3Y": with no bracket or pipe it can call nothing.
HARMLESS = r"^[+\-@][\w.@\-]*$|^[+\-][\d.]+[eE]\+\d+$"


def write_table(frame: pl.DataFrame, path: PathLike) -> None:
    """Write `frame` as CSV, TSV, Parquet, Excel, JSON Lines or JSON. A failure leaves any old file whole.

    In CSV, TSV and Excel a list is joined by ";". In CSV and TSV, text that a spreadsheet would run as a formula
    gets a leading apostrophe, and control characters are spelled out.
    """
    check_table_path(path)
    with replacing(path) as scratch:
        WRITERS[Path(path).suffix.lower()](frame, scratch)


def check_table_path(path: PathLike) -> None:
    """Refuse an unknown extension. Call this before long work whose result goes to `path`."""
    if Path(path).suffix.lower() not in WRITERS:
        raise SwaymapError(f"Cannot tell a table format from the name {path}. End it in {', '.join(WRITERS)}.")


def without_controls(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many(CONTROLS)


def spelled_out(text: str) -> str:
    """One text, such as a column's name, as `without_controls` gives it."""
    return text.translate(str.maketrans(CONTROLS))


def _defused(text: pl.Expr) -> pl.Expr:
    is_formula = text.str.contains(FORMULA_START) & ~text.str.contains(HARMLESS)
    return without_controls(pl.when(is_formula).then("'" + text).otherwise(text))


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """One plain value in each cell. Records, and lists of records or of lists, become JSON."""
    columns = []
    for name, dtype in frame.schema.items():
        column = pl.col(name)
        if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
            column = column.cast(pl.List(pl.String)).list.join(";")
        elif dtype.is_nested():
            column = pl.struct(value=column).struct.json_encode().str.strip_prefix('{"value":').str.strip_suffix("}")
        elif isinstance(dtype, pl.Categorical | pl.Enum):
            column = column.cast(pl.String)
        elif isinstance(dtype, pl.Duration):
            column = column.dt.to_string("iso")
        columns.append(column.alias(name))
    return frame.select(columns)


def _write_separated(frame: pl.DataFrame, path: Path) -> None:
    flat = flattened(frame)
    safe = flat.with_columns(_defused(pl.col(name)).alias(name) for name in flat.select(cs.string()).columns)
    safe.columns = pl.select(_defused(pl.lit(pl.Series(safe.columns, dtype=pl.String)))).to_series().to_list()
    safe.write_csv(path, separator="\t" if path.suffix.lower() == ".tsv" else ",")


def _write_excel(frame: pl.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    if len(frame) > EXCEL_ROWS:
        raise SwaymapError(f"Excel holds {EXCEL_ROWS:,} rows and this table has {len(frame):,}. Use .csv or .parquet.")
    flat = flattened(frame).with_columns(cs.float().fill_nan(None), cs.datetime().dt.replace_time_zone(None))
    for column in flat.select(cs.string()):
        if (too_long := column.str.len_chars() > EXCEL_CELL).any():
            raise SwaymapError(
                f"Row {too_long.arg_true()[0] + 1} of column {column.name!r} is longer than the {EXCEL_CELL:,} "
                "characters of an Excel cell. Use .csv or .parquet."
            )
    options = {"constant_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with path.open("wb") as file, Workbook(file, options) as book:
        sheet = book.add_worksheet()
        # Left alone, the writer turns "=..." and "{=...}" into formulas and addresses into links.
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, max(flat.width - 1, 0), 18)
        sheet.write_row(0, 0, flat.columns, book.add_format({"bold": True}))
        for number, row in enumerate(flat.iter_rows(), 1):
            sheet.write_row(number, 0, row)


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    ".csv": _write_separated,
    ".tsv": _write_separated,
    ".parquet": pl.DataFrame.write_parquet,
    ".xlsx": _write_excel,
    ".jsonl": pl.DataFrame.write_ndjson,
    ".ndjson": pl.DataFrame.write_ndjson,
    ".json": pl.DataFrame.write_json,
}
