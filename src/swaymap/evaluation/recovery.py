"""How much of a simulation's planted influence a fit found."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.evaluation.link_baselines import simple_scores
from swaymap.evaluation.links import auc
from swaymap.influence.arrays import cells, ratio
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.selection import select
from swaymap.network.planted import Simulation


def recovery(simulation: Simulation, fitted: Fitted) -> pl.DataFrame:
    """For the model, for counting links and for similar text: how well each scores the planted ties between users.

    `look_alikes` and `strangers` are the AUC of real sources against each, where 0.5 is chance. `correlation` is with
    the planted strengths.
    """
    network, ties = fitted.network, simulation.ties
    pairs = network.user_rows(ties["influenced"]), network.user_rows(ties["influencer"])

    def summed(values: np.ndarray) -> np.ndarray:
        links = sp.csr_array((values, network.link_rows), shape=(len(network.documents),) * 2)
        return cells(sp.csr_array(network.authorship.T @ links @ network.authorship), *pairs)

    counts = summed(np.ones(len(network.links)))
    cosines = simple_scores(network, fitted.document_words, *network.link_rows)["text cosine"]
    scores = {
        "swaymap": cells(Flow(fitted, select(fitted)).strength, *pairs),
        "counting links": counts * ratio(1, network.authorship.sum(axis=0))[pairs[0]],
        "similar text": ratio(summed(cosines), counts),
    }
    score, role = pl.col("score"), pl.col("role")
    return pl.concat(
        ties.with_columns(score=values).select(
            method=pl.lit(method),
            look_alikes=auc(score.filter(role != "stranger"), role.filter(role != "stranger") == "real"),
            strangers=auc(score.filter(role != "look-alike"), role.filter(role != "look-alike") == "real"),
            correlation=pl.corr("score", "strength"),
        )
        for method, values in scores.items()
    )
