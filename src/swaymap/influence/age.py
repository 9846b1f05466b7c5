"""Adjusting credit for the time that a source has had to collect it."""

import numpy as np

from swaymap.errors import SwaymapError
from swaymap.influence.arrays import entry_rows, ratio
from swaymap.influence.flow import Flow
from swaymap.influence.periods import periods
from swaymap.influence.selection import select

_SMOOTHING = 0.1  # keeps the youngest sources, which nobody could cite yet, from being scaled without bound


def age_factors(flow: Flow, carried: np.ndarray) -> np.ndarray:
    """For each tie, the credit of an average source over that of an average source of the same age.

    A document dates from its period and a person from their first; the two are never compared. `carried` is the
    weight that each output's credit has in the score.
    """
    fitted, outputs = flow.fitted, flow.fitted.outputs
    starts, period = periods(fitted)
    if starts.is_empty():
        raise SwaymapError("This network has no dates, so scores cannot be adjusted for age.")
    target, user = (fitted.ties[name].to_numpy() for name in ("target", "user"))
    to_person = (user >= 0) & (flow.of == "users")
    earned = flow.selection.strength * carried[flow.tie_outputs] * flow.chosen
    on_topic = select(fitted, flow.selection.topic).amount
    debuts = np.full(len(fitted.network.users), len(starts))
    np.minimum.at(debuts, outputs.users.indices, np.where(period < 0, len(starts), period)[entry_rows(outputs.users)])
    debuts[debuts == len(starts)] = -1
    factors = np.ones(len(target))
    for ties, sources, cohorts, sizes in (
        (~to_person & (target >= 0), target, period, on_topic * ~outputs.is_act),
        (to_person, user, debuts, np.ones(len(debuts))),
    ):
        factors[ties] = _cohort_factors(cohorts, sizes, sources[ties], earned[ties], len(starts))
    return factors


def _cohort_factors(
    cohorts: np.ndarray, sizes: np.ndarray, sources: np.ndarray, earned: np.ndarray, count: int
) -> np.ndarray:
    """`cohorts` and `sizes` describe every possible source; `sources` and `earned`, the ties to them."""
    tie_cohorts = cohorts[sources]
    totals = np.bincount(tie_cohorts + 1, earned, count + 1)[1:]  # the undated, at -1, fall off
    members = np.bincount(cohorts + 1, sizes, count + 1)[1:]
    relative = ratio(ratio(totals, members), ratio(totals.sum(), members[totals > 0].sum()))
    return np.where(tie_cohorts >= 0, (1 + _SMOOTHING) / (relative[tie_cohorts] + _SMOOTHING), 1)
