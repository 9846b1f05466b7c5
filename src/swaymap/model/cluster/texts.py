"""Tokenising on the workers, which then keep the tokens and the word counts."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.archive import ArrayInParts, SparseInParts
from swaymap.model.cluster.shards import ENTRY_BYTES, Shards
from swaymap.model.corpus import own_texts
from swaymap.model.texts import Texts
from swaymap.readers import sizes
from swaymap.readers.stored import Scan
from swaymap.sampler.rows import narrow
from swaymap.sampler.shard import Shard, ShardTies
from swaymap.sampler.team import even_spans
from swaymap.sampler.words import PlainWords
from swaymap.text.counts import merge_counts
from swaymap.text.split import BATCH_BYTES, starts_of
from swaymap.text.tokenize import draft_vocabulary, settle_vocabulary
from swaymap.text.vocabulary import Tokens

if TYPE_CHECKING:
    from swaymap.model.cluster.workers import Workers


@dataclass(eq=False)
class ClusterTexts(Texts):
    """Shard i holds documents `cuts[i]` to `cuts[i + 1]`. Here, `tokens` has no words and `document_words` is empty."""

    workers: "Workers"
    cuts: list[int]
    distinct: np.ndarray  # each document's number of different words
    document_share: np.ndarray  # of all documents, for each word
    uses: np.ndarray

    @cached_property
    def document_words(self) -> sp.csr_array:
        return sp.csr_array((self.cuts[-1], len(self.vocabulary)), dtype=np.float32)

    def word_uses(self) -> np.ndarray:
        return self.uses

    def bags(self, documents: np.ndarray) -> sp.csr_array:
        ordered = np.sort(documents)
        by_shard = zip(np.split(ordered, np.searchsorted(ordered, self.cuts[1:-1])), self.cuts, strict=False)
        bags = self.workers.each("bags", ((own - first,) for own, first in by_shard))
        return sp.vstack(bags, "csr")[np.searchsorted(ordered, documents)]

    def shard(
        self, writers: sp.csr_array, ties: ShardTies, titles: pl.Series, words: PlainWords, key: np.uint64, threads: int
    ) -> tuple[Shard, np.ndarray]:
        shards = Shards(self.workers, self.cuts, self.lengths(), writers, ties)
        has_words = shards.share_sources(titles, self.document_share)
        shards.start(words, key)
        return cast(Shard, shards), has_words

    def state_elsewhere(self) -> dict[str, ArrayInParts]:
        """Pieces of the workers' arrays, named by shard, first row and array. Each is fetched as it is written."""
        pieces = {}
        for shard, shapes in enumerate(self.workers.all("saved_shapes")):
            for name, ((rows, *rest), dtype) in shapes.items():
                step = max(sizes.PART_BYTES // (math.prod(rest) * dtype.itemsize), 1)
                for first, stop in pairwise([*range(0, rows, step), rows]):
                    piece = self._fetch([(shard, "saved_rows", name, first, stop)])
                    pieces[f"{shard}/{first}/{name}"] = ArrayInParts((stop - first, *rest), dtype, piece)
        return pieces

    def restore(self, pieces: Iterable[tuple[str, np.ndarray]]) -> None:
        for piece, rows in pieces:
            shard, first, name = piece.split("/", 2)
            self.workers.one(int(shard), "restore_rows", name, int(first), rows)

    def in_parts(self) -> SparseInParts:
        """The documents' word counts."""
        by_shard = enumerate(np.split(self.distinct, self.cuts[1:-1]))
        runs = [(shard, run) for shard, distinct in by_shard for run in sizes.runs(ENTRY_BYTES * distinct)]
        fields = ([(shard, "word_counts", field, *run) for shard, run in runs] for field in ("data", "indices"))
        return SparseInParts(self.document_words.shape, starts_of(self.distinct), *map(self._fetch, fields))

    def gathered(self) -> sp.csr_array:
        """The same, whole."""
        shape, starts, data, indices = self.in_parts()
        return sp.csr_array((np.concatenate(list(data)), np.concatenate(list(indices)), narrow(starts)), shape)

    def _fetch(self, calls: list[Any]) -> Iterator[np.ndarray]:
        return (self.workers.one(*call) for call in calls)


def cluster_texts(
    workers: "Workers", scan: Scan, is_original: np.ndarray, stop_words: Iterable[str], terms: Iterable[str]
) -> ClusterTexts:
    """Deal out runs of documents with about as many tokens each, and agree on one vocabulary."""
    work = scan.measures["words"].to_numpy() * is_original + 1
    cuts = [0, *(stop for _, stop in even_spans(starts_of(work), workers.shards))]
    workers.open(len(cuts) - 1)
    _deal(workers, scan, is_original, cuts)
    counts = workers.one(0, "take_counts")
    for shard in range(1, len(cuts) - 1):
        counts = merge_counts([counts, workers.one(shard, "take_counts")])
    draft = draft_vocabulary(counts, stop_words, terms)
    draft_uses = np.sum(workers.all("encode", draft), axis=0)
    vocabulary, numbers = settle_vocabulary(draft, draft_uses)
    uses = np.bincount(numbers[numbers >= 0], draft_uses[numbers >= 0], len(vocabulary))
    lengths, distinct, documents = zip(*workers.all("renumber", numbers, vocabulary), strict=True)
    tokens = Tokens(np.empty(0, np.int32), starts_of(np.concatenate(lengths)))
    share = np.sum(documents, axis=0) / cuts[-1]
    return ClusterTexts(vocabulary, tokens, workers, cuts, np.concatenate(distinct), share, uses)


def _deal(workers: "Workers", scan: Scan, is_original: np.ndarray, cuts: list[int]) -> None:
    """Workers read what they can. The other batches are sent one at a time, and are the same, as is the result."""
    size = scan.measures["size"].to_numpy()
    batches = [sizes.runs(size[first:stop], BATCH_BYTES, first) for first, stop in pairwise(cuts)]
    done = [0] * len(batches)
    if scan.store:
        places = ([(scan.place(first, stop), is_original[first:stop]) for first, stop in own] for own in batches)
        done = workers.each("read_texts", zip(places))
    for shard, own in enumerate(batches):
        for first, stop in own[done[shard] :]:
            workers.one(shard, "add_texts", own_texts(scan.documents(first, stop), is_original[first:stop]))
    workers.all("split_texts")
