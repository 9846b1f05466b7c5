"""Documents, people and their ties, as checked tables."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.wording import counted

TIME = pl.Datetime("us")  # UTC, with no zone attached
SCHEMAS: dict[str, pl.Schema] = {
    "documents": pl.Schema(
        {
            "id": pl.String(),
            "text": pl.String(),
            "authors": pl.List(pl.String()),
            "time": TIME,
            "title": pl.String(),
            "url": pl.String(),
            "kind": pl.String(),
        }
    ),
    "links": pl.Schema({"source": pl.String(), "target": pl.String(), "kind": pl.String(), "weight": pl.Float64()}),
    "mentions": pl.Schema({"document": pl.String(), "user": pl.String(), "kind": pl.String()}),
    "actions": pl.Schema({"user": pl.String(), "document": pl.String(), "time": TIME}),
    "follows": pl.Schema({"user": pl.String(), "friend": pl.String()}),
    "users": pl.Schema({"user": pl.String(), "name": pl.String(), "owner": pl.String()}),
}


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Six tables with the columns of `SCHEMAS`. Make one with `swaymap.read` or `swaymap.from_frames`.

    `documents` and `users` keep any further columns as attributes. These hold in every Network:

    - Document ids and users are unique, and `users` lists everyone whom another table names.
    - `text`, `authors`, `name` and `weight` are never null; `name` defaults to the id and `weight` to 1.
    - Every document that a tie names exists. No tie is listed twice, and no document links to itself.
    - `kind` is lower case, and every sort of repost is "retweet".

    `notes` counts what reading merged, dropped or resolved, each under a phrase for people.
    """

    documents: pl.DataFrame
    links: pl.DataFrame
    mentions: pl.DataFrame
    actions: pl.DataFrame
    follows: pl.DataFrame
    users: pl.DataFrame
    notes: dict[str, int] = field(default_factory=dict)

    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: getattr(self, name) for name in SCHEMAS}

    def document_rows(self, ids: pl.Series) -> np.ndarray:
        """The row in `documents` of each id, or -1."""
        return rows_of(ids, self.documents["id"])

    def user_rows(self, users: pl.Series) -> np.ndarray:
        """The row in `users` of each id, or -1."""
        return rows_of(users, self.users["user"])

    @cached_property
    def link_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The document rows of each link's source and target."""
        return self.document_rows(self.links["source"]), self.document_rows(self.links["target"])

    @cached_property
    def authorship(self) -> sp.csr_array:
        """Documents by users: each author's equal part of a document."""
        counts = self.documents["authors"].list.len().to_numpy().astype(np.int64)
        authors = self.user_rows(self.documents["authors"].explode().drop_nulls())
        parts = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)
        starts = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
        return sp.csr_array((parts, authors, starts), shape=(len(self.documents), len(self.users)))

    @cached_property
    def owners(self) -> np.ndarray:
        """For each user, a number that the accounts of one owner share."""
        first_account = pl.col("index").min().over("owner")
        number = pl.when(pl.col("owner").is_null()).then("index").otherwise(first_account)
        return self.users.select("owner").with_row_index().select(number).to_series().to_numpy().astype(np.int32)

    @cached_property
    def is_retweet(self) -> np.ndarray:
        return self.documents["kind"].eq_missing("retweet").to_numpy()

    @cached_property
    def originals(self) -> np.ndarray:
        """For each document, the row of the one whose words it carries: itself, or what it retweets."""
        source, target = self.link_rows
        order = np.argsort(self.links["kind"].eq_missing("retweet").to_numpy(), kind="stable")  # these win, being last
        order = order[self.is_retweet[source[order]]]
        rows = np.arange(len(self.documents), dtype=np.int32)
        original = rows.copy()
        original[source[order]] = target[order]
        for _ in range(8):  # each pass halves a chain of reposts
            original = original[original]
        return np.where(original[original] == original, original, rows)

    def __repr__(self) -> str:
        return "Network(" + ", ".join(counted(len(table), name) for name, table in self.tables().items()) + ")"


def rows_of(values: pl.Series, keys: pl.Series) -> np.ndarray:
    """The position in the unique `keys` of each value, or -1."""
    found = values.to_frame("key").join(keys.to_frame("key").with_row_index(), "key", "left", maintain_order="left")
    return found["index"].cast(pl.Int32).fill_null(-1).to_numpy(writable=True)
