"""Refusing a fit that would run out of memory, before it starts."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.model import machine
from swaymap.model.corpus import Corpus
from swaymap.model.options import Options
from swaymap.model.paper import ACT_TOKENS, MAX_AUTHORS
from swaymap.sampler.vectors import LANES, padded

_TOO_SMALL_TO_CHECK = 50e6
_GB = 1e9


class Need(NamedTuple):
    """Bytes beyond the network and its tokens, which are held already."""

    fixed: float
    per_topic: float

    def at(self, topics: int) -> float:
        return self.fixed + self.per_topic * padded(topics)


def check_memory(corpus: Corpus, document_words: sp.csr_array, topics: int, options: Options, is_spread: bool) -> None:
    """Raise an error that says what to change, if sampling would not fit. With `is_spread`, workers hold the words."""
    if options.model == "paper":
        need = paper_need(corpus, document_words)
    else:
        need = sway_need(corpus, document_words, is_spread)
    if need.at(topics) < _TOO_SMALL_TO_CHECK or need.at(topics) <= (free := machine.free_memory()):
        return
    most_topics = int((free - need.fixed) / need.per_topic) // LANES * LANES
    changes = [
        f"ask for at most {most_topics} topics" * (most_topics > 0),
        "use the default model" * (options.model == "paper"),
        "spread it over several machines with --cluster" * (options.model == "sway" and not is_spread),
        "fit fewer documents or links",
    ]
    raise SwaymapError(
        f"A fit with {topics:,} topics needs about {need.at(topics) / _GB:.2f} GB more memory, and {free / _GB:.2f} GB "
        f"is free. Use a machine with more, or {', or '.join(filter(None, changes))}."
    )


def sway_need(corpus: Corpus, document_words: sp.csr_array, is_spread: bool = False) -> Need:
    (documents, words), users = document_words.shape, len(corpus.network.users)
    output, target = corpus.ties["output"].to_numpy(), corpus.ties["target"].to_numpy()
    distinct = np.diff(document_words.indptr)
    is_link = ~corpus.is_act_tie & (target >= 0)
    is_cited = np.bincount(target[is_link], minlength=documents) > 0
    fixed = 200.0 * len(output) + 60.0 * documents + 8.0 * distinct[is_cited].sum()
    rows = documents + is_cited.sum() + users + 5 * words
    if not is_spread:
        # Linked documents share about a fifth of the shorter one's words.
        shared = np.minimum(distinct[output[is_link]], distinct[target[is_link]]).sum() / 5
        fixed += 17.0 * document_words.data.sum() + 6.0 * shared - 8.0 * document_words.nnz  # those are set aside
        rows += documents + np.count_nonzero(np.bincount(output[~corpus.is_act_tie]))
    return Need(float(fixed), 4.0 * float(rows))


def paper_need(corpus: Corpus, document_words: sp.csr_array) -> Need:
    outputs, users = corpus.outputs, len(corpus.network.users)
    authors = np.minimum(np.diff(outputs.users.indptr), MAX_AUTHORS)
    output, target, user = (corpus.ties[name].to_numpy() for name in ("output", "target", "user"))
    slots = float((authors[output] * np.where(user >= 0, 1, authors[target])).sum())
    lengths = document_words.sum(1)[corpus.original[outputs.document]]
    tokens = float(np.where(outputs.is_act, np.minimum(lengths, ACT_TOKENS), lengths).sum())
    pairs = min(slots / 3, users**2)  # the same two people are often tied more than once
    rows = 2 * pairs + 5 * authors.sum() + 6 * users + 4 * document_words.shape[1]
    return Need(60 * tokens + 200 * slots, 4.0 * float(rows))
