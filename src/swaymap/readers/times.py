"""Dates and times, however they are spelled, as UTC."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

from swaymap.network.network import TIME
from swaymap.readers.table import Table

DateOrder = Literal["day-first", "month-first"]

_MISSING = r"(?i)^(|-+|0+(\.0)?|#?n/?a|na[nt]|null|none|unknown|n\.? ?d\.?|0000-00-00.*)$"
_NUMERIC_DATE = r"^(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?(\d{4}|\d{2})\b"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_CLOCK = (
    r"(?:(?:t|,? +(?:at )?)(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?"
    r" ?(?<half>[ap]m)?"
    r" ?(?:z|utc|gmt)? ?(?:(?<sign>[-+])(?<zone_hour>\d\d):?(?<zone_minute>\d\d)?)?(?: \(\w+\))?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_MONTH = rf"(?<month>{_MONTHS.replace(' ', '|')})[a-z]*\.?"
_DAY = r"(?<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_SPELLINGS = [
    rf"(?<year>\d{{4}})[-/.年](?<month>\d{{1,2}})月?(?:[-/.]?(?<day>\d{{1,2}})日?)?{_CLOCK}",
    rf"{_WEEKDAY}(?:{_DAY}[- ])?{_MONTH}[- ,]+(?<year>\d{{4}}){_CLOCK}",
    rf"{_DAY}[- ]{_MONTH}[- ](?<year>\d\d){_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} +{_DAY},? (?<year>\d{{4}}){_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} +{_DAY}{_CLOCK} (?<year>\d{{4}})",
    rf"(?<year>\d{{4}})[- ]{_MONTH}(?:[- ]{_DAY})?{_CLOCK}",
]
_ORDERED = {
    "day-first": rf"(?<day>\d{{1,2}})[-/.] ?(?<month>\d{{1,2}})[-/.] ?(?<year>\d{{4}}|\d\d){_CLOCK}",
    "month-first": rf"(?<month>\d{{1,2}})[-/.] ?(?<day>\d{{1,2}})[-/.] ?(?<year>\d{{4}}|\d\d){_CLOCK}",
}


def read_times(table: Table, column: str, order: DateOrder | None = None) -> pl.Series:
    """A column as times. A cell that is no date, or could be either of two, is an error."""
    values = table.frame[column]
    if isinstance(values.dtype, pl.Datetime | pl.Date):
        times = values.cast(TIME)  # a zoned time is stored as UTC already
        wild = ~times.to_physical().is_between(-62_135_596_800 * 10**6, 253_402_300_799 * 10**6)
        Table(table.name, table.stem, values.to_physical().to_frame(), table.rows).refuse(wild, column, "is no date")
        return times
    if values.dtype.is_nested() or values.dtype in (pl.Duration, pl.Binary, pl.Object):
        table.refuse(values.is_not_null(), column, "is not a date")
        return pl.repeat(None, len(values), dtype=TIME, eager=True)
    text = values.cast(pl.String).str.normalize("NFKC").str.strip_chars()
    times = parse_times(text, order or _date_order(table, column, text))
    table.refuse(times.is_null() & ~text.str.contains(_MISSING), column, "is not a date. Write it as 2024-01-31")
    return times


def first_time(table: Table, *choices: Sequence[str], order: DateOrder | None = None) -> pl.Expr:
    """In each row, the first time that it has, among columns that each go by several names."""
    columns = filter(None, (table.find(*names) for names in choices))
    return pl.coalesce(*(pl.lit(read_times(table, column, order)) for column in columns), pl.lit(None, TIME))


def parse_times(text: pl.Series, order: DateOrder | None = None) -> pl.Series:
    """Times from text, with null for what is none. Each spelling is tried only on what is still unread."""
    times = _from_numbers(text.cast(pl.Float64, strict=False))
    for spelling in [*_SPELLINGS, *([_ORDERED[order]] if order else [])]:
        unread = (times.is_null() & text.is_not_null()).arg_true()
        if unread.is_empty():
            break
        times.scatter(unread, _from_spelling(text.gather(unread), spelling))
    return times


def _date_order(table: Table, column: str, text: pl.Series) -> DateOrder | None:
    """Whether 01/02/2024 is in February, judged by the rest of its column."""
    if not text.str.contains(_NUMERIC_DATE).any():
        return None
    first, separator, second, _ = text.str.extract_groups(_NUMERIC_DATE).struct.unnest()
    first, second = first.cast(pl.Int32, strict=False), second.cast(pl.Int32, strict=False)
    if (second > 12).any() and not (first > 12).any():
        return "month-first"
    if not (first > 12).any():
        cause = "could have the day or the month first. Say which with --dates day-first or --dates month-first"
        table.refuse((first != second) & (separator != "."), column, cause)
    return "day-first"


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Years, 202401, 20240131, spreadsheet days and Unix times: their ranges do not overlap."""
    number = pl.col("number")
    digits = number.cast(pl.Int64, strict=False).cast(pl.String)
    microseconds = pl.when(number.is_between(10_000, 80_000)).then(((number - 25_569) * 86_400).round() * 1e6)
    for per_second in (1, 1e3, 1e6, 1e9):
        in_range = number.is_between(1e8 * per_second, 1e10 * per_second)
        microseconds = microseconds.when(in_range).then(number * (1e6 / per_second))  # type: ignore[assignment]
    day = pl.coalesce(
        pl.when(number.is_between(1000 * scale, 2200 * scale) & (number == number.floor())).then(digits + rest)
        for scale, rest in ((1, "0101"), (100, "01"), (10_000, ""))
    )
    time = pl.coalesce(
        day.str.to_datetime("%Y%m%d", time_unit="us", strict=False), microseconds.round().cast(pl.Int64).cast(TIME)
    )
    return numbers.to_frame("number").select(time).to_series()


def _from_spelling(text: pl.Series, spelling: str) -> pl.Series:
    plain = text.str.to_lowercase().str.replace_all(r"\s+", " ")
    parts = plain.str.extract_groups(f"^{spelling}$".replace(r"\d", "[0-9]")).struct.unnest()

    def number(part: str, default: int | None = 0) -> pl.Expr:
        found = pl.col(part).cast(pl.Int64, strict=False)
        return found if default is None else found.fill_null(default)

    month = pl.col("month").replace({name: str(number) for number, name in enumerate(_MONTHS.split(), 1)})
    year = number("year", None)
    century = pl.when(pl.col("year").str.len_bytes() == 4).then(0).when(year < 69).then(2000).otherwise(1900)
    date = pl.concat_str(year + century, month, number("day", 1), separator="-")
    hour = pl.when(pl.col("half").is_null()).then(number("hour")).otherwise(number("hour") % 12)
    hour += pl.col("half").eq_missing("pm") * 12
    zone = (number("zone_hour") * 60 + number("zone_minute")) * (1 - 2 * pl.col("sign").eq_missing("-").cast(pl.Int64))
    fraction = pl.col("fraction").str.head(6).str.pad_end(6, "0").cast(pl.Int64).fill_null(0)
    clock = ((hour * 60 + number("minute") - zone) * 60 + number("second")) * 10**6 + fraction
    valid = (number("hour") <= 24) & (number("minute") < 60) & (number("second") <= 60) & (year + century >= 100)
    day = date.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
    return parts.select(pl.when(valid).then(day + clock.cast(pl.Duration("us")))).to_series()
