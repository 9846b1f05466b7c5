"""The n-degree analysis of Liu et al. (2010, Figs. 2 and 3), beside a shuffled-time control."""

from typing import Literal

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.chance import generator
from swaymap.errors import SwaymapError
from swaymap.influence.fitted import Fitted
from swaymap.influence.responses import Findings, Responses, Study
from swaymap.influence.topics import find_topic, labels
from swaymap.network.network import Network

DAY = 86_400e6  # microseconds
MOST_DEGREES, MOST_DAYS = 10, 1_000_000
FEWEST_CLUSTERS = 20
INTERVAL, CONVINCING = 1.645, 2.576  # standard errors: a 90% interval, and what chance exceeds once in 200


def lift(
    fitted: Fitted,
    topic: int | str | None = None,
    *,
    by_topic: bool = False,
    degrees: int = 4,
    on: Literal["links", "friends", "actions"] | None = None,
    days: float | None = None,
    events: int = 8000,
    seed: int = 0,
) -> pl.DataFrame:
    """How much likelier people are to do what someone 1, 2, ... ties away has just done, and whether timing matters.

    Args:
        topic: One topic, by number or words. By default all topics together.
        by_topic: Add rows for every topic after those for all together.
        degrees: How many ties away to look.
        on: "links" asks whether the documents downstream of a document take up its topics; "friends", whether its
            authors' followers soon do, link or no link; "actions", whether an actor's followers soon act on the same
            item. By default, links for citations and replies, actions for votes, and otherwise friends.
        days: How soon a response must come. By default, any time for links, and else about the median delay.
        events: The most documents or actions to start from. More of them narrow the intervals.
        seed: Decides which are sampled.

    Returns:
        A row for each `topic` (null for all), with its `label`, and each `degree`. Of `pairs` chances to respond,
        the part taken is `probability`, against a `baseline` for anyone; `lift` is their difference. `shuffled` is
        the lift that remains when times are shuffled, which likeness explains, and `excess` is the rest, with the
        90% interval `low` to `high`. `verdict` puts that in words, and `on` and `days` are the settings used.
    """
    _check(degrees, on, days, events)
    shown: list[int | None] = [None, *range(fitted.topic_count)] if by_topic else [None]
    if topic is not None:
        shown = [find_topic(fitted, topic)]
    on = on or _commonest_tie(fitted.network)
    window = None if days is None else max(int(days * DAY), 1)
    findings = getattr(Study(fitted, degrees, window, events, generator(seed)), on)()
    names = labels(fitted)
    return pl.concat(
        _summary(findings, number).select(
            pl.lit(number, pl.Int64).alias("topic"),
            pl.lit("all topics" if number is None else names[number]).alias("label"),
            pl.all(),
            on=pl.lit(on),
            days=pl.lit(findings.window, pl.Float64) / DAY,
        )
        for number in shown
    )


def _check(degrees: int, on: str | None, days: float | None, events: int) -> None:
    if not 1 <= degrees <= MOST_DEGREES:
        raise SwaymapError(f"`degrees` must be from 1 to {MOST_DEGREES}, not {degrees}.")
    if on not in (None, "links", "friends", "actions"):
        raise SwaymapError(f"`on` must be links, friends or actions, not {on!r}.")
    if days is not None and not 0 < days <= MOST_DAYS:
        raise SwaymapError(f"`days` must be above 0 and at most {MOST_DAYS:,}, not {days}.")
    if events < 1:
        raise SwaymapError(f"`events` must be 1 or more, not {events}.")


def _commonest_tie(network: Network) -> Literal["links", "friends", "actions"]:
    reposts = np.count_nonzero(network.is_retweet[network.link_rows[0]])
    links, others = len(network.links) - reposts, reposts + len(network.mentions)
    if len(network.actions) > max(links, others):
        return "actions"
    return "links" if links > others else "friends"


def _summary(findings: Findings, topic: int | None) -> pl.DataFrame:
    """A row for each degree. The error is that of a ratio, with clusters as the independent units."""
    events = len(findings.cluster)
    clusters = sp.csr_array((np.ones(events), (findings.cluster, np.arange(events))))
    sums = Responses(
        *(clusters @ (part.sum(axis=2) if topic is None else part[..., topic]) for part in findings.responses)
    )
    pairs = sums.chances.sum(axis=0)
    total = np.where(pairs > 0, pairs, np.nan)
    probability, baseline, excess = (part.sum(axis=0) / total for part in (sums.taken, sums.usual, sums.excess))
    error = np.linalg.norm(sums.excess - excess * sums.chances, axis=0) / total
    error[np.count_nonzero(sums.chances, axis=0) < 2] = np.nan  # one cluster has no spread to show
    # Kish's effective number: a few clusters that hold nearly all the evidence count as few.
    weight = np.abs(sums.excess)
    effective = weight.sum(axis=0) ** 2 / np.maximum((weight**2).sum(axis=0), 1e-30)
    verdict = np.select(
        [effective < FEWEST_CLUSTERS, excess > CONVINCING * error, excess > INTERVAL * error],
        ["too little evidence", "influence", "unclear"],
        "none found",
    )
    columns = {
        "degree": np.arange(len(pairs)) + 1,
        "pairs": pairs.round().astype(np.int64),
        "probability": probability,
        "baseline": baseline,
        "lift": probability - baseline,
        "shuffled": probability - baseline - excess,
        "excess": excess,
        "low": excess - INTERVAL * error,
        "high": excess + INTERVAL * error,
        "verdict": verdict,
    }
    return pl.DataFrame(columns, nan_to_null=True)
