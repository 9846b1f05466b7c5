"""`swaymap fit` on generated networks of millions of documents, on a tenth of each, and with extreme ones."""

import tempfile
from pathlib import Path

import polars as pl

import swaymap
from benchmarks.timing import THREADS, run_swaymap
from swaymap.readers.write import write_tables

TOPICS, SWEEPS, VOCABULARY = 30, 200, 50_000


def speed(corpora: Path) -> None:
    posts(corpora)
    abstracts(corpora)
    extremes(corpora)


def posts(_corpora: Path) -> None:
    """The size of the Twitter set of Liu et al. (2010)."""
    tenfold(users=40_000, documents=3_000_000, words=12, links=0.5)


def abstracts(_corpora: Path) -> None:
    tenfold(users=100_000, documents=1_000_000, words=80, links=14)


def extremes(_corpora: Path) -> None:
    """The same network with and without one of each thing that could blow up."""
    network = swaymap.simulate(10_000, 100_000, TOPICS, 40, links=3, vocabulary=VOCABULARY).network
    documents, links = network.documents.select("id", "text", "authors"), network.links.select("source", "target")
    ids, text, users = documents["id"], documents["text"], network.users["user"].to_list()
    cases = {
        "as simulated": None,
        "a user with 100,000 ties": (text[0], users[:1], ids),
        "a paper with 3,000 authors": (text[0], users[:3000], ids[:100]),
        "a text of 2 MB": (text.str.join(" ").item()[:2_000_000], users[:1], ids[:100]),
    }
    with tempfile.TemporaryDirectory() as folder:
        tables, model = Path(folder, "tables"), Path(folder, "model.sway")
        for label, case in cases.items():
            frames = documents, links
            if case:  # one more document, which cites these and is cited by a hundred others
                words, authors, cited = case
                added = pl.DataFrame({"id": ["extreme"], "text": [words], "authors": [authors]})
                ties = [{"source": "extreme", "target": cited}, {"source": ids[-100:], "target": "extreme"}]
                frames = pl.concat([documents, added]), pl.concat([links, *map(pl.DataFrame, ties)])
            write_tables(swaymap.from_frames(*frames), tables)
            command = "fit", tables, "-o", model, "--topics", TOPICS, "--threads", THREADS, "--sweeps"
            run_swaymap(*command, 16)  # compiles
            print(f"{label}: fit {run_swaymap(*command, SWEEPS)}; rank {run_swaymap('rank', model)}")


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
