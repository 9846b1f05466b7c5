"""From typed tables to a Network that keeps its promises."""

import polars as pl

from swaymap.network.network import SCHEMAS, Network


def build_network(notes: dict[str, int] | None = None, **tables: pl.DataFrame) -> Network:
    """Complete and check tables whose columns already have the names and roughly the types of `SCHEMAS`."""
    documents, links, mentions, actions, follows, users = (_complete(name, tables.get(name)) for name in SCHEMAS)
    documents = documents.unique("id", keep="first", maintain_order=True).with_columns(
        pl.col("text").fill_null(""), pl.col("authors").fill_null([]).list.drop_nulls().list.unique(maintain_order=True)
    )
    known = documents["id"].implode()
    links = (
        links.filter(pl.col("source").is_in(known), pl.col("target").is_in(known), pl.col("source") != pl.col("target"))
        .group_by("source", "target", maintain_order=True)
        .agg(pl.col("kind").first(), pl.col("weight").fill_null(1).sum())
    )
    mentions, actions = (
        table.select(SCHEMAS[name].names())
        .filter(pl.col("document").is_in(known))
        .unique(["document", "user"], keep="first", maintain_order=True)
        for name, table in (("mentions", mentions), ("actions", actions))
    )
    named = [documents["authors"].explode(), mentions["user"], actions["user"], follows["user"], follows["friend"]]
    everyone = pl.concat([users["user"], *named]).drop_nulls().unique(maintain_order=True).to_frame("user")
    users = everyone.join(users, "user", "left", maintain_order="left").with_columns(name=pl.coalesce("name", "user"))
    return Network(documents, links, mentions, actions, follows.unique(maintain_order=True), users, notes or {})


def _complete(name: str, table: pl.DataFrame | None) -> pl.DataFrame:
    schema = SCHEMAS[name]
    if table is None:
        return pl.DataFrame(schema=schema)
    columns = [(pl.col(c) if c in table else pl.lit(None)).cast(dtype).alias(c) for c, dtype in schema.items()]
    return table.with_columns(columns).select(*schema, pl.exclude(*schema))
