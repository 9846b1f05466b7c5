"""The CSV export of the OpenAlex website, with dotted or with spelled-out column names."""

import polars as pl

from swaymap.readers.cells import split
from swaymap.readers.formats.openalex import NOT_PEOPLE
from swaymap.readers.harvest import Format, Harvest
from swaymap.readers.table import Table
from swaymap.readers.times import first_time

FORMAT = Format("OpenAlex CSV")
_NAMES = ("authorships.author.display_name", "authorships.raw_author_name", "Author")
HEADER = (*_NAMES, "authorships.author.id", "display_name")


def is_table(table: Table) -> bool:
    if table.find("authorships.author.id", *_NAMES[:2]):
        return True
    ids = table.find("Work ID", "id")
    if not ids or table.find("text", "authors") or table.frame[ids].dtype != pl.String:
        return False
    return bool(table.frame[ids].str.contains("openalex.org/W", literal=True).any())


def add_table(table: Table, harvest: Harvest) -> None:
    author = pl.element().str.strip_chars()
    papers = table.frame.select(
        id=table.text("Work ID", "id"),
        title=table.text("title", "display_name"),
        abstract=table.text("abstract"),
        time=first_time(table, ["publication_date", "Date"], ["publication_year", "Year"], order=harvest.dates),
        kind=table.text("type"),
        url=pl.coalesce(table.text("doi"), table.text("Work ID", "id")),
        doi=table.text("doi"),
        venue=table.text("primary_location.source.display_name", "Source"),
        volume=table.text("biblio.volume"),
        page=table.text("biblio.first_page"),
        # Empty slots stay, so that ids and names run in step.
        author_ids=table.text("authorships.author.id", "Author IDs")
        .str.split("|")
        .list.eval(pl.when(~author.is_in(NOT_PEOPLE)).then(author)),
        author_names=table.text(*_NAMES).str.split("|"),
        cites=split(table.text("referenced_works", "References"), "|"),
    )
    harvest.add_papers(papers)
