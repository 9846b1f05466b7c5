import signal
import time
import zipfile

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import swaymap
from swaymap import SwaymapError
from swaymap.archive import TableInParts, read_archive, write_archive
from tests.influence.handmade import random_model


@pytest.fixture
def saved(tmp_path):
    model = random_model(0)
    model.rename(1, "Networks")
    model.extras["ranker"] = pl.DataFrame({"weights": [[1.0, 2.0]]})
    model.save(tmp_path / "model.sway")
    return model, tmp_path / "model.sway"


def test_a_loaded_model_gives_the_same_answers_and_bytes(saved, tmp_path):
    model, path = saved
    loaded = swaymap.load(path)
    for query in ("topics", "rank", "links", "influence"):
        assert_frame_equal(getattr(loaded, query)(), getattr(model, query)())
    assert_frame_equal(loaded.extras["ranker"], model.extras["ranker"])
    loaded.save(tmp_path / "again.sway")
    assert (tmp_path / "again.sway").read_bytes() == path.read_bytes()


def test_damage_is_reported_or_harmless(saved, tmp_path):
    _, path = saved
    whole, reported = path.read_bytes(), 0
    for position in np.random.default_rng(0).integers(0, len(whole), 60):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 0x10]) + whole[position + 1 :])
        try:
            swaymap.load(path).save(tmp_path / "again.sway")
            assert (tmp_path / "again.sway").read_bytes() == whole
        except SwaymapError:
            reported += 1
    assert reported > 45
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(SwaymapError, match="damaged or incomplete"):
        swaymap.load(path)


def test_other_files_are_told_apart(tmp_path):
    write_archive(tmp_path / "newer", "model", 99, {})
    write_archive(tmp_path / "tagger", "tagger", 1, {})
    write_archive(tmp_path / "hollow", "model", 1, {})
    (tmp_path / "text").write_text("id,text\n")
    with zipfile.ZipFile(tmp_path / "zip", "w") as other:
        other.writestr("a.txt", "a")
    messages = {
        "newer": "newer swaymap",
        "tagger": "tagger, not a model",
        "hollow": "damaged",
        "text": "not a swaymap model",
    }
    for name, message in (
        messages | {"zip": "not a swaymap model", "missing": "Cannot read", ".": "Cannot read"}
    ).items():
        with pytest.raises(SwaymapError, match=message):
            swaymap.load(tmp_path / name)


def test_a_failed_save_leaves_the_old_file_whole(saved):
    _, path = saved
    before = path.read_bytes()
    with pytest.raises(ValueError, match="pickle"):
        write_archive(path, "model", 1, {"objects": np.array([object()])})
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_bytes_and_json_come_back(tmp_path):
    write_archive(tmp_path / "file", "tagger", 1, {"weights": b"\0\1", "options": {"size": np.int32(3)}})
    assert read_archive(tmp_path / "file", "tagger", 2) == {"weights": b"\0\1", "options": {"size": 3}}


def test_ctrl_c_amid_a_table_in_parts_is_an_interruption_and_leaves_no_file(tmp_path):
    frame = pl.DataFrame({"a": [1]})

    def parts():
        yield frame
        signal.raise_signal(signal.SIGINT)
        time.sleep(0.2)
        yield frame

    with pytest.raises(KeyboardInterrupt):
        write_archive(tmp_path / "a.zip", "test", 1, {"table": TableInParts(frame.schema, 1, parts())})
    assert not list(tmp_path.iterdir())
