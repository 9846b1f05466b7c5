import numpy as np
import polars as pl
import pytest

import swaymap
from swaymap import SwaymapError
from tests.model.fits import TEXTS, assert_sound, documents, links, saved_bytes, small_network

MODELS = ["sway", "paper"]
VOTES = pl.DataFrame(
    {
        "user": ["u0", "u1", "u0", "u1"],
        "document": ["d0", "d0", "d1", "d1"],
        "time": ["2021-01-01", "2021-01-02", "2021-01-03", "2021-01-04"],
    }
)
ODD = {
    "no authors": {"documents": documents(authors=[[]] * 12).cast({"authors": pl.List(pl.String)}), "links": links()},
    "no dates": {"documents": documents(time=None), "links": links()},
    "some empty texts": {"documents": documents(text=["", "", TEXTS[0], TEXTS[1]] * 3), "links": links()},
    "only unlinked texts": {"documents": documents(text=["", ""] + TEXTS[:2] * 5), "links": links((1, 0))},
    "no ties": {"documents": documents()},
    "one document": {"documents": documents(1)},
    "one word": {"documents": documents(2, text=["galaxy", "galaxy"]), "links": links((1, 0))},
    "only mentions": {
        "documents": documents(),
        "mentions": pl.DataFrame({"document": ["d1", "d2"], "user": ["u0", "x"]}),
    },
    "only votes": {
        "documents": documents(authors=[[]] * 12).cast({"authors": pl.List(pl.String)}),
        "actions": VOTES,
        "follows": pl.DataFrame({"user": ["u1"], "friend": ["u0"]}),
    },
    "only follows": {"documents": documents(), "follows": pl.DataFrame({"user": ["u1"], "friend": ["u0"]})},
    "retweet cycles": {
        "documents": documents(kind=["retweet"] * 6 + ["post"] * 6),
        "links": links((0, 1), (1, 0), (2, 3), (3, 4), (4, 2), (5, 6), (7, 0)),
    },
    "links of weight 0": {"documents": documents(), "links": links().with_columns(weight=0.0)},
    "3,000 authors": {
        "documents": documents(authors=[[f"a{n}" for n in range(3000)]] * 4 + [["u0"]] * 8),
        "links": links(),
    },
}


@pytest.fixture(scope="module")
def network():
    return small_network()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("name", ODD)
def test_odd_networks_give_sound_models(name, model, tmp_path):
    fitted = swaymap.fit(swaymap.from_frames(**ODD[name]), topics=3, sweeps=20, threads=1, model=model)
    assert_sound(fitted)
    fitted.save(tmp_path / "odd.sway")
    assert swaymap.load(tmp_path / "odd.sway").ties.equals(fitted.ties)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("topics", "sweeps"), [(1, 20), (3, 1), (3, 2), (3, 7), (None, 1)])
def test_the_least_topics_and_sweeps(network, model, topics, sweeps):
    fitted = swaymap.fit(network, topics=topics, sweeps=sweeps, threads=1, model=model)
    assert_sound(fitted)
    assert fitted.diagnostics["trace"]["sweep"][-1] == fitted.settings["sweeps"] == sweeps
    assert not fitted.diagnostics["converged"]


@pytest.mark.parametrize("model", MODELS)
def test_threads_change_no_byte_and_the_seed_does(network, model, tmp_path):
    one, two, other = (
        swaymap.fit(network, topics=3, sweeps=24, model=model, threads=threads, seed=seed)
        for threads, seed in ((1, 0), (2, 0), (1, 1))
    )
    assert saved_bytes(one, tmp_path) == saved_bytes(two, tmp_path)
    assert not one.ties.equals(other.ties)


def test_a_default_fit_converges_and_reports_progress(network):
    calls = []
    fitted = swaymap.fit(network, threads=1, progress=lambda *call: calls.append(call))
    diagnostics = fitted.diagnostics
    assert diagnostics["converged"]
    assert diagnostics["burn_in"] < diagnostics["trace"]["sweep"][-1]
    assert diagnostics["sweeps"] == diagnostics["pilot_sweeps"] + diagnostics["trace"]["sweep"][-1]
    done = [done for label, done, _ in calls if label == "Sampling"]
    assert done == sorted(done)
    assert calls[-1][1] == calls[-1][2]


def test_stop_words_and_social_smoothing_act_and_are_recorded(network):
    plain = swaymap.fit(network, topics=3, sweeps=20, threads=1)
    word = plain.vocabulary.words[0]
    without = swaymap.fit(network, topics=3, sweeps=20, threads=1, stop_words=iter([word]))
    social = swaymap.fit(network, topics=3, sweeps=20, threads=1, social=0.5)
    assert word not in without.vocabulary.words
    assert not np.array_equal(social.topic_words, plain.topic_words)
    assert plain.settings == {"model": "sway", "topics": 3, "sweeps": 20, "seed": 0}
    assert (without.settings["stop_words"], social.settings["social"]) == ([word], 0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": 0}, "topics must be"),
        ({"topics": 2.5}, "topics must be"),
        ({"sweeps": -1}, "sweeps must be"),
        ({"threads": 0}, "threads must be"),
        ({"seed": None}, "seed must be"),
        ({"social": float("nan")}, "social must be"),
        ({"model": "lda"}, "model must be"),
        ({"model": "paper", "social": 1}, "default model"),
        ({"model": "paper", "feedback": "marks.csv"}, "default model"),
        ({"model": "paper", "cluster": "local"}, "default model"),
    ],
)
def test_bad_options_are_named(network, options, message):
    with pytest.raises(SwaymapError, match=message):
        swaymap.fit(network, **options)


def test_there_must_be_a_network_with_words():
    with pytest.raises(SwaymapError, match="takes a Network"):
        swaymap.fit("corpus/")
    with pytest.raises(SwaymapError, match="no words"):
        swaymap.fit(swaymap.from_frames(documents(text=["", "the of"] * 6), links()))
