"""What each part of the default model adds, on labelled references and on planted networks."""

from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

import swaymap
from benchmarks.planted import planted_figures
from swaymap.cli.printing import show
from swaymap.evaluation.links import document_aucs, read_labels
from swaymap.model import priors, sway
from swaymap.sampler import repeats, weights
from swaymap.sampler.habits import TopicPrior

SEEDS, TOPICS, SWEEPS = (0, 1), 32, 200
_initial_prior = TopicPrior.initial


def _without_loyalty(topics, width):
    return _initial_prior(topics, width)._replace(loyalty=np.zeros(1, np.float32))


WITHOUT = {
    "nothing": [],
    "link priors from the network": [(priors, "POWERS", dict.fromkeys(priors.POWERS, 0))],
    "repeated words": [(weights, "MOST_REPEAT_SHARE", 1e-6)],
    "titles, rarity and emphasis": [(repeats, "TITLE_SHARE", 0), (repeats, "RARITY", 0), (repeats, "EMPHASIS", 1)],
    "credit to originals": [(sway, "credit_originals", lambda starts, target, strength: strength)],
    "pooling by user and pair": [(weights, "POOL_PRIOR", 1e15)],
    "authors' standing interests": [(TopicPrior, "initial", _without_loyalty)],
}


def quality(corpora: Path) -> None:
    network, simulation = swaymap.read(corpora / "pst-abstracts"), swaymap.simulate()
    labelled = read_labels(network, corpora / "pst-abstracts/labels.parquet")
    rows = []
    for part, changes in WITHOUT.items():
        with ExitStack() as stack:
            for change in changes:
                stack.enter_context(patch.object(*change))
            for seed in SEEDS:
                strength = swaymap.fit(network, topics=TOPICS, sweeps=SWEEPS, seed=seed).links()["strength"]
                planted = planted_figures(simulation, swaymap.fit(simulation.network, topics=6, seed=seed))
                auc = document_aucs(labelled, strength.gather(labelled["link"]).to_numpy()).mean()
                rows.append({"without": part, "references": auc, "look_alikes": planted["look_alikes"]})
    show(pl.DataFrame(rows).group_by("without", maintain_order=True).mean(), title="AUC, the mean of two seeds")
