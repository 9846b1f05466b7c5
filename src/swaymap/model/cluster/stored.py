"""Texts that a worker can read from a shared folder of Parquet tables, so that they need not be sent."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from swaymap.files import PathLike


class StoredRows(NamedTuple):
    """Where a shard's texts may be. Reading can merge or clean documents, so the worker checks what it finds."""

    folder: str
    first: int
    is_blank: np.ndarray  # a retweet's stored text is left out
    digest: int

    @classmethod
    def of(cls, folder: PathLike, first: int, documents: pl.DataFrame) -> "StoredRows":
        return cls(str(Path(folder).resolve()), first, (documents["text"] == "").to_numpy(), _digest(documents))

    def read(self) -> pl.DataFrame | None:
        """The texts, or None if this machine cannot see the very same ones."""
        files = [*Path(self.folder).glob("documents.parquet"), *sorted(Path(self.folder).glob("documents/*.parquet"))]
        text = pl.when(pl.Series(self.is_blank)).then(pl.lit("")).otherwise("text").alias("text")
        try:
            rows = pl.scan_parquet(files, glob=False).select("text").slice(self.first, len(self.is_blank)).collect()
            documents = rows.select(text)
        except (OSError, pl.exceptions.PolarsError):
            return None
        return documents if _digest(documents) == self.digest else None


def _digest(documents: pl.DataFrame) -> int:
    return int(documents.with_row_index().hash_rows().to_numpy().sum())
