"""The tables behind the page's arrows: pairs of people, their strongest ties, and the documents at either end."""

import numpy as np
import polars as pl

from swaymap.influence.arrays import cells
from swaymap.influence.evidence import shared_words
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.intervals import estimate
from swaymap.influence.lookup import titles
from swaymap.report.graphs import originals
from swaymap.report.pairs import PAIR, entries, listed, pair_ties, strongest
from swaymap.report.timescale import DAY, Timescale, date_format

SHARED_WORDS = 5
_TOPICS_OF_A_PAIR = 3
_AUTHORS_NAMED = 3
_TITLE_CHARACTERS = 160


def pair_table(flow: Flow, wanted: pl.DataFrame) -> pl.DataFrame:
    """A row for each pair in `wanted`, with its main topics and its strongest `ties`.

    `wanted` has the columns of `PAIR`, a `topic` or null, and how many `ties` to keep as evidence on that topic.
    """
    pairs = wanted.select(PAIR).unique().sort(PAIR).with_row_index("pair").cast(pl.Int32)
    wanted = wanted.join(pairs, PAIR).group_by("pair", "topic").agg(pl.col("ties").max())
    parts, selection, tie_topics = pair_ties(flow, pairs), flow.selection, flow.fitted.tie_topics
    carried = entries(parts, "pair", "tie", "part")
    on_topics = wanted.drop_nulls("topic").join(carried, "pair")
    overall = wanted.filter(pl.col("topic").is_null()).join(carried, "pair")
    weighed = [
        overall.with_columns(weight=pl.col("part") * selection.strength[overall["tie"].to_numpy()]),
        on_topics.with_columns(
            weight=pl.col("part") * cells(tie_topics, on_topics["tie"].to_numpy(), on_topics["topic"].to_numpy())
        ),
    ]
    candidates = (
        pl.concat(weighed).filter(pl.col("weight") > 0).with_columns(list=pl.struct("pair", "topic").rank("dense"))
    )
    best = strongest(candidates.sort("tie"), "list", "weight", pl.col("ties")).sort(
        "weight", descending=True, maintain_order=True
    )
    topics = entries(parts @ tie_topics, "pair", "topic", "amount")
    asked = topics.join(wanted, ["pair", "topic"], "semi")
    topics = (
        pl.concat([strongest(topics, "pair", "amount", _TOPICS_OF_A_PAIR), asked])
        .unique()
        .sort("amount", "topic", descending=True)
    )
    influencer, influenced = (pairs[end].to_numpy() for end in PAIR)
    table = pairs.with_columns(
        **estimate("amount", parts @ selection.strength, np.sqrt(cells(flow.pair_variance, influenced, influencer))),
        count=np.diff(parts.indptr),
    )
    table = listed(table, topics.select("pair", topics="topic", topic_amounts="amount"), "pair")
    return listed(table, best.select("pair", ties="tie").unique(maintain_order=True), "pair").drop("pair")


def ties_between(fitted: Fitted, steps: set[tuple[int, int]]) -> np.ndarray:
    """The ties that run from each first document to each second."""
    wanted = pl.DataFrame(list(steps), {"target": pl.Int32, "output": pl.Int32}, orient="row")
    return fitted.ties.with_row_index().join(wanted, ["target", "output"], "semi")["index"].to_numpy()


def tie_table(fitted: Fitted, rows: np.ndarray, dates: pl.Series, with_words: bool) -> pl.DataFrame:
    """`act` is 0 for a text, 1 for a repost and 2 for an action. A `relayed` tie credits a user, not the authors."""
    ties, outputs = fitted.ties[rows], fitted.outputs
    output, topics = ties["output"].to_numpy(), fitted.tie_topics[rows]
    main = strongest(entries(topics, "at", "topic", "strength"), "at", "strength", 1)
    act = outputs.is_act[output].astype(np.int8) + (output >= len(fitted.network.documents))
    return pl.DataFrame(
        {
            "row": rows,
            "document": outputs.document[output],
            "target": ties["target"].replace(-1, None),
            "strength": ties["strength"],
            "topic": pl.Series([None] * len(rows), dtype=pl.Int32).scatter(main["at"], main["topic"]),
            "act": act,
            "relayed": (ties["user"] >= 0).cast(pl.Int8),
            "date": dates.gather(output).set(pl.Series(act == 0), None),
            "words": shared_words(fitted, rows, SHARED_WORDS if with_words else 0),
        }
    )


def document_table(fitted: Fitted, rows: np.ndarray, dates: pl.Series, known: np.ndarray) -> pl.DataFrame:
    """`people` lists the first few authors who are among the `known` users; `authors` counts all."""
    network = fitted.network
    authors = entries(network.authorship[rows], "at", "people", "part").filter(pl.col("people").is_in(known))
    table = (
        pl.DataFrame(
            {
                "row": rows,
                "title": titles(network, rows).str.head(_TITLE_CHARACTERS),
                "url": originals(network.documents[rows]),
                "date": dates.gather(rows),
                "topic": fitted.document_topics[rows].argmax(axis=1) if len(rows) else [],
                "authors": network.documents["authors"].gather(rows).list.len(),
            }
        )
        .with_row_index("at")
        .cast({"at": pl.Int32})
    )
    return (
        listed(table, authors.select("at", "people"), "at")
        .drop("at")
        .with_columns(pl.col("people").list.head(_AUTHORS_NAMED))
    )


def output_dates(fitted: Fitted, timescale: Timescale, pseudonyms: bool) -> pl.Series:
    """Each output's date. An exact one would find the original, so under pseudonyms only the period is told."""
    times = fitted.outputs.time
    return timescale.label_of(np.arange(len(times))) if pseudonyms else times.dt.strftime(date_format(times) or DAY)
