"""Who influenced one user, and whom that user influenced."""

from typing import NamedTuple, Unpack

import numpy as np
import polars as pl

from swaymap.influence.arrays import column, largest_positive, ratio, scale_rows, squared
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.intervals import estimate, evidence
from swaymap.influence.lookup import find_user, people
from swaymap.influence.propagation import Options, Paths, indirect_from, indirect_to, indirect_variance, split_options
from swaymap.influence.selection import select
from swaymap.influence.topics import Topic


class Credits(NamedTuple):
    """Influence between one user and each other, in outputs' worth."""

    direct: np.ndarray
    direct_error: np.ndarray
    indirect: np.ndarray
    indirect_error: np.ndarray
    output: np.ndarray  # the whole output of whichever of the two is influenced


def influencers(
    fitted: Fitted, user: str, topic: Topic | None = None, *, top: int | None = None, **options: Unpack[Options]
) -> pl.DataFrame:
    """Who influenced `user`, given by id or name, strongest first.

    `strength` is the fraction of the influenced user's output that is credited directly, and `indirect` what comes
    through others. `score` is their sum in documents' worth. `evidence` judges the direct influence.
    The options are those of `rank`.
    """
    scope, paths = split_options(options)
    row, flow = find_user(fitted, user), Flow(fitted, select(fitted, topic, **scope))
    return _strongest(fitted, credits_from(flow, row, paths), top)


def influenced(
    fitted: Fitted, user: str, topic: Topic | None = None, *, top: int | None = None, **options: Unpack[Options]
) -> pl.DataFrame:
    """Whom `user` influenced, by the amount of their work that is credited to `user`. Columns as in `influencers`."""
    scope, paths = split_options(options)
    row, flow = find_user(fitted, user), Flow(fitted, select(fitted, topic, **scope))
    return _strongest(fitted, _credits_to(flow, row, paths), top)


def credits_from(flow: Flow, user: int, paths: Paths) -> Credits:
    """What `user` owes to everyone."""
    parts = column(flow.takers, user)
    indirect = indirect_from(flow.transitions, user, paths) * (flow.owners != flow.owners[user])
    return Credits(
        flow.passed.to_nodes(parts),
        np.sqrt(flow.passed_variance.to_nodes(parts**2)),
        indirect * flow.weight[user],
        indirect * flow.weight[user] * _relative_error(flow, user, paths, backward=False),
        np.full(len(indirect), flow.output[user]),
    )


def credit_table(credits: Credits, rows: np.ndarray) -> pl.DataFrame:
    direct, direct_error, indirect, indirect_error, output = (values[rows] for values in credits)
    return pl.DataFrame(
        {
            **estimate("strength", ratio(direct, output), ratio(direct_error, output), ceiling=1),
            **estimate("indirect", ratio(indirect, output), ratio(indirect_error, output), "indirect_"),
            **estimate("score", direct + indirect, np.hypot(direct_error, indirect_error), "score_"),
        }
    ).with_columns(evidence())


def _credits_to(flow: Flow, user: int, paths: Paths) -> Credits:
    indirect = indirect_to(flow.transitions, user, paths) * (flow.owners != flow.owners[user]) * flow.weight
    return Credits(
        flow.passed.column(user) @ flow.takers,
        np.sqrt(flow.passed_variance.column(user) @ squared(flow.takers)),
        indirect,
        indirect * _relative_error(flow, user, paths, backward=True),
        flow.output,
    )


def _relative_error(flow: Flow, user: int, paths: Paths, backward: bool) -> np.ndarray:
    """The relative error of indirect influence by products and sums, which stands for the other rules too."""
    per_weight, linear = ratio(1, flow.weight), Paths(paths.steps, paths.damping)
    values, variances = scale_rows(flow.pairs, per_weight), scale_rows(flow.pair_variance, per_weight**2)
    if backward:
        values, variances = values.T.tocsr(), variances.T.tocsr()
    return ratio(np.sqrt(indirect_variance(values, variances, user, linear)), indirect_from(values, user, linear))


def _strongest(fitted: Fitted, credits: Credits, top: int | None) -> pl.DataFrame:
    rows = largest_positive(credits.direct + credits.indirect, top)
    return pl.DataFrame(people(fitted.network, rows)).hstack(credit_table(credits, rows))
