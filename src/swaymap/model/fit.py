"""From a network to a fitted model."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.model.corpus import Corpus
from swaymap.model.model import Model
from swaymap.model.options import Options
from swaymap.model.paper import PaperFit
from swaymap.model.schedule import Progress, Schedule
from swaymap.model.sway import SwayFit
from swaymap.network.network import Network
from swaymap.sampler.chain import Shortcuts
from swaymap.sampler.paper import CHOICE_PRIOR
from swaymap.sampler.words import PlainWords
from swaymap.text.tokenize import tokenize
from swaymap.text.vocabulary import Tokens, count_matrix


def fit(
    network: Network,
    *,
    topics: int | None = None,
    sweeps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    model: str = "sway",
    knowledge: Any = None,
    feedback: PathLike | pl.DataFrame | None = None,
    stop_words: Iterable[str] | None = None,
    social: float = 0.0,
    topical_choice: bool = True,
    shortcuts: Shortcuts | None = None,
    progress: Progress | None = None,
) -> Model:
    options = Options(
        model, topics, sweeps, seed, threads or os.cpu_count() or 1, social, topical_choice, shortcuts or Shortcuts()
    )
    progress = progress or (lambda *_: None)
    terms: Iterable[str] = ()
    if knowledge is not None:
        from swaymap.knowledge.read import read_knowledge
        from swaymap.model import knowledge as tree

        knowledge = read_knowledge(knowledge)
        terms = tree.terms_to_keep(knowledge)
    corpus = Corpus.of(network)
    vocabulary, tokens = tokenize(corpus.texts(), stop_words=stop_words, terms=terms)
    if not len(tokens.words):
        raise SwaymapError("The documents have no words to learn topics from.")
    document_words = count_matrix(tokens, len(vocabulary))
    count = options.topics or 30

    def word_model(sampled: Tokens) -> PlainWords:
        if knowledge is None:
            return PlainWords(len(vocabulary), count)
        return tree.tree_words(knowledge, vocabulary, sampled, count)

    fitting = (SwayFit if model == "sway" else PaperFit)(corpus, tokens, document_words, word_model, options)
    chain, schedule = fitting.chain, Schedule(options.sweeps)
    schedule.run(chain, progress, lambda: None)
    found = fitting.findings(chain.finish())
    order = np.argsort(-found.word_topics.sum(0, dtype=np.float64)[:count], kind="stable")
    number = np.argsort(order).astype(np.int32)

    def renumbered(rows: sp.csr_array) -> sp.csr_array:
        rows = sp.csr_array((rows.data, number[rows.indices], rows.indptr), rows.shape)
        rows.sort_indices()
        return rows

    topic_words = np.ascontiguousarray(found.word_topics.T[order])
    settings = {"model": model, "topics": count, "sweeps": chain.sweeps, "seed": options.seed}
    if model == "paper":
        settings["priors"] = {"gamma": CHOICE_PRIOR}
    fitted = Model(
        network,
        vocabulary,
        topic_words,
        document_words,
        renumbered(found.document_topics),
        found.ties,
        renumbered(found.tie_topics),
        settings,
        schedule.diagnostics() | {"learned": chain.learned()},
    )
    if knowledge is not None:
        fitted.topic_names = tree.topic_names(knowledge, chain.words, order)
        fitted.extras |= tree.knowledge_tables(knowledge, chain.words, order, topic_words)
    return fitted
