"""From everything gathered to the six tables: papers merged, posts settled, references resolved."""

import polars as pl

from swaymap.network.build import complete
from swaymap.network.network import SCHEMAS
from swaymap.readers.cells import split
from swaymap.readers.frames import stack
from swaymap.readers.harvest import Format, Harvest
from swaymap.readers.papers import merge_papers
from swaymap.readers.posts import settle_posts
from swaymap.readers.references import plain_doi
from swaymap.readers.resolve import resolve_links
from swaymap.readers.tables import POINTERS


def assemble(harvest: Harvest) -> dict[str, pl.DataFrame]:
    """The tables, for `build_network` to check. The harvest is emptied on the way, to save memory."""
    documents, records, people = [], [], []
    posts = harvest.take("posts")
    if posts is not None:
        posts = settle_posts(posts, harvest)
    if (own := harvest.take("documents")) is not None:
        own = _take_pointers(complete("documents", own), harvest)
        if "papers" in harvest.frames:
            _add_as_papers(own, harvest)
        else:
            documents.append(own)
            records += [_records_of(own)] if "pointers" in harvest.frames else []
    if "papers" in harvest.frames:
        papers = merge_papers(
            stack(harvest.frames.pop("papers")), stack(harvest.frames.pop("authorships")), harvest.notes
        )
        documents.append(_without_empty_attributes(papers.documents))
        records.append(papers.records)
        people.append(_without_empty_attributes(papers.users))
    if posts is not None:
        documents.append(_without_empty_attributes(posts.drop("local_id")))
        local = posts.select(id="local_id", document="id").drop_nulls().unique("id", keep="none")
        records += [posts.select("id", document="id"), local]
    links = resolve_links(harvest, stack(records)) if records else None
    tables = {name: table for name in SCHEMAS if (table := harvest.take(name)) is not None}
    if not documents:
        return tables
    tables["documents"] = stack(documents)
    if links is not None:
        tables["links"] = _with_links(tables.get("links"), links)
    if (named := harvest.take("people")) is not None:
        people.append(_people_in(tables, named))
    if people:
        tables["users"] = _with_users(tables.get("users"), stack(people))
    return tables


def _take_pointers(documents: pl.DataFrame, harvest: Harvest) -> pl.DataFrame:
    """Move a table's references and reply_to columns into the harvest."""
    ids = documents["id"].implode()
    for column, kind in POINTERS.items():
        if column in documents:
            pointers = documents.select(source="id", target=column, kind=pl.lit(kind)).explode("target").drop_nulls()
            pointers = _respelled(
                pointers.filter(~pl.col("target").is_in(["0", "-1"]) | pl.col("target").is_in(ids)), ids
            )
            if column == "references":
                known = pl.col("target").is_in(ids)
                harvest.frames["references"].append(pointers.filter(~known).select("source", text="target"))
                pointers = pointers.filter(known)
            harvest.frames["pointers"].append(pointers.with_columns(user=pl.lit(None, pl.String)))
    return documents.drop(POINTERS, strict=False)


def _respelled(pointers: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """Ids are also joined by commas, bars or spaces, and Reddit's carry a prefix. Free text is left whole."""
    target = pl.col("target")
    if pointers["target"].is_in(ids).all():
        return pointers
    pieces = split(target.str.replace_all(r"[,|\s]", ";")).list.eval(pl.element().str.replace(r"^t[13]_", ""))
    is_list = pieces.list.eval(pl.element().is_in(ids)).list.mean() >= 0.5
    is_list |= ~target.str.contains(r"[^,|\s]\s+[^,|\s]|^10\.\d+/")
    apart = pl.when(is_list & ~target.is_in(ids)).then(pieces).otherwise(pl.concat_list(target))
    return pointers.with_columns(target=apart).explode("target")


def _records_of(documents: pl.DataFrame) -> pl.DataFrame:
    """What a reference may be matched to, in the user's own table."""
    place = {name: pl.col(name) if name in documents else pl.lit(None) for name in ("doi", "volume", "page")}
    return documents.select(
        "id", "title", "time", pl.col("id").alias("document"), pl.col("authors").list.first().alias("_first_author"),
        *(column.cast(pl.String, strict=False).alias(name) for name, column in place.items()),
    ).with_columns(doi=pl.coalesce(plain_doi(pl.col("doi")), plain_doi(pl.col("id"))))  # fmt: skip


def _add_as_papers(documents: pl.DataFrame, harvest: Harvest) -> None:
    """Let the user's own documents merge with exported records of the same papers."""
    names = pl.element()
    if harvest.frames.get("users"):
        users = complete("users", stack(harvest.frames["users"])).drop_nulls(["user", "name"]).unique("user")
        names = names.replace(users["user"], users["name"])
    documents = documents.with_columns(
        _records_of(documents).select("doi", "volume", "page"),
    ).with_columns(author_names=pl.col("authors").list.eval(names), institutions=pl.lit(None, pl.List(pl.String)))
    harvest.format = Format("tables")
    harvest.add_typed_papers(documents.rename({"authors": "author_ids"}))


def _without_empty_attributes(table: pl.DataFrame) -> pl.DataFrame:
    attributes = {"doi", "venue", "volume", "page", "institution"} & {*table.columns}
    return table.drop(name for name in attributes if table[name].null_count() == len(table))


def _with_links(given: pl.DataFrame | None, resolved: pl.DataFrame) -> pl.DataFrame:
    """A link that a table lists and a reference repeats is one link, of the table's weight."""
    if given is None:
        return resolved
    return stack([given, resolved.join(given, ["source", "target"], "anti", maintain_order="left")])


def _people_in(tables: dict[str, pl.DataFrame], people: pl.DataFrame) -> pl.DataFrame:
    """Exports name many people who have no part in the network."""
    documents = tables["documents"]
    ties = [tables[name] for name in ("mentions", "actions") if name in tables]
    acting = [tie["user"].filter(tie["document"].is_in(documents["id"].implode())) for tie in ties]
    present = pl.concat([documents["authors"].explode(), *acting])
    return (
        people.drop_nulls()
        .filter(pl.col("user").is_in(present.implode()))
        .unique("user", keep="last", maintain_order=True)
    )


def _with_users(given: pl.DataFrame | None, found: pl.DataFrame) -> pl.DataFrame:
    """The user's own table has the first word on each attribute."""
    if given is None:
        return found
    return stack([given, found]).group_by("user", maintain_order=True).agg(pl.all().drop_nulls().first())
