"""What the page knows about each person."""

from dataclasses import replace

import numpy as np
import polars as pl
import polars.selectors as cs
from scipy.sparse import csr_array

from swaymap.influence.arrays import largest_positive, pattern, ratio
from swaymap.influence.flow import Flow
from swaymap.influence.intervals import estimate
from swaymap.influence.ranking import Scores
from swaymap.report.graphs import topic_shares
from swaymap.report.maps import Json
from swaymap.report.pairs import entries, listed, strongest
from swaymap.report.timescale import Timescale, credit_in

TOPICS_LISTED = 7
_SURPRISES = 10
_PLOTTED = 400
_ATTRIBUTES = 6


def leading_topics(flow: Flow, rows: np.ndarray) -> pl.DataFrame:
    """The topics that weigh most in these users' output and in what others take from them: row, topic, interest."""
    made, given = topic_shares(flow.fitted, rows)
    best = strongest(
        entries(csr_array((made + given) * (made + given >= 0.02)), "at", "topic", "weight"),
        "at",
        "weight",
        TOPICS_LISTED,
    )
    at, topic = best["at"].to_numpy(), best["topic"].to_numpy()
    return pl.DataFrame({"row": rows[at].astype(np.int32), "topic": topic, "interest": made[at, topic]})


def people_table(
    flow: Flow, found: Scores, rows: np.ndarray, topics: pl.DataFrame, timescale: Timescale
) -> pl.DataFrame:
    """A row for each of `rows`. `topics` is `leading_topics` with the direct `influence` on each."""
    users = flow.fitted.network.users[rows]
    with_self = Flow(flow.fitted, replace(flow.selection, include_self=True))
    everyone = np.ones(len(flow.output))
    repeated = with_self.passed.to_outputs(everyone) - flow.passed.to_outputs(everyone)
    taken = np.bincount(flow.tie_outputs, flow.selection.strength, len(repeated)) - repeated
    share = pl.col("influence") / pl.lit(pl.Series(found.direct)).gather("row")
    table = pl.DataFrame(
        {
            "row": rows.astype(np.int32),
            "id": users["user"],
            "name": users["name"].str.head(100),
            "about": _about(users),
            "rank": _places(found.score)[rows],
            **estimate("score", found.score[rows], found.error[rows]),
            "links": flow.counts[rows],
            "link_rank": _places(flow.counts)[rows],
            "output": flow.output[rows],
            "outputs": pattern(flow.takers).sum(axis=0)[rows].astype(np.int64),
            "taken": ratio(taken @ flow.takers, flow.output)[rows].round(3),
            "repeated": ratio(repeated @ flow.takers, flow.output)[rows].round(3),
        }
    )
    table = listed(
        table,
        topics.select(
            "row", topics="topic", interests=pl.col("interest").round(3), influences=share.fill_nan(0).round(3)
        ),
    )
    return listed(table, _curves(flow, rows, timescale))


def surprises(found: Scores, counts: np.ndarray) -> Json:
    """Among those who lead by influence or by links, the people whose two ranks differ most."""
    by_score, by_links = _places(found.score), _places(counts)
    shown = np.union1d(largest_positive(found.score, _PLOTTED // 2), largest_positive(counts, _PLOTTED // 2))
    # The offset keeps a move from first place to third from outweighing one from 300th to 100th.
    gain = np.log((by_links[shown] + 10) / (by_score[shown] + 10))
    higher, lower = (shown[largest_positive(sign * gain - 0.2, _SURPRISES)].tolist() for sign in (1, -1))
    return {"shown": shown.tolist(), "higher": higher, "lower": lower}


def _places(values: np.ndarray) -> np.ndarray:
    return pl.Series(values).rank("min", descending=True).to_numpy()


def _about(users: pl.DataFrame) -> pl.Series:
    """The owner and the first few attributes, in a line."""
    attributes = users.drop("user", "name").select(cs.string() | cs.numeric() | cs.categorical())
    parts = [
        pl.lit(f"{name}: ") + pl.nth(at).cast(pl.String).str.head(60)
        for at, name in enumerate(attributes.columns[:_ATTRIBUTES])
    ]
    return attributes.select(pl.concat_str(parts, separator=" · ", ignore_nulls=True)).to_series()


def _curves(flow: Flow, rows: np.ndarray, timescale: Timescale) -> pl.DataFrame:
    given, made = (
        entries(matrix[:, rows], "periods", "at", name)
        for name, matrix in (
            ("given", credit_in(timescale.by_period, flow)),
            ("made", timescale.by_period @ flow.takers),
        )
    )
    both = given.join(made, ["at", "periods"], "full", coalesce=True).fill_null(0).sort("at", "periods")
    return both.select("periods", "given", "made", row=pl.lit(pl.Series(rows, dtype=pl.Int32)).gather("at"))
