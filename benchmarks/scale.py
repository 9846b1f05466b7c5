"""`swaymap fit` on generated networks of millions of documents, and on a tenth of each."""

import tempfile
from pathlib import Path

import swaymap
from benchmarks.timing import THREADS, run_swaymap
from swaymap.readers.write import write_tables

TOPICS, SWEEPS, VOCABULARY = 30, 200, 50_000


def speed(corpora: Path) -> None:
    posts(corpora)
    abstracts(corpora)


def posts(_corpora: Path) -> None:
    """The size of the Twitter set of Liu et al. (2010)."""
    tenfold(users=40_000, documents=3_000_000, words=12, links=0.5)


def abstracts(_corpora: Path) -> None:
    tenfold(users=100_000, documents=1_000_000, words=80, links=14)


def tenfold(users: int, documents: int, words: int, links: float) -> None:
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        for divisor in (10, 1):
            network = swaymap.simulate(
                users // divisor, documents // divisor, TOPICS, words, links=links, vocabulary=VOCABULARY
            ).network
            size = f"{len(network.documents):,} documents, {len(network.users):,} users, {len(network.links):,} links"
            write_tables(network, tables := Path(folder, str(divisor)))
            del network
            command = "fit", tables, "-o", tables.with_suffix(".sway"), "--topics", TOPICS, "--threads", THREADS
            if not costs:
                run_swaymap(*command, "--sweeps", 1)  # compiles
            costs.append(run_swaymap(*command, "--sweeps", SWEEPS))
            print(f"{size}, {TOPICS} topics, {SWEEPS} sweeps: {costs[-1]}")
    small, large = costs
    time, memory = large.seconds / small.seconds, large.gigabytes / small.gigabytes
    print(f"Ten times the size: {time:.1f}x the time, {memory:.1f}x the memory")
