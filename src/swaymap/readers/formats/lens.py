"""The CSV export of scholarly works from Lens."""

import polars as pl

from swaymap.readers.cells import split
from swaymap.readers.harvest import Format, Harvest
from swaymap.readers.table import Table
from swaymap.readers.times import first_time

FORMAT = Format("Lens")
HEADER = ("Lens ID", "Source Title")


def is_table(table: Table) -> bool:
    return bool(table.find("Lens ID") and table.find("Title") and not table.find("text"))


def add_table(table: Table, harvest: Harvest) -> None:
    papers = table.frame.select(
        id=table.text("Lens ID"),
        title=table.text("Title"),
        abstract=table.text("Abstract"),
        keywords=table.text("Keywords"),
        time=first_time(table, ["Date Published"], ["Publication Year"], order=harvest.dates),
        kind=table.text("Publication Type"),
        url=table.text("External URL"),
        doi=table.text("DOI"),
        venue=table.text("Source Title"),
        volume=table.text("Volume"),
        page=table.text("Start Page"),
        author_names=split(table.text("Author/s")).list.eval(pl.element().str.replace(r"^null | null$", "")),
        cites=split(table.text("References")),
    )
    harvest.add_papers(papers)
