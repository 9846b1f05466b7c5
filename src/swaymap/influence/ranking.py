"""Global influence (Eq. 11) of users, documents and groups."""

from typing import NamedTuple, Unpack

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.influence.age import age_factors
from swaymap.influence.arrays import largest, ratio, squared
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.groups import find_groups, group_variance
from swaymap.influence.intervals import estimate, ranks
from swaymap.influence.lookup import people, titles
from swaymap.influence.propagation import Options, Paths, indirect_totals, passed_on, split_options
from swaymap.influence.selection import select
from swaymap.influence.topics import Topic

_PAGERANK_DAMPING = 0.85
_PAGERANK_TOLERANCE = 1e-5
_DEFAULT_PATHS = Paths()


class Scores(NamedTuple):
    """For each node, or each group of nodes."""

    score: np.ndarray
    direct: np.ndarray
    error: np.ndarray


def rank(
    fitted: Fitted,
    topic: Topic | None = None,
    *,
    of: str = "users",
    by: str | None = None,
    top: int | None = None,
    adjust_age: bool = False,
    votes: str = "output",
    **options: Unpack[Options],
) -> pl.DataFrame:
    """Rank by influence on everyone else, direct and indirect, in documents' worth of others' output.

    Beside `rank` and `score`, with their 90% intervals, stand the `direct` part of the score and two measures
    that ignore the fitted strengths: topic `pagerank` and the number of `links` received.

    Args:
        topic: A topic's number, or words that describe it. Without one, all topics count together.
        of: "users" or "documents".
        by: Rank the groups that this attribute of users or documents makes.
        top: List only this many.
        adjust_age: Measure each document against the others of its time.
        votes: Each influenced user counts by their "output", or all are "equal", as in the paper.
        options: `since`, `until`, `concept`, `include_self`, `restrict`, `steps`, `damping`, `along`, `across`.
    """
    scope, paths = split_options(options)
    groups = None if by is None else find_groups(fitted, by, of)
    flow = Flow(fitted, select(fitted, topic, **scope), of if groups is None else groups.of)
    members = None if groups is None else groups.members
    found = scores(flow, paths, votes=votes, adjust_age=adjust_age, members=members)
    baselines = [pagerank(flow), flow.counts]
    if members is not None:
        baselines = [baselines[0] @ members, (baselines[1] @ members).astype(np.int64)]
    listed = len(fitted.network.documents) if groups is None and of == "documents" else len(found.score)
    shown = largest(found.score[:listed], top)
    places = ranks(found.score[:listed], found.error[:listed], shown)
    return pl.DataFrame(
        {
            "rank": places.pop("rank"),
            **(_names(flow, shown) if groups is None else {"group": groups.names.gather(shown)}),
            **estimate("score", found.score[shown], found.error[shown]),
            **places,
            "direct": found.direct[shown],
            "pagerank": baselines[0][shown],
            "links": baselines[1][shown],
        }
    )


def scores(
    flow: Flow,
    paths: Paths = _DEFAULT_PATHS,
    *,
    votes: str = "output",
    adjust_age: bool = False,
    members: sp.csr_array | None = None,
) -> Scores:
    """Eq. 11 for each node, or summed over `members`, a matrix of nodes by groups.

    Every path ends in a tie from some output, so a score is a sum over outputs. Its variance is that of those ties'
    strengths plus that of a Bayesian bootstrap over the outputs, which is the sum of their squared parts.
    """
    if votes not in ("output", "equal"):
        raise SwaymapError(f'votes must be "output" or "equal", not "{votes}".')
    cast = flow.weight if votes == "output" else (flow.weight > 0).astype(np.float64)
    crowds = flow.pass_on(flow.selection.strength * flow.crowded)
    direct = cast @ flow.transitions + crowds.to_nodes(flow.takers @ ratio(cast, flow.weight))
    score = direct + indirect_totals(flow.transitions, cast, flow.owners, paths)
    carried = flow.takers @ ratio(cast + passed_on(flow.transitions, cast, paths), flow.weight)  # by each output
    credit, variance = flow.passed, flow.selection.variance
    if adjust_age:
        factors = age_factors(flow, carried)
        credit, variance = flow.pass_on(flow.selection.strength * factors), variance * factors**2
        change = ratio(credit.to_nodes(carried), flow.passed.to_nodes(carried))
        score, direct = score * change, direct * change
    total = credit.to_nodes(carried)
    if members is None:
        noise = flow.pass_on(variance, squared(flow.givers)).to_nodes(carried**2) + credit.squared().to_nodes(
            carried**2
        )
    else:
        score, direct, total = score @ members, direct @ members, total @ members
        noise = carried**2 @ (group_variance(flow, variance, members) + squared(credit.to_outputs(members)))
    return Scores(score, direct, score * ratio(np.sqrt(noise), total))


def pagerank(flow: Flow) -> np.ndarray:
    """Topic PageRank on the links as given: the walker prefers, and restarts at, output on the topic."""
    links = flow.raw_links
    per_link = ratio(flow.selection.amount, links.to_outputs(np.ones(len(flow.amount))))
    leaving = ratio(1, (flow.selection.amount * (per_link > 0)) @ flow.takers)
    visits = restart = ratio(flow.amount, flow.amount.sum())
    for _ in range(200):
        moved = _PAGERANK_DAMPING * links.to_nodes((flow.takers @ (visits * leaving)) * per_link)
        visits, before = moved + (1 - moved.sum()) * restart, visits
        if np.abs(visits - before).sum() < _PAGERANK_TOLERANCE:
            break
    return visits


def _names(flow: Flow, rows: np.ndarray) -> dict[str, pl.Series]:
    network = flow.fitted.network
    if flow.of == "users":
        return people(network, rows)
    ids, times = (network.documents[name].gather(rows) for name in ("id", "time"))
    return {"document": ids, "title": titles(network, rows), "time": times}
