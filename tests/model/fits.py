"""Small networks and comparisons for the tests of fitting."""

from dataclasses import replace

import numpy as np
import polars as pl

import swaymap

TEXTS = ["galaxy star orbit telescope comet", "flour butter oven sugar recipe", "violin melody chord tempo rhythm"]


def documents(count=12, **columns):
    plain = {
        "id": [f"d{row}" for row in range(count)],
        "text": [TEXTS[row % 3] for row in range(count)],
        "authors": [[f"u{row % 4}"] for row in range(count)],
        "time": [f"2020-01-{row + 1:02}" for row in range(count)],
    }
    return pl.DataFrame({name: values for name, values in (plain | columns).items() if values is not None})


def links(*pairs):
    pairs = pairs or [(row, row - 3) for row in range(3, 12)]
    return pl.DataFrame({"source": [f"d{a}" for a, _ in pairs], "target": [f"d{b}" for _, b in pairs]})


def small_network(**options):
    """Has links, mentions and co-authors, so that every part of a chain's state matters."""
    network = swaymap.simulate(users=20, documents=240, topics=3, words=30, coauthorship=0.3, **options).network
    named = {"document": network.documents["id"][::12], "user": network.users["user"], "kind": "mention"}
    return replace(network, mentions=pl.DataFrame(named))


def saved_bytes(model, folder):
    model.save(path := folder / "compared.sway")
    return path.read_bytes()


class InterruptError(Exception):
    pass


def interrupt_at(sweep):
    def progress(label, done, total):
        if label == "Sampling" and done >= sweep:
            raise InterruptError

    return progress


def assert_sound(model):
    """What `Fitted` promises of any fit."""
    strength = model.ties["strength"].to_numpy()
    assert (strength >= 0).all()
    assert np.isfinite(model.ties["error"].to_numpy()).all()
    assert (np.bincount(model.ties["output"].to_numpy(), strength) <= 1.001).all()
    np.testing.assert_allclose(model.tie_topics.sum(1), strength, atol=1e-4)
    np.testing.assert_allclose(model.document_topics.sum(1), 1, atol=1e-4)
    assert (np.diff(model.topic_words.sum(1)) <= 1e-2).all()
    assert np.isfinite(model.diagnostics["trace"]["log_likelihood"]).all()
    if model.settings["model"] == "sway":
        np.testing.assert_allclose(model.topic_words.sum(0), model.document_words.sum(0), rtol=1e-4)
