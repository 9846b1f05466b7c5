"""The steps of a fit, on this machine or on a cluster."""

import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.model.checkpoints import Checkpoints
from swaymap.model.corpus import Corpus
from swaymap.model.feedback import read_feedback, with_feedback
from swaymap.model.file import save_in_parts
from swaymap.model.findings import Findings
from swaymap.model.machine import usable_cores
from swaymap.model.memory import check_memory
from swaymap.model.model import Model
from swaymap.model.options import Options
from swaymap.model.paper import PaperFit
from swaymap.model.schedule import Progress, Schedule
from swaymap.model.sway import SwayFit
from swaymap.model.texts import Texts, local_texts
from swaymap.model.topic_count import TopicCount, choose_topics
from swaymap.network.network import SCHEMAS
from swaymap.readers.stored import Scan
from swaymap.sampler.chain import Chain, Estimates, Shortcuts
from swaymap.sampler.paper import CHOICE_PRIOR
from swaymap.sampler.team import Team
from swaymap.sampler.words import PlainWords

if TYPE_CHECKING:
    from swaymap.model.cluster.texts import ClusterTexts
    from swaymap.model.cluster.workers import Workers
    from swaymap.model.guide import Guide


class Job:
    """A fit whose small inputs have been read and checked. See `fit` for them."""

    def __init__(
        self,
        scan: Scan,
        *,
        threads: int | None,
        shortcuts: Shortcuts | None,
        knowledge: Any,
        feedback: Any,
        stop_words: Iterable[str] | None,
        cluster: Any,
        checkpoint: PathLike | None,
        progress: Progress | None,
        **options: Any,
    ) -> None:
        threads = usable_cores() if threads is None else threads
        self.options = Options(threads=threads, shortcuts=shortcuts or Shortcuts(), **options)
        if feedback is not None and self.options.model == "paper":
            raise SwaymapError("Feedback needs the default model: the paper's has no weights on links.")
        if cluster is not None and self.options.model == "paper":
            raise SwaymapError("A cluster fits only the default model.")
        self.scan, self.cluster, self.checkpoint = scan, cluster, checkpoint
        self.progress: Progress = progress or (lambda *_: None)
        self.workers: Workers | None = None
        self.guide: Guide | None = None
        if knowledge is not None:
            from swaymap.model import guide

            self.guide = guide.Guide(knowledge)
        unwanted = () if stop_words is None else stop_words
        self.stop_words = [unwanted] if isinstance(unwanted, str) else sorted(set(unwanted))
        network = scan.whole() if cluster is None else scan.outline
        self.marks = None if feedback is None else read_feedback(network, feedback)
        self.corpus = Corpus.of(network) if self.marks is None else with_feedback(Corpus.of(network), self.marks)

    def model(self) -> Model:
        """The whole model, of a network that is in memory."""
        if self.cluster is None:
            return self._run(self.checkpoint)[0]
        return self._run_on_cluster(lambda model, texts: replace(model, document_words=texts.gathered()))

    def save_from_cluster(self, output: PathLike) -> Model:
        """Returns the model without its texts and word counts, which went to the file a part at a time."""

        def save(model: Model, texts: "ClusterTexts") -> Model:
            self.progress("Saving", 0, 0)
            save_in_parts(model, output, self.scan, texts.in_parts())
            return model

        return self._run_on_cluster(save)

    def _run_on_cluster(self, finish: Callable[[Model, "ClusterTexts"], Model]) -> Model:
        """A worker that is lost during `finish` sends the fit back to its last checkpoint, like any other."""
        from swaymap.model.cluster.workers import connect

        def attempt(checkpoint: PathLike) -> Model:
            model, texts = self._run(checkpoint)
            return finish(model, cast("ClusterTexts", texts))

        # A round is a trip over the network, so a sweep has the least number of them however large the corpus.
        self.options = replace(self.options, shortcuts=self.options.shortcuts._replace(round_tokens=2**62))
        self.progress("Reaching the workers", 0, 0)
        with connect(self.cluster, max(self.options.threads, 2)) as workers, tempfile.TemporaryDirectory() as folder:
            self.workers = workers
            return workers.persist(lambda: attempt(self.checkpoint or Path(folder, "checkpoint")))

    @property
    def shards(self) -> int:
        return self.workers.shards if self.workers else 0

    def _run(self, checkpoint: PathLike | None) -> tuple[Model, Texts]:
        settings = self.options, self.stop_words
        checkpoints = Checkpoints(checkpoint, self.options.checkpoint_every, self._inputs, settings, self.shards)
        if self.workers:
            self.workers.shards = checkpoints.shards
        texts = self._texts()
        count = checkpoints.topic_count() or self._topic_count(texts)
        check_memory(self.corpus, texts.document_words, count.topics, self.options, is_spread=self.shards > 0)
        fitting = self._set_up(texts, count.topics)
        del texts.document_words  # as large as the tokens twice over, and quick to count again
        words, estimates, diagnostics = self._sample(fitting.chain, texts, count, checkpoints)
        del fitting.chain  # its arrays are the largest, and the tables to come need the room
        found, _ = Team(self.options.threads).together(
            lambda: fitting.findings(estimates, words.topics), lambda: texts.document_words
        )
        return self._model(texts, words, found, diagnostics), texts

    def _sample(
        self, chain: Chain, texts: Texts, count: TopicCount, checkpoints: Checkpoints
    ) -> tuple[PlainWords, Estimates, dict[str, Any]]:
        sweeps = self.options.sweeps
        schedule = checkpoints.resume(chain, texts) or Schedule(sweeps and sweeps - count.sweeps)
        schedule.run(chain, self.progress, lambda: checkpoints.write_if_due(chain, texts, schedule, count))
        diagnostics = schedule.diagnostics() | {"sweeps": chain.sweeps + count.sweeps, "learned": chain.learned()}
        if count.ladder is not None:
            diagnostics |= {"pilot_sweeps": count.sweeps, "ladder": count.ladder}
        return chain.words, chain.finish(), diagnostics

    def _inputs(self) -> list[pl.DataFrame]:
        """Every table that the result depends on."""
        tables = [table.select(SCHEMAS[name].names()) for name, table in self.corpus.network.tables().items()]
        texts = self.corpus.texts() if self.workers is None else self.scan.measures
        return [*tables, texts, self.corpus.ties, *(self.guide.inputs() if self.guide else ())]

    def _texts(self) -> Texts:
        self.progress("Finding words", 0, 0)
        terms = self.guide.terms() if self.guide else ()
        if self.workers is None:
            texts = local_texts(self.corpus.texts(), self.stop_words, terms, self.options.threads)
        else:
            from swaymap.model.cluster.texts import cluster_texts

            texts = cluster_texts(self.workers, self.scan, self.corpus.is_original, self.stop_words, terms)
        if not texts.lengths().any():
            raise SwaymapError("The documents have no words to learn topics from: their texts are empty or stop words.")
        return texts

    def _topic_count(self, texts: Texts) -> TopicCount:
        options = self.options
        if options.topics is not None:
            return TopicCount(options.topics)
        count = choose_topics(texts, options.sweeps, options.threads, self.progress)
        return count._replace(topics=max(count.topics, self.guide.least_topics())) if self.guide else count

    def _set_up(self, texts: Texts, topics: int) -> SwayFit | PaperFit:
        def word_model(sampled: Texts) -> PlainWords:
            return self.guide.word_model(sampled, topics) if self.guide else PlainWords(len(sampled.vocabulary), topics)

        if self.options.model == "paper":
            return PaperFit(self.corpus, texts, word_model, self.options)
        return SwayFit(self.corpus, texts, word_model(texts), self.options)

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
