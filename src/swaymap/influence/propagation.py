"""Indirect influence: Eq. 7's recursion over walks, summed with damping as in Eq. 9.

`transitions[v, u]` is u's direct influence on v, and a walk runs from the influenced toward the influencer.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.influence.arrays import entry_rows, indicator, squared
from swaymap.influence.selection import Scope

MOST_STEPS = 20
BEAM = 500  # how many of the strongest walks a search from every node extends at each step


@dataclass(frozen=True)
class Paths:
    """How influence passes through others.

    Attributes:
        steps: The most links in a path; 1 is direct influence only.
        damping: Each further link multiplies a path's weight by this.
        along: A path is as strong as the "product" of its links, or their "minimum".
        across: Paths of one length add up ("sum"), or only the strongest counts ("maximum").
    """

    steps: int = 2
    damping: float = 0.5
    along: str = "product"
    across: str = "sum"

    def __post_init__(self) -> None:
        if self.steps not in range(1, MOST_STEPS + 1):
            raise SwaymapError(f"steps must be a whole number from 1 to {MOST_STEPS}, not {self.steps}.")
        if not 0 <= self.damping <= 1:
            raise SwaymapError(f"damping must be from 0 to 1, not {self.damping}.")
        if self.along not in ("product", "minimum"):
            raise SwaymapError(f'along must be "product" or "minimum", not "{self.along}".')
        if self.across not in ("sum", "maximum"):
            raise SwaymapError(f'across must be "sum" or "maximum", not "{self.across}".')

    @property
    def is_linear(self) -> bool:
        return self.along == "product" and self.across == "sum"


class Options(Scope, total=False):
    """The keywords of a query that follows paths: those of `Scope` and those of `Paths`."""

    steps: int
    damping: float
    along: str
    across: str


def split_options(options: Options) -> tuple[dict[str, Any], Paths]:
    """The keywords for `select`, and the paths."""
    scope: dict[str, Any] = dict(options)
    return scope, Paths(**{field.name: scope.pop(field.name) for field in fields(Paths) if field.name in scope})


def indirect_from(transitions: sp.csr_array, start: int, paths: Paths) -> np.ndarray:
    """Everyone's influence on `start`, over paths of two links or more."""
    reached = transitions[[start]].toarray()[0]
    total = np.zeros(len(reached))
    for step in range(1, paths.steps):
        reached = _extend(reached, transitions, paths)
        total += paths.damping**step * reached
    return total


def indirect_to(transitions: sp.csr_array, end: int, paths: Paths) -> np.ndarray:
    """The influence of `end` on everyone, over paths of two links or more."""
    if (paths.along, paths.across) != ("minimum", "sum") or paths.steps <= 2:
        return indirect_from(transitions.T.tocsr(), end, paths)
    # A minimum does not distribute over a sum, so this recursion cannot be run backward.
    from swaymap.influence.search import search_all

    nodes = np.arange(transitions.shape[0], dtype=np.int32)
    return search_all(transitions, np.ones(len(nodes)), nodes, paths, beam=len(nodes), watched=end).watched


def indirect_variance(transitions: sp.csr_array, variances: sp.csr_array, start: int, paths: Paths) -> np.ndarray:
    """The variance of `indirect_from` for products and sums, to first order and with independent links."""
    reached, variance = transitions[[start]].toarray()[0], variances[[start]].toarray()[0]
    squares, error = squared(transitions), np.zeros(len(reached))
    for step in range(1, paths.steps):
        reached, variance = reached @ transitions, variance @ squares + reached**2 @ variances
        error += paths.damping**step * np.sqrt(variance)  # longer walks reuse the links of shorter ones
    return error**2


def indirect_totals(transitions: sp.csr_array, votes: np.ndarray, owners: np.ndarray, paths: Paths) -> np.ndarray:
    """Eq. 11 over paths of two links or more: each node's influence on all others, weighted by their votes.

    A walk that ends at its start, or at another account of the same owner, does not count.
    """
    if paths.steps == 1:
        return np.zeros(len(votes))
    if not paths.is_linear:
        from swaymap.influence.search import search_all

        return search_all(transitions, votes, owners, paths, BEAM).others
    walks = passed_on(transitions, votes, paths) @ transitions
    others = walks - _returning(transitions, votes, owners, paths)
    return np.where(others > 1e-9 * walks, others, 0)  # what is left of a full cancellation is rounding


def passed_on(transitions: sp.csr_array, votes: np.ndarray, paths: Paths) -> np.ndarray:
    """The damped votes that reach each node with a step to spare."""
    total = np.zeros(len(votes))
    for _ in range(1, paths.steps):
        votes = paths.damping * (votes @ transitions)
        total += votes
    return total


def _returning(transitions: sp.csr_array, votes: np.ndarray, owners: np.ndarray, paths: Paths) -> np.ndarray:
    accounts = indicator(owners, len(owners)).T.tocsr()
    outward = accounts.multiply(votes).tocsr() @ transitions  # by owner
    if paths.steps > 2:
        from swaymap.influence.search import search_returns

        return search_returns(transitions, outward, accounts, paths, BEAM)
    return paths.damping * outward[owners].multiply(transitions.T.tocsr()).sum(axis=1)


def _extend(reached: np.ndarray, transitions: sp.csr_array, paths: Paths) -> np.ndarray:
    """One step of Eq. 7."""
    if paths.is_linear:
        return reached @ transitions
    along = np.multiply if paths.along == "product" else np.minimum
    across = np.add if paths.across == "sum" else np.maximum
    extended = np.zeros(len(reached))
    across.at(extended, transitions.indices, along(reached[entry_rows(transitions)], transitions.data))
    return extended
