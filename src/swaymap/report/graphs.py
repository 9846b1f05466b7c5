"""Direct influence as a graph, for NetworkX, Gephi and VOSviewer."""

import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
import polars as pl
import polars.selectors as cs

from swaymap.influence.arrays import indicator, largest, ratio
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.lookup import titles
from swaymap.influence.propagation import Options, split_options
from swaymap.influence.ranking import scores
from swaymap.influence.selection import select
from swaymap.influence.sources import user_sources
from swaymap.influence.topics import Topic, interests, labels
from swaymap.report.graph_xml import write_gexf, write_graphml
from swaymap.report.pairs import entries
from swaymap.report.tables import flattened, without_controls
from swaymap.wording import counted

if TYPE_CHECKING:
    import networkx as nx

# NetworkX gives these attributes meanings of its own in GEXF.
_RESERVED = {"id", "label", "pid", "viz", "start", "end", "parents", "spells", "slices"}
_VOSVIEWER_CLUSTERS = 1000
_DOI = r"^(?:doi:)?(10\.\d{4,9}/\S+)$"
_ARXIV = r"^(?:arXiv:)?((?:hep-\w+|nucl-\w+|astro-ph|cond-mat|gr-qc|quant-ph|math-ph)/\d{7})$"
_IN_ADDRESS = {character: f"%{ord(character):02X}" for character in '%<>"#?'}


class Graph(NamedTuple):
    nodes: pl.DataFrame  # id, label, score, links, topic, topic_label, then attributes
    edges: pl.DataFrame  # influencer, influenced, weight, strength


def web_address(url: pl.Expr) -> pl.Expr:
    """The address if it is one that is safe to follow, else null."""
    return pl.when(url.str.contains(r"^(?i)https?://[^\s<>\"[:cntrl:]]+$") & (url.str.len_bytes() <= 500)).then(url)


def originals(documents: pl.DataFrame) -> pl.Series:
    """Each document's web address: its own, or failing that the one that its DOI or arXiv id stands for."""
    ids = [pl.col(name).cast(pl.String) for name in ("doi", "id") if name in documents]
    found = ["https://doi.org/" + each.str.extract(_DOI).str.replace_many(_IN_ADDRESS) for each in ids]
    found.append("https://arxiv.org/abs/" + pl.col("id").str.extract(_ARXIV))
    return documents.select(pl.coalesce(map(web_address, [pl.col("url"), *found])).alias("url")).to_series()


