"""Links out of citations, replies and references."""

from collections import Counter

import polars as pl

from swaymap.network.build import complete, keep
from swaymap.network.health import REFERENCES_SEEN
from swaymap.network.network import rows_of
from swaymap.readers.harvest import Harvest
from swaymap.readers.references import OUTSIDE, resolve_references

_BY_ID = "references resolved by id"
_REPEATED = "references that repeat a link"


def resolve_links(harvest: Harvest, records: pl.DataFrame) -> pl.DataFrame:
    """Links from all that points at a document. A pointer that finds none becomes a mention, if it names a user."""
    notes, links = harvest.notes, [complete("links", None).drop("weight")]
    ids = records.select("id", "document").unique("id", keep="first", maintain_order=True)
    if "cites" in harvest.frames:
        links.append(_resolve_hashed(pl.concat(harvest.frames.pop("cites")), ids, notes))
    others = []
    if (pointers := harvest.take("pointers")) is not None:
        pointers = _as_documents(_as_documents(pointers, "source", ids), "target", ids)
        found, lost = pointers.filter(pl.col("target").is_not_null()), pointers.filter(pl.col("target").is_null())
        mentions = lost.drop_nulls("user").select(document="source", user="user", kind="kind")
        harvest.frames["mentions"].append(mentions)
        others.append(found.drop("user"))
        notes.update({REFERENCES_SEEN: len(pointers), _BY_ID: len(found), OUTSIDE: len(lost)})
        notes["of those, kept as a mention of the author"] += len(mentions)
    if (references := harvest.take("references")) is not None and len(references):
        notes[REFERENCES_SEEN] += len(references)
        found = resolve_references(_as_documents(references, "source", ids), records, notes)
        others.append(found.with_columns(kind=pl.lit("citation")))
    if not any(map(len, others)):
        return links[-1]
    return keep(pl.concat(links + others), pl.struct("source", "target").is_first_distinct(), notes, _REPEATED)


def _as_documents(table: pl.DataFrame, column: str, ids: pl.DataFrame) -> pl.DataFrame:
    found = table.select(id=column).join(ids, "id", "left", maintain_order="left")["document"]
    return table.with_columns(found.alias(column))


def _resolve_hashed(cites: pl.DataFrame, ids: pl.DataFrame, notes: Counter[str]) -> pl.DataFrame:
    """Tens of millions of citations are matched as numbers, and only those that resolve become text again."""
    documents = ids["document"].unique(maintain_order=True)
    rows = pl.Series(rows_of(ids["document"], documents), dtype=pl.Int64)
    index = ids.select(hash=pl.col("id").hash(), row=rows).lazy()
    found = cites.lazy().join(index, left_on="target", right_on="hash").join(index, left_on="source", right_on="hash")
    pairs = (
        found.select(pl.col("row_right") * len(documents) + pl.col("row"))
        .collect(engine="streaming")
        .to_series()
        .sort()
    )
    distinct = pairs.unique(maintain_order=True)
    notes.update({REFERENCES_SEEN: len(cites), _BY_ID: len(pairs), OUTSIDE: len(cites) - len(pairs)})
    notes[_REPEATED] += len(pairs) - len(distinct)
    del cites, found, pairs
    size = max(len(documents), 1)
    ends = {"source": documents.gather(distinct // size), "target": documents.gather(distinct % size)}
    return pl.DataFrame(ends).with_columns(kind=pl.lit("citation"))
