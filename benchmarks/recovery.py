"""Whether the default fit finds true influence: in labelled references, from seed to seed, and where it is planted."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

import swaymap
from benchmarks.planted import planted_figures
from swaymap.cli.printing import show
from swaymap.evaluation.links import document_aucs, read_labels
from swaymap.network.simulate_votes import simulate_votes

SEEDS = (0, 1, 2)
PLANTED = {
    "documents": lambda seed: swaymap.simulate(seed=seed),
    "documents, no copying": lambda seed: swaymap.simulate(copying=0, seed=seed),
    "documents, no influence": lambda seed: swaymap.simulate(influence=0, seed=seed),
    "votes": lambda seed: simulate_votes(seed=seed),
    "votes, no contagion": lambda seed: simulate_votes(contagion=0, seed=seed),
}


def quality(corpora: Path, sweeps: int | None = None) -> None:
    for part in (references, leaders, planted):
        part(corpora, sweeps=sweeps)


def references(corpora: Path, topic_counts: Sequence[int | None] = (None,), sweeps: int | None = None) -> None:
    network = swaymap.read(corpora / "pst-abstracts")
    labelled = read_labels(network, corpora / "pst-abstracts/labels.parquet")
    for topics in topic_counts:
        models = (swaymap.fit(network, topics=topics, sweeps=sweeps, seed=seed) for seed in SEEDS)
        strengths = (model.links()["strength"] for model in models)
        aucs = [document_aucs(labelled, each.gather(labelled["link"]).to_numpy()).mean() for each in strengths]
        print(f"pst-abstracts, {topics or 'default'} topics: link AUC {np.mean(aucs):.3f}, from {np.round(aucs, 3)}")


def leaders(corpora: Path, names: Sequence[str] = ("vispubdata", "hepth"), sweeps: int | None = None) -> None:
    for name in names:
        network = swaymap.read(corpora / name)
        tops = [set(swaymap.fit(network, sweeps=sweeps, seed=seed).rank(top=20)["user"]) for seed in SEEDS]
        print(f"{name}: pairs of seeds share {[len(a & b) for a, b in combinations(tops, 2)]} of their top 20")


def planted(_corpora: Path, sweeps: int | None = None) -> None:
    rows = []
    for name, generate in PLANTED.items():
        for seed in SEEDS:
            simulation = generate(seed)
            topics = simulation.topic_words["topic"].n_unique()
            model = swaymap.fit(simulation.network, topics=topics, sweeps=sweeps, seed=seed)
            rows.append({"network": name} | planted_figures(simulation, model))
    means = pl.DataFrame(rows, infer_schema_length=None).group_by("network", maintain_order=True).mean()
    show(means, title=f"Planted ties between users, the mean of {len(SEEDS)} networks")
