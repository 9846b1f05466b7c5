"""The words of a corpus, and where they are sampled."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.archive import ArrayInParts
from swaymap.sampler.repeats import repeat_chances
from swaymap.sampler.shard import Shard, ShardTies
from swaymap.sampler.words import PlainWords
from swaymap.text.tokenize import tokenize
from swaymap.text.vocabulary import Tokens, Vocabulary, count_matrix


@dataclass(eq=False)
class Texts:
    """Tokens that this process holds. `ClusterTexts` leaves them on workers."""

    vocabulary: Vocabulary
    tokens: Tokens

    @cached_property
    def document_words(self) -> sp.csr_array:
        return count_matrix(self.tokens, len(self.vocabulary))

    def lengths(self) -> np.ndarray:
        return np.diff(self.tokens.starts)

    def word_uses(self) -> np.ndarray:
        return np.bincount(self.tokens.words, minlength=len(self.vocabulary))

    def bags(self, documents: np.ndarray) -> sp.csr_array:
        """These rows of the word counts."""
        return self.document_words[documents]

    def shard(
        self, writers: sp.csr_array, ties: ShardTies, titles: pl.Series, words: PlainWords, key: np.uint64, threads: int
    ) -> tuple[Shard, np.ndarray]:
        """Give the tokens their first topics, and count those into `words`. Also says which sources have any words.

        `ties.words` is empty as yet, and `titles` are those of `ties.cited`.
        """
        chances = self.source_words(ties.cited, titles, self.documents_with_each_word() / writers.shape[0])
        chances.resize(ties.words.shape)
        shard = Shard(self.tokens, writers, ties._replace(words=chances), words.topics, key, threads)
        words.start(shard.state.words, shard.state.topics, key)
        return shard, np.diff(chances.indptr) > 0

    def documents_with_each_word(self) -> np.ndarray:
        return np.bincount(self.document_words.indices, minlength=len(self.vocabulary))

    def source_words(self, cited: np.ndarray, titles: pl.Series, document_share: np.ndarray) -> sp.csr_array:
        return repeat_chances(self.bags(cited), self.vocabulary.count(titles.to_frame("text")), document_share)

    def state_elsewhere(self) -> dict[str, ArrayInParts]:
        """What a checkpoint needs besides the chain's `state`. Here, nothing."""
        return {}

    def restore(self, pieces: Iterable[tuple[str, np.ndarray]]) -> None:
        """Put back the members of `state_elsewhere`."""


def local_texts(documents: pl.DataFrame, stop_words: Iterable[str], terms: Iterable[str], threads: int = 1) -> Texts:
    return Texts(*tokenize(documents, stop_words=stop_words, terms=terms, threads=threads))
