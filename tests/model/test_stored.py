"""`format-1.sway` was written by the first release, from a small simulation. It must never be regenerated."""

from pathlib import Path

import polars as pl
import pytest

import swaymap

STORED = Path(__file__).with_name("format-1.sway")
LEADER = "u01"


def test_a_model_of_format_1_opens_whole():
    model = swaymap.load(STORED)
    assert (len(model.network.documents), len(model.network.users), len(model.links())) == (120, 15, 188)
    assert model.topics()["label"][0] == "Renamed"
    leader = model.rank(top=1).row(0, named=True)
    assert (leader["user"], leader["direct"]) == (LEADER, pytest.approx(2.5592, rel=1e-3))
    assert model.vocabulary.count(model.network.documents).sum() == model.document_words.sum()
    with pytest.warns(UserWarning, match="fixed blend"):
        assert len(model.predict(pl.DataFrame({"id": ["new"], "text": ["galaxy"], "authors": [[LEADER]]}), "sources"))
