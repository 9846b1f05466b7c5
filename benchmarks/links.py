"""Section 6.2 of Liu et al. (2010) on labelled references, and section 6.4's correlation with PageRank."""

from pathlib import Path

import numpy as np
import polars as pl

import swaymap
from swaymap.cli.printing import show
from swaymap.evaluation.link_baselines import documents_as_users
from swaymap.evaluation.links import document_aucs, read_labels
from swaymap.influence.arrays import cells
from swaymap.influence.flow import Flow
from swaymap.influence.selection import select

TOPIC_COUNTS = (10, 20, 30, 40, 50)
DAMPINGS, PROPAGATIONS = (0.5, 0.8, 0.9, 1.0), (1, 5, 10)


def quality(corpora: Path) -> None:
    network, labels = swaymap.read(corpora / "pst-abstracts"), corpora / "pst-abstracts/labels.parquet"
    show(swaymap.evaluate_links(network, labels), title="Which references mattered, with default settings")
    show(by_topic_count(network, labels), title="\nFig. 6: AUC by number of topics")
    models = {
        "default model": swaymap.fit(network),
        "paper's model, by document": swaymap.fit(documents_as_users(network), model="paper"),
    }
    for name, model in models.items():
        show(by_propagation(model, labels), title=f"\nTable 2: AUC by propagation steps K and damping, {name}")
    rows = [
        {"corpus": corpus, "model": kind}
        | pagerank_correlation(swaymap.fit(swaymap.read(corpora / corpus), model=kind))
        for corpus in ("vispubdata", "hepth")
        for kind in ("sway", "paper")
    ]
    show(pl.DataFrame(rows), title="\nCorrelation of global influence with topic PageRank, over topics")


def by_topic_count(network, labels, counts=TOPIC_COUNTS) -> pl.DataFrame:
    tables = [swaymap.evaluate_links(network, labels, topics=count).with_columns(topics=count) for count in counts]
    return pl.concat(tables).pivot("topics", index="method", values="auc")


def by_propagation(model, labels) -> pl.DataFrame:
    """Eq. 9 between documents. K propagations give paths of up to K + 1 links, so K = 0 is direct influence."""
    labelled = read_labels(model.network, labels)
    source, target = (rows[labelled["link"]] for rows in model.network.link_rows)
    starts, start = np.unique(source, return_inverse=True)
    transitions = Flow(model, select(model, include_self=True), "documents").transitions
    walks, by_length = transitions[starts], []
    for _ in range(max(PROPAGATIONS) + 1):
        by_length.append(cells(walks, start, target))
        walks = walks @ transitions

    def auc(steps, damping):
        return document_aucs(labelled, damping ** np.arange(steps + 1) @ by_length[: steps + 1]).mean()

    return pl.DataFrame({"K": k} | {f"δ = {d}": auc(k, d) for d in DAMPINGS} for k in (0, *PROPAGATIONS))


def pagerank_correlation(model) -> dict[str, float]:
    """Pearson's coefficient over all users, for each topic."""
    each = [model.rank(topic).select(pl.corr("score", "pagerank")).item() for topic in range(model.topic_count)]
    return dict(zip(("lowest", "median", "highest"), np.nanquantile(each, [0, 0.5, 1]), strict=True))
