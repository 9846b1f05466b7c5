"""What a worker keeps and does for one shard: first its words, then its sampler."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.model.cluster.changes import Changes
from swaymap.model.corpus import own_texts
from swaymap.model.texts import Texts
from swaymap.readers.stored import Place
from swaymap.sampler.habits import TopicPrior
from swaymap.sampler.randomness import stream_key
from swaymap.sampler.shard import Shard, ShardTies
from swaymap.sampler.words import PlainWords
from swaymap.text.counts import Counts, merge_counts, split_and_count
from swaymap.text.split import Forms
from swaymap.text.vocabulary import Tokens, Vocabulary, join_tokens


class Layout(NamedTuple):
    """A shard's place in the network, in its own numbering."""

    writers: sp.csr_array  # its documents by the users who wrote them
    ties: ShardTies
    exported: np.ndarray  # the places in `ties.cited` of the documents that other shards draw on


class Part:
    def __init__(self, number: int, threads: int) -> None:
        self.number, self.threads = number, threads
        self.sent: list[pl.DataFrame] = []
        self.forms: list[Forms] = []
        self.counts: list[Counts] = []

    def read_texts(self, batches: list[tuple[Place, np.ndarray]]) -> int:
        """Returns how many of the batches, from the first, were there to read. Each says which texts are original."""
        for done, (place, is_original) in enumerate(batches):
            try:
                texts = place.read()
            except SwaymapError:
                return done
            self._split(own_texts(texts, is_original))
        return len(batches)

    def add_texts(self, batch: pl.DataFrame) -> None:
        """They are split later, when all workers can do so at once."""
        self.sent.append(batch)

    def split_texts(self) -> None:
        while self.sent:
            self._split(self.sent.pop(0))
        self.counts = [merge_counts(self.counts)]

    def _split(self, batch: pl.DataFrame) -> None:
        forms, counts = split_and_count(batch)
        self.forms.append(forms)
        self.counts.append(counts)
        if len(self.counts) == 8:
            self.counts = [merge_counts(self.counts)]

    def take_counts(self) -> Counts:
        return self.counts.pop()

    def encode(self, draft: Vocabulary) -> np.ndarray:
        """Returns the uses of each entry of the draft."""
        self.tokens = join_tokens([draft.encode_forms(self.forms.pop(0)) for _ in range(len(self.forms))])
        return np.bincount(self.tokens.words, minlength=len(draft))

    def renumber(self, numbers: np.ndarray, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns each document's number of tokens and of distinct words, and each word's number of documents."""
        self.tokens = Tokens(numbers[self.tokens.words], self.tokens.starts)
        self.texts = Texts(vocabulary, self.tokens)
        return self.texts.lengths(), np.diff(self.texts.document_words.indptr), self.texts.documents_with_each_word()

    def bags(self, documents: np.ndarray) -> sp.csr_array:
        return self.texts.bags(documents)

    def word_counts(self, field: str, first: int, stop: int) -> np.ndarray:
        """The `data` or `indices` of a run of documents."""
        return getattr(self.texts.document_words[first:stop], field)

    def weigh_sources(self, cited: np.ndarray, titles: pl.Series, document_share: np.ndarray) -> np.ndarray:
        """Returns how many words each of the cited documents can pass on."""
        self.source_words = [self.texts.source_words(cited, titles, document_share)]
        return np.diff(self.source_words[0].indptr)

    def export_sources(self, places: np.ndarray) -> sp.csr_array:
        return self.source_words[0][places]

    def add_sources(self, handed: sp.csr_array) -> None:
        self.source_words.append(handed)

    def start(self, layout: Layout, make_words: Callable[[], PlainWords], key: np.uint64) -> Changes:
        """Returns the counts of the tokens' first topics. `words` is filled by the first round's changes."""
        self.exported, key = layout.exported, self._own(key)
        chances, self.source_words = sp.vstack(self.source_words, "csr"), []
        chances.resize(layout.ties.words.shape)
        self.words, self.unsent = make_words(), make_words()
        ties = layout.ties._replace(words=chances)
        self.shard = Shard(self.tokens, layout.writers, ties, self.words.topics, key, self.threads)
        self.words.start(self.shard.state.words, self.shard.state.topics, key)
        self.saved = self.shard.saved() | self.words.token_state()
        return Changes.take(self.words)

    def set_habits(self, interests: np.ndarray, prior: TopicPrior) -> tuple[np.ndarray, np.ndarray]:
        sums, profiles = self.shard.set_habits(interests, prior)
        return sums, profiles[self.exported]

    def draw_round(self, changes: Changes, turn: int, rounds: int, key: np.uint64, keep_evidence: bool) -> Changes:
        """`changes` are those of every shard's last round, this one's included."""
        changes.add_to(self.words)
        self.unsent.apply(self.shard.draw_round(turn, rounds, self.words, self._own(key), keep_evidence))
        return Changes.take(self.unsent)

    def saved_shapes(self) -> dict[str, tuple[tuple[int, ...], np.dtype]]:
        return {name: (array.shape, array.dtype) for name, array in self.saved.items()}

    def saved_rows(self, name: str, first: int, stop: int) -> np.ndarray:
        return self.saved[name][first:stop]

    def restore_rows(self, name: str, first: int, rows: np.ndarray) -> None:
        self.saved[name][first : first + len(rows)] = rows

    def exported_means(self, observations: int) -> np.ndarray:
        return self.shard.topic_sums[self.shard.cited[self.exported]] / np.float32(observations)

    def finish(self, means: np.ndarray, *arguments: Any) -> tuple[np.ndarray, ...]:
        """`means` are the averaged profiles of the sources that this shard is handed."""
        self.shard.sources.profiles[len(self.shard.cited) :] = means
        return self.shard.finish(*arguments)

    def relay(self, method: str, *arguments: Any) -> Any:
        """Call a method of the shard that needs no translation."""
        return getattr(self.shard, method)(*arguments)

    def _own(self, key: np.uint64) -> np.uint64:
        """Every shard numbers its tokens from 0, so each needs a stream of its own."""
        return stream_key(int(key), self.number)
