"""The topics of documents to be tagged, from their words, their authors and those authors' neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.entities.hashing import combine
from swaymap.entities.spelling import Features, Spelling
from swaymap.influence.fitted import Fitted
from swaymap.network.network import Network, rows_of
from swaymap.sampler.vectors import kernel
from swaymap.sampler.words import WORD_PRIOR
from swaymap.text.vocabulary import Vocabulary

_PASSES = 10
_FLAT_WEIGHT = 1.0  # in tokens, as is the next
_AUTHOR_WEIGHT = 3.0


@dataclass(frozen=True, eq=False)
class Topics:
    """What a tagger keeps of a fit. `interests` are the `users`' token counts by topic."""

    vocabulary: Vocabulary
    topic_words: np.ndarray
    users: pl.Series
    interests: np.ndarray

    @classmethod
    def of(cls, fitted: Fitted) -> "Topics":
        lengths = sp.diags_array(fitted.document_words.sum(1).astype(np.float32))
        interests = (fitted.network.authorship.T @ lengths @ fitted.document_topics).toarray()
        return cls(fitted.vocabulary, fitted.topic_words, fitted.network.users["user"], interests.astype(np.float32))

    @cached_property
    def word_chances(self) -> np.ndarray:
        """Words by topics."""
        smoothed = self.topic_words + WORD_PRIOR
        return np.ascontiguousarray((smoothed / smoothed.sum(1, keepdims=True)).T, np.float32)

    def infer(self, network: Network, social: float | None) -> np.ndarray:
        """Documents by topics. `social` weighs neighbours against a document's authors; None leaves out both."""
        counts, topics = self.vocabulary.count(network.documents), len(self.topic_words)
        priors = np.full((counts.shape[0], topics), _FLAT_WEIGHT / topics, np.float32)
        found = _fold_in(counts.indptr, counts.indices, counts.data, self.word_chances, priors)
        if social is not None and len(network.users):
            remembered = np.vstack([self.interests, np.zeros((1, topics), np.float32)])
            own = network.authorship.T @ found + remembered[rows_of(network.users["user"], self.users)]
            own /= own.sum(1, keepdims=True) + _AUTHOR_WEIGHT
            priors += _AUTHOR_WEIGHT * (network.authorship @ (own + social * _neighbours_mean(network, own)))
            found = _fold_in(counts.indptr, counts.indices, counts.data, self.word_chances, priors)
        found += priors
        return found / found.sum(1, keepdims=True)

    def features(self, spelling: Spelling, mixes: np.ndarray) -> Features:
        main = (mixes.argmax(1) + 1).astype(np.uint64)[spelling.documents]
        yield "topic, case", combine(main, spelling.case)
        of_word = np.append(self.word_chances.argmax(1) + 1, 0).astype(np.uint64)
        of_word = of_word[self.vocabulary.find(spelling.bare)][spelling.forms.numbers]
        yield "word topic, case", combine(of_word, spelling.case)


def _neighbours_mean(network: Network, values: np.ndarray) -> np.ndarray:
    """For each user, the mean over everyone tied to them either way. Ties pass through documents, never user pairs."""
    authorship, mentions, follows = network.authorship, network.mentions, network.follows
    documents, users = authorship.shape
    ends = sp.vstack([authorship, sp.eye_array(users, dtype=np.float32, format="csr")], "csr")
    source, target = network.link_rows
    here = np.concatenate(
        [source, network.document_rows(mentions["document"]), documents + network.user_rows(follows["user"])]
    )
    there = np.concatenate([target, documents + network.user_rows(pl.concat([mentions["user"], follows["friend"]]))])
    ties = sp.csr_array((np.ones(len(here), np.float32), (here, there)), shape=(documents + users,) * 2)
    sums = ends.T @ ((ties + ties.T) @ (ends @ values))
    return sums / np.maximum(sums.sum(1, keepdims=True), 1)


@kernel
def _fold_in(
    starts: np.ndarray, words: np.ndarray, counts: np.ndarray, chances: np.ndarray, priors: np.ndarray
) -> np.ndarray:
    """Each document's expected tokens by topic, by EM with the topics held fixed."""
    found = np.zeros_like(priors)
    for document in range(len(priors)):
        for _ in range(_PASSES):
            mix = found[document] + priors[document]
            found[document] = 0
            for entry in range(starts[document], starts[document + 1]):
                row, total = chances[words[entry]], np.float32(0)
                for topic in range(len(mix)):
                    total += row[topic] * mix[topic]
                for topic in range(len(mix)):
                    found[document, topic] += row[topic] * mix[topic] * (counts[entry] / total)
    return found
