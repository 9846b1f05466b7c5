"""Why the model says that one user influenced another."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Unpack

import numpy as np
import polars as pl

from swaymap.influence.arrays import column, entry_rows, largest_positive, ratio
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.intervals import estimate
from swaymap.influence.lookup import find_user, people, titles
from swaymap.influence.neighbours import credit_table, credits_from
from swaymap.influence.propagation import Options, Paths, split_options
from swaymap.influence.selection import select
from swaymap.influence.topics import Topic, labels

_PATHS_KEPT = 2000  # unfinished paths that the search for the strongest ones extends at each step


@dataclass(frozen=True)
class Explanation:
    """The evidence for one user's influence on another, strongest first in each frame.

    Attributes:
        summary: One row, with both users and the columns of `influencers`.
        topics: The direct strength on each topic.
        documents: What was influenced (`document`), by what (`source`), how strongly, and the words that they share.
        words: The shared words, by their part of the direct influence.
        paths: The people through whom indirect influence passed, from influencer to influenced.
    """

    summary: pl.DataFrame
    topics: pl.DataFrame
    documents: pl.DataFrame
    words: pl.DataFrame
    paths: pl.DataFrame


def explain(
    fitted: Fitted,
    influencer: str,
    influenced: str,
    topic: Topic | None = None,
    *,
    top: int | None = 10,
    **options: Unpack[Options],
) -> Explanation:
    """The topics, documents, words and paths behind the influence of one user on another. Options as in `rank`."""
    scope, paths = split_options(options)
    giver, taker = find_user(fitted, influencer), find_user(fitted, influenced)
    flow = Flow(fitted, select(fitted, topic, **scope))
    ties, parts = _ties_between(flow, giver, taker)
    (giver_id, taker_id), (giver_name, taker_name) = people(fitted.network, np.array([giver, taker])).values()
    names = {
        "influencer": giver_id,
        "influencer_name": giver_name,
        "influenced": taker_id,
        "influenced_name": taker_name,
    }
    credit = flow.selection.strength[ties] * parts
    return Explanation(
        summary=pl.DataFrame(names).hstack(credit_table(credits_from(flow, taker, paths), np.array([giver]))),
        topics=_topics(flow, ties, ratio(parts, flow.output[taker]), top),
        documents=_documents(flow, ties[largest_positive(credit, top)]),
        words=_words(fitted, ties, credit, top),
        paths=_paths(flow, giver, taker, paths, top),
    )


def shared_words(fitted: Fitted, tie_rows: np.ndarray, top: int = 5) -> pl.Series:
    """For each tie, the most telling words that both of its documents use."""
    ordered = _shared(fitted, tie_rows).sort("tie", "weight", "word", descending=[False, True, False])
    best = ordered.filter(pl.int_range(pl.len()).over("tie") < top)
    lists = best.with_columns(words=fitted.vocabulary.words.gather(best["word"])).group_by("tie").agg("words")
    every = pl.DataFrame({"tie": np.arange(len(tie_rows), dtype=np.int32)})
    return every.join(lists, "tie", "left", maintain_order="left")["words"].fill_null([])


def _shared(fitted: Fitted, ties: np.ndarray) -> pl.DataFrame:
    """The words on both ends of each tie, weighted by rarity and repetition. An act has no words of its own."""
    words, outputs = fitted.document_words, fitted.outputs
    output, target = (fitted.ties[name].to_numpy()[ties] for name in ("output", "target"))
    written = np.flatnonzero((target >= 0) & ~outputs.is_act[output]).astype(np.int32)
    both = words[outputs.document[output[written]]].minimum(words[target[written]])
    rarity = np.log((words.shape[0] + 1) / np.bincount(words.indices, minlength=words.shape[1])[both.indices])
    weights = np.log1p(both.data) * rarity**2
    return pl.DataFrame({"tie": written[entry_rows(both)], "word": both.indices, "weight": weights})


def _ties_between(flow: Flow, giver: int, taker: int) -> tuple[np.ndarray, np.ndarray]:
    """The ties that carry credit from `taker` to `giver`, and the part of each that does."""
    ties, given = flow.ties_to(giver)
    parts = given * column(flow.takers, taker)[flow.tie_outputs[ties]]
    return ties[parts > 0], parts[parts > 0]


def _topics(flow: Flow, ties: np.ndarray, parts: np.ndarray, top: int | None) -> pl.DataFrame:
    fitted, selection, mixes = flow.fitted, flow.selection, flow.topic_mixes(ties)
    strength, variance = (parts * selection.strength[ties]) @ mixes, (parts**2 * selection.variance[ties]) @ mixes
    shown = largest_positive(strength, top)
    return pl.DataFrame(
        {
            "topic": shown.astype(np.int32),
            "label": pl.Series(labels(fitted)).gather(shown),
            **estimate("strength", strength[shown], np.sqrt(variance[shown]), ceiling=1),
        }
    )


def _documents(flow: Flow, ties: np.ndarray) -> pl.DataFrame:
    fitted, network, selection = flow.fitted, flow.fitted.network, flow.selection
    output, target = flow.tie_outputs[ties], fitted.ties["target"].to_numpy()[ties]
    document, known = fitted.outputs.document[output], np.maximum(target, 0)
    return pl.DataFrame(
        {
            "document": network.documents["id"].gather(document),
            "title": titles(network, document),
            "time": fitted.outputs.time.gather(output),
            "source": network.documents["id"].gather(known),
            "source_title": titles(network, known),
            **estimate("strength", selection.strength[ties], np.sqrt(selection.variance[ties]), ceiling=1),
            "words": shared_words(fitted, ties),
        }
    ).with_columns(pl.when(pl.Series(target >= 0)).then(pl.col("source", "source_title")))


def _words(fitted: Fitted, ties: np.ndarray, credit: np.ndarray, top: int | None) -> pl.DataFrame:
    tie, word, weight = (values.to_numpy() for values in _shared(fitted, ties))
    within_tie = ratio(weight, np.bincount(tie, weight, len(ties))[tie])
    shares = ratio(np.bincount(word, within_tie * credit[tie], len(fitted.vocabulary)), credit.sum())
    shown = largest_positive(shares, top)
    return pl.DataFrame({"word": fitted.vocabulary.words.gather(shown), "share": shares[shown]})


def _paths(flow: Flow, giver: int, taker: int, paths: Paths, top: int | None) -> pl.DataFrame:
    """The strongest paths that visit nobody twice, by a beam search from the influenced end."""
    matrix, along = flow.transitions, np.multiply if paths.along == "product" else np.minimum
    last_links = column(matrix, giver) * (flow.owners[giver] != flow.owners[taker])
    walks, values = np.array([[taker]]), np.ones(1)
    routes: list[np.ndarray] = []
    strengths: list[float] = []
    for step in range(1, paths.steps):
        onward = matrix[walks[:, -1]]
        before, ends = entry_rows(onward), onward.indices
        values = along(values[before], onward.data) * (ends != giver) * (walks[before] != ends[:, None]).all(axis=1)
        finished = along(values, last_links[ends]) * paths.damping**step * ratio(flow.weight, flow.output)[taker]
        for best in largest_positive(finished, top or _PATHS_KEPT):
            routes.append(np.array([*walks[before[best]], ends[best], giver])[::-1])
            strengths.append(finished[best])
        kept = largest_positive(values, _PATHS_KEPT)
        walks, values = np.column_stack([walks[before[kept]], ends[kept]]), values[kept]
    shown = largest_positive(np.array(strengths), top)
    return _path_table(flow, [routes[number] for number in shown], np.array(strengths)[shown])


def _path_table(flow: Flow, routes: list[np.ndarray], strengths: np.ndarray) -> pl.DataFrame:
    """Along a path the links' relative variances add up."""
    users, texts = flow.fitted.network.users, pl.List(pl.String)
    relative = [
        sum(ratio(flow.pair_variance[x, y], flow.pairs[x, y] ** 2) for y, x in pairwise(route)) for route in routes
    ]
    return pl.DataFrame(
        {
            "users": pl.Series([users["user"].gather(route) for route in routes], dtype=texts),
            "names": pl.Series([users["name"].gather(route) for route in routes], dtype=texts),
            **estimate("strength", strengths, strengths * np.sqrt(np.array(relative)), ceiling=1),
        }
    )
