"""A fit's ties between users, scored against a simulation's."""

import numpy as np
import polars as pl

import swaymap
from swaymap.evaluation.links import auc
from swaymap.network.planted import Simulation


def planted_figures(simulation: Simulation, model: swaymap.Model) -> dict[str, float]:
    """`false_real` is the share of ties that pass nothing on but are called real. With influence, there are also:

    the AUC of real sources against `look_alikes` and `strangers`; the share of real ties that are `found`, whose
    strongest `topic` is the planted one, and whose interval holds the planted strength (`coverage`); and the `scale`,
    which is their estimated strength over their planted one.
    """
    pair, role, score = ["influenced", "influencer"], pl.col("role"), pl.col("strength")
    ties = (
        simulation.ties.rename({"strength": "planted"})
        .join(model.influence(by_topic=False).drop("topic"), pair, "left")
        .with_columns(pl.col("strength", "low", "high").fill_null(0), is_called=pl.col("evidence").eq_missing("real"))
    )
    figures = {"false_real": ties.filter(pl.col("planted") == 0)["is_called"].mean()}
    real = ties.filter(role == "real", pl.col("planted") > 0)
    if real.is_empty():
        return figures
    strongest = model.influence().sort("strength").group_by(pair).agg(strongest=pl.col("topic").last())
    chosen = pl.Series(planted_topics(simulation, model)).gather(
        real.join(strongest, pair, "left", maintain_order="left")["strongest"]
    )
    return figures | {
        "look_alikes": ties.filter(role != "stranger").select(auc(score, role == "real")).item(),
        "strangers": ties.filter(role != "look-alike").select(auc(score, role == "real")).item(),
        "topic": chosen.eq_missing(real["topic"]).mean(),
        "found": real["is_called"].mean(),
        "coverage": real.select(pl.col("planted").is_between("low", "high").mean()).item(),
        "scale": real["strength"].sum() / real["planted"].sum(),
    }


def planted_topics(simulation: Simulation, model: swaymap.Model) -> np.ndarray:
    """For each fitted topic, the planted one whose words it uses most."""
    words = simulation.topic_words.with_columns(number=model.vocabulary.find(simulation.topic_words["word"]))
    words = words.filter(pl.col("number") >= 0)
    planted = np.zeros((words["topic"].max() + 1, len(model.vocabulary)))
    planted[words["topic"], words["number"]] = words["probability"]
    return (model.topic_words @ planted.T).argmax(axis=1)
