"""From a network to a fitted model."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.model.checkpoints import Checkpoints
from swaymap.model.corpus import Corpus
from swaymap.model.feedback import read_feedback, with_feedback
from swaymap.model.findings import Findings
from swaymap.model.machine import usable_cores
from swaymap.model.memory import check_memory
from swaymap.model.model import Model
from swaymap.model.options import CHECKPOINT_SECONDS, Options
from swaymap.model.paper import PaperFit
from swaymap.model.schedule import Progress, Schedule
from swaymap.model.sway import SwayFit
from swaymap.model.texts import Texts, local_texts
from swaymap.model.topic_count import TopicCount, choose_topics
from swaymap.network.network import SCHEMAS, Network
from swaymap.sampler.chain import Chain, Estimates, Shortcuts
from swaymap.sampler.paper import CHOICE_PRIOR
from swaymap.sampler.words import PlainWords
from swaymap.text.vocabulary import Tokens

if TYPE_CHECKING:
    from swaymap.model.cluster.workers import Workers
    from swaymap.model.guide import Guide


def fit(
    network: Network,
    *,
    topics: int | None = None,
    sweeps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    model: str = "sway",
    knowledge: Any = None,
    feedback: Any = None,
    stop_words: Iterable[str] | None = None,
    social: float = 0.0,
    cluster: Any = None,
    shared_folder: PathLike | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_every: float = CHECKPOINT_SECONDS,
    topical_choice: bool = True,
    shortcuts: Shortcuts | None = None,
    progress: Progress | None = None,
) -> Model:
    """Learn the topics of a network, and how much of each document or action came from each of its sources.

    The same network, options and seed give the same model on any number of threads. A network without ties gives
    topics alone.

    Args:
        network: From `swaymap.read` or `swaymap.from_frames`.
        topics: How many. By default they are chosen from the data, and `diagnostics["ladder"]` shows how.
        sweeps: Passes over all tokens, those spent on choosing the number of topics included. By default the chain
            runs until it converges, and is then averaged.
        seed: Of all the chain's random numbers.
        threads: By default, one for each core that this process may use.
        model: "sway", or "paper" for the model of Liu et al. (2010).
        knowledge: A concept tree to guide the topics: whatever `swaymap.read_knowledge` takes or gives.
        feedback: A file or frame of links that you judge influential or not: `source`, `target`, and `label`, which
            is yes or no, or 1 or 0. The marks act as priors.
        stop_words: Words or phrases to leave out, besides the built-in ones.
        social: The weight, in an author's interests, of the interests of those whom they follow or link to.
        cluster: Where to sample the default model: a Dask scheduler's address, a Dask client or cluster, or "local"
            to start a process for each of `threads`, and at least two.
        shared_folder: The folder of Parquet tables that `network` was read from. Workers that can see it read their
            texts there, and the others are sent them.
        checkpoint: A file to keep the chain's state in. The same fit resumes from it, and ends as an unbroken one
            would. It is yours to delete once the model is saved.
        checkpoint_every: The least number of seconds between checkpoints.
        topical_choice: If false, the paper's model chooses influencers regardless of topic, as Dietz et al. (2007) do.
        shortcuts: How stale the sampler's counts may get; for testing its approximations.
        progress: Called with a label, the steps done and their total.

    Raises:
        SwaymapError: Before any sampling, for a bad option, documents with no words, or too little memory.

    Example:
        >>> import swaymap
        >>> swaymap.fit(swaymap.simulate().network, topics=6, sweeps=40).topic_count
        6
    """
    if not isinstance(network, Network):
        raise SwaymapError("`fit` takes a Network. Make one with `swaymap.read` or `swaymap.from_frames`.")
    threads = usable_cores() if threads is None else threads
    shortcuts = shortcuts or Shortcuts()
    options = Options(model, topics, sweeps, seed, threads, social, topical_choice, shortcuts, checkpoint_every)
    if feedback is not None and model == "paper":
        raise SwaymapError("Feedback needs the default model: the paper's has no weights on links.")
    if cluster is not None and (model == "paper" or knowledge is not None):
        raise SwaymapError("A cluster fits only the default model, and without a concept tree.")
    job = _Job(network, options, knowledge, feedback, stop_words, progress or (lambda *_: None))
    return job.run(checkpoint) if cluster is None else job.run_on(cluster, shared_folder, checkpoint)


class _Job:
    """A fit whose small inputs have been read and checked."""

    def __init__(
        self,
        network: Network,
        options: Options,
        knowledge: Any,
        feedback: Any,
        stop_words: Iterable[str] | None,
        progress: Progress,
    ) -> None:
        self.options, self.progress = options, progress
        self.workers: Workers | None = None
        self.shared_folder: PathLike | None = None
        self.guide: Guide | None = None
        if knowledge is not None:
            from swaymap.model import guide

            self.guide = guide.Guide(knowledge)
        unwanted = () if stop_words is None else stop_words
        self.stop_words = [unwanted] if isinstance(unwanted, str) else sorted(set(unwanted))
        self.marks = None if feedback is None else read_feedback(network, feedback)
        self.corpus = Corpus.of(network) if self.marks is None else with_feedback(Corpus.of(network), self.marks)

    def run_on(self, cluster: Any, shared_folder: PathLike | None, checkpoint: PathLike | None) -> Model:
        from swaymap.model.cluster.workers import connect

        # A round is a trip over the network, so a sweep has the least number of them however large the corpus.
        self.options = replace(self.options, shortcuts=self.options.shortcuts._replace(round_tokens=2**62))
        self.progress("Reaching the workers", 0, 0)
        with connect(cluster, max(self.options.threads, 2)) as workers, tempfile.TemporaryDirectory() as folder:
            self.workers, self.shared_folder = workers, shared_folder
            return workers.persist(lambda: self.run(checkpoint or Path(folder, "checkpoint")))

    @property
    def shards(self) -> int:
        return self.workers.shards if self.workers else 0

    def run(self, checkpoint: PathLike | None) -> Model:
        settings = self.options, self.stop_words, self.shards
        checkpoints = Checkpoints(checkpoint, self.options.checkpoint_every, self._inputs, settings)
        texts = self._texts()
        count = checkpoints.topic_count() or self._topic_count(texts)
        check_memory(self.corpus, texts.document_words, count.topics, self.options, is_spread=self.shards > 0)
        fitting = self._set_up(texts, count.topics)
        words, estimates, diagnostics = self._sample(fitting.chain, texts, count, checkpoints)
        del fitting.chain  # its arrays are the largest, and the tables to come need the room
        return self._model(texts, words, fitting.findings(estimates, words.topics), diagnostics)

    def _sample(
        self, chain: Chain, texts: Texts, count: TopicCount, checkpoints: Checkpoints
    ) -> tuple[PlainWords, Estimates, dict[str, Any]]:
        sweeps = self.options.sweeps
        schedule = checkpoints.resume(chain, texts) or Schedule(sweeps and sweeps - count.sweeps)
        schedule.run(chain, self.progress, lambda: checkpoints.write_if_due(chain, schedule, count))
        diagnostics = schedule.diagnostics() | {"sweeps": chain.sweeps + count.sweeps, "learned": chain.learned()}
        if count.ladder is not None:
            diagnostics |= {"pilot_sweeps": count.sweeps, "ladder": count.ladder}
        return chain.words, chain.finish(), diagnostics

    def _inputs(self) -> list[pl.DataFrame]:
        """Every table that the result depends on."""
        tables = [table.select(SCHEMAS[name].names()) for name, table in self.corpus.network.tables().items()]
        return [*tables, self.corpus.texts(), self.corpus.ties, *(self.guide.inputs() if self.guide else ())]

    def _texts(self) -> Texts:
        self.progress("Finding words", 0, 0)
        if self.workers is None:
            terms = self.guide.terms() if self.guide else ()
            texts = local_texts(self.corpus.texts(), self.stop_words, terms, self.options.threads)
        else:
            from swaymap.model.cluster.texts import cluster_texts

            texts = cluster_texts(self.workers, self.corpus.texts(), self.stop_words, self.shared_folder)
        if not texts.document_words.nnz:
            raise SwaymapError("The documents have no words to learn topics from: their texts are empty or stop words.")
        return texts

    def _topic_count(self, texts: Texts) -> TopicCount:
        options = self.options
        if options.topics is not None:
            return TopicCount(options.topics)
        count = choose_topics(texts.document_words, options.sweeps, options.threads, self.progress)
        return count._replace(topics=max(count.topics, self.guide.least_topics())) if self.guide else count

    def _set_up(self, texts: Texts, topics: int) -> SwayFit | PaperFit:
        def word_model(tokens: Tokens) -> PlainWords:
            if self.guide:
                return self.guide.word_model(texts.vocabulary, topics, tokens)
            return PlainWords(len(texts.vocabulary), topics)

        if self.options.model == "paper":
            return PaperFit(self.corpus, texts.tokens, texts.document_words, word_model, self.options)
        return SwayFit(self.corpus, texts, word_model(texts.tokens), self.options)

    def _model(self, texts: Texts, words: PlainWords, found: Findings, diagnostics: dict[str, Any]) -> Model:
        """Number the topics from the largest, and put the model together."""
        order = np.argsort(-found.word_topics.sum(0, dtype=np.float64)[: words.topics], kind="stable")
        fitted = Model(
            self.corpus.network,
            texts.vocabulary,
            np.ascontiguousarray(found.word_topics.T[order]),
            texts.document_words,
            _reordered(found.document_topics, order),
            found.ties,
            _reordered(found.tie_topics, order),
            self._settings(words.topics, diagnostics["sweeps"]),
            diagnostics,
        )
        if self.guide:
            self.guide.annotate(fitted, words, order)
        return fitted

    def _settings(self, topics: int, sweeps: int) -> dict[str, Any]:
        """What a reader needs to know about how the model was fitted. Options left at their default are left out."""
        options = self.options
        settings: dict[str, Any] = {"model": options.model, "topics": topics, "sweeps": sweeps, "seed": options.seed}
        if options.model == "paper":
            settings |= {"topical_choice": options.topical_choice, "priors": {"gamma": CHOICE_PRIOR}}
        given = {"social": options.social, "stop_words": self.stop_words, "shards": self.shards}
        given["marked_links"] = 0 if self.marks is None else len(self.marks)
        return settings | {name: value for name, value in given.items() if value}


def _reordered(rows: sp.csr_array, order: np.ndarray) -> sp.csr_array:
    """The same rows, with column `order[t]` as column t."""
    rows = sp.csr_array((rows.data, np.argsort(order).astype(np.int32)[rows.indices], rows.indptr), rows.shape)
    rows.sort_indices()
    return rows
