"""Two workers beside one machine: how far their results differ, what they hold and exchange, and how long they take."""

import pickle
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
import scipy.sparse as sp

import swaymap
from benchmarks.timing import run_swaymap
from swaymap.model.cluster import workers
from swaymap.readers.write import write_tables

TOPICS, SWEEPS = 48, 120
REFRESH = {"sum_interests", "set_habits", "set_sources", "log_likelihood", "credit_sources", "observe"}


def speed(corpora: Path) -> None:
    time(corpora)
    memory(corpora)


def time(corpora: Path, names: Sequence[str] = ("hepth",)) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            fit = "fit", corpora / name, "-o", Path(scratch, "model.sway"), "--threads", 2
            print(f"{name}, two threads: {run_swaymap(*fit).seconds:.1f} s")
            print(f"{name}, two workers: {run_swaymap(*fit, '--cluster', 'local').seconds:.1f} s")


def memory(corpora: Path, names: Sequence[str] = ("hepth", "congress-2020")) -> None:
    for name in names:
        network = swaymap.read(corpora / name)
        print_peaks(name, network)
        for factor in (8, 16):
            print_peaks(f"{name}, texts {factor} times as long", lengthened(network, factor))
        print_peaks(f"{name}, 8 copies", copied(network, 8))


def lengthened(network: swaymap.Network, factor: int) -> swaymap.Network:
    """Each text is followed by others, drawn at random."""
    text = pl.concat_str("text", *(pl.col("text").shuffle(seed) for seed in range(1, factor)), separator=" ")
    return replace(network, documents=network.documents.with_columns(text))


def copied(network: swaymap.Network, copies: int) -> swaymap.Network:
    """Copies that share no document and no user."""
    ids = pl.selectors.by_name("id", "source", "target", "document", "user", "friend", "owner", require_all=False)
    authors = pl.selectors.by_name("authors", require_all=False)

    def marked(table: pl.DataFrame, mark: str) -> pl.DataFrame:
        return table.with_columns(ids.as_expr() + mark, authors.list.eval(pl.element() + mark))

    marks = [f"/{copy}" for copy in range(copies)]
    return swaymap.Network(*(pl.concat(marked(table, mark) for mark in marks) for table in network.tables().values()))


def print_peaks(label: str, network: swaymap.Network) -> None:
    """Of whole commands that write a checkpoint. The scheduler is in this process, and is not counted."""
    from distributed import Client

    with tempfile.TemporaryDirectory() as scratch:
        folder = write_tables(network, Path(scratch, "tables"))
        options = "--topics", TOPICS, "--sweeps", 8, "--checkpoint-every", 0
        fit = "fit", folder, "-o", Path(scratch, "model.sway"), *options
        with workers.local_cluster(2) as cluster, Client(cluster) as client:
            coordinator = run_swaymap(*fit, "--cluster", client.scheduler.address).gigabytes
            peaks = " and ".join(f"{peak:.2f}" for peak in sorted(client.run(peak_gigabytes).values()))
        print(
            f"{label}: {network.documents['text'].str.len_bytes().sum() / 1e6:,.0f} MB of text, coordinator "
            f"{coordinator:.2f} GB, workers {peaks} GB, one machine {run_swaymap(*fit).gigabytes:.2f} GB"
        )


def peak_gigabytes() -> float:
    """On Linux. `getrusage` would count the parent's memory too."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9


def quality(corpora: Path, names: Sequence[str] = ("hepth", "congress-2020")) -> None:
    from distributed import Client

    with workers.local_cluster(2) as cluster, Client(cluster) as client:
        for name in names:
            network = swaymap.read(corpora / name)
            print(f"\n{name}, {TOPICS} topics, {SWEEPS} sweeps")
            fits = {"two workers": metered_fit(network, client, corpora / name)}
            fits |= {f"seed {seed}": swaymap.fit(network, topics=TOPICS, sweeps=SWEEPS, seed=seed) for seed in range(3)}
            reference = fits["seed 0"].ties["strength"].to_numpy()
            for label, model in fits.items():
                strength, trace = model.ties["strength"].to_numpy(), model.diagnostics["trace"]
                print(
                    f"{label:12} log likelihood {trace['log_likelihood'][-1]:.3f}, influenced "
                    f"{trace['influenced'][-1]:.3f}, strengths correlate with seed 0's at "
                    f"{np.corrcoef(strength, reference)[0, 1]:.4f}"
                )


def metered_fit(network: swaymap.Network, client: object, folder: Path) -> swaymap.Model:
    traffic, held, gather = Counter(), [], workers.Workers._gather

    async def metered(self: workers.Workers, function: object, calls: dict[int, tuple]) -> list:
        replies = await gather(self, function, calls)
        if function is workers._serve:
            method, message = next(iter(calls.values()))
            method = pickle.loads(message)[0] if method == "relay" else method
            phase = "rounds" if method == "draw_round" else "refreshes" if method in REFRESH else method
            traffic[phase] += sum(len(message) for _, message in calls.values()) + sum(map(len, replies))
        return replies

    def progress(label: str, done: int, _total: int) -> None:
        if (label, done) == ("Sampling", SWEEPS):
            held.extend(client.run(held_by_worker).values())

    with patch.object(workers.Workers, "_gather", metered):
        model = swaymap.fit(
            network, topics=TOPICS, sweeps=SWEEPS, cluster=client, shared_folder=folder, progress=progress
        )
    (documents, words), tokens = model.document_words.shape, int(model.document_words.data.sum())
    ties = int((~model.outputs.is_act)[model.ties["output"].to_numpy()].sum())
    print(f"{documents:,} documents, {tokens:,} tokens, {words:,} words, {ties:,} ties of written documents")
    print(
        "Held by each worker:",
        ", ".join(f"{count / tokens:.1%} of tokens, {size / 1e6:.0f} MB" for count, size in held),
    )
    print("MB exchanged in all:", ", ".join(f"{phase} {size / 1e6:.1f}" for phase, size in traffic.items()))
    return model


def held_by_worker() -> tuple[int, int]:
    (part,) = workers._parts.values()
    return len(part.tokens.words), array_bytes(part)


def array_bytes(root: object) -> int:
    """Of the distinct NumPy arrays that an object reaches."""
    sizes, waiting = {}, [root]
    while waiting:
        value = waiting.pop()
        if isinstance(value, np.ndarray):
            sizes[value.ctypes.data] = value.nbytes
        elif isinstance(value, tuple | list):
            waiting += value
        elif sp.issparse(value) or type(value).__module__.startswith("swaymap"):
            waiting += vars(value).values()
    return sum(sizes.values())
