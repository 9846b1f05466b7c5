"""Tokenising on the workers, which then keep the tokens."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import TYPE_CHECKING, cast

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.files import PathLike
from swaymap.model.cluster.shards import Shards
from swaymap.model.cluster.stored import StoredRows
from swaymap.model.texts import Texts
from swaymap.sampler.shard import Shard, ShardTies
from swaymap.sampler.team import even_spans
from swaymap.sampler.words import PlainWords
from swaymap.text.counts import merge_counts
from swaymap.text.split import batches, starts_of
from swaymap.text.tokenize import draft_vocabulary, settle_vocabulary
from swaymap.text.vocabulary import Tokens

if TYPE_CHECKING:
    from swaymap.model.cluster.workers import Workers

_NO_TOKENS = Tokens(np.empty(0, np.int32), np.zeros(1, np.int64))


@dataclass(eq=False)
class ClusterTexts(Texts):
    workers: "Workers"
    cuts: list[int]

    def shard(self, writers: sp.csr_array, ties: ShardTies, words: PlainWords, key: np.uint64, threads: int) -> Shard:
        lengths = self.document_words.sum(1).astype(np.int64)
        self.shards = Shards(self.workers, self.cuts, lengths, writers, ties)
        self.shards.start(words, key)
        return cast(Shard, self.shards)

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self.shards.restore(state)


def cluster_texts(
    workers: "Workers", documents: pl.DataFrame, stop_words: Iterable[str], folder: PathLike | None
) -> ClusterTexts:
    """Deal runs of `documents` to the workers that cannot read them from `folder`, and agree on one vocabulary."""
    cuts = _even_cuts(documents, workers.shards)
    runs = {first: documents[first:stop] for first, stop in pairwise(cuts)}
    workers.open(len(runs))
    has_read = [False] * len(runs)
    if folder is not None:
        has_read = workers.each("read_documents", zip(StoredRows.of(folder, *run) for run in runs.items()))
    unread = (() if done else batches(run) for run, done in zip(runs.values(), has_read, strict=True))
    for batch_of_each in zip_longest(*unread):
        workers.each("add_documents", zip(batch_of_each))
    draft = draft_vocabulary(merge_counts(workers.all("take_counts")), stop_words)
    vocabulary, numbers = settle_vocabulary(draft, np.sum(workers.all("encode", draft), axis=0))
    document_words = sp.vstack(workers.all("renumber", numbers, len(vocabulary)), "csr")
    return ClusterTexts(vocabulary, _NO_TOKENS, document_words, workers, cuts)


def _even_cuts(documents: pl.DataFrame, shards: int) -> list[int]:
    """Runs with about as many tokens each, judged by the gaps between words or, in unspaced scripts, by length."""
    text = pl.col("text")
    size = pl.max_horizontal(text.str.count_matches(" ", literal=True), text.str.len_bytes() // 9)
    if isinstance(documents.schema.get("tokens"), pl.List):
        size = pl.coalesce(pl.col("tokens").list.len(), size)
    sizes = documents.select(size.fill_null(0) + 1).to_series().to_numpy()
    return [0, *(stop for _, stop in even_spans(starts_of(sizes), shards))]
