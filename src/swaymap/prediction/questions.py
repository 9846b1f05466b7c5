"""Documents to predict for, in the model's own numbering."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.arrays import indicator
from swaymap.influence.fitted import Fitted
from swaymap.network.network import Network
from swaymap.prediction.history import EVER, History
from swaymap.prediction.timeline import Task, pairs, present, seconds
from swaymap.prediction.walks import Walk
from swaymap.text.vocabulary import Tokens

_BATCH = 32
_BATCH_CELLS = 2_000_000  # a batch has dense tables of its documents by the network's


class Questions(NamedTuple):
    """A batch of documents. Every field has a row for each."""

    itself: Walk  # empty for a document that the history does not hold
    authors: Walk  # those whom the network knows
    gathered: Walk  # those, and any audience that it has
    team: np.ndarray  # the number of authors, known or not
    named: Walk  # users whose handle or surname is in the text
    words: Walk  # tf-idf
    length: np.ndarray
    topics: np.ndarray
    time: np.ndarray

    def present(self, task: Task) -> Walk:
        """Those already at each document, who are never predicted."""
        return self.gathered if task == "audience" else self.authors

    def part(self, first: int, stop: int) -> "Questions":
        fields: list = [each.part(first, stop) if isinstance(each, Walk) else each[first:stop] for each in self]
        return Questions(*fields)

    def batches(self, width: int) -> Iterator["Questions"]:
        """Parts that are small enough for dense tables of this width."""
        size = min(_BATCH, 1 + _BATCH_CELLS // width)
        return (self.part(first, first + size) for first in range(0, len(self.time), size))


def pose(history: History, documents: pl.DataFrame, rows: np.ndarray, counts: sp.csr_array) -> Questions:
    """The questions for documents, given their rows in the network (or -1) and their token counts."""
    authors = _authors(history.fitted.network, documents["authors"])
    itself = indicator(np.where(history.seen[rows], rows, -1), history.timeline.size).astype(np.float32)
    return Questions(
        itself=Walk.of(itself),
        authors=Walk.of(authors),
        gathered=Walk.of(present(authors + itself @ history.responders[EVER].matrix).sorted_indices()),
        team=documents["authors"].list.len().to_numpy(),
        named=Walk.of(_named(history, documents["text"])),
        words=Walk.of(history.weigh_words(counts)),
        length=counts.sum(axis=1),
        topics=_topics(history.fitted, counts),
        time=seconds(documents["time"]),
    )


def _authors(network: Network, lists: pl.Series) -> sp.csr_array:
    listed = lists.to_frame("user").with_row_index().explode("user").drop_nulls()
    users = network.user_rows(listed["user"])
    known = users >= 0
    return present(pairs(listed["index"].to_numpy()[known], users[known], (len(lists), len(network.users))))


def _named(history: History, texts: pl.Series) -> sp.csr_array:
    """Documents by users: an @handle or capitalised word that is someone's id or surname, split among namesakes."""
    users = history.fitted.network.users.with_row_index("column").filter(history.known_users)
    surname = pl.col("name").str.replace(r",.*", "").str.extract(r"(\p{L}{3,})\P{L}*$")
    keys = pl.concat([users.select("column", key=key.str.to_lowercase()) for key in (pl.col("user"), surname)])
    words = texts.str.extract_all(r"@\w+|\p{Lu}\w+").to_frame("key").with_row_index().explode("key")
    words = words.with_columns(pl.col("key").str.strip_prefix("@").str.to_lowercase()).drop_nulls().unique()
    keys = keys.with_columns(pl.col("key").str.strip_prefix("@")).unique()
    found = words.join(keys.with_columns(part=1 / pl.len().over("key")), "key").sort("index", "column", "part")
    at = found["index"].to_numpy(), found["column"].to_numpy()
    return sp.csr_array((found["part"].to_numpy(), at), shape=(len(texts), len(history.known_users)))


def _topics(fitted: Fitted, counts: sp.csr_array) -> np.ndarray:
    """Topics from the words alone, even for a fitted document: its fitted topics have seen whom it links to."""
    from swaymap.sampler.infer import infer_topics

    repeats = counts.data.astype(np.int64)
    starts = np.concatenate([[0], np.cumsum(repeats)])[counts.indptr]
    tokens = Tokens(np.repeat(counts.indices, repeats).astype(np.int32), starts)
    return np.asarray(infer_topics(fitted.topic_words, tokens), np.float32)
