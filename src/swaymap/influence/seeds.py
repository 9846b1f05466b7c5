"""Whom to win over first: greedy cover of reverse-reachable sets, with the bounds of Tang et al. (SIGMOD 2018)."""

from math import ceil, e, log, sqrt
from operator import methodcaller
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.chance import generator
from swaymap.errors import SwaymapError
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import transitions
from swaymap.influence.intervals import bounds
from swaymap.influence.topics import find_topic
from swaymap.threads import in_order

if TYPE_CHECKING:
    from swaymap.influence.reverse_sets import ReverseSets

GREEDY_SHARE = 1 - 1 / e
RISK = 0.01  # the chance that the guarantee is wrong
SLACK = 0.005  # how much better the seeds may look on the sets that chose them than on fresh ones
FEWEST_COVERED = 100_000  # sets, which measure the reach to about 0.3%
MOST_WORK = 30_000_000  # sets and their members, past which a sample is not doubled
MOST_DOUBLINGS = 25  # more than MOST_WORK allows


def seeds(
    fitted: Fitted,
    topic: int | str | None = None,
    k: int = 10,
    *,
    spread: Literal["threshold", "cascade"] = "threshold",
    seed: int = 0,
) -> pl.DataFrame:
    """The `k` users who together reach the most people, in the order in which to win them over.

    Args:
        topic: A topic, by number or words. By default all topics together.
        k: How many users to choose.
        spread: With "threshold", a user joins once the part of their output that they owe to those who have
            joined passes a random threshold. With "cascade", each such part is an independent chance to join.
        seed: The same seed gives the same choice.

    Returns:
        `rank`, `user` and `name`; `added`, the expected number of people, the user included, whom those above would
        not have reached, with the 90% interval `low` to `high` of its sampling error; and `reach`, the running
        total. With 99% confidence, all `k` together reach at least the part `guarantee` of what any `k` can.
    """
    users = fitted.network.users
    if users.is_empty():
        raise SwaymapError("This network names no people, so there are no seeds to choose.")
    if not 1 <= k <= len(users):
        raise SwaymapError(f"`k` must be from 1 to the number of users, {len(users):,}, not {k}.")
    if spread not in ("threshold", "cascade"):
        raise SwaymapError(f"`spread` must be threshold or cascade, not {spread!r}.")
    weights = transitions(fitted, None if topic is None else find_topic(fitted, topic))
    chosen = choose_seeds(weights, k, spread, seed)
    return users[chosen["row"]].select("user", "name").hstack(chosen.drop("row")).with_row_index("rank", 1)


def choose_seeds(weights: sp.csr_array, k: int, spread: Literal["threshold", "cascade"], seed: int) -> pl.DataFrame:
    """Seeds by `row`, for a matrix of influenced by influencer whose rows sum to at most 1."""
    from swaymap.influence.reverse_sets import ReverseSets  # Numba is slow to import

    choosing, checking = (ReverseSets(weights, spread, rng) for rng in generator(seed).spawn(2))
    rounds = ceil(1000 / choosing.users)
    while True:
        list(in_order(methodcaller("grow", rounds), (choosing, checking), threads=2))
        rows, hoped, ceiling = _cover_greedily(choosing, k)
        added = _newly_covered(checking, rows)
        covered = int(added.sum())
        guarantee = _guarantee(covered, ceiling)
        is_settled = covered >= max(FEWEST_COVERED, (1 - SLACK) * hoped) and guarantee >= GREEDY_SHARE - 0.01
        if is_settled or rounds * choosing.users + len(choosing.members) > MOST_WORK:
            break
        rounds *= 2
    error = np.sqrt(added * (1 - added / (rounds * choosing.users)))
    low, high = bounds(added / rounds, error / rounds)
    columns = {"row": rows, "added": added / rounds, "low": low, "high": high, "reach": np.cumsum(added) / rounds}
    return pl.DataFrame(columns).with_columns(guarantee=guarantee)


def _cover_greedily(sample: "ReverseSets", k: int) -> tuple[np.ndarray, int, float]:
    """The users chosen, how many sets they cover, and a number of sets that no `k` users can exceed."""
    sets = sample.matrix()
    sets_of = sets.tocsc()
    gains = sample.alone + np.diff(sets_of.indptr)
    is_open = np.ones(sets.shape[0], bool)
    rows, covered, ceiling = np.empty(k, np.int64), 0, np.inf
    for step in range(k):
        # Gains only shrink, so the best k users can add no more than the k largest gains of the moment.
        if step % ceil(k / 50) == 0:
            ceiling = min(ceiling, covered + np.partition(gains, -k)[-k:].clip(0).sum())
        rows[step] = user = gains.argmax()
        covered += gains[user]
        theirs = sets_of.indices[sets_of.indptr[user] : sets_of.indptr[user + 1]]
        theirs = theirs[is_open[theirs]]
        is_open[theirs] = False
        np.subtract.at(gains, sets[theirs].indices, 1)
        gains[user] = -1
    return rows, covered, min(ceiling, covered / GREEDY_SHARE)


def _newly_covered(sample: "ReverseSets", rows: np.ndarray) -> np.ndarray:
    """For each of `rows`, the number of sets that it is the first to cover."""
    place = np.full(sample.users, len(rows), np.int32)
    place[rows] = np.arange(len(rows))
    first = np.minimum.reduceat(place[sample.members], np.cumsum(sample.sizes) - sample.sizes)
    return np.bincount(first, minlength=len(rows) + 1)[:-1] + sample.alone[rows]


def _guarantee(covered: int, ceiling: float) -> float:
    """A Chernoff bound below the seeds' reach, over one above the best reach. They hold at every doubling at once."""
    margin = log(2 * MOST_DOUBLINGS / RISK)
    lower = (sqrt(covered + 2 * margin / 9) - sqrt(margin / 2)) ** 2 - margin / 18
    upper = (sqrt(ceiling + margin / 2) + sqrt(margin / 2)) ** 2
    return min(max(lower / upper, 0.0), 1.0)
