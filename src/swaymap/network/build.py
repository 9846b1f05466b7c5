"""From typed tables to a Network that keeps its promises."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.network.health import DANGLING_LINKS
from swaymap.network.network import SCHEMAS, Network, rows_of

REPOSTS = ["retweeted", "rt", "repost", "reposted", "reblog", "reblogged", "boost", "reshare"]
PLACEHOLDER_AUTHORS = "placeholder authors, such as [deleted], left out"
_PLACEHOLDER = (
    r"(?i)^\s*(|-1|-+|\?+|#?n/a|(?-i:NA)|nan|null|none|null author_id|deleted (user|author)|et al\.?"
    r"|[\[(<]?(deleted|removed|anonymous|anon\.?|unknown( author)?|no authors?( name| id)? (available|listed))[\])>]?"
    r")\s*$"
)


def is_placeholder(person: pl.Expr) -> pl.Expr:
    """Whether an id or name stands for nobody, as `[deleted]`, `[Anonymous]` and null do."""
    return person.str.contains(_PLACEHOLDER).fill_null(True)


def build_network(notes: Mapping[str, int] | None = None, **tables: pl.DataFrame) -> Network:
    """Complete and check tables whose columns already have the names and roughly the types of `SCHEMAS`.

    Whatever is merged or dropped on the way is counted, beside the given `notes`.
    """
    counts = Counter(notes or {})
    documents, links, mentions, actions, follows, users = (complete(name, tables.get(name)) for name in SCHEMAS)
    documents = _distinct_documents(tidy_documents(documents, counts), counts)
    links = _links(links, documents["id"], counts)
    mentions = _ties_to_documents(mentions, "mentions", documents["id"], counts)
    actions = _ties_to_documents(actions, "actions", documents["id"], counts)
    follows = _follows(follows, counts)
    named = [documents["authors"].explode(), mentions["user"], actions["user"], follows["user"], follows["friend"]]
    users = _users(users, named, counts)
    return Network(_mark_retweets(documents, links), links, mentions, actions, follows, users, dict(+counts))


def complete(name: str, table: pl.DataFrame | None) -> pl.DataFrame:
    """The table with all the columns of its schema. Only documents and users keep further ones."""
    schema = SCHEMAS[name]
    if table is None:
        return pl.DataFrame(schema=schema)
    columns = [(pl.col(c) if c in table else pl.lit(None)).cast(dtype).alias(c) for c, dtype in schema.items()]
    attributes = [c for c in table.columns if c not in schema] if name in ("documents", "users") else []
    table = table.with_columns(columns)[[*schema, *attributes]]
    return _plain_kinds(table) if "kind" in schema else table


def tidy_documents(documents: pl.DataFrame, counts: Counter[str]) -> pl.DataFrame:
    """Complete documents with no null text, and with each real author listed once."""
    authors = pl.col("authors").fill_null([])
    listed = documents["authors"].explode()
    if placeholders := pl.select(is_placeholder(pl.lit(listed.drop_nulls())).sum()).item():
        counts[PLACEHOLDER_AUTHORS] += placeholders
        authors = authors.list.filter(~is_placeholder(pl.element()))
    # In Polars 2.2, list.unique misses repeats among strings that were set with `scatter`.
    authors = authors.list.filter(pl.element().is_not_null() & pl.element().is_first_distinct())
    return documents.with_columns(pl.col("text").fill_null(""), authors)


def keep(table: pl.DataFrame, wanted: pl.Expr | pl.Series, counts: Counter[str], note: str) -> pl.DataFrame:
    """The wanted rows. The others are counted under `note`."""
    kept = table.filter(wanted)
    counts[note] += len(table) - len(kept)
    return kept


def _plain_kinds(table: pl.DataFrame) -> pl.DataFrame:
    kinds = table["kind"].drop_nulls().unique()
    plain = kinds.str.strip_chars().str.to_lowercase().replace(dict.fromkeys(REPOSTS, "retweet"))
    return table if plain.equals(kinds) else table.with_columns(pl.col("kind").replace(kinds, plain))


def _distinct_documents(documents: pl.DataFrame, counts: Counter[str]) -> pl.DataFrame:
    if documents["id"].has_nulls():
        raise SwaymapError(f"Document {documents['id'].is_null().arg_true()[0] + 1} has no id.")
    if documents["id"].n_unique() == len(documents):
        return documents
    versions = documents.filter(pl.col("id").is_duplicated()).unique(["id", "text", "authors", "time"])
    if len(clashes := versions.filter(pl.col("id").is_duplicated())):
        raise SwaymapError(f"Different documents have the id {clashes['id'].min()!r}. Give each its own id.")
    return keep(documents, pl.col("id").is_first_distinct(), counts, "repeated documents merged")


def _links(links: pl.DataFrame, ids: pl.Series, counts: Counter[str]) -> pl.DataFrame:
    links = links.with_columns(pl.col("weight").fill_nan(None).fill_null(1.0))
    if len(bad := links.filter((pl.col("weight") < 0) | pl.col("weight").is_infinite())):
        source, target, _, weight = bad.row(0)
        raise SwaymapError(f"The link from {source!r} to {target!r} has weight {weight}. Weights are 0 or more.")
    sources, targets = rows_of(links["source"], ids), rows_of(links["target"], ids)
    wanted = np.ones(len(links), bool)
    for note, dropped in {
        DANGLING_LINKS: (sources < 0) | (targets < 0),
        "links from a document to itself dropped": sources == targets,
        "links of weight 0 dropped": (links["weight"] == 0).to_numpy(),
    }.items():
        counts[note] += int((wanted & dropped).sum())
        wanted &= ~dropped
    if not wanted.all():
        links = links.filter(wanted)
    pairs = (sources.astype(np.int64) * len(ids) + targets)[wanted]
    pairs.sort()  # far lighter than grouping by two strings, which most inputs never need
    if repeats := int((pairs[1:] == pairs[:-1]).sum()):
        counts["repeated links merged, adding their weights"] += repeats
        merged = pl.col("kind").drop_nulls().first(), pl.col("weight").sum()
        return links.group_by("source", "target", maintain_order=True).agg(merged)
    return links


def _ties_to_documents(ties: pl.DataFrame, name: str, ids: pl.Series, counts: Counter[str]) -> pl.DataFrame:
    ties = keep(ties, pl.col("document").is_in(ids.implode()), counts, f"{name} of a missing document dropped")
    ties = keep(ties, ~is_placeholder(pl.col("user")), counts, f"{name} with no real user dropped")
    ties = ties.with_row_index()
    if "time" in ties:
        ties = ties.sort("time", nulls_last=True, maintain_order=True)
    first = pl.struct("document", "user").is_first_distinct()
    return keep(ties, first, counts, f"repeated {name} merged into the first").sort("index").drop("index")


def _follows(follows: pl.DataFrame, counts: Counter[str]) -> pl.DataFrame:
    user, friend = pl.col("user"), pl.col("friend")
    real = ~is_placeholder(user) & ~is_placeholder(friend)
    follows = keep(follows, real, counts, "follows with no real user dropped")
    follows = keep(follows, user != friend, counts, "follows of oneself dropped")
    return keep(follows, pl.struct(user, friend).is_first_distinct(), counts, "repeated follows merged")


def _users(users: pl.DataFrame, named: list[pl.Series], counts: Counter[str]) -> pl.DataFrame:
    users = keep(users, ~is_placeholder(pl.col("user")), counts, "placeholder rows of users dropped")
    if repeats := len(users) - users["user"].n_unique():
        counts["repeated users merged"] += repeats
        users = users.group_by("user", maintain_order=True).agg(pl.all().drop_nulls().first())
    everyone = pl.concat([users["user"], *named]).unique(maintain_order=True).to_frame("user")
    return everyone.join(users, "user", "left", maintain_order="left").with_columns(
        name=pl.coalesce(pl.col("name").replace("", None), "user"),
        owner=pl.when(~is_placeholder(pl.col("owner"))).then("owner"),  # or "unknown" would own many accounts
    )


def _mark_retweets(documents: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Some tables say "retweet" on the link alone."""
    sharing = links["source"].filter(links["kind"] == "retweet")
    if sharing.is_empty():
        return documents
    kind = pl.when(pl.col("id").is_in(sharing.implode())).then(pl.lit("retweet"))
    return documents.with_columns(pl.col("kind").fill_null(kind))
