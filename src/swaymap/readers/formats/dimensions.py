"""The export of Dimensions for bibliometric mapping."""

from swaymap.readers.cells import split
from swaymap.readers.harvest import Format, Harvest
from swaymap.readers.table import Table
from swaymap.readers.times import first_time

FORMAT = Format("Dimensions")
HEADER = ("Publication ID", "PubYear")


def is_table(table: Table) -> bool:
    return bool(table.find("Publication ID") and table.find("PubYear"))


def add_table(table: Table, harvest: Harvest) -> None:
    papers = table.frame.select(
        id=table.text("Publication ID"),
        title=table.text("Title"),
        abstract=table.text("Abstract"),
        time=first_time(table, ["PubYear"]),
        url="https://doi.org/" + table.text("DOI"),
        doi=table.text("DOI"),
        venue=table.text("Source title", "Source title/Anthology title"),
        volume=table.text("Volume"),
        page=table.text("Pagination").str.extract(r"^(\w+)"),
        author_names=split(table.text("Authors")),
        references=split(table.text("Cited references").str.replace_all("|", ", ", literal=True), ";["),
    )
    harvest.add_papers(papers)
