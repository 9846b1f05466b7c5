"""The cluster's arithmetic, on workers that live in this process."""

import pickle
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import swaymap
from swaymap.model.cluster import workers
from swaymap.model.cluster.changes import Changes, Tally
from swaymap.model.cluster.part import Part
from swaymap.model.cluster.texts import cluster_texts
from swaymap.model.corpus import Corpus
from swaymap.model.options import Options
from swaymap.model.sway import SwayFit
from swaymap.model.texts import Texts
from swaymap.readers.write import write_tables
from swaymap.sampler.words import PlainWords
from tests.model.fits import assert_sound, documents, small_network
from tests.model.test_fit import ODD


class NearWorkers(workers.Workers):
    def __init__(self, shards):
        self.shards, self.methods = shards, set()

    def open(self, count):
        self.addresses = self.parts = [Part(number, 1) for number in range(count)]

    def _call(self, method, messages):
        self.methods.add(method)
        calls = zip(self.parts, messages, strict=True)
        return [pickle.loads(pickle.dumps(getattr(part, method)(*pickle.loads(sent)))) for part, sent in calls]


def chain_of(corpus, texts):
    return SwayFit(corpus, texts, PlainWords(len(texts.vocabulary), 3), Options()).chain


@pytest.fixture
def spread():
    corpus, near = Corpus.of(small_network()), NearWorkers(3)
    texts = cluster_texts(near, corpus.texts(), (), None)
    return corpus, texts, chain_of(corpus, texts), [part.shard for part in near.parts]


def test_shards_give_each_document_the_mixtures_that_one_machine_does(spread):
    corpus, texts, chain, shards = spread
    whole = chain_of(corpus, Texts(texts.vocabulary, texts.vocabulary.encode(corpus.texts()), texts.document_words))
    whole.shard.state.topics[:] = np.concatenate([shard.state.topics for shard in shards])
    chain._refresh()
    whole._refresh()
    for view in (lambda m: m.habit, lambda m: m.borrowed[m.borrowed_row], lambda m: m.repeated):
        joined = np.concatenate([view(shard.mixtures) for shard in shards])
        np.testing.assert_allclose(joined, view(whole.shard.mixtures), rtol=1e-4, atol=1e-7)


def test_summed_changes_keep_the_counts_of_the_tokens(spread):
    _, texts, chain, shards = spread
    chain.advance(3, observe=False)
    recount = PlainWords(len(texts.vocabulary), 3)
    for shard in shards:
        recount.start(shard.state.words, shard.state.topics, 0)
    np.testing.assert_array_equal(chain.words.counts, recount.counts)
    np.testing.assert_array_equal(chain.words.totals, recount.totals)


def test_shards_are_even_and_have_streams_of_their_own(spread):
    _, texts, chain, shards = spread
    assert not len(texts.tokens.words)
    assert [len(shard.state.words) / chain.tokens for shard in shards] == pytest.approx([1 / 3] * 3, abs=0.03)
    assert np.mean(shards[0].state.topics[:1000] == shards[1].state.topics[:1000]) < 0.45


@pytest.mark.parametrize("amount", [0, 127, 128, -128, 40_000])
def test_narrow_types_lose_no_change(amount):
    tally, words = Tally(20, 3), PlainWords(20, 3)
    tally.counts[19, 2] = amount
    tally.take().add_to(words)
    assert words.counts[19, 2] == words.totals[2] == words.counts.sum() == amount
    assert not len(Changes.of(tally.counts).cells)


@pytest.mark.parametrize("name", ODD)
def test_odd_networks_on_several_shards(name, monkeypatch):
    monkeypatch.setattr(workers, "connect", lambda *_: nullcontext(NearWorkers(5)))
    assert_sound(swaymap.fit(swaymap.from_frames(**ODD[name]), topics=3, sweeps=16, cluster="near"))


@pytest.mark.parametrize(("stored", "is_sent"), [("the same", False), ("others", True), ("none", True)])
def test_workers_read_stored_texts_only_if_they_are_the_same(stored, is_sent, tmp_path):
    network = swaymap.from_frames(**ODD["retweet cycles"])
    if stored != "none":
        other = replace(network, documents=network.documents.with_columns(pl.col("text").reverse()))
        write_tables(network if stored == "the same" else other, tmp_path)
    near, texts = NearWorkers(2), Corpus.of(network).texts()
    found = cluster_texts(near, texts, (), tmp_path)
    assert ("add_documents" in near.methods) == is_sent
    assert (found.document_words != found.vocabulary.count(texts)).nnz == 0


def test_a_users_own_tokens_reach_the_workers():
    texts = documents().select("text", tokens=pl.lit(["il-6", "tnf-alpha"]))
    assert set(cluster_texts(NearWorkers(2), texts, (), None).vocabulary.words) <= {
        "il-6",
        "tnf-alpha",
        "il-6 tnf-alpha",
    }
