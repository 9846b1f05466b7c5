"""Documents to predict for, in the model's own numbering."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.fitted import Fitted
from swaymap.network.network import Network
from swaymap.prediction.history import EVER, History
from swaymap.prediction.timeline import Task, pairs, present, seconds
from swaymap.prediction.walks import Walk
from swaymap.text.vocabulary import Tokens


class Question(NamedTuple):
    row: int  # in the network, or -1 for a document that the history does not hold
    authors: Walk  # those whom the network knows
    team: int  # all authors, known or not
    named: Walk  # users whose handle or surname is in the text
    words: Walk  # tf-idf
    length: float
    topics: np.ndarray
    time: float

    def present(self, history: History, task: Task) -> Walk:
        """Those already at the document, who are never predicted: its authors, and any audience that it has."""
        if self.row < 0 or task == "sources":
            return self.authors
        return Walk.start(np.union1d(self.authors.nodes, Walk.start([self.row]).to(history.responders[EVER]).nodes))


def pose(history: History, documents: pl.DataFrame, rows: np.ndarray, counts: sp.csr_array) -> Iterator[Question]:
    """One question for each document, given its row in the network (or -1) and its token counts."""
    network = history.fitted.network
    authors = _authors(network, documents["authors"])
    named, words = _named(history, documents["text"]), history.weigh_words(counts)
    topics, lengths = _topics(history.fitted, counts), counts.sum(axis=1)
    teams, times = documents["authors"].list.len().to_numpy(), seconds(documents["time"])
    for i, row in enumerate(rows):
        row = row if row >= 0 and history.seen[row] else -1
        yield Question(row, _row(authors, i), teams[i], _row(named, i), _row(words, i), lengths[i], topics[i], times[i])


def _row(matrix: sp.csr_array, row: int) -> Walk:
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return Walk(matrix.indices[span].astype(np.int32), matrix.data[span].astype(np.float32))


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
