"""The costly part of a report, done once: every topic's boards, and the pairs that people's lists draw on."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from swaymap.influence.arrays import largest_positive, ratio
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.ranking import Scores, scores
from swaymap.influence.selection import select
from swaymap.influence.topics import topics
from swaymap.report.boards import board
from swaymap.report.concepts import concept_views
from swaymap.report.graphs import main_topics
from swaymap.report.maps import Json, rounded
from swaymap.report.pairs import PAIR, entries, strongest
from swaymap.report.people import leading_topics, surprises
from swaymap.report.timescale import Timescale
from swaymap.threads import in_order

MOST_FEATURED = 800  # people whose lists are longer, are split by topic, and have more evidence
PAIRS_ON_A_TOPIC = 5
TOPICS_TO_CHOOSE = 3
_WORDS = 15
_TYPICAL = 5


class Findings:
    """What pages of any size are cut from.

    Attributes:
        order: The users, most influential first.
        overall, topics: The boards of all topics together, and each topic with its own.
        interests: `leading_topics` of every user, with their direct `influence` on each.
        choices: The few of those topics by which a featured person's lists can be narrowed.
        topic_pairs: The strongest pairs of each featured `person` on each of those.
    """

    def __init__(self, fitted: Fitted, concepts: Sequence[str] = ()) -> None:
        self.fitted, self.timescale = fitted, Timescale(fitted)
        self.concepts = concept_views(fitted, self.timescale, concepts)
        self.flow = Flow(fitted, select(fitted))
        self.found = scores(self.flow)
        self.order = np.lexsort((-self.flow.output, -self.found.score)).astype(np.int32)
        self.surprises = surprises(self.found, self.flow.counts)
        self.overall = self._boards(self.flow, self.found)
        for of, made in self.overall.items():
            nodes = made["map"]["nodes"]
            rows = np.array([node["row"] for node in nodes], int)
            for node, topic in zip(nodes, main_topics(fitted, of, rows), strict=True):
                node["topic"] = topic
        leading = leading_topics(self.flow, self.order).with_row_index()
        is_featured = pl.col("row").is_in(self.order[:MOST_FEATURED])
        self.choices = leading.filter(is_featured, pl.int_range(pl.len()).over("row") < TOPICS_TO_CHOOSE)
        self.topics = _topic_summaries(fitted, self.timescale)
        interests, pairs = zip(*in_order(partial(self._add_topic, leading), range(fitted.topic_count)), strict=True)
        self.interests, self.topic_pairs = pl.concat(interests).sort("index"), pl.concat(pairs)

    def _boards(self, flow: Flow, found: Scores) -> Json:
        documents = Flow(self.fitted, flow.selection, "documents")
        return {
            "users": board(flow, found, self.timescale),
            "documents": board(documents, scores(documents), self.timescale),
        }

    def _add_topic(self, leading: pl.DataFrame, topic: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        flow = Flow(self.fitted, select(self.fitted, topic))
        found, selection = scores(flow), flow.selection
        influenced = float(ratio(selection.strength.sum(), selection.amount.sum()))
        self.topics[topic] |= self._boards(flow, found) | {"influenced": round(influenced, 3)}
        interested = leading.filter(topic=topic)
        choosers = self.choices.filter(topic=topic)["row"].to_numpy()
        return (
            interested.with_columns(influence=found.direct[interested["row"].to_numpy()]),
            strongest_pairs(flow, choosers, PAIRS_ON_A_TOPIC).with_columns(topic=pl.lit(topic, pl.Int32)),
        )


def strongest_pairs(flow: Flow, rows: np.ndarray, count: int) -> pl.DataFrame:
    """For each `person` in `rows`, the `count` strongest pairs in either direction."""
    lists = []
    for (own, other), matrix in zip((PAIR[::-1], PAIR), (flow.pairs[rows], flow.pairs[:, rows].T.tocsr()), strict=True):
        best = strongest(entries(matrix, "at", other, "amount"), "at", "amount", count)
        person = pl.Series(rows[best["at"].to_numpy()], dtype=pl.Int32)
        lists.append(best.with_columns(person.alias(own), person=person).select(*PAIR, "person"))
    return pl.concat(lists)


def topic_curves(fitted: Fitted, timescale: Timescale) -> np.ndarray:
    """Topics by periods: each topic's share of the period's output.

    A nearly empty period would swing between 0 and 1, so each gets 2% of an average period added.
    """
    amounts = (timescale.by_period @ fitted.document_topics[fitted.outputs.document]).toarray()
    amounts += 0.02 * ratio(amounts.sum(axis=0), np.array(len(amounts)))
    return ratio(amounts, amounts.sum(axis=1, keepdims=True)).T


def _topic_summaries(fitted: Fitted, timescale: Timescale) -> list[Json]:
    """A word comes with its share of the topic, and the topic's share of its uses."""
    summaries, totals = [], fitted.topic_words.sum(axis=0)
    table, curves = topics(fitted, documents=_TYPICAL), topic_curves(fitted, timescale)
    for row, counts, curve in zip(table.iter_rows(named=True), fitted.topic_words, curves, strict=True):
        own = ratio(counts, totals)
        best = np.union1d(largest_positive(counts, _WORDS), largest_positive(counts * own**2, _WORDS))
        best = best[np.argsort(-counts[best], kind="stable")]
        shares = rounded(counts[best] / counts.sum()), rounded(own[best])
        summaries.append(
            {
                "label": row["label"],
                "size": round(row["size"], 4),
                "words": list(zip(fitted.vocabulary.words.gather(best), *shares, strict=True)),
                "typical": fitted.network.document_rows(pl.Series(row["documents"], dtype=pl.String)).tolist(),
                "curve": rounded(curve),
            }
        )
    return summaries
