"""Cutting a table of documents into parts of about equal size, however long its texts are."""

from itertools import pairwise

import numpy as np
import polars as pl

PART_BYTES = 8_000_000
TEXT_COLUMNS = pl.Schema({"text": pl.String(), "tokens": pl.List(pl.String()), "tags": pl.List(pl.String())})
_ITEM_BYTES = 16  # what Polars takes for a short string in a list


def text_columns(schema: pl.Schema) -> list[str]:
    """Those columns of a documents table that grow with the length of the texts."""
    return [name for name, dtype in TEXT_COLUMNS.items() if schema.get(name) == dtype]


def text_sizes(documents: pl.DataFrame) -> np.ndarray:
    """About how many bytes each document's text columns take."""
    items = (pl.col(name).list.len().cast(pl.Int64) * _ITEM_BYTES for name in text_columns(documents.schema)[1:])
    return documents.select(pl.sum_horizontal(pl.col("text").str.len_bytes().cast(pl.Int64), *items))["text"].to_numpy()


def runs(sizes: np.ndarray, size: int | None = None, first: int = 0) -> list[tuple[int, int]]:
    """Cut rows, numbered from `first`, into equal runs of at most `size` bytes and one row more. By default, parts."""
    before, total = np.cumsum(sizes, dtype=np.int64) - sizes, int(sizes.sum())
    size = total // (total // (size or PART_BYTES) + 1) + 1
    starts = np.flatnonzero(np.diff(before // size, prepend=-1))
    return list(pairwise((first + np.append(starts, len(sizes))).tolist()))


def group_rows(sizes: np.ndarray) -> int:
    """How many rows to put in each group of a Parquet file, which is read and written a whole group at a time."""
    rows, most = 2**16, PART_BYTES + sizes.max(initial=0)
    while np.add.reduceat(sizes, np.arange(0, len(sizes), rows)).max(initial=0) > most:
        rows //= 2
    return rows
