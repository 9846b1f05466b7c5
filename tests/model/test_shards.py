"""The cluster's arithmetic, on workers that live in this process."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import swaymap
from swaymap.influence.concepts import find_concept
from swaymap.model.cluster.changes import Changes
from swaymap.model.cluster.texts import cluster_texts
from swaymap.model.corpus import Corpus
from swaymap.model.guide import Guide
from swaymap.model.options import Options
from swaymap.model.sway import SwayFit
from swaymap.model.texts import Texts
from swaymap.readers.scan import beside
from swaymap.readers.write import write_tables
from swaymap.sampler.words import PlainWords
from tests.knowledge.planted import FIELDS, TREE, planted
from tests.model.fits import InterruptError, assert_sound, documents, interrupt_at, saved_bytes, small_network
from tests.model.near import NearWorkers, use_near_workers, use_small_parts
from tests.model.test_fit import ODD


def texts_on(near, network, folder=None):
    return cluster_texts(near, beside(network, folder), Corpus.of(network).is_original, (), ())


def chain_of(corpus, texts):
    return SwayFit(corpus, texts, PlainWords(len(texts.vocabulary), 3), Options()).chain


@pytest.fixture
def spread(monkeypatch):
    use_small_parts(monkeypatch, 3000)
    network = small_network()
    titled = network.documents.with_columns(title=pl.col("text").str.head(30).shift())
    corpus, near = Corpus.of(replace(network, documents=titled)), NearWorkers(3)
    texts = texts_on(near, corpus.network)
    return corpus, texts, chain_of(corpus, texts), [part.shard for part in near.parts]


def test_shards_give_each_document_the_mixtures_that_one_machine_does(spread):
    corpus, texts, chain, shards = spread
    whole = chain_of(corpus, Texts(texts.vocabulary, texts.vocabulary.encode(corpus.texts())))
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


def test_summed_changes_keep_the_counts_of_a_trees_senses():
    network, guide, near = planted(0)[0], Guide(TREE), NearWorkers(3)
    corpus = Corpus.of(network)
    texts = cluster_texts(near, beside(network, None), corpus.is_original, (), guide.terms())
    with pytest.warns(UserWarning, match="never occur"):
        words = guide.word_model(texts, 4)
    SwayFit(corpus, texts, words, Options()).chain.advance(3, observe=False)
    recount = np.zeros_like(words.tables.sense_counts)
    for part in near.parts:
        state, starts = part.shard.state, words.layout.sense_starts
        has_senses = np.diff(starts)[state.words] > 0
        np.add.at(recount, ((starts[state.words] + part.words.senses)[has_senses], state.topics[has_senses]), 1)
    assert recount.any()
    np.testing.assert_array_equal(words.tables.sense_counts, recount)
    np.testing.assert_array_equal(words.totals, words.counts.sum(0))
    np.testing.assert_array_equal(texts.word_uses(), words.counts.sum(1))


@pytest.mark.filterwarnings("ignore:.*never occur")
def test_a_tree_tells_meanings_apart_on_shards_and_resumes_there(monkeypatch, tmp_path):
    use_near_workers(monkeypatch, 3)
    network, fields = planted(0)
    options = {"topics": 4, "sweeps": 120, "knowledge": TREE, "cluster": "near"}
    unbroken, path = swaymap.fit(network, **options), tmp_path / "checkpoint"
    uses = np.stack([find_concept(unbroken, f"field{field}").uses for field in range(FIELDS)], 1)
    assert (uses.argmax(1) == fields)[network.documents["text"].str.contains("jaguar|python").to_numpy()].mean() > 0.9
    with pytest.raises(InterruptError):
        swaymap.fit(network, checkpoint=path, checkpoint_every=0, progress=interrupt_at(80), **options)
    with pytest.warns(UserWarning, match="Resuming"):
        resumed = swaymap.fit(network, checkpoint=path, **options)
    assert saved_bytes(resumed, tmp_path) == saved_bytes(unbroken, tmp_path)


def test_shards_are_even_and_have_streams_of_their_own(spread):
    _, texts, chain, shards = spread
    assert not len(texts.tokens.words)
    assert [len(shard.state.words) / chain.tokens for shard in shards] == pytest.approx([1 / 3] * 3, abs=0.03)
    assert np.mean(shards[0].state.topics[:1000] == shards[1].state.topics[:1000]) < 0.45


@pytest.mark.parametrize("amount", [0, 127, 128, -128, 40_000])
def test_narrow_types_lose_no_change(amount):
    tally, words = PlainWords(20, 3), PlainWords(20, 3)
    tally.counts[19, 2] = amount
    Changes.take(tally).add_to(words)
    assert words.counts[19, 2] == words.totals[2] == words.counts.sum() == amount
    assert not len(Changes.of(tally.counts).cells)


@pytest.mark.parametrize("name", ODD)
def test_odd_networks_on_several_shards(name, monkeypatch):
    use_near_workers(monkeypatch, 5)
    assert_sound(swaymap.fit(swaymap.from_frames(**ODD[name]), topics=3, sweeps=16, cluster="near"))


@pytest.mark.parametrize(("stored", "is_sent"), [("the same", False), ("others", True), ("none", True)])
def test_workers_read_stored_texts_only_if_they_are_the_same(stored, is_sent, tmp_path):
    network = swaymap.from_frames(**ODD["retweet cycles"])
    if stored != "none":
        other = replace(network, documents=network.documents.with_columns(pl.col("text").reverse()))
        write_tables(network if stored == "the same" else other, tmp_path)
    near, texts = NearWorkers(2), Corpus.of(network).texts()
    found = texts_on(near, network, tmp_path)
    assert ("add_texts" in near.methods) == is_sent
    assert (found.gathered() != found.vocabulary.count(texts)).nnz == 0


def test_a_users_own_tokens_reach_the_workers():
    network = swaymap.from_frames(documents(tokens=[["il-6", "tnf-alpha"]] * 12))
    assert set(texts_on(NearWorkers(2), network).vocabulary.words) <= {"il-6", "tnf-alpha", "il-6 tnf-alpha"}


def test_rows_of_the_word_counts_come_in_the_order_asked(spread):
    corpus, texts, *_ = spread
    rows = np.random.default_rng(0).permutation(240)[:50]
    assert (texts.bags(rows) != texts.vocabulary.count(corpus.texts())[rows]).nnz == 0
