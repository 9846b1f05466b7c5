"""A table as it came, which knows where each of its rows is, for messages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from swaymap.errors import SwaymapError


def column_key(name: str) -> str:
    """What is compared of a column's name: `Author(s) ID` and `authors_id` are the same."""
    return re.sub(r"[\W_]+", "", name.casefold())


def plain_name(name: str) -> str:
    """A column's name, in brackets if Polars would take it for a pattern."""
    return f"({name})" if name == "*" or (name.startswith("^") and name.endswith("$")) else name


@dataclass(frozen=True)
class Table:
    """`name` is for messages, and `stem` is the file's or sheet's own name. `rows` count from 1, as an editor does."""

    name: str
    stem: str
    frame: pl.DataFrame
    rows: pl.Series | None = None

    @cached_property
    def keys(self) -> dict[str, str]:
        """Column names by their keys. Of two that are alike, the first counts."""
        return {column_key(name): name for name in reversed(self.frame.columns)}

    def find(self, *names: str) -> str | None:
        """The column that has the first of these names, however it is spelled."""
        return next(self.find_all(names), None)

    def find_all(self, names: Iterable[str]) -> Iterator[str]:
        return filter(None, (name if name in self.frame else self.keys.get(column_key(name)) for name in names))

    def text(self, *names: str) -> pl.Expr:
        """The column that `find` gives, as text, or nulls if there is none."""
        name = self.find(*names)
        return (
            pl.nth(self.frame.get_column_index(name)).cast(pl.String)
            if name
            else pl.repeat(None, pl.len(), dtype=pl.String)
        )

    def filter(self, wanted: pl.Series) -> "Table":
        rows = pl.int_range(1, len(self.frame) + 1, eager=True) if self.rows is None else self.rows
        return replace(self, frame=self.frame.filter(wanted), rows=rows.filter(wanted))

    def row_number(self, position: int) -> int:
        return position + 1 if self.rows is None else self.rows[position]

    def refuse(self, bad: pl.Series, column: str, cause: str) -> None:
        """Raise an error about the first row that is `bad`, if any is."""
        if bad.any():
            position = bad.arg_true()[0]
            value = self.frame[column].slice(position, 1).to_list()[0]
            shown = "an empty cell" if value is None else repr(str(value)[:60])
            raise SwaymapError(f"{self.name}, row {self.row_number(position):,}, column {column!r}: {shown} {cause}.")

    def lacks(self, column: str, hint: str = "") -> SwaymapError:
        names = ", ".join(repr(name[:40]) for name in self.frame.columns[:30]) or "none"
        return SwaymapError(f"{self.name} has no column {column!r}. Its columns are: {names}. {hint}".strip())
