"""The part of a fit that a question is about: a topic, a period, a concept, or all of it."""

import warnings
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from swaymap.errors import SwaymapError
from swaymap.influence.arrays import column, ratio
from swaymap.influence.concepts import concept_shares, concept_strengths, find_concept
from swaymap.influence.fitted import Fitted
from swaymap.influence.periods import When, within
from swaymap.influence.topics import Topic, find_topic
from swaymap.wording import counted

SMOOTHING = 0.25  # of one output on the topic, or of one that names the concept


class Scope(TypedDict, total=False):
    """The keywords that narrow any query; `select` describes them."""

    since: When | None
    until: When | None
    concept: str | None
    include_self: bool
    restrict: bool


@dataclass(frozen=True, eq=False)
class Selection:
    """How much of each tie and each output a question covers."""

    topic: int | None
    strength: np.ndarray  # for each tie, the selected part of its strength
    variance: np.ndarray  # and that part's squared error
    in_period: np.ndarray  # for each output, whether it counts at all
    amount: np.ndarray  # and how much of it is selected, never less than its ties' strengths
    smoothing: float  # own work added to everyone's amount, which draws thin evidence toward 0
    include_self: bool
    restrict: bool


def select(
    fitted: Fitted,
    topic: Topic | None = None,
    *,
    since: When | None = None,
    until: When | None = None,
    concept: str | None = None,
    include_self: bool = False,
    restrict: bool = False,
) -> Selection:
    """Narrow a fit.

    Args:
        topic: A topic's number, or words that describe it.
        since, until: Keep what was influenced in this period. Each is a year, month, day or moment, and inclusive.
        concept: Keep the part of each tie that concerns this concept.
        include_self: Also count credit to people from what they themselves wrote, co-wrote or did.
        restrict: Keep only the users, or documents, whose largest topic is `topic` (Eq. 10).
    """
    if restrict and topic is None:
        raise SwaymapError("Restricting to a topic's users needs a topic.")
    outputs, tie_outputs = fitted.outputs, fitted.ties["output"].to_numpy()
    whole = fitted.ties["strength"].to_numpy().astype(np.float64)
    in_period = _in_period(fitted, since, until)
    part, amount = in_period[tie_outputs].astype(np.float64), in_period.astype(np.float64)
    number = None if topic is None else find_topic(fitted, topic)
    smoothing = 0 if topic is None and concept is None else SMOOTHING
    if number is not None:
        part *= ratio(column(fitted.tie_topics, number), whole)
        amount *= column(fitted.document_topics, number)[outputs.document]
    if concept is not None:
        found = find_concept(fitted, concept)
        shares = concept_shares(fitted, found)
        part *= ratio(concept_strengths(fitted, found), whole)
        amount *= shares[outputs.document]
        smoothing *= float(shares.sum()) / max(int(np.count_nonzero(shares)), 1)
    strength = whole * part
    return Selection(
        topic=number,
        strength=strength,
        variance=fitted.ties["error"].to_numpy() ** 2 * part,
        in_period=in_period,
        amount=np.maximum(amount, np.bincount(tie_outputs, strength, len(amount))),
        smoothing=smoothing,
        include_self=include_self,
        restrict=restrict,
    )


def _in_period(fitted: Fitted, since: When | None, until: When | None) -> np.ndarray:
    times = fitted.outputs.time
    if since is None and until is None:
        return np.ones(len(times), bool)
    inside = within(times, since, until)
    if undated := times.null_count():
        warnings.warn(f"Periods leave out {counted(undated, 'undated documents or actions')}.", stacklevel=1)
    return inside
