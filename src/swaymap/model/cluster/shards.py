"""Several workers' shards, seen as one."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.model.cluster.changes import Changes
from swaymap.model.cluster.part import Layout
from swaymap.readers.sizes import runs
from swaymap.sampler.credit import Credit
from swaymap.sampler.habits import TopicPrior
from swaymap.sampler.shard import ShardTies
from swaymap.sampler.team import Team
from swaymap.sampler.vectors import padded
from swaymap.sampler.words import PlainWords

if TYPE_CHECKING:
    from swaymap.model.cluster.workers import Workers

ENTRY_BYTES = 8  # of a sparse matrix


class Cut:
    """Documents `first` to `stop`: which users, ties and sources of the whole are theirs."""

    def __init__(self, first: int, stop: int, writers: sp.csr_array, ties: ShardTies) -> None:
        self.documents, self.ties = slice(first, stop), slice(ties.starts[first], ties.starts[stop])
        self.users = np.unique(writers[self.documents].indices)
        self.cited = np.arange(*np.searchsorted(ties.cited, [first, stop]))
        self.handed = np.setdiff1d(ties.rows[self.ties].astype(np.int64), self.cited)

    def layout(self, writers: sp.csr_array, ties: ShardTies, is_handed: np.ndarray) -> Layout:
        sources = np.concatenate([self.cited, self.handed])
        place = np.zeros(len(is_handed), ties.rows.dtype)
        place[sources] = np.arange(len(sources))
        own_ties = ShardTies(
            ties.starts[self.documents.start : self.documents.stop + 1] - self.ties.start,
            place[ties.rows[self.ties]],
            ties.cited[self.cited] - self.documents.start,
            ties.words[sources],
        )
        return Layout(writers[self.documents][:, self.users], own_ties, np.flatnonzero(is_handed[self.cited]))


class Shards:
    """Has the methods of `Shard` that `SwayChain` calls. Shard i holds documents `cuts[i]` to `cuts[i + 1]`."""

    def __init__(
        self, workers: "Workers", cuts: list[int], lengths: np.ndarray, writers: sp.csr_array, ties: ShardTies
    ) -> None:
        self.workers, self.lengths, self.writers, self.ties = workers, lengths, writers, ties
        self.cuts = [Cut(first, stop, writers, ties) for first, stop in pairwise(cuts)]
        self.is_handed = np.zeros(ties.words.shape[0], bool)
        for cut in self.cuts:
            self.is_handed[cut.handed] = True
        self._unsent: Changes | None = None
        self.team = Team(2)  # one thread works here while the other waits for the workers

    def share_sources(self, titles: pl.Series, document_share: np.ndarray) -> np.ndarray:
        """Hand each worker its sources' chances of passing on each word. Returns which sources have any."""
        workers, cited = self.workers, self.ties.cited
        own = ((cited[cut.cited] - cut.documents.start, titles.gather(cut.cited), document_share) for cut in self.cuts)
        entries = np.concatenate(workers.each("weigh_sources", own))
        firsts = np.cumsum([0, *(len(cut.cited) for cut in self.cuts)])
        for shard, cut in enumerate(self.cuts):
            for owner, (begin, end) in enumerate(pairwise(np.searchsorted(cut.handed, firsts))):
                for first, stop in runs(ENTRY_BYTES * entries[cut.handed[begin:end]], first=begin):
                    handed = workers.one(owner, "export_sources", cut.handed[first:stop] - firsts[owner])
                    workers.one(shard, "add_sources", handed)
        return np.pad(entries > 0, (0, len(self.is_handed) - len(entries)))

    def start(self, words: PlainWords, key: np.uint64) -> None:
        """Give the tokens their first topics, and count those into `words`."""
        make_words, self.width = words.maker(), padded(words.topics)
        layouts = ((cut.layout(self.writers, self.ties, self.is_handed), make_words, key) for cut in self.cuts)
        for changes in self.workers.each("start", layouts):
            changes.add_to(words)
        self._tally = make_words()
        # Only the profiles that cross shards come here. They are kept in the order of the sources.
        self._crossing = np.zeros((self.is_handed.sum(), self.width), np.float32)
        self._crossing_row = np.cumsum(self.is_handed) - 1

    def sum_interests(self) -> np.ndarray:
        interests = np.zeros((self.writers.shape[1], self.width), np.float32)
        for cut, part in zip(self.cuts, self._relay("sum_interests"), strict=True):
            interests[cut.users] += part
        return interests

    def set_habits(self, interests: np.ndarray, prior: TopicPrior) -> tuple[np.ndarray, np.ndarray]:
        """Returns the sums that the prior is learned from, and the cited profiles that cross shards."""
        results = self.workers.each("set_habits", ((interests[cut.users], prior) for cut in self.cuts))
        sums, profiles = zip(*results, strict=True)
        return np.sum(sums, axis=0), self._keep_exported(list(profiles))

    def set_sources(self, handed: np.ndarray, *odds: np.ndarray) -> None:
        self._crossing[len(self._crossing) - len(handed) :] = handed
        parts = (("set_sources", self._handed_to(cut), *(values[cut.ties] for values in odds)) for cut in self.cuts)
        self.workers.each("relay", parts)

    def draw_round(
        self, turn: int, rounds: int, words: PlainWords, key: np.uint64, keep_evidence: bool
    ) -> list[np.ndarray]:
        """Updates `words` itself, and so leaves the chain no moves to apply."""
        unsent = Changes.of(words.cells) if self._unsent is None else self._unsent
        for changes in self.workers.all("draw_round", unsent, turn, rounds, key, keep_evidence):
            changes.add_to(self._tally)
        self._unsent = Changes.take(self._tally)
        self._unsent.add_to(words)
        return []

    def log_likelihood(self) -> float:
        return sum(self._relay("log_likelihood"))

    def credit_sources(self) -> Credit:
        return Credit(*_joined(self._relay("credit_sources")))

    def observe(self) -> None:
        self._relay("observe")

    def saved(self) -> dict[str, np.ndarray]:
        """None of the arrays is here. See `ClusterTexts.state_elsewhere`."""
        return {}

    def finish(self, observations: int, *arguments: Any) -> list[np.ndarray]:
        self._keep_exported(self.workers.all("exported_means", observations))
        parts = ((self._handed_to(cut), observations, *arguments) for cut in self.cuts)
        return _joined(self.workers.each("finish", parts))

    def _relay(self, method: str) -> list[Any]:
        return self.workers.all("relay", method)

    def _keep_exported(self, profiles: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(profiles, out=self._crossing[: sum(map(len, profiles))])

    def _handed_to(self, cut: Cut) -> np.ndarray:
        return self._crossing[self._crossing_row[cut.handed]]


def _joined(results: list[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    return [np.concatenate(arrays) for arrays in zip(*results, strict=True)]
