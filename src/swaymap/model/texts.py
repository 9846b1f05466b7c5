"""The words of a corpus, and where they are sampled."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.sampler.shard import Shard, ShardTies
from swaymap.sampler.words import PlainWords
from swaymap.text.tokenize import tokenize
from swaymap.text.vocabulary import Tokens, Vocabulary, count_matrix


@dataclass(eq=False)
class Texts:
    """Tokens that this process holds. `ClusterTexts` leaves them on workers."""

    vocabulary: Vocabulary
    tokens: Tokens
    document_words: sp.csr_array

    def shard(self, writers: sp.csr_array, ties: ShardTies, words: PlainWords, key: np.uint64, threads: int) -> Shard:
        """Give the tokens their first topics, and count those into `words`."""
        shard = Shard(self.tokens, writers, ties, words.topics, key, threads)
        words.start(shard.state.words, shard.state.topics, key)
        return shard

    def restore(self, state: dict[str, np.ndarray]) -> None:
        """Hand on the parts of a chain's `state` that live elsewhere. Here there are none."""


def local_texts(documents: pl.DataFrame, stop_words: Iterable[str], terms: Iterable[str], threads: int = 1) -> Texts:
    vocabulary, tokens = tokenize(documents, stop_words=stop_words, terms=terms, threads=threads)
    return Texts(vocabulary, tokens, count_matrix(tokens, len(vocabulary)))
