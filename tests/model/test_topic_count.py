import pytest

import swaymap
from swaymap.model import topic_count
from swaymap.model.texts import local_texts
from swaymap.model.topic_count import LADDER, MOST_PILOTS, choose_topics
from tests.model.fits import documents, small_network


def choose(network, sweeps=None):
    return choose_topics(local_texts(network.documents, (), ()), sweeps, 1, lambda *_: None)


@pytest.mark.parametrize("planted", [3, 6, 20])
def test_finds_about_the_planted_number(planted):
    count = choose(swaymap.simulate(users=100, documents=1000, topics=planted, words=50).network)
    assert planted <= count.topics <= 1.6 * planted
    assert max(zip(count.ladder["score"], count.ladder["topics"], strict=True))[1] == count.topics


@pytest.mark.parametrize("sweeps", [1, 3, 50, 200])
def test_pilots_count_towards_the_sweeps(simulation, sweeps, monkeypatch):
    drawn, pilot = [], topic_count._pilot
    monkeypatch.setattr(topic_count, "_pilot", lambda *given: drawn.append(len(given[0].words)) or pilot(*given))
    fitted = swaymap.fit(simulation.network, sweeps=sweeps, threads=1)
    passes = topic_count.PILOT_SWEEPS * sum(drawn) / fitted.document_words.sum()
    assert passes <= sweeps / 3
    assert sweeps - 1 < passes + fitted.diagnostics["trace"]["sweep"][-1] <= sweeps == fitted.diagnostics["sweeps"]
    assert bool(drawn) == (sweeps >= 50)


def test_the_cost_is_bounded_even_if_more_is_always_better(simulation, monkeypatch):
    monkeypatch.setattr(topic_count, "_pilot", lambda tokens, topics, team: float(topics))
    count = choose(simulation.network)
    assert count.topics == max(size for size in LADDER if size**2 <= len(simulation.network.documents))
    assert len(count.ladder["topics"]) <= MOST_PILOTS


@pytest.mark.parametrize("texts", [["galaxy"], ["galaxy star", "", "oven flour"], ["galaxy star oven " * 30_000]])
def test_tiny_corpora_get_few_topics(texts):
    assert choose(swaymap.from_frames(documents(len(texts), text=texts))).topics <= 3


def test_headings_leave_room_for_free_topics():
    network = small_network()
    words = local_texts(network.documents, (), ()).vocabulary.words[:9]
    fitted = swaymap.fit(network, sweeps=8, threads=1, knowledge={f"About {word}": [word] for word in words})
    assert (fitted.topic_count, len(fitted.topic_names)) == (11, 9)
