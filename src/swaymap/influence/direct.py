"""Direct influence as tables: of every link, and of every pair of users."""

import warnings
from typing import Unpack

import numpy as np
import polars as pl

from swaymap.influence.arrays import cells, entry_rows, ratio
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import MOST_AUTHORS, Flow
from swaymap.influence.intervals import estimate, evidence
from swaymap.influence.periods import When
from swaymap.influence.selection import Scope, select
from swaymap.influence.sources import self_ties
from swaymap.influence.topics import Topic
from swaymap.threads import in_order
from swaymap.wording import counted


def links(
    fitted: Fitted,
    topic: Topic | None = None,
    *,
    since: When | None = None,
    until: When | None = None,
    concept: str | None = None,
) -> pl.DataFrame:
    """One row for each link, in order: the `strength` is the fraction of `source` that came from `target`.

    `is_self` marks links with one person, or one owner, at both ends. A period keeps the links whose source lies in it.
    """
    selection, network = select(fitted, topic, since=since, until=until, concept=concept), fitted.network
    ties = fitted.ties.select("output", "target").with_columns(
        strength=selection.strength, variance=selection.variance, is_self=self_ties(fitted)
    )
    summed = ties.group_by("output", "target").agg(pl.col("strength", "variance").sum(), pl.col("is_self").all())
    source, target = network.link_rows
    found = pl.DataFrame({"output": source, "target": target}).join(
        summed, ["output", "target"], "left", maintain_order="left"
    )
    strength, variance = (found[name].fill_null(0).to_numpy() for name in ("strength", "variance"))
    return (
        network.links.select("source", "target")
        .with_columns(**estimate("strength", np.minimum(strength, 1), np.sqrt(variance), ceiling=1))
        .with_columns(evidence(), found["is_self"].fill_null(False))
        .filter(selection.in_period[source])
    )


def influence(
    fitted: Fitted, topic: Topic | None = None, *, by_topic: bool = True, **scope: Unpack[Scope]
) -> pl.DataFrame:
    """One row for each influencer, influenced user and topic. Without `by_topic`, the topics are summed.

    `strength` is the fraction of the influenced user's whole output that is credited to the influencer on the topic.
    `share` is the influencer's part of all that others gave this user on the topic.
    """
    asked: list[Topic | None] = [*range(fitted.topic_count)] if topic is None and by_topic else [topic]
    flows = (Flow(fitted, select(fitted, each, **scope)) for each in asked)
    tables, counts = zip(*in_order(lambda flow: (_pair_table(flow), flow.crowded.sum()), flows), strict=True)
    if crowded := counts[-1]:
        warnings.warn(
            f"Not listed pair by pair: {counted(crowded, 'links')} of documents with over {MOST_AUTHORS} authors. "
            "Such links count in rankings and in queries about one user.",
            stacklevel=1,
        )
    return pl.concat(tables)


def _pair_table(flow: Flow) -> pl.DataFrame:
    share, users = flow.share, flow.fitted.network.users["user"]
    share.sort_indices()
    influenced, influencer = entry_rows(share), share.indices
    per_output = ratio(1, flow.output)[influenced]
    strength = cells(flow.pairs, influenced, influencer) * per_output
    error = np.sqrt(cells(flow.pair_variance, influenced, influencer)) * per_output
    return (
        pl.DataFrame({"influencer": users.gather(influencer), "influenced": users.gather(influenced)})
        .with_columns(
            topic=pl.lit(flow.selection.topic, pl.Int32),
            **estimate("strength", strength, error, ceiling=1),
            share=share.data,
        )
        .with_columns(evidence())
    )
