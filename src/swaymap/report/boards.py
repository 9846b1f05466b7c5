"""A board is what the page shows of one topic, or of all: a ranking, the rankings of shorter periods, and a map."""

import numpy as np

from swaymap.influence.arrays import largest_positive
from swaymap.influence.flow import Flow
from swaymap.influence.intervals import bounds
from swaymap.influence.ranking import Scores
from swaymap.report.maps import NO_MAP, NODES, Json, influence_map, rounded
from swaymap.report.timescale import Timescale, credit_in

RANKED = {"users": 18, "documents": 13}
RANKED_IN_A_PERIOD = 10


def board(flow: Flow, found: Scores, timescale: Timescale) -> Json:
    leaders = largest_positive(found.score, RANKED[flow.of])
    return {
        "ranking": _entries(leaders, found.score[leaders], found.error[leaders]),
        "rankings": _rankings_of_periods(flow, timescale),
        "map": influence_map(flow, found.score, timescale),
    }


def without_map(topic: Json) -> Json:
    """The topic with only its two rankings, for a page that has no room for more."""
    return topic | {of: {"ranking": topic[of]["ranking"], "rankings": {}, "map": NO_MAP, "cut": True} for of in NODES}


def rows_in(made: Json) -> set[int]:
    """Every user or document that a board names."""
    ranked = (entry[0] for ranking in (made["ranking"], *made["rankings"].values()) for entry in ranking)
    between = (row for arrow in made["map"]["indirect"] for row, _ in arrow["via"])
    return {*ranked, *between, *(node["row"] for node in made["map"]["nodes"])}


def steps_in(drawn: Json) -> set[tuple[int, int]]:
    """Every direct step, from influencer to influenced, whose evidence can be opened from a map."""
    steps = {(arrow["from"], arrow["to"]) for arrow in drawn["direct"]}
    for arrow in drawn["indirect"]:
        for row, _ in arrow["via"]:
            steps |= {(arrow["from"], row), (row, arrow["to"])}
    return steps


def _entries(rows: np.ndarray, score: np.ndarray, error: np.ndarray) -> list[list[float]]:
    values = rounded(np.column_stack([score, *bounds(score, error)]))
    return [[row, *three] for row, three in zip(rows.tolist(), values, strict=True)]


def _rankings_of_periods(flow: Flow, timescale: Timescale) -> dict[str, list[list[float]]]:
    """By direct influence, which adds up over spans. The error is that of `timeline`."""
    if len(timescale.spans) < 2:
        return {}
    by_span = timescale.by_span[:-1]
    credit = credit_in(by_span, flow)
    rows = np.unique(credit.indices)
    score = credit[:, rows].toarray()
    if len(rows) > RANKED_IN_A_PERIOD:
        # To lead in a range of spans, a node needs at least what the last of the leaders of one span has.
        contends = score.sum(axis=0) >= np.partition(score, -RANKED_IN_A_PERIOD)[:, -RANKED_IN_A_PERIOD].min()
        rows, score = rows[contends], score[:, contends]
    noise, chance = (credit_in(by_span, flow, part) for part in (flow.passed_variance, flow.passed.squared()))
    variance = (noise + chance)[:, rows].toarray()
    rankings = {}
    for first, last in timescale.ranges:
        total = score[first : last + 1].sum(axis=0)
        best = largest_positive(total, RANKED_IN_A_PERIOD)
        rankings[f"{first}-{last}"] = _entries(
            rows[best], total[best], np.sqrt(variance[first : last + 1, best].sum(axis=0))
        )
    return rankings
