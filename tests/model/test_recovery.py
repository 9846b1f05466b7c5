"""Fits of planted networks. Each user is tied equally to real sources, look-alikes and strangers."""

from functools import cache

import numpy as np
import pytest

import swaymap
from benchmarks.planted import planted_figures
from swaymap.network.simulate_votes import simulate_votes

TOPICS = 6
NETWORKS = {
    "documents": lambda: swaymap.simulate(topics=TOPICS),
    "documents, no copying": lambda: swaymap.simulate(topics=TOPICS, copying=0),
    "documents, no influence": lambda: swaymap.simulate(topics=TOPICS, influence=0),
    "votes": lambda: simulate_votes(topics=TOPICS),
    "votes, no contagion": lambda: simulate_votes(topics=TOPICS, contagion=0),
}


@cache
def figures(name):
    simulation = NETWORKS[name]()
    return planted_figures(simulation, swaymap.fit(simulation.network, topics=TOPICS, threads=1))


@pytest.mark.parametrize("name", ["documents", "documents, no copying", "votes"])
def test_real_sources_rank_above_look_alikes_and_strangers(name):
    assert figures(name)["look_alikes"] >= 0.90
    assert figures(name)["strangers"] >= 0.95


def test_a_ties_strongest_topic_is_its_sources_field():
    assert figures("documents")["topic"] >= 0.90


@pytest.mark.parametrize("name", ["documents, no influence", "votes, no contagion"])
def test_likeness_alone_is_seldom_called_real(name):
    assert figures(name)["false_real"] <= 0.05


@pytest.mark.parametrize("name", ["documents", "votes"])
def test_intervals_hold_the_planted_strengths(name):
    assert 0.80 <= figures(name)["coverage"] <= 0.97


@pytest.mark.parametrize("kind", ["sway", "paper"])
@pytest.mark.parametrize("genre", ["documents", "votes"])
def test_the_seed_decides_the_fit_and_the_threads_do_not(simulation, genre, kind):
    network = simulation.network if genre == "documents" else simulate_votes(60, 100).network
    one, two, other = (
        swaymap.fit(network, topics=5, sweeps=24, model=kind, threads=threads, seed=seed)
        for threads, seed in ((1, 7), (2, 7), (1, 8))
    )
    assert one.ties.equals(two.ties)
    assert one.diagnostics == two.diagnostics
    np.testing.assert_array_equal(one.topic_words, two.topic_words)
    for table in ("document_topics", "tie_topics"):
        np.testing.assert_array_equal(getattr(one, table).toarray(), getattr(two, table).toarray())
    assert not one.ties.equals(other.ties)