def topic_shares(fitted: Fitted, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For these users, each topic's share of their output, and of what is credited to them."""
    sources, givers = user_sources(fitted)
    by_source = indicator(sources, givers.shape[0]).T @ fitted.tie_topics
    made, given = interests(fitted)[rows], (givers[:, rows].T @ by_source).toarray()
    return ratio(made, made.sum(axis=1, keepdims=True)), ratio(given, given.sum(axis=1, keepdims=True))


def main_topics(fitted: Fitted, of: str, rows: np.ndarray) -> pl.Series:
    """A document's largest topic, or the one that most sets a user apart: most users' largest is a background topic.

    A user who wrote nothing still has the topic on which others drew on them. It is null if nobody did.
    """
    if of == "users":
        shares, usual = np.add(*topic_shares(fitted, rows)), fitted.document_topics.mean(axis=0)
        shares = ratio(shares, shares.sum(axis=1, keepdims=True))
        with np.errstate(divide="ignore", invalid="ignore"):
            best = np.where(shares > 0, shares * np.log(shares / usual), -np.inf).argmax(axis=1)
    else:
        shares = fitted.document_topics[rows].toarray()
        best = shares.argmax(axis=1)
    return pl.Series(best, dtype=pl.Int64).set(pl.Series(~shares.any(axis=1)), None)


def influence_graph(
    fitted: Fitted, topic: Topic | None = None, *, of: str = "users", top: int | None = None, **options: Unpack[Options]
) -> Graph:
    """The `top` most influential users or documents, or all, and the direct influence between them."""
    scope, paths = split_options(options)
    flow, network = Flow(fitted, select(fitted, topic, **scope), of), fitted.network
    if crowded := np.count_nonzero(flow.crowded):
        warnings.warn(
            f"Scores count {counted(crowded, 'links')} between very large teams, but arrows do not.", stacklevel=1
        )
    table = network.users if of == "users" else network.documents
    score = scores(flow, paths).score[: len(table)]
    rows = largest(score, top)
    topics = main_topics(fitted, of, rows)
    nodes = pl.DataFrame(
        {
            "id": table["user" if of == "users" else "id"].gather(rows),
            "label": table["name"].gather(rows) if of == "users" else titles(network, rows),
            "score": score[rows],
            "links": flow.counts[rows],
            "topic": topics,
            "topic_label": pl.Series(labels(fitted)).gather(topics),
        }
    )
    cells = entries(flow.pairs[rows][:, rows], "influenced", "influencer", "weight").sort("influencer", "influenced")
    edges = pl.DataFrame({end: nodes["id"].gather(cells[end]) for end in ("influencer", "influenced")}).with_columns(
        cells["weight"], strength=ratio(cells["weight"].to_numpy(), flow.output[rows][cells["influenced"].to_numpy()])
    )
    return Graph(nodes.hstack(_attributes(table[rows], of, {*nodes.columns, *_RESERVED})), edges)


def to_networkx(
    fitted: Fitted, topic: Topic | None = None, *, of: str = "users", top: int | None = None, **options: Unpack[Options]
) -> "nx.DiGraph":
    """Direct influence as a NetworkX graph whose arrows run from the influencer to the influenced.

    Nodes have a `label`, `score`, number of `links`, main `topic` and their own attributes. An arrow's `weight` is in
    documents' worth, and its `strength` is that as a fraction of the influenced node's output. Options as in `rank`.
    """
    import networkx as nx

    graph, made = influence_graph(fitted, topic, of=of, top=top, **options), nx.DiGraph()
    made.add_nodes_from((node.pop("id"), _known(node)) for node in graph.nodes.iter_rows(named=True))
    made.add_edges_from((a, b, {"weight": w, "strength": s}) for a, b, w, s in graph.edges.iter_rows())
    return made


def _attributes(table: pl.DataFrame, of: str, taken: set[str]) -> pl.DataFrame:
    """The columns that a graph file can hold, renamed where they would stand in for one of ours."""
    if of == "documents":
        table = table.with_columns(pl.col("authors").list.join("; "), originals(table))
    table = table.drop(["user", "name"] if of == "users" else ["id", "text", "title", "tokens", "tags"], strict=False)
    plain = (
        flattened(table)
        .with_columns(cs.temporal().cast(pl.String))
        .select(cs.string() | cs.integer() | cs.float() | cs.boolean())
    )
    return plain.rename(lambda name: f"own_{name}" if name in taken else name)


def _known(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _without_markup(text: pl.Expr) -> pl.Expr:
    """VOSviewer puts labels into descriptions, which are HTML."""
    return without_controls(text).str.replace_many({"<": "‹", ">": "›"})


def _write_vosviewer(nodes: pl.DataFrame, edges: pl.DataFrame, path: Path) -> None:
    """VOSviewer's links have no direction, so the two directions are summed. It lays the map out itself."""
    nodes = nodes.with_row_index("number", 1)
    ends = [
        pl.col(end).replace_strict(nodes["id"], nodes["number"], return_dtype=pl.UInt32)
        for end in ("influencer", "influenced")
    ]
    links = edges.group_by(source_id=pl.min_horizontal(ends), target_id=pl.max_horizontal(ends), maintain_order=True)
    items = nodes.select(
        id="number",
        label=_without_markup(pl.col("label")),
        cluster=pl.col("topic").fill_null(pl.col("topic").max().fill_null(-1) + 1) % _VOSVIEWER_CLUSTERS + 1,
        weights=pl.struct(pl.col("score").alias("Influence"), pl.col("links").alias("Links received")),
        url=web_address(pl.col("url").cast(pl.String)) if "url" in nodes else None,
    )
    clusters = (
        nodes.select(items["cluster"], label=_without_markup(pl.col("topic_label").fill_null("no topic")))
        .unique("cluster")
        .sort("cluster")
    )
    network = {
        "items": [_known(item) for item in items.iter_rows(named=True)],
        "links": links.agg(strength=pl.col("weight").sum()).to_dicts(),
        "clusters": clusters.to_dicts(),
    }
    terms = {"cluster": "Topic", "clusters": "Topics", "link_strength": "Influence, both ways"}
    path.write_text(json.dumps({"network": network, "config": {"terminology": terms}}), "utf-8")


GRAPH_WRITERS: dict[str, Callable[[pl.DataFrame, pl.DataFrame, Path], None]] = {
    ".graphml": write_graphml,
    ".gexf": write_gexf,
    ".json": _write_vosviewer,
}
