"""Every command, whole and as its API call, on a small and a large network. Only `fetch`, a download, is left out."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import methodcaller
from pathlib import Path

import swaymap
from benchmarks.timing import run_swaymap, seconds
from swaymap.network.health import health
from swaymap.readers.write import write_tables

NETWORKS, TAGGED = ("vispubdata", "hepth"), ("friends", "btc")
ASKED = 100  # documents to predict for
HEADER = "command s    GB  call s"


def speed(corpora: Path) -> None:
    print(f"--help: {min(run_swaymap('--help').seconds for _ in range(3)):.2f} s")
    for part in (inputs, questions, entities):
        part(corpora)


def inputs(corpora: Path, names: Sequence[str] = NETWORKS) -> None:
    """The commands that start from data. Their calls include reading it."""
    with tempfile.TemporaryDirectory() as folder:
        tables, model = Path(folder, "tables"), Path(folder, "model.sway")
        work = {
            "inspect": ([], health),
            "convert": (["-o", tables], lambda network: write_tables(network, tables)),
            "fit": (["-o", model], lambda network: swaymap.fit(network).save(model)),
            "evaluate": ([], swaymap.evaluate),
        }
        swaymap.evaluate(swaymap.simulate().network, topics=6, sweeps=20)  # compiles
        for name in names:
            print(f"\n{HEADER}  {name}")
            for command, (flags, call) in work.items():
                _row(command, [command, corpora / name, *flags], partial(_on_network, call, corpora / name))


def _on_network(call: Callable[[swaymap.Network], object], corpus: Path) -> None:
    call(swaymap.read(corpus))


def questions(corpora: Path, names: Sequence[str] = NETWORKS) -> None:
    """The commands that start from a model. Each call gets a freshly loaded one, and loading is not in its time."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in names:
            model = swaymap.fit(swaymap.read(corpora / name))
            model.save(fitted := folder / "fitted.sway")
            print(f"\n{HEADER}  {name}, {fitted.stat().st_size / 1e6:.0f} MB")
            path = shutil.copy(fitted, folder / "model.sway")
            for label, words, call in _questions(model, folder):
                call = partial(call, swaymap.load(path))  # before the command, which may change the file
                _row(label, [label.split()[0], path, *words], call)


def _questions(model: swaymap.Model, folder: Path) -> Iterator[tuple[str, list[object], Callable[..., object]]]:
    giver = model.rank(top=1)["user"].item()
    taker = model.influenced(giver, top=1)["user"].item()
    word = model.topics(words=1)["words"][1].item()
    yield "topics", [], methodcaller("topics")
    yield "rename", [0, "first"], methodcaller("rename", 0, "first")
    yield "rank", [], methodcaller("rank", top=20)
    yield "influencers", [taker], methodcaller("influencers", taker, top=20)
    yield "influenced", [giver], methodcaller("influenced", giver, top=20)
    yield "explain", [giver, taker], methodcaller("explain", giver, taker)
    yield "timeline", [giver], methodcaller("timeline", giver)
    yield "groups", ["--by", "year"], methodcaller("groups", by="year", top=20)
    yield "spread", [word], methodcaller("spread", word, top=20)
    yield "lift", [], methodcaller("lift")
    yield "seeds", ["--topic", 0], methodcaller("seeds", 0)
    yield "report", ["-o", folder / "page.html"], methodcaller("report", folder / "page.html")
    yield "figure map", ["map", "-o", folder / "map.svg"], methodcaller("figure", "map", folder / "map.svg")
    for what, kind in {"links": "csv", "influence": "parquet", "ranking": "csv", "graph": "graphml"}.items():
        output = folder / f"{what}.{kind}"
        yield f"export {what}", [what, "-o", output], methodcaller("export", what, output)
    model.network.documents.tail(ASKED).select("id").write_parquet(asked := folder / "asked.parquet")
    for label in ("predict (training)", "predict (trained)"):
        yield label, [asked, "-o", folder / "audience.csv"], methodcaller("predict", asked)


def entities(corpora: Path, names: Sequence[str] = TAGGED) -> None:
    """The commands that need labelled tokens or a concept tree."""
    with tempfile.TemporaryDirectory() as folder:
        tagger, tags, model = (Path(folder, name) for name in ("names.tagger", "tags.parquet", "model.sway"))
        for name in names:
            corpus, tree = corpora / name, corpora / name / "knowledge.tsv"
            print(f"\n{HEADER}  {name}")
            train = partial(swaymap.train_tagger, corpus, knowledge=tree)
            _row("entities train", ["entities", "train", corpus, "-o", tagger, "--knowledge", tree], train)
            for command, flags in {"tag": ["-o", tags], "evaluate": []}.items():
                call = partial(getattr(swaymap.load_tagger(tagger), command), corpus)
                _row(f"entities {command}", ["entities", command, tagger, corpus, *flags], call)
            swaymap.fit(swaymap.read(corpus), knowledge=tree).save(model)
            _row("concepts", ["concepts", model], swaymap.load(model).concepts)


def _row(label: str, words: list[object], call: Callable[[], object]) -> None:
    cost = run_swaymap(*words)
    print(f"{cost.seconds:9.2f} {cost.gigabytes:5.2f} {seconds(call):7.2f}  {label}")
