"""Every command, whole and as its API call, on a small and a large network. Only `fetch`, a download, is left out.

Each part prints a Markdown table. A cell holds the command's seconds, the call's in brackets, and the command's memory.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import methodcaller
from pathlib import Path

import polars as pl

import swaymap
from benchmarks.timing import run_swaymap, seconds
from swaymap.network.health import health
from swaymap.readers.write import write_tables

NETWORKS, TAGGED = ("vispubdata", "hepth"), ("friends", "btc")
ASKED = 1000  # documents to predict for, and to label the links of

Row = tuple[str, list[object], Callable[[], object]]  # a label, the command's words, and the call


def speed(corpora: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for words in (["--help"], ["demo", "-o", folder]):
            print(f"{words[0]}: {min(run_swaymap(*words).seconds for _ in range(3)):.2f} s")
    for part in (inputs, questions, entities):
        part(corpora)


def inputs(corpora: Path, names: Sequence[str] = NETWORKS) -> None:
    """The commands that start from data. Their calls include reading it."""
    _table(_input_rows, corpora, names)


def questions(corpora: Path, names: Sequence[str] = NETWORKS) -> None:
    """The commands that start from a model. Each call gets a freshly loaded one, and loading is not in its time."""
    _table(_question_rows, corpora, names)


def entities(corpora: Path, names: Sequence[str] = TAGGED) -> None:
    """The commands that need labelled tokens or a concept tree."""
    _table(_entity_rows, corpora, names)


def _table(rows: Callable[[Path, Path], Iterator[Row]], corpora: Path, names: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for _, _, call in rows(corpora / names[0], Path(folder)):
            call()  # compiles
    cells: dict[str, list[str]] = {}
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            for label, words, call in rows(corpora / name, Path(folder)):
                cost = run_swaymap(*words)
                cells.setdefault(label, []).append(f"{cost.seconds:.2f} ({seconds(call):.2f}), {cost.gigabytes:.1f} GB")
    print(f"\n| Command | {' | '.join(f'`{name}`' for name in names)} |\n|---|{'---|' * len(names)}")
    for label, row in cells.items():
        print(f"| {label} | {' | '.join(row)} |")


def _input_rows(corpus: Path, folder: Path) -> Iterator[Row]:
    tables, model, labels = folder / "tables", folder / "model.sway", folder / "labels.parquet"
    read = partial(swaymap.read, corpus)
    yield "`inspect`", ["inspect", corpus], lambda: health(read())
    yield "`convert`", ["convert", corpus, "-o", tables], lambda: write_tables(read(), tables)
    yield "`fit`", ["fit", corpus, "-o", model], lambda: swaymap.fit(read()).save(model)
    yield "`evaluate`", ["evaluate", corpus], lambda: swaymap.evaluate(read())
    links = read().links.filter(pl.col("source").rank("dense") <= ASKED)
    made_up = pl.int_range(pl.len()) % 2  # only their number matters
    links.select("source", "target", label=made_up).write_parquet(labels)
    words = ["evaluate", corpus, "--labels", labels]
    yield "`evaluate --labels`", words, lambda: swaymap.evaluate_links(read(), labels)


def _question_rows(corpus: Path, folder: Path) -> Iterator[Row]:
    model = swaymap.fit(swaymap.read(corpus))
    model.save(path := folder / "model.sway")
    for label, (command, *words), call in _questions(model, folder):
        yield label, [command, path, *words], partial(call, swaymap.load(path))  # loaded before the command changes it


def _questions(model: swaymap.Model, folder: Path) -> Iterator[tuple[str, list[object], Callable[..., object]]]:
    giver = model.rank(top=1)["user"].item()
    taker = model.influenced(giver, top=1)["user"].item()
    word = model.topics(words=1)["words"][1].item()
    yield "`topics`", ["topics"], methodcaller("topics")
    yield "`rename`", ["rename", 0, "first"], methodcaller("rename", 0, "first")
    yield "`rank`", ["rank"], methodcaller("rank", top=20)
    yield "`rank --steps 3`", ["rank", "--steps", 3], methodcaller("rank", top=20, steps=3)
    yield "`influencers`", ["influencers", taker], methodcaller("influencers", taker, top=20)
    yield "`influenced`", ["influenced", giver], methodcaller("influenced", giver, top=20)
    yield "`explain`", ["explain", giver, taker], methodcaller("explain", giver, taker)
    yield "`timeline`", ["timeline", giver], methodcaller("timeline", giver)
    yield "`groups`", ["groups", "--by", "year"], methodcaller("groups", by="year", top=20)
    yield "`spread`", ["spread", word], methodcaller("spread", word, top=20)
    yield "`lift`", ["lift"], methodcaller("lift")
    yield "`seeds`", ["seeds", "--topic", 0], methodcaller("seeds", 0)
    yield "`report`", ["report", "-o", folder / "page.html"], methodcaller("report", folder / "page.html")
    yield "`figure map`", ["figure", "map", "-o", folder / "map.svg"], methodcaller("figure", "map", folder / "map.svg")
    for what, kind in {"links": "csv", "influence": "parquet", "ranking": "csv", "graph": "graphml"}.items():
        output = folder / f"{what}.{kind}"
        yield f"`export {what}`", ["export", what, "-o", output], methodcaller("export", what, output)
    asked, output = folder / "asked.parquet", folder / "audience.csv"
    model.network.documents.tail(ASKED).select("text", "authors", id="new " + pl.col("id")).write_parquet(asked)
    for label in ("the first time, when it trains", "later"):
        yield (
            f"`predict`, {ASKED:,} documents, {label}",
            ["predict", asked, "-o", output],
            methodcaller("predict", asked),
        )


def _entity_rows(corpus: Path, folder: Path) -> Iterator[Row]:
    tagger, tags, model = (folder / name for name in ("names.tagger", "tags.parquet", "model.sway"))
    tree = corpus / "knowledge.tsv"
    words = ["entities", "train", corpus, "-o", tagger, "--knowledge", tree]
    yield "`entities train`", words, lambda: swaymap.train_tagger(corpus, knowledge=tree).save(tagger)
    for command, flags in {"tag": ["-o", tags], "evaluate": []}.items():
        call = partial(getattr(swaymap.load_tagger(tagger), command), corpus)
        yield f"`entities {command}`", ["entities", command, tagger, corpus, *flags], call
    swaymap.fit(swaymap.read(corpus), knowledge=tree).save(model)
    yield "`concepts`", ["concepts", model], swaymap.load(model).concepts
