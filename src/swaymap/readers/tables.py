"""A user's own table, with its columns named and typed as in a Network."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.readers.bylines import part_bylines
from swaymap.readers.cells import read_ids, read_list, read_text, read_weights
from swaymap.readers.columns import REQUIRED, Columns
from swaymap.readers.table import Table, column_key
from swaymap.readers.times import DateOrder, read_times

# Columns of a documents table that point at other documents, and the kind of link that each makes.
POINTERS = {"references": "citation", "reply_to": "reply", "retweet_of": "retweet", "quote_of": "quote"}


@dataclass
class TableReader:
    """Types the tables of one reading. `notes` counts what it leaves out."""

    columns: Columns
    dates: DateOrder | None = None
    notes: Counter[str] = field(default_factory=Counter)
    documents_only: bool = False  # for a model to predict on or tag: then either ids or texts are enough

    def __post_init__(self) -> None:
        if self.dates not in (None, "day-first", "month-first"):
            raise SwaymapError(f"Dates are day-first or month-first, not {self.dates!r}.")

    def typed(self, table: Table, role: str) -> pl.DataFrame:
        """The table under our column names. Documents and users keep their other columns as they are."""
        found = self.columns.match(table, role)
        if self.documents_only and role == "documents" and "id" not in found:
            table, found["id"] = replace(table, frame=table.frame.with_row_index("id", offset=1)), "id"
        for column in REQUIRED[role]:
            if column not in found:
                raise table.lacks(column, f"Name the one to use with --column {column}=NAME.")
        table = self._without_totals(table, found)
        ours = {column: self._column(table, column, name) for column, name in found.items()}
        if role == "documents" and (several := self._author_columns(table, found)):
            lists = (read_list(table, name).fill_null([]) for name in several)
            ours["authors"] = pl.select(pl.concat_list(lists)).to_series()
            found |= {name: name for name in several}
        if role not in ("documents", "users"):
            return pl.DataFrame(ours)
        others = {c.name: c for c in table.frame if c.name not in {*found.values(), *found} and c.dtype != pl.Object}
        frame = pl.DataFrame(ours | others)
        if role == "users":
            return frame
        frame = _documents(table, found, frame)
        if "text" not in frame and (others or not self.documents_only):
            raise table.lacks("text", "Name the one to use with --column text=NAME.")
        return frame

    def _column(self, table: Table, column: str, name: str) -> pl.Series:
        if column == "time":
            return read_times(_with_date(table, name), name, self.dates)
        if column == "weight":
            return read_weights(table, name)
        if column == "authors":
            return self._authors(table, name)
        if column in POINTERS:
            return read_list(table, name)
        return read_text(table, name) if column in ("text", "title", "url", "kind", "name") else read_ids(table, name)

    def _authors(self, table: Table, name: str) -> pl.Series:
        authors = read_list(table, name)
        return part_bylines(authors, self.notes) if table.frame[name].dtype == pl.String else authors

    def _author_columns(self, table: Table, found: dict[str, str]) -> list[str]:
        """Columns such as "Author 1" and "Author 2", unless another lists the authors or the user chose one."""
        names = [name for name in table.frame.columns if re.fullmatch(r"author\d*", column_key(name))]
        is_chosen = {"authors", "documents.authors"} & self.columns.chosen.keys()
        return names if len(names) > 1 and found.get("authors") in (None, *names) and not is_chosen else []

    def _without_totals(self, table: Table, found: dict[str, str]) -> Table:
        """Spreadsheets often end in a row that says "Total" and holds nothing else but numbers."""
        if table.rows is None or len(table.frame) < 2:
            return table
        cells = [column[-1] for column in table.frame if column.dtype == pl.String and column[-1]]
        words = [column_key(cell) for cell in cells if any(map(str.isalpha, cell))]
        if words not in (["total"], ["totals"], ["grandtotal"], ["sum"]):
            return table
        if "text" in found and table.frame[found["text"]][-1] and table.frame[found["id"]][-1]:
            return table
        self.notes["rows of totals left out"] += 1
        return table.filter(pl.int_range(len(table.frame), eager=True) < len(table.frame) - 1)


def _with_date(table: Table, name: str) -> Table:
    """Join a `time` column that holds only the time of day to the `date` column beside it."""
    clock, date = table.frame[name], table.find("date")
    if date in (None, name) or clock.dtype not in (pl.String, pl.Time):
        return table
    if not clock.cast(pl.String).str.contains(r"^\d{1,2}:\d\d").all():
        return table
    joined = read_text(table, str(date)) + (" " + clock.cast(pl.String)).fill_null("")
    return Table(table.name, table.stem, joined.to_frame(name), table.rows)


def _documents(table: Table, found: dict[str, str], frame: pl.DataFrame) -> pl.DataFrame:
    table.refuse(frame["id"].is_null(), found["id"], "cannot be an id, and every document needs one")
    if "title" in found and column_key(found.get("text", "")) != "text":
        frame = frame.with_columns(text=titled(pl.col("title"), pl.col("text") if "text" in found else pl.lit(None)))
    if tokens := table.find("tokens"):
        separator = _token_separator(table)
        lists = {column_key(name): read_list(table, name, separator) for name in table.find_all(["tokens", "tags"])}
        frame = frame.drop(tokens, *table.find_all(["tags"]), strict=False).with_columns(**lists)
        if "text" not in frame:
            frame = frame.with_columns(text=pl.col("tokens").list.join(" "))
    if frame["id"].n_unique() < len(frame):
        content = pl.struct(name for name in ("id", "text", "authors", "time") if name in frame)
        clash = frame.select(content.is_first_distinct() & ~pl.col("id").is_first_distinct()).to_series()
        table.refuse(clash, found["id"], "is also the id of an earlier, different document. Give each its own id")
    return frame


def _token_separator(table: Table) -> str:
    """Tokens are parted by spaces or by semicolons. Tags hold neither, so they show which, if there are any."""
    cells = table.frame[str(table.find("tags", "tokens"))]
    return ";" if cells.dtype == pl.String and not cells.str.contains(r"[^;] ").any() else " "


def titled(title: pl.Expr, body: pl.Expr) -> pl.Expr:
    """A document's text: its title, then its body, unless that begins with the title already."""
    body = body.cast(pl.String).replace("", None)
    joined = pl.concat_str(title, body, separator="\n\n", ignore_nulls=True)
    return pl.when(body.str.starts_with(title)).then(body).otherwise(joined)
