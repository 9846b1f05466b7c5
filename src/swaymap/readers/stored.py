"""Texts that stay in their Parquet files, and are read a part at a time."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.network.network import Network
from swaymap.readers.grids import reading_parquet
from swaymap.readers.sizes import TEXT_COLUMNS, runs, text_columns, text_sizes


class Span(NamedTuple):
    """Consecutive rows of a file."""

    file: Path
    first: int
    length: int

    def read(self, columns: list[str]) -> pl.DataFrame:
        with reading_parquet(self.file):
            rows = pl.scan_parquet(self.file, glob=False).slice(self.first, self.length)
            return rows.select(pl.col(name).cast(TEXT_COLUMNS[name]) for name in columns).collect()


class Place(NamedTuple):
    """Where the texts of a run of documents are. Any process that sees the files can read them, and check them."""

    spans: list[tuple[Span, np.ndarray]]  # each with the rows to keep, since repeated documents were merged
    columns: list[str]
    digest: bytes

    def read(self) -> pl.DataFrame:
        parts = [span.read(self.columns).filter(pl.int_range(pl.len()).is_in(rows)) for span, rows in self.spans]
        if _digest(_hashes(texts := filled(pl.concat(parts)))) != self.digest:
            raise SwaymapError(f"{self.spans[0][0].file} has changed since it was read.")
        return texts


class Store(NamedTuple):
    spans: list[Span]  # of all the rows, in order
    columns: list[str]
    rows: np.ndarray  # for each document, its row among them; ascending

    def place(self, first: int, stop: int, digest: bytes) -> Place:
        starts = np.cumsum([0, *(span.length for span in self.spans)])
        rows = self.rows[first:stop]
        numbers, cuts = np.unique(np.searchsorted(starts, rows, "right") - 1, return_index=True)
        spans = []
        for number, kept in zip(numbers, np.split(rows, cuts[1:]), strict=True):
            file, offset, _ = self.spans[number]
            span = Span(file, int(offset + kept[0] - starts[number]), int(kept[-1] - kept[0] + 1))
            spans.append((span, kept - kept[0]))
        return Place(spans, self.columns, digest)


@dataclass(eq=False, repr=False)
class Scan:
    """A network whose texts may have been left in their files. Make one with `swaymap.scan`."""

    outline: Network  # with `left`, its texts are mere stand-ins
    store: Store | None = None
    left: pl.DataFrame | None = None  # the `measure` of the texts, if only the store has them

    @cached_property
    def measures(self) -> pl.DataFrame:
        return measure(self.outline.documents) if self.left is None else self.left

    def place(self, first: int, stop: int) -> Place | None:
        return self.store and self.store.place(first, stop, _digest(self.measures["hash"][first:stop]))

    def documents(self, first: int, stop: int) -> pl.DataFrame:
        """Rows of the documents table, as `swaymap.read` gives them."""
        documents = self.outline.documents[first:stop]
        place = None if self.left is None else self.place(first, stop)
        return documents.with_columns(place.read()) if place else documents

    def parts(self) -> Iterator[pl.DataFrame]:
        return (self.documents(*run) for run in runs(self.measures["size"].to_numpy()))

    def whole(self) -> Network:
        return self.outline if self.left is None else replace(self.outline, documents=pl.concat(self.parts()))


def filled(texts: pl.DataFrame) -> pl.DataFrame:
    """Stored text columns as a Network holds them."""
    return texts.with_columns(pl.col("text").fill_null(""))


def measure(documents: pl.DataFrame) -> pl.DataFrame:
    """Of each document's text: its `size`, its `hash`, and about how many `words` it has."""
    text = pl.col("text")
    words = pl.max_horizontal(text.str.count_matches(" ", literal=True), text.str.len_bytes() // 9)  # or unspaced
    if "tokens" in text_columns(documents.schema):
        words = pl.coalesce(pl.col("tokens").list.len(), words)
    return documents.select(words=words, size=pl.Series(text_sizes(documents)), hash=_hashes(documents))


def _hashes(documents: pl.DataFrame) -> pl.Series:
    return documents.select(text_columns(documents.schema)).hash_rows()


def _digest(hashes: pl.Series) -> bytes:
    return hashlib.sha256(hashes.to_numpy().tobytes()).digest()
