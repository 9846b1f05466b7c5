"""Seven prediction tasks on real corpora: the ranker beside the other methods, an ablation, and the time taken."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import swaymap
from benchmarks.timing import run_swaymap
from swaymap.cli.printing import note, show
from swaymap.evaluation.forecast import try_methods
from swaymap.evaluation.measures import reliability
from swaymap.evaluation.split import Split
from swaymap.prediction.forecaster import BASELINES, METHODS, PAPER_METHODS
from swaymap.prediction.history import History
from swaymap.prediction.timeline import Timeline

TASKS = {
    "vispubdata": ("sources", "audience"),
    "hepth": ("sources", "audience"),
    "congress-2020": ("audience",),
    "r-devel": ("audience",),
    "lastfm-2k": ("audience",),
}
QUERIES = 1000


def quality(corpora: Path) -> None:
    rows, rankers = [], []
    for corpus, tasks in TASKS.items():
        split = split_corpus(corpora / corpus)
        history = History(swaymap.fit(split.past), Timeline(split.past))
        for task in tasks:
            # Items are known by their tags, so one that nobody has tagged yet cannot be asked about.
            cases = split.cases(task, "known" if split.network.links.is_empty() else "new", QUERIES, 0)
            outcomes = try_methods(split, history, task, cases, METHODS)
            ablated = try_methods(split, history, task, cases, ["ranker"], without=["influence"])["ranker"]
            precision = {method: outcome.figures[:, 0] for method, outcome in outcomes.items()}
            gain = added(precision["ranker"], ablated.figures[:, 0])
            rows.append({"corpus": corpus, "task": task} | compare(precision) | {"influence adds": gain})
            rankers.append(outcomes["ranker"])
            note(f"{corpus}, {task}: ratio {rows[-1]['ratio']:.3f}, influence adds {gain}")
    table = pl.DataFrame(rows)
    show(table, title="MAP@100")
    print(f"Geometric mean of the ratios: {np.exp(table['ratio'].log().mean()):.3f}")
    scores, right = (np.concatenate([getattr(each, part) for each in rankers]) for part in ("calibrated", "came_true"))
    show(reliability(scores, right), title="\nCalibration over all tasks")


def split_corpus(folder: Path) -> Split:
    """Where an item's text is its users' tags, only the tags from before the cut are kept."""
    network = swaymap.read(folder)
    split, actions = Split(network), folder / "actions.parquet"
    if not actions.exists() or "tags" not in pl.read_parquet_schema(actions):
        return split
    early = pl.read_parquet(actions).filter(pl.col("time").dt.replace_time_zone(None) < split.moment)
    tags = early.group_by(id="document").agg(text=pl.col("tags").list.join("; ").str.join("; "))
    texts = network.documents.select("id").join(tags, "id", "left", maintain_order="left")["text"].fill_null("")
    return Split(replace(network, documents=network.documents.with_columns(texts)))


def compare(precision: dict[str, np.ndarray]) -> dict:
    mean = {method: values.mean() for method, values in precision.items()}
    baseline, paper = (max(methods, key=mean.get) for methods in (BASELINES, PAPER_METHODS))
    return {
        "best baseline": baseline,
        "baseline": mean[baseline],
        "best of the paper's": paper,
        "paper": mean[paper],
        "blend": mean["blend"],
        "ranker": mean["ranker"],
        "ratio": mean["ranker"] / mean[baseline],
    }


def added(full: np.ndarray, ablated: np.ndarray) -> str:
    """The relative gain in MAP, with a 90% margin over documents."""
    difference = (full - ablated) / ablated.mean()
    return f"{difference.mean():+.1%} ± {1.645 * difference.std() / np.sqrt(len(full)):.1%}"


def speed(corpora: Path) -> None:
    """The whole command, from start to written file: once with training, then with the stored ranker."""
    split = Split(swaymap.read(corpora / "hepth"))
    with tempfile.TemporaryDirectory() as scratch:
        model, asked, output = (Path(scratch, name) for name in ("model.sway", "asked.parquet", "output.parquet"))
        swaymap.fit(split.past).save(model)
        for task in TASKS["hepth"]:
            split.network.documents[split.cases(task, "new", QUERIES, 0).documents].write_parquet(asked)
            for label in ("with training", "trained"):
                cost = run_swaymap("predict", model, asked, "--task", task, "-o", output)
                print(f"hepth, {QUERIES:,} documents, {task}, {label}: {cost.seconds:.1f} s, {cost.gigabytes:.2f} GB")
