"""Small inputs for the sampler, and a test of drawn frequencies."""

import numpy as np
from scipy.stats import chi2

from swaymap.sampler.words import PlainWords
from swaymap.text.vocabulary import Tokens


def as_tokens(documents):
    words = np.array([word for document in documents for word in document], np.int32)
    return Tokens(words, np.cumsum([0, *map(len, documents)]))


def random_documents(rng, count, longest, vocabulary_size):
    """Some are empty, and most use a word twice."""
    return [rng.integers(vocabulary_size, size=length).tolist() for length in rng.integers(longest + 1, size=count)]


def fixed_words(word_topics):
    """A word model with these counts. It stays fixed as long as no moves are applied."""
    vocabulary_size, topics = word_topics.shape
    words = PlainWords(vocabulary_size, topics)
    words.counts[:, :topics], words.totals[:topics] = word_topics, word_topics.sum(0)
    return words


def assert_frequencies(observed, expected):
    """Pearson's test at the 0.01% level, with the rare cells pooled. It is conservative for unequal trials."""
    observed, expected = np.ravel(observed), np.ravel(expected)
    assert observed[expected == 0].sum() == 0
    rare = expected < 5
    observed, expected = (np.append(cells[~rare], cells[rare].sum()) for cells in (observed, expected))
    statistic = ((observed - expected) ** 2 / np.maximum(expected, 1)).sum()
    assert statistic < chi2.isf(1e-4, len(expected) - 1)
