"""Reading a folder of Parquet tables without holding its texts.

The tables go through the ordinary reader, with a short stand-in for each text. Reading and `health` ask only whether a
text is blank, or equal to another or to its title, and the stand-ins give the same answers.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.network.network import Network
from swaymap.readers import sizes
from swaymap.readers.columns import Columns
from swaymap.readers.exports import table_format
from swaymap.readers.gather import tables_folder
from swaymap.readers.grids import load_tables, parquet_rows
from swaymap.readers.harvest import Progress
from swaymap.readers.read import read_paths
from swaymap.readers.single import is_path
from swaymap.readers.sources import Source, contents
from swaymap.readers.stored import Scan, Span, Store, filled, measure
from swaymap.readers.table import Table, column_key, plain_name
from swaymap.readers.tables import TableReader
from swaymap.readers.times import DateOrder

_ROW = "(row among the stored texts)"
_FIRST_ROWS, _MOST_ROWS = 16, 2**16


def scan(
    *inputs: PathLike | Iterable[PathLike],
    columns: Mapping[str, str] | None = None,
    aliases: Any = None,
    dates: DateOrder | None = None,
    progress: Progress | None = None,
) -> Scan:
    """Read as `swaymap.read` does, for `swaymap.fit_to_file`, but leave the texts in their files if that can be done.

    It can for one folder whose documents are Parquet with a column `text`, as `swaymap convert` writes them. The files
    must then stay as they are until the model is saved. Any other input is read whole.
    """
    reader = TableReader(Columns(columns), dates)
    files, names = _text_files(inputs[0], Columns(columns)) if len(inputs) == 1 else ([], [])
    if not files:
        return Scan(read_paths(inputs, reader, aliases, progress))
    outliner = _Outliner(files, names)
    network = read_paths(inputs, reader, aliases, progress, outliner.load)
    rows, title = network.documents[_ROW].to_numpy(), pl.col("title")
    text = pl.when(pl.col("text") == _stand_in(title)).then(title).otherwise("text")
    outline = replace(network, documents=network.documents.drop(_ROW).with_columns(text=text))
    return Scan(outline, Store(outliner.spans, names, rows), pl.concat(outliner.measures)[rows])


def beside(network: Network, folder: PathLike | None) -> Scan:
    """A network in memory, whose texts other processes may look for in the `folder` that it was read from."""
    try:
        files, names = _text_files(folder, Columns())
        spans = [Span(file.path.resolve(), 0, _length(file)) for file in files]
    except SwaymapError:  # the texts are at hand, so nothing depends on the folder
        return Scan(network)
    has_all = 0 < len(network.documents) == sum(span.length for span in spans)
    return Scan(network, Store(spans, names, np.arange(len(network.documents))) if has_all else None)


def _text_files(folder: Any, columns: Columns) -> tuple[list[Source], list[str]]:
    """The files of a folder's documents and their text columns, if reading takes those just as they are stored."""
    if not is_path(folder) or not (folder := Path(folder).expanduser()).is_dir():
        return [], []
    files = [source for role, source in tables_folder(folder, contents(folder) or {}) if role == "documents"]
    found = [_plain_text_columns(file, columns) for file in files]
    return (files, found[0]) if files and found[0] and found.count(found[0]) == len(files) else ([], [])


def _plain_text_columns(source: Source, columns: Columns) -> list[str]:
    if not source.is_plain(b"PAR1"):
        return []
    with parquet_rows(source) as rows:
        table = Table(str(source), source.stem, pl.DataFrame(schema=rows.collect_schema()))
    names, found = sizes.text_columns(table.frame.schema), columns.match(table, "documents")
    alike = [name for name in table.frame.columns if column_key(name) in sizes.TEXT_COLUMNS]
    read_as = {ours: theirs for ours, theirs in found.items() if theirs in names}
    return names if read_as == {"text": "text"} and len(alike) == len(names) and not table_format(table) else []


def _length(source: Source) -> int:
    with parquet_rows(source) as rows:
        return rows.select(pl.len()).collect().item()


def _stand_in(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.contains(r"\S")).then(text.hash().cast(pl.String)).otherwise(text)


class _Outliner:
    """Loads the tables of a reading, and notes where the texts of `files` are."""

    def __init__(self, files: list[Source], columns: list[str]) -> None:
        self.files, self.columns = files, columns
        self.spans: list[Span] = []
        self.measures: list[pl.DataFrame] = []

    def load(self, source: Source, known: Collection[str]) -> list[Table]:
        if source not in self.files:
            return load_tables(source, known)
        before, stand_ins = sum(span.length for span in self.spans), self._go_through(source)
        with parquet_rows(source) as rows:
            nulls = {name: pl.lit(None, sizes.TEXT_COLUMNS[name]) for name in self.columns}
            frame = rows.with_columns(**nulls).collect().rename(plain_name)
        frame = frame.with_columns(stand_ins).with_row_index(_ROW, before)
        return [Table(str(source), source.stem, frame)]

    def _go_through(self, source: Source) -> pl.Series:
        """Returns the stand-ins. A file does not say how long its texts are, so each span is sized by the last."""
        total, stand_ins = _length(source), [pl.Series("text", dtype=pl.String)]
        first, length = 0, _FIRST_ROWS
        while first < total:
            self.spans.append(span := Span(source.path.resolve(), first, min(length, total - first)))
            texts = span.read(self.columns)
            self.measures.append(measures := measure(filled(texts)))
            # Through a list, since a column made by Polars would keep the buffers of the texts alive.
            stand_ins.append(pl.Series("text", texts.select(_stand_in(pl.col("text")))["text"].to_list(), pl.String))
            fitting = length * sizes.PART_BYTES // (int(measures["size"].sum()) + 1)
            first, length = first + length, max(min(fitting, 4 * length, _MOST_ROWS), 1)
        return pl.concat(stand_ins)
