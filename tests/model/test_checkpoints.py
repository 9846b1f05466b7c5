import errno
import os

import pytest

import swaymap
from swaymap.model import topic_count
from tests.model.fits import InterruptError, interrupt_at, saved_bytes, small_network

SHORT = {"topics": 3, "sweeps": 40, "threads": 1}


@pytest.fixture(scope="module")
def network():
    return small_network()


def interrupted(network, path, sweep, **options):
    with pytest.raises(InterruptError):
        swaymap.fit(network, checkpoint=path, checkpoint_every=0, progress=interrupt_at(sweep), **options)
    return path


@pytest.mark.parametrize("sweep", [8, 28, 40])
@pytest.mark.parametrize(
    "options",
    [{}, {"model": "paper"}, {"knowledge": {"Sky": ["star", "planet"], "Fame": ["star"]}, "social": 0.5}],
)
def test_a_resumed_fit_ends_with_the_same_bytes(network, options, sweep, tmp_path):
    path = interrupted(network, tmp_path / "checkpoint", sweep, **SHORT, **options)
    with pytest.warns(UserWarning, match=f"Resuming after sweep {min(sweep, 36)}"):
        resumed = swaymap.fit(network, checkpoint=path, **SHORT | {"threads": 2}, **options)
    assert saved_bytes(resumed, tmp_path) == saved_bytes(swaymap.fit(network, **SHORT, **options), tmp_path)


def test_an_open_ended_fit_resumes_without_its_pilots(network, tmp_path, monkeypatch):
    unbroken = swaymap.fit(network, threads=1)
    path = interrupted(network, tmp_path / "checkpoint", 140, threads=1)
    monkeypatch.delattr(topic_count, "_pilot")
    with pytest.warns(UserWarning, match="Resuming"):
        assert saved_bytes(swaymap.fit(network, threads=1, checkpoint=path), tmp_path) == saved_bytes(
            unbroken, tmp_path
        )


@pytest.mark.parametrize("change", ["seed", "topics", "stop_words", "feedback", "network", "damage"])
def test_a_checkpoint_of_anything_else_is_not_used(network, change, tmp_path):
    path = interrupted(network, tmp_path / "checkpoint", 8, **SHORT)
    changes = {"seed": 1, "topics": 4, "stop_words": ["star"], "feedback": network.links[:1].with_columns(label=0)}
    options = SHORT | {name: value for name, value in changes.items() if name == change}
    network = small_network(seed=1) if change == "network" else network
    if change == "damage":
        path.write_bytes(path.read_bytes()[:-100])
    with pytest.warns(UserWarning, match="afresh"):
        fitted = swaymap.fit(network, checkpoint=path, **options)
    assert saved_bytes(fitted, tmp_path) == saved_bytes(swaymap.fit(network, **options), tmp_path)


def test_a_short_fit_writes_nothing(network, tmp_path):
    swaymap.fit(network, checkpoint=tmp_path / "checkpoint", checkpoint_every=3600, **SHORT)
    assert not list(tmp_path.iterdir())


def test_a_full_disk_costs_neither_the_fit_nor_the_last_checkpoint(network, tmp_path, monkeypatch):
    path = interrupted(network, tmp_path / "checkpoint", 8, **SHORT)
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.warns(UserWarning) as notes:
        patch.setattr(os, "fsync", full)
        fitted = swaymap.fit(network, checkpoint=path, checkpoint_every=0, **SHORT)
    assert sum("No space left" in str(note.message) for note in notes) == 1
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)
    assert fitted.ties.equals(swaymap.fit(network, **SHORT).ties)
