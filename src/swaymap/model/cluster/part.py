"""What a worker keeps and does for one shard: first its words, then its sampler."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.model.cluster.changes import Changes, Tally
from swaymap.model.cluster.stored import StoredRows
from swaymap.sampler.habits import TopicPrior
from swaymap.sampler.randomness import stream_key
from swaymap.sampler.shard import Shard, ShardTies
from swaymap.sampler.words import PlainWords
from swaymap.text.counts import Counts, count_forms, merge_counts
from swaymap.text.split import Forms, batches, split_documents
from swaymap.text.vocabulary import Tokens, Vocabulary, count_matrix, join_tokens


class Layout(NamedTuple):
    """A shard's place in the network, in its own numbering."""

    writers: sp.csr_array  # its documents by the users who wrote them
    ties: ShardTies
    exported: np.ndarray  # the places in `ties.cited` of the documents that other shards draw on


class Part:
    def __init__(self, number: int, threads: int) -> None:
        self.number, self.threads = number, threads
        self.forms: list[Forms] = []
        self.counts: list[Counts] = []

    def add_documents(self, batch: pl.DataFrame | None) -> None:
        if batch is not None:
            self.forms.append(split_documents(batch))
            self.counts.append(count_forms(self.forms[-1]))
        if len(self.counts) == 8:
            self.counts = [self.take_counts()]

    def read_documents(self, stored: StoredRows) -> bool:
        """Returns whether they were there to read."""
        if (documents := stored.read()) is not None:
            for batch in batches(documents):
                self.add_documents(batch)
        return documents is not None

    def take_counts(self) -> Counts:
        counts, self.counts = self.counts, []
        return merge_counts(counts)

    def encode(self, draft: Vocabulary) -> np.ndarray:
        """Returns the uses of each entry of the draft."""
        self.tokens = join_tokens([draft.encode_forms(self.forms.pop(0)) for _ in range(len(self.forms))])
        return np.bincount(self.tokens.words, minlength=len(draft))

    def renumber(self, numbers: np.ndarray, vocabulary_size: int) -> sp.csr_array:
        """Returns the documents' word counts."""
        self.tokens = Tokens(numbers[self.tokens.words], self.tokens.starts)
        return count_matrix(self.tokens, vocabulary_size)

    def start(self, layout: Layout, vocabulary_size: int, topics: int, key: np.uint64) -> Changes:
        """Returns the counts of the tokens' first topics. `words` is filled by the first round's changes."""
        self.exported, key = layout.exported, self._own(key)
        self.shard = Shard(self.tokens, layout.writers, layout.ties, topics, key, self.threads)
        self.words, self.tally = PlainWords(vocabulary_size, topics), Tally(vocabulary_size, topics)
        self.tally.start(self.shard.state.words, self.shard.state.topics, key)
        return self.tally.take()

    def set_habits(self, interests: np.ndarray, prior: TopicPrior) -> tuple[np.ndarray, np.ndarray]:
        sums, profiles = self.shard.set_habits(interests, prior)
        return sums, profiles[self.exported]

    def draw_round(self, changes: Changes, turn: int, rounds: int, key: np.uint64, keep_evidence: bool) -> Changes:
        """`changes` are those of every shard's last round, this one's included."""
        changes.add_to(self.words)
        self.tally.apply(self.shard.draw_round(turn, rounds, self.words, self._own(key), keep_evidence))
        return self.tally.take()

    def restore(self, saved: dict[str, np.ndarray]) -> None:
        for name, array in self.shard.saved().items():
            array[...] = saved[name]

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
