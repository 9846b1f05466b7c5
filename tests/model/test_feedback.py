import numpy as np
import polars as pl
import pytest

import swaymap
from swaymap import SwaymapError
from swaymap.model.feedback import read_feedback
from tests.model.fits import documents, links

NETWORK = swaymap.from_frames(documents(), links())


def test_marks_move_strengths(simulation, model):
    before = model.links()["strength"].to_numpy()
    random = np.random.default_rng(0)
    chosen = random.choice(len(before), 200, replace=False)
    marks = simulation.network.links[chosen].select("source", "target", label=pl.Series([True, False] * 100))
    fitted = swaymap.fit(simulation.network, topics=4, sweeps=80, threads=1, feedback=marks)
    ratio = fitted.links()["strength"].to_numpy() / before
    assert np.median(ratio[chosen[::2]]) > 1.5
    assert np.median(ratio[chosen[1::2]]) < 0.2
    assert np.median(np.delete(ratio, chosen)) == pytest.approx(1, abs=0.2)
    assert fitted.settings["marked_links"] == 200
    assert fitted.network.links.equals(simulation.network.links)


@pytest.mark.parametrize(
    "text",
    [
        "source,target,label\nd3,d0,1\nd4,d1,0\n",
        "Source;Target;Influential\nd3;d0; Yes\nd4;d1;NO\nd3;d0;y\n",
        "citing\tcited\tfeedback\nd3\td0\tTRUE\n\nd4\td1\t-1\n",
    ],
)
def test_usual_spellings(text, tmp_path):
    (path := tmp_path / "marks.csv").write_text(text)
    assert sorted(read_feedback(NETWORK, path).rows()) == [(3, 0, True), (4, 1, False)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("d3,d0,yes\nd4,d1,maybe", "row 3.*'maybe' is neither"),
        ("d3,d0,yes\nd3,d0,no", "row 3.*differs"),
        ("d0,d3,yes", "no row names a link"),
        ("d3,d0,", "marks no link"),
    ],
)
def test_mistakes_are_named(rows, message, tmp_path):
    (path := tmp_path / "marks.csv").write_text(f"source,target,label\n{rows}\n")
    with pytest.raises(SwaymapError, match=message):
        read_feedback(NETWORK, path)


@pytest.mark.parametrize(
    ("row", "message"), [(("d9", "d0", "no"), "names no link"), (("d4", "d1", None), "has no mark")]
)
def test_rows_that_are_left_out_are_counted(row, message):
    marks = pl.DataFrame([("d3", "d0", "yes"), row], ["source", "target", "label"], orient="row")
    with pytest.warns(UserWarning, match=f"1 row that {message}.*row 2"):
        assert len(read_feedback(NETWORK, marks)) == 1
