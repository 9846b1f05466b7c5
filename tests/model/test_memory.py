import re
import tracemalloc

import pytest

import swaymap
from swaymap.model import machine, memory
from swaymap.model.corpus import Corpus


@pytest.mark.parametrize(("kind", "estimate"), [("sway", memory.sway_need), ("paper", memory.paper_need)])
def test_the_estimate_is_near_what_a_fit_takes(simulation, kind, estimate):
    options = {"topics": 96, "sweeps": 1, "threads": 1, "model": kind}
    fitted = swaymap.fit(simulation.network, **options)  # compiling takes memory too
    tracemalloc.start()
    try:
        swaymap.fit(simulation.network, **options)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 0.5 < estimate(Corpus.of(simulation.network), fitted.document_words).at(96) / peak < 1.5


def test_a_fit_that_is_too_large_is_refused_with_advice_that_holds(simulation, model, monkeypatch):
    need = memory.sway_need(Corpus.of(simulation.network), model.document_words)
    monkeypatch.setattr(machine, "free_memory", lambda: need.at(500))
    monkeypatch.setattr(memory, "_TOO_SMALL_TO_CHECK", 0)
    labels = []
    with pytest.raises(swaymap.SwaymapError, match=r"GB is free.*--cluster") as refusal:
        swaymap.fit(simulation.network, topics=2000, progress=lambda label, *_: labels.append(label))
    assert "Sampling" not in labels
    assert 480 <= int(re.search(r"at most (\d+) topics", str(refusal.value))[1]) <= 512


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/jobs/ours", {"jobs/ours/memory.max": "max", "jobs/memory.max": "1000", "jobs/cpu.max": "50000 100000"}),
        ("0::/", {"memory.max": "1000", "cpu.max": "100000 100000"}),
        (
            "4:memory:/unseen\n2:cpu,cpuacct:/",
            {"memory/memory.limit_in_bytes": "1000", "cpu/cpu.cfs_quota_us": "100", "cpu/cpu.cfs_period_us": "100"},
        ),
    ],
)
def test_the_limits_of_control_groups_count(membership, files, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(8), raising=False)
    assert machine.usable_cores() == 8
    assert machine.free_memory() > 0
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (machine.usable_cores(), machine.free_memory()) == (1, 0)
