"""Ids, lists and weights out of a table's cells, whatever types they were saved with."""

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.readers.table import Table

_ROUNDED = "has lost digits, as long ids do when kept as numbers. Export the column again, as text"
_BRACKETED = r"""(?s)^\[\s*(["'].*["']|[\d,\s]*)\s*\]$"""
_ITEM = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d+"""


def read_text(table: Table, column: str) -> pl.Series:
    values = table.frame[column]
    if isinstance(values.dtype, pl.List):
        return read_list(table, column).list.join(" ")
    return _cast(table, values.fill_nan(None) if values.dtype.is_float() else values, pl.String())


def read_ids(table: Table, column: str) -> pl.Series:
    """Ids as text. One that pandas or a spreadsheet made into the number 12.0 is "12" again."""
    values = table.frame[column]
    if values.dtype.is_float():
        values = values.fill_nan(None)
        table.refuse(values.abs() >= (2**53 if values.dtype == pl.Float64 else 2**24), column, _ROUNDED)
        if (values == values.floor()).all():
            values = values.cast(pl.Int64)
    ids = _cast(table, values, pl.String())
    if not (
        ids.str.contains_any([".0", "e+", "E+"]).any()
        or ids.str.contains(r"^[\s０-９]|^$").any()
        or ids.str.contains(r"\s$").any()
    ):
        return ids
    ids = ids.str.strip_chars().replace("", None)
    table.refuse(ids.str.contains(r"^\d([.,]\d+)?[eE]\+(1[1-9]|[2-9]\d)$"), column, _ROUNDED)
    # Beside ids such as "1.5" or "a", "1.0" is an id as it stands.
    as_given = ids.str.ends_with(".0") & (not ids.str.contains(r"^-?\d+\.0$").all())
    return pl.select(pl.when(as_given).then(ids).otherwise(whole_number(pl.lit(ids)))).to_series()


def whole_number(text: pl.Expr) -> pl.Expr:
    """Plain digits for a number that was saved as 12.0, as 1e+05 or in full width. Other text stays."""
    number = text.str.extract(r"^(-?\d+\.0|\d(?:\.\d+)?[eE]\+(?:0\d|10))$").cast(pl.Float64, strict=False)
    digits = pl.when((number == number.floor()) & (number.abs() < 2**53)).then(number.cast(pl.Int64, strict=False))
    return pl.coalesce(digits.cast(pl.String), text.str.extract(r"^([０-９]+)$").str.normalize("NFKC"), text)


def patched(text: pl.Series, positions: pl.Series, values: pl.Series) -> pl.Series:
    """The text with other values at some positions. After Polars 2.2's `scatter`, equal strings can compare unequal."""
    order = np.arange(len(text))
    order[positions.to_numpy()] = len(text) + np.arange(len(positions))
    return pl.concat([text, values]).gather(order)


def tidy(text: pl.Series) -> pl.Series:
    """Text without padding, and with accents composed, so that a name typed twice is the same name."""
    wide = (text.str.len_bytes() != text.str.len_chars()).arg_true()
    if len(wide):
        text = patched(text, wide, text.gather(wide).str.replace_all("\u00a0", " ").str.normalize("NFC"))
    return text.str.strip_chars().str.strip_chars_end("\0").replace("", None)


def read_list(table: Table, column: str, separator: str = ";") -> pl.Series:
    """Lists of text, from lists, from text with separators, or from text such as `['a', 'b']`."""
    values = table.frame[column]
    if isinstance(values.dtype, pl.List | pl.Array):
        return _cast(table, _plain_items(values), pl.List(pl.String()))
    text = read_ids(table, column)
    lists = split(pl.lit(text), separator)
    if (bracketed := text.str.contains(_BRACKETED)).any():
        lists = pl.when(bracketed).then(pl.lit(text).str.extract_all(_ITEM).list.eval(_unquoted())).otherwise(lists)
    return pl.select(lists).to_series()


def split(text: pl.Expr, separator: str = ";") -> pl.Expr:
    """The items between separators, without the spaces around them and without empty ones."""
    return text.str.split(separator).list.eval(pl.element().str.strip_chars()).list.filter(pl.element() != "")


def read_weights(table: Table, column: str) -> pl.Series:
    """Finite numbers of 0 or more, and null where the cell is empty."""
    text = read_text(table, column).str.strip_chars()
    if (text.str.contains(r"^\d+,\d+$") & ~text.str.contains(r"^[1-9]\d{0,2},\d{3}$")).any():
        table.refuse(text.str.contains(".", literal=True), column, "has a point, where other cells have a comma")
        text = text.str.replace(",", ".", literal=True)
    weights = text.cast(pl.Float64, strict=False).fill_nan(None)
    unread = weights.is_null() & ~text.str.contains(r"(?i)^(|n/?a|nan|null|none)$")
    table.refuse(unread, column, "is not a plain number. Write it as 1234.5")
    table.refuse((weights < 0) | weights.is_infinite(), column, "cannot be a weight, which is finite and 0 or more")
    return weights


def _plain_items(lists: pl.Series) -> pl.Series:
    """Lists of whole numbers for those of floats, and of ids or names for those of records."""
    lists = lists.arr.to_list() if isinstance(lists.dtype, pl.Array) else lists
    items = lists.explode()
    if items.dtype.is_float() and (items == items.floor()).all():
        return lists.cast(pl.List(pl.Int64), strict=False)
    if isinstance(items.dtype, pl.Struct) and (fields := [f for f in ("id", "name") if f in items.struct.fields]):
        return lists.list.eval(pl.coalesce(pl.element().struct.field(field).cast(pl.String) for field in fields))
    return lists


def _unquoted() -> pl.Expr:
    item = pl.element()
    from_json = item.str.json_path_match("$")
    from_python = item.str.replace(r"(?s)^.(.*).$", "$1").str.replace_all(r"\\(.)", "$1")
    return pl.when(item.str.contains(r"^\d")).then(item).otherwise(pl.coalesce(from_json, from_python))


def _cast(table: Table, values: pl.Series, dtype: pl.DataType) -> pl.Series:
    try:
        return values.cast(dtype)
    except pl.exceptions.PolarsError as error:
        raise SwaymapError(
            f"{table.name}: column {values.name!r} holds {values.dtype}, where text is needed."
        ) from error
