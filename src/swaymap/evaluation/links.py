"""How well each method finds the links that people say mattered (Liu et al., 2010, section 6.2)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.evaluation.affinity import affinity_scores
from swaymap.evaluation.link_baselines import documents_as_users, simple_scores
from swaymap.evaluation.measures import summarise
from swaymap.network.network import Network
from swaymap.readers.cells import read_weights
from swaymap.readers.single import is_path, read_table
from swaymap.readers.table import Table
from swaymap.text.tokenize import tokenize
from swaymap.text.vocabulary import count_matrix
from swaymap.wording import counted, warn_of_left_out

Progress = Callable[[str, int, int], None]
YES_OR_NO = {"yes": "1", "true": "1", "no": "0", "false": "0"}


def evaluate_links(
    network: Network,
    labels: Any,
    *,
    topics: int | None = None,
    sweeps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> pl.DataFrame:
    """Compare the default model with other models and with simple methods, on links whose importance is known.

    Args:
        network: What the models are fitted to. They never see the labels.
        labels: A file or frame with `source`, `target` and `label`: yes or no, or a grade, higher for more influence.
        topics: For every model. By default, as many as the default model chooses.
        sweeps: For every model. By default, each runs until it converges.
        seed: For the fits and the bootstrap.
        threads: For the fits.
        progress: Called with a label, the steps done and their total.

    Returns:
        For each `method`, the default model first, its `auc` averaged over the `documents` whose links have different
        labels, and its `difference` from the default model's. Each has a 90% interval, from resampling the documents.
    """
    from swaymap.model.fit import fit

    if not isinstance(network, Network):
        raise SwaymapError("`evaluate_links` takes a Network. Make one with `swaymap.read` or `swaymap.from_frames`.")
    labelled = read_labels(network, labels)
    link = labelled["link"].to_numpy()
    run = partial(fit, sweeps=sweeps, seed=seed, threads=threads)
    model = run(network, topics=topics, progress=_titled(progress, "Default model"))
    scores = {"default model": model.links()["strength"].to_numpy()[link]}
    unsigned = documents_as_users(network)
    rivals: dict[str, tuple[Network, dict[str, Any]]] = {
        "paper's model": (network, {}),
        "paper's model, by document": (unsigned, {}),
        "citation influence (Dietz)": (unsigned, {"topical_choice": False}),
    }
    for name, (seen, options) in rivals.items():
        rival = run(seen, topics=model.topic_count, model="paper", progress=_titled(progress, name), **options)
        scores[name] = rival.links()["strength"].to_numpy()[link]
    scores["topical affinity (TAP)"] = affinity_scores(model)[link]
    vocabulary, tokens = tokenize(network.documents, phrases=False)  # the cosines do better on single words
    scores |= simple_scores(network, count_matrix(tokens, len(vocabulary)), *(rows[link] for rows in network.link_rows))
    return compare(labelled, scores, seed)


def read_labels(network: Network, labels: Any) -> pl.DataFrame:
    """`source`, `label` and `link`, a row of the network's links, for each labelled link."""
    name = str(labels) if is_path(labels) else "The labels"
    frame = read_table(labels, ["source", "target", "label"])
    table = Table(name, name, frame.with_columns(pl.col("label").str.to_lowercase().replace(YES_OR_NO)), frame["row"])
    frame = frame.with_columns(label=read_weights(table, "label"))
    conflict = frame.select(pl.col("label") != pl.col("label").drop_nulls().first().over("source", "target"))
    table.refuse(conflict.to_series(), "label", "differs from an earlier label of the same link")
    frame = frame.join(network.links.select("source", "target").with_row_index("link"), ["source", "target"], "left")
    usable = frame.drop_nulls()
    if usable.filter(pl.col("label").n_unique().over("source") > 1).is_empty():
        raise SwaymapError(
            f"{name}: no document has two links with different labels, so there is nothing to rank. "
            f"{frame['link'].count():,} of the {counted(len(frame), 'rows name')} a link of the network, "
            "whose `source` is the document that cites or answers."
        )
    warn_of_left_out(name, frame.filter(pl.col("link").is_null())["row"], "name no link of the network")
    warn_of_left_out(name, frame.filter(pl.col("label").is_null())["row"], "have no label")
    return usable.unique("link").sort("link").select("source", "label", "link")


def document_aucs(labelled: pl.DataFrame, scores: np.ndarray) -> np.ndarray:
    """For each source with different labels, in order of id: the AUC at each boundary between them, averaged."""
    grades = labelled.select("source", boundary="label").unique()
    boundaries = grades.filter(pl.col("boundary") < pl.col("boundary").max().over("source"))
    return (
        labelled.with_columns(score=scores)
        .join(boundaries, "source")
        .group_by("source", "boundary")
        .agg(auc=auc(pl.col("score"), pl.col("label") > pl.col("boundary")))
        .group_by("source")
        .agg(pl.col("auc").sort().mean())
        .sort("source")["auc"]
        .to_numpy()
    )


def auc(score: pl.Expr, is_positive: pl.Expr) -> pl.Expr:
    """The chance that a positive scores above a negative, with ties as halves."""
    positives, negatives = is_positive.sum().cast(pl.Float64), (~is_positive).sum()
    return (score.rank().filter(is_positive).sum() - positives * (positives + 1) / 2) / (positives * negatives)


def compare(labelled: pl.DataFrame, scores: dict[str, np.ndarray], seed: int = 0) -> pl.DataFrame:
    """Each method's mean AUC and its difference from the first method's, with paired bootstrap intervals."""
    aucs = {method: document_aucs(labelled, values)[:, None] for method, values in scores.items()}
    return summarise(aucs, seed, measures=("auc",)).drop("measure").rename({"value": "auc"})


def _titled(progress: Progress | None, title: str) -> Progress | None:
    return None if progress is None else lambda label, done, total: progress(f"{title}: {label}", done, total)
