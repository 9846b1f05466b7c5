"""Sharing out the credit for votes and retweets, once the items' topics are known."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.model.corpus import Corpus
from swaymap.model.priors import lead_authors
from swaymap.model.ties import single_actors
from swaymap.network.network import rows_of
from swaymap.network.outputs import tie_sources
from swaymap.sampler.acts import ActTies, credit_acts, feed_chance, own_chances


def act_strengths(corpus: Corpus, ties: pl.DataFrame, document_topics: sp.csr_array) -> np.ndarray:
    """The probability that each of `ties`, which are those of acts, led to its act."""
    network, outputs = corpus.network, corpus.outputs
    nobody = len(network.users)
    acts = np.flatnonzero(outputs.is_act)
    actor = np.full(len(outputs.is_act), nobody)
    known, users = single_actors(outputs)
    actor[known] = users
    output = ties["output"].to_numpy()
    sources = tie_sources(lead_authors(network.authorship, 1), ties)
    source = np.full(len(ties), nobody)
    source[np.diff(sources.indptr) > 0] = sources.indices

    keys, pair = np.unique(actor[output] * (nobody + 1) + source, return_inverse=True)
    friends = np.bincount(network.user_rows(network.follows["user"]), minlength=nobody + 1)
    attention = np.maximum(np.bincount(keys // (nobody + 1), minlength=nobody + 1), friends)
    prior = ties["weight"].to_numpy() / attention[actor[output]]
    act_ties = ActTies(np.searchsorted(acts, output), pair, _chances(corpus, ties, source), prior)

    written = sp.csr_array(corpus.writers.T @ document_topics)
    written.resize((nobody + 1, written.shape[1]))
    own = own_chances(actor[acts], corpus.original[outputs.document[acts]], document_topics, written)
    return credit_acts(actor[acts], own, act_ties)


def _chances(corpus: Corpus, ties: pl.DataFrame, source: np.ndarray) -> np.ndarray:
    """How near the top of its source's feed each item stood at the time of the act. Unknown counts as the top."""
    outputs = corpus.outputs
    distinct = outputs.time.drop_nulls().unique().sort()
    moment, moments = rows_of(outputs.time, distinct).astype(np.int64), len(distinct) + 1
    entries = outputs.users.tocoo()
    feeds = np.sort((entries.col.astype(np.int64) * moments + moment[entries.row])[moment[entries.row] >= 0])

    def before(when: np.ndarray) -> np.ndarray:
        return np.searchsorted(feeds, source * moments + when)

    earlier = ties["earlier"].to_numpy()
    now, then = moment[ties["output"].to_numpy()], moment[earlier]
    is_timed = (earlier >= 0) & (then >= 0) & (then < now)
    newer = before(now) - (before(then) + before(then + 1) + 1) / 2  # entries of one moment share their places
    return feed_chance(np.where(is_timed, np.maximum(newer, 0), 0), before(now) - before(0 * now))
