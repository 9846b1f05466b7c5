"""Web of Science: plain text, tab-delimited and Excel."""

import re
from collections.abc import Iterator
from itertools import islice

import polars as pl

from swaymap.readers import limits
from swaymap.readers.cells import split
from swaymap.readers.harvest import Format, Harvest
from swaymap.readers.names import parse_names
from swaymap.readers.sources import Source
from swaymap.readers.table import Table
from swaymap.readers.times import first_time

FORMAT = Format("Web of Science")
_TAGS = {
    "UT": "UT (Unique WOS ID)",
    "TI": "Article Title",
    "AB": "Abstract",
    "DE": "Author Keywords",
    "PY": "Publication Year",
    "EA": "Early Access Date",
    "DT": "Document Type",
    "DI": "DOI",
    "SO": "Source Title",
    "VL": "Volume",
    "BP": "Start Page",
    "AR": "Article Number",
    "AU": "Authors",
    "AF": "Author Full Names",
    "OI": "ORCIDs",
    "C1": "Addresses",
    "CR": "Cited References",
}
_ONE_ITEM_A_LINE = {"AU", "AF", "CR", "C1"}
HEADER = ("PT", *_TAGS, *_TAGS.values())


def is_text(opening: str) -> bool:
    return bool(re.match(r"\s*(FN .*[\r\n]+\s*VR |PT \w\s*[\r\n][A-Z]\w )", opening))


def add_text(source: Source, harvest: Harvest) -> None:
    records = _records(source)
    while batch := list(islice(records, 5_000)):
        lines, fields = zip(*batch, strict=True)
        frame = pl.DataFrame(list(fields), schema=dict.fromkeys(_TAGS, pl.String))
        add_table(Table(str(source), source.stem, frame, pl.Series(lines)), harvest)


def _records(source: Source) -> Iterator[tuple[int, dict[str, str]]]:
    """Each record, after the line that it starts on."""
    fields: dict[str, list[str]] = {}
    lines: list[str] = []
    start = size = 0
    for number, line in enumerate(source.lines(), 1):
        tag = line.lstrip("\ufeff")[:2]
        if tag == "ER" and not line[2:].strip():
            yield (
                start,
                {tag: ("; " if tag in _ONE_ITEM_A_LINE else " ").join(fields[tag]) for tag in _TAGS if tag in fields},
            )
            fields, size = {}, 0
        elif tag == "PT" and fields:
            raise source.error(start, "the record that starts here has no closing ER")
        elif line.strip() and tag not in ("FN", "VR", "EF"):
            start = start if fields else number
            if tag.strip() and line[2:3].isspace():
                lines, line = fields.setdefault(tag, []), line[3:]
            lines.append(line.strip())
            if (size := size + len(line) + 64) > limits.RECORD_BYTES:
                raise source.error(start, limits.too_large("the record"))
    if fields:
        raise source.error(start, "the record that starts here has no closing ER, so the file is cut short")


def is_table(table: Table) -> bool:
    return bool(table.find("TI", "Article Title") and table.find("UT", _TAGS["UT"], "PT"))


def add_table(table: Table, harvest: Harvest) -> None:
    fields = table.frame.select(table.text(tag, name).replace("", None).alias(tag) for tag, name in _TAGS.items())
    early_access = pl.col("EA").str.extract(r"([12][0-9]{3})").cast(pl.Int32)
    papers = fields.select(
        id=pl.coalesce("UT", "DI", "TI"),
        title="TI",
        abstract="AB",
        keywords="DE",
        time=pl.coalesce(first_time(table, ["PY", _TAGS["PY"]]), pl.datetime(early_access, 1, 1)),
        kind="DT",
        url="https://doi.org/" + pl.col("DI"),
        doi="DI",
        venue="SO",
        volume="VL",
        page=pl.coalesce("BP", "AR"),
        references=split(pl.col("CR"), "; "),
    )
    harvest.add_papers(
        papers.with_row_index().join(_authors(fields), "index", "left", maintain_order="left").drop("index")
    )


def _authors(fields: pl.DataFrame) -> pl.DataFrame:
    """ORCIDs and addresses are listed for some authors only, so they are joined by name."""
    fields = fields.with_row_index()
    authors = _parsed(fields.select("index", name=split(pl.coalesce("AF", "AU"))).explode("name").drop_nulls())
    orcids = fields.select("index", item=split(pl.col("OI"))).explode("item")
    orcids = orcids.select(
        "index", pl.col("item").str.extract_groups(r"(?<name>.+)/(?<orcid>[\dX-]{19})").struct.unnest()
    )
    key = ["index", "surname", "initial"]
    orcids = _parsed(orcids.drop_nulls().unique()).unique(key, keep="none")
    orcids = orcids.join(authors.unique(key, keep="none"), key, "semi").select(
        *key, orcid="https://orcid.org/" + pl.col("orcid")
    )
    addresses = fields.select("index", item=pl.col("C1").str.extract_all(r"\[[^\[\]]*\] [^,;]+")).explode("item")
    addresses = addresses.select(
        "index", name=split(pl.col("item").str.extract(r"\[(.*)\]")), institution=pl.col("item").str.extract(r"\] (.*)")
    )
    addresses = addresses.explode("name").unique(["index", "name"], keep="first")
    authors = authors.join(orcids, key, "left", maintain_order="left").join(
        addresses, ["index", "name"], "left", maintain_order="left"
    )
    return authors.group_by("index").agg(author_names="name", author_ids="orcid", institutions="institution")


def _parsed(table: pl.DataFrame) -> pl.DataFrame:
    names = parse_names(table["name"]).select("name", "surname", initial=pl.col("given").str.head(1))
    return table.join(names, "name", maintain_order="left")
