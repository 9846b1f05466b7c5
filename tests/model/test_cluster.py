"""Fits on two real worker processes, on loopback."""

import os
import socket
import sys

import numpy as np
import psutil
import pytest

import swaymap
from swaymap.model.cluster import workers
from swaymap.readers.write import write_tables
from tests.model.fits import assert_sound, small_network

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with workers.local_cluster(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def test_a_local_cluster_listens_on_loopback_alone(client):
    processes = [psutil.Process(pid) for pid in (os.getpid(), *client.run(os.getpid).values())]
    sockets = [opened for process in processes for opened in process.net_connections()]
    assert {opened.laddr.ip for opened in sockets if opened.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_two_workers_match_one_machine_within_the_spread_between_seeds(simulation, model, client):
    options = {"topics": 4, "sweeps": 80, "threads": 1}
    spread = swaymap.fit(simulation.network, cluster=client.scheduler.address, **options)
    others = [swaymap.fit(simulation.network, seed=seed, **options) for seed in (1, 2, 3)]
    assert_sound(spread)
    assert spread.settings["shards"] == 2

    def distance(other):
        return np.abs(other.ties["strength"].to_numpy() - model.ties["strength"].to_numpy()).mean()

    assert distance(spread) <= 1.1 * max(map(distance, others))
    held = client.run(lambda: len(sys.modules["swaymap.model.cluster.workers"]._parts))
    assert list(held.values()) == [0, 0]


def test_a_killed_worker_changes_no_byte(client, tmp_path):
    folder, output = write_tables(small_network(), tmp_path / "tables"), tmp_path / "broken.sway"
    options = {"topics": 3, "sweeps": 24, "cluster": client}
    swaymap.fit_to_file(swaymap.read(folder), unbroken := tmp_path / "unbroken.sway", **options)
    victims = [psutil.Process(min(client.run(os.getpid).values()))]

    def progress(label, done, total):
        if label == "Sampling" and done == 16 and victims:
            victims.pop().kill()

    with pytest.warns(UserWarning) as notes:
        swaymap.fit_to_file(swaymap.scan(folder), output, checkpoint_every=0, progress=progress, **options)
    said = " ".join(str(note.message) for note in notes)
    assert "A worker was lost" in said
    assert "Resuming after sweep 16" in said
    assert output.read_bytes() == unbroken.read_bytes()


def test_a_fit_that_keeps_losing_workers_gives_up(client):
    def lose():
        raise workers.WorkerLostError

    with pytest.warns(UserWarning), pytest.raises(swaymap.SwaymapError, match="lost a worker 10 times"):
        workers.Workers(client).persist(lose)


def test_an_address_with_no_scheduler_is_named():
    import dask

    with socket.socket() as unanswered, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(swaymap.SwaymapError, match=f"Cannot reach a Dask scheduler at {address}"):
            swaymap.fit(small_network(), cluster=address)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(swaymap.SwaymapError, match=r"swaymap\[cluster\]"):
        swaymap.fit(small_network(), cluster="local")
