"""Plain LDA on swaymap's sampler and on tomotopy's behind one interface, and one judge for both."""

import warnings
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from swaymap.model.corpus import Corpus
from swaymap.network.network import Network
from swaymap.sampler.chain import Shortcuts
from swaymap.sampler.infer import infer_topics, word_probabilities
from swaymap.sampler.randomness import stream_key
from swaymap.sampler.team import Team
from swaymap.sampler.tokens import TokenSampler
from swaymap.sampler.words import WORD_PRIOR, PlainWords
from swaymap.text.tokenize import tokenize
from swaymap.text.vocabulary import Tokens

TOPIC_PRIOR = 0.1
HELD_OUT_EVERY = 10


class OurLda:
    name = "swaymap"

    def __init__(self, tokens: Tokens, vocabulary_size: int, topics: int, threads: int, seed: int = 0) -> None:
        no_sources = np.zeros(len(tokens.starts) - 1, bool)
        self.sampler = TokenSampler(tokens, no_sources, topics, stream_key(seed), Team(threads))
        self.sampler.mixtures.habit[:, :topics] = TOPIC_PRIOR
        self.words = PlainWords(vocabulary_size, topics)
        self.words.start(self.sampler.state.words, self.sampler.state.topics, stream_key(seed))
        self.seed, self.sweeps, self.rounds = seed, 0, Shortcuts().rounds(len(tokens.words))

    def train(self, sweeps: int) -> None:
        for _ in range(sweeps):
            self.sweeps += 1
            key = stream_key(self.seed, self.sweeps)
            for turn in range(self.rounds):
                self.words.apply(self.sampler.draw_round(turn, self.rounds, self.words, key, False))

    def topic_words(self) -> np.ndarray:
        return self.words.counts[:, : self.words.topics].T


class TomotopyLda:
    name = "tomotopy"

    def __init__(self, tokens: Tokens, vocabulary_size: int, topics: int, threads: int, seed: int = 0) -> None:
        import tomotopy

        warnings.filterwarnings("ignore", "The training result may differ")
        self.model = tomotopy.LDAModel(k=topics, alpha=TOPIC_PRIOR, eta=WORD_PRIOR, seed=seed)
        self.model.optim_interval = 0
        spellings = np.array([str(word) for word in range(vocabulary_size)], object)[tokens.words]
        for begin, end in pairwise(tokens.starts):
            if begin < end:
                self.model.add_doc(spellings[begin:end].tolist())
        self.model.train(0, workers=threads)
        self.threads, self.vocabulary_size = threads, vocabulary_size
        self.columns = np.array([int(word) for word in self.model.used_vocabs])

    def train(self, sweeps: int) -> None:
        self.model.train(sweeps, workers=self.threads)

    def topic_words(self) -> np.ndarray:
        counts = np.zeros((self.model.k, self.vocabulary_size), np.float32)
        for topic, row in enumerate(counts):
            row[self.columns] = np.round(self.model.get_topic_word_dist(topic, normalize=False) - WORD_PRIOR)
        return counts


class HeldOut(NamedTuple):
    """Document completion: the first half of each unseen document gives its topic mix, and the second is scored."""

    shown: Tokens
    hidden: Tokens

    @classmethod
    def of(cls, tokens: Tokens) -> "HeldOut":
        lengths = np.diff(tokens.starts)
        is_shown = np.arange(len(tokens.words)) < np.repeat(tokens.starts[:-1] + lengths // 2, lengths)
        return cls(keep_tokens(tokens, is_shown), keep_tokens(tokens, ~is_shown))

    def perplexity(self, topic_words: np.ndarray) -> float:
        mixes = np.repeat(infer_topics(topic_words, self.shown), np.diff(self.hidden.starts), axis=0)
        chances = np.einsum("tk,tk->t", mixes, word_probabilities(topic_words.T)[self.hidden.words])
        return float(np.exp(-np.log(chances).mean(dtype=np.float64)))


def keep_tokens(tokens: Tokens, kept: np.ndarray) -> Tokens:
    return Tokens(tokens.words[kept], np.searchsorted(np.flatnonzero(kept), tokens.starts))


def is_held_out(documents: int) -> np.ndarray:
    return np.arange(documents) % HELD_OUT_EVERY == 0


def corpus_tokens(network: Network) -> tuple[Tokens, int]:
    """The tokens that a fit would sample, and the size of their vocabulary."""
    vocabulary, tokens = tokenize(Corpus.of(network).texts())
    return tokens, len(vocabulary)


def split_tokens(tokens: Tokens) -> tuple[Tokens, HeldOut]:
    held = np.repeat(is_held_out(len(tokens.starts) - 1), np.diff(tokens.starts))
    return keep_tokens(tokens, ~held), HeldOut.of(keep_tokens(tokens, held))


def split_documents(documents: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    held = is_held_out(len(documents))
    return documents.filter(~held), documents.filter(held)
