from functools import partial

import numpy as np
import polars as pl
import pytest

import swaymap
from swaymap.influence.flow import Flow
from swaymap.influence.selection import select
from swaymap.model.corpus import Corpus
from swaymap.model.guide import Guide
from swaymap.model.options import Options
from swaymap.model.paper import PaperFit
from swaymap.model.texts import local_texts
from swaymap.network.build import build_network
from swaymap.sampler.paper import CHOICE_PRIOR, COIN_PRIOR, PROFILE_PRIOR
from swaymap.sampler.words import WORD_PRIOR
from tests.sampler.literal import Priors, literal_fit

TOPICS, SWEEPS = 4, 200


@pytest.fixture(scope="module", params=[0.05, 0.25])
def both(request):
    """Nearly every document has a link, so it hardly matters that only the literal chain counts the rest in λ."""
    network = swaymap.simulate(30, 500, TOPICS, words=50, influence=request.param, links=5, seed=1).network
    model = swaymap.fit(network, topics=TOPICS, sweeps=SWEEPS, model="paper", threads=1)
    priors = Priors(PROFILE_PRIOR, WORD_PRIOR, COIN_PRIOR, CHOICE_PRIOR)
    return model, literal_fit(network, model.document_words, TOPICS, SWEEPS, priors, seed=0)


def test_the_influenced_share_is_the_literal_chains(both):
    model, literal = both
    taken = model.ties.group_by("output").agg(pl.col("strength").sum())
    share = np.average(taken["strength"], weights=model.document_words.sum(1)[taken["output"]])
    assert share == pytest.approx(literal.influenced_share, abs=0.05)


def test_pair_strengths_are_the_literal_chains(both):
    model, literal = both
    strength = Flow(model, select(model)).strength.toarray()
    tied = (strength > 0) | (literal.strength > 0)
    assert np.corrcoef(strength[tied], literal.strength[tied])[0, 1] >= 0.9


def test_shares_are_those_of_equation_6(both):
    model, literal = both
    same_topic = np.corrcoef(model.topic_words, literal.topic_words)[:TOPICS, TOPICS:].argmax(1)
    share = np.stack([Flow(model, select(model, topic)).share.toarray() for topic in range(TOPICS)], axis=1)
    expected = literal.share[:, same_topic]
    assert np.corrcoef(share[expected > 0], expected[expected > 0])[0, 1] >= 0.9


@pytest.fixture(scope="module")
def chain(simulation):
    """A few sweeps with co-authors, authorless documents and words that have several senses."""
    documents = simulation.network.documents.with_columns(authors=pl.when(pl.row_index() % 9 > 0).then("authors"))
    corpus = Corpus.of(build_network(documents=documents, links=simulation.network.links))
    common = simulation.topic_words.group_by("topic", maintain_order=True).first()["word"].to_list()
    guide = Guide({"one": common[:3], "other": common[1:]})
    texts = local_texts(corpus.texts(), [], guide.terms())
    word_model = partial(guide.word_model, topics=5)
    chain = PaperFit(corpus, texts, word_model, Options("paper", threads=2)).chain
    for _ in range(3):
        chain.advance(2, observe=True)
    return chain


def test_counts_stay_those_of_the_tokens(chain):
    text, pieces, choices, words = chain.text, chain.pieces, chain.choices, chain.words
    word_counts, pair_counts, taken = np.zeros_like(words.counts), np.zeros_like(choices.counts), text.is_own == 0
    np.add.at(word_counts, (text.words, text.topics), 1)
    np.add.at(pair_counts, (pieces.slot_pair[choices.slot[taken]], text.topics[taken]), 1)
    np.testing.assert_array_equal(words.counts, word_counts)
    np.testing.assert_array_equal(choices.counts, pair_counts)
    np.testing.assert_array_equal(choices.totals, pair_counts.sum(1))
    piece = np.repeat(np.arange(len(pieces.profile)), np.diff(text.starts))[taken]
    np.testing.assert_array_equal(np.searchsorted(pieces.slot_starts, choices.slot[taken], "right") - 1, piece)


def test_senses_follow_their_tokens_through_regrouping(chain):
    text, words = chain.text, chain.words
    first, stop = words.layout.sense_starts[text.words], words.layout.sense_starts[text.words + 1]
    counts, has_senses = np.zeros_like(words.tables.sense_counts), stop > first
    np.add.at(counts, ((first + words.senses)[has_senses], text.topics[has_senses]), 1)
    assert counts.sum() > 1000
    np.testing.assert_array_equal(words.tables.sense_counts, counts)


@pytest.mark.parametrize("missing", ["text", "authors"])
@pytest.mark.parametrize("kept_every", [2, 1000])
def test_documents_may_lack_words_or_authors(missing, kept_every):
    network = swaymap.simulate(10, 100, 2).network
    documents = network.documents.with_columns(pl.when(pl.row_index() % kept_every == 0).then(missing).alias(missing))
    model = swaymap.fit(build_network(documents=documents, links=network.links), topics=2, sweeps=8, model="paper")
    assert model.ties["strength"].is_between(0, 1).all()
    assert model.ties["error"].is_finite().all()
    np.testing.assert_allclose(model.tie_topics.sum(1), model.ties["strength"], atol=1e-6)
    np.testing.assert_allclose(model.document_topics.sum(1), 1, rtol=1e-5)
