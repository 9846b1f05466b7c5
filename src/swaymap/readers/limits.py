"""Where reading stops. Each limit is far above real exports, and is stated in docs/inputs.md."""

MEGABYTE = 2**20
RECORD_BYTES = 128 * MEGABYTE  # a line, cell, message or JSON value
NESTING = 200  # levels of JSON
COLUMNS = 2_000
SHEET_CELLS = 100_000_000  # from the first cell in use to the last
ROWS_ABOVE_HEADER = 30
EXPANSION = 300  # unpacked bytes for each packed byte ...
FREE_EXPANSION_BYTES = 64 * MEGABYTE  # ... once this much is unpacked
IN_MEMORY_BYTES = 2048 * MEGABYTE  # a workbook or Parquet file that is itself compressed, once unpacked


def too_large(what: str) -> str:
    return f"{what} is longer than the limit of {RECORD_BYTES // MEGABYTE} MB"
