"""Topic mixes for documents that a fit has not seen."""

import numpy as np

from swaymap.sampler.vectors import kernel
from swaymap.sampler.words import WORD_PRIOR
from swaymap.text.vocabulary import Tokens

_PASSES = 20


def word_probabilities(word_topics: np.ndarray) -> np.ndarray:
    """Each word's probability in each topic, from words-by-topics counts."""
    smoothed = np.ascontiguousarray(word_topics, np.float32) + np.float32(WORD_PRIOR)
    return smoothed / smoothed.sum(0, dtype=np.float64).astype(np.float32)


def infer_topics(topic_words: np.ndarray, tokens: Tokens, concentration: float = 2.0) -> np.ndarray:
    """Documents by topics, rows summing to 1. Nothing is random, and no document affects another.

    The prior is the topics' sizes, weighing as much as `concentration` tokens.
    """
    sizes = topic_words.sum(1) + 1.0
    prior = (concentration * sizes / sizes.sum()).astype(np.float32)
    mixes = np.empty((len(tokens.starts) - 1, len(prior)), np.float32)
    _fit_mixes(tokens.starts, tokens.words.view(np.uint32), word_probabilities(topic_words.T), prior, mixes)
    return mixes


@kernel
def _fit_mixes(
    starts: np.ndarray, words: np.ndarray, word_topics: np.ndarray, prior: np.ndarray, mixes: np.ndarray
) -> None:
    """Expectation-maximisation for each document's mix."""
    topics = len(prior)
    gain, prior_mass = np.empty(topics, np.float32), np.float32(0)
    for topic in range(topics):
        prior_mass += prior[topic]
    for document in range(len(mixes)):
        mix, length = mixes[document], starts[document + 1] - starts[document]
        for topic in range(topics):
            mix[topic] = 1 / topics
        for _ in range(_PASSES):
            for topic in range(topics):
                gain[topic] = 0
            for word in words[starts[document] : starts[document + 1]]:
                chance = np.float32(0)
                for topic in range(topics):
                    chance += mix[topic] * word_topics[word, topic]
                for topic in range(topics):
                    gain[topic] += word_topics[word, topic] / chance
            for topic in range(topics):
                mix[topic] = (mix[topic] * gain[topic] + prior[topic]) / (length + prior_mass)
