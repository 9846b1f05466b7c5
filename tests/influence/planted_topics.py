"""A model of a simulation that has its planted topics and no ties, and so needs no sampler."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.fitted import TIE_SCHEMA
from swaymap.model.model import Model
from swaymap.network.network import rows_of
from swaymap.text.vocabulary import Vocabulary


def with_planted_topics(simulation, network=None):
    network, truth = network or simulation.network, simulation.topic_words
    words = truth["word"].unique(maintain_order=True)
    topic_words = np.zeros((truth["topic"].n_unique(), len(words)))
    topic_words[truth["topic"], rows_of(truth["word"], words)] = truth["probability"]
    tokens = network.documents.select(pl.col("text").str.split(" ")).with_row_index().explode("text")
    counts = sp.csr_array(
        (np.ones(len(tokens), np.float32), (tokens["index"], rows_of(tokens["text"], words))),
        shape=(len(network.documents), len(words)),
    )
    mixes = counts @ (topic_words / topic_words.sum(axis=0)).T / counts.sum(axis=1)[:, None]
    return Model(
        network=network,
        vocabulary=Vocabulary(words),
        topic_words=topic_words * 1000,
        document_words=counts,
        document_topics=sp.csr_array(mixes.astype(np.float32)),
        ties=pl.DataFrame(schema=TIE_SCHEMA),
        tie_topics=sp.csr_array((0, len(topic_words)), dtype=np.float32),
        settings={"model": "sway"},
        diagnostics={},
    )
