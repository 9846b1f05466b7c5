"""The whole `swaymap fit` command: beside a tomotopy script, on one and two threads, and on older processors."""

import platform
import tempfile
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

import swaymap
from benchmarks.timing import THREADS, Cost, run_python, run_swaymap

SWEEPS = 200
TURNS = 3
CORPORA = ("hepth", "r-devel", "congress-2020")
# An empty list of features leaves those of the named processor, and not the host's.
TARGETS = {"AVX2 only": "haswell", "generic": "generic"} if platform.machine() == "x86_64" else {"generic": "generic"}


class Fit(NamedTuple):
    cost: Cost
    tokens: int
    log_likelihood: float
    strength: np.ndarray


def speed(corpora: Path) -> None:
    for part in (against_script, threads, targets, demo):
        part(corpora)


def against_script(corpora: Path, names: Sequence[str] = CORPORA, topic_counts: Sequence[int] = (50, 200)) -> None:
    for topics, name in product(topic_counts, names):
        ours = timed_fit(corpora / name, topics, THREADS)
        theirs = run_python(Path(__file__).with_name("lda_script.py"), corpora / name, topics, SWEEPS, THREADS)
        print(
            f"{name}, {topics} topics: swaymap {ours.cost}, {ours.tokens:,} tokens; script {theirs}, "
            f"{int(theirs.output):,} tokens; {ours.cost.seconds / theirs.seconds:.2f} of the time"
        )


def threads(corpora: Path, names: Sequence[str] = CORPORA, topic_counts: Sequence[int] = (50, 200)) -> None:
    """One and two threads take turns, since a shared host's speed drifts by more than the gains differ."""
    from benchmarks.sampler import sampling_rate

    for name, topics in product(names, topic_counts):
        network, gains = swaymap.read(corpora / name), []
        for _ in range(TURNS):
            one = timed_fit(corpora / name, topics, 1, POLARS_MAX_THREADS="1")
            two = timed_fit(corpora / name, topics, THREADS)
            slow, fast = (sampling_rate(network, topics, count, sweeps=60) for count in (1, THREADS))
            gains.append((one.cost.seconds / two.cost.seconds, fast / slow))
        command, sweeps = (f"{np.median(of):.2f}x ({min(of):.2f} to {max(of):.2f})" for of in zip(*gains, strict=True))
        print(
            f"{name}, {topics} topics: {command} for the command, {sweeps} for the sweeps; "
            f"last, one thread {one.cost} and two {two.cost}; "
            f"{'the same' if np.array_equal(one.strength, two.strength) else 'DIFFERENT'} strengths"
        )


def targets(corpora: Path, names: Sequence[str] = ("hepth",), topic_counts: Sequence[int] = (50,)) -> None:
    """Rounding differs between targets, so their chains part as those of two seeds do."""
    with tempfile.TemporaryDirectory() as folder:
        for name, topics in product(names, topic_counts):
            native = timed_fit(corpora / name, topics, THREADS)
            print(f"{name}, {topics} topics, this processor: {native.cost}, log likelihood {native.log_likelihood:.3f}")
            for label, processor in TARGETS.items():
                environment = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": folder}
                other = timed_fit(corpora / name, topics, THREADS, **environment)
                print(
                    f"  {label}: {other.cost}, log likelihood {other.log_likelihood:.3f}, "
                    f"strengths correlate at {np.corrcoef(native.strength, other.strength)[0, 1]:.3f}"
                )


def demo(_corpora: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for label in ("first run, compiling", "second run"):
            print(f"demo, {label}: {run_swaymap('demo', '-o', Path(folder, 'demo'), NUMBA_CACHE_DIR=folder)}")


def timed_fit(corpus: Path, topics: int, threads: int, **environment: str) -> Fit:
    """Kernels can differ by corpus, so the same command first runs for one sweep, untimed."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.sway")
        command = "fit", corpus, "-o", path, "--topics", topics, "--threads", threads, "--sweeps"
        run_swaymap(*command, 1, **environment)
        cost = run_swaymap(*command, SWEEPS, **environment)
        model = swaymap.load(path)
    tokens, trace = int(model.document_words.sum(dtype=np.float64)), model.diagnostics["trace"]
    return Fit(cost, tokens, trace["log_likelihood"][-1], model.ties["strength"].to_numpy())
