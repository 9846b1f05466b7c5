"""Scopus CSV, in the layouts of about 2016, of 2022, of 2023 and of late 2025."""

import polars as pl

from swaymap.readers.cells import read_list, split
from swaymap.readers.harvest import Format, Harvest
from swaymap.readers.table import Table
from swaymap.readers.times import first_time

FORMAT = Format("Scopus")
HEADER = ("EID", "Source title", "Author full names", "Authors with affiliations")


def is_table(table: Table) -> bool:
    if table.find("text"):
        return False
    return bool(
        (table.find("Title") and table.find("EID")) or (table.find("Source title") and "Author(s) ID" in table.frame)
    )


def add_table(table: Table, harvest: Harvest) -> None:
    if (eid := table.find("EID")) and table.frame[eid].dtype == pl.String:
        shifted = table.frame[eid].str.contains(r"^(Scopus|Final|Article)$")
        table.refuse(shifted, eid, "is no EID, so the row's cells have shifted. Export the file again")
    link_eid = table.text("Link").str.extract(r"eid=([\w.-]+)")
    name = table.find("Author(s) ID")
    ids = pl.lit(read_list(table, name) if name else None, pl.List(pl.String)).list.filter(
        pl.element().str.contains(r"^\d+$")
    )
    papers = table.frame.select(
        id=pl.coalesce(table.text("EID"), link_eid, table.text("DOI"), table.text("Title")),
        title=table.text("Title"),
        abstract=table.text("Abstract"),
        keywords=table.text("Author Keywords"),
        time=first_time(table, ["Year"]),
        kind=table.text("Document Type"),
        url=pl.coalesce("https://doi.org/" + table.text("DOI"), table.text("Link")),
        doi=table.text("DOI"),
        venue=table.text("Source title"),
        volume=table.text("Volume"),
        page=pl.coalesce(table.text("Page start"), table.text("Art. No.")),
        author_ids=ids,
        author_names=_names(table, ids),
        institutions=split(table.text("Authors with affiliations")).list.eval(_institution(pl.element())),
        references=_references(table.text("References")),
    )
    harvest.add_papers(papers)


def _names(table: Table, ids: pl.Expr) -> pl.Expr:
    full = split(table.text("Author full names").str.replace_all(r"\s*\(\d+\)", ""))
    short = table.text("Authors").str.replace_all(r", (Jr\.?|Sr\.?|II|III|IV)(,|;|$)", "$2")
    # Before 2023 commas part the authors, and may also part a surname from its initials.
    commas = short.str.replace_all(r", ((?:\p{Lu}\p{Ll}?\.[ -]?)+)(,|$)", " $1$2").str.replace_all(",", ";")
    short = split(pl.when(short.str.contains(";")).then(short).otherwise(commas))
    return pl.when((full.list.len() == ids.list.len()) | ids.is_null() & full.is_not_null()).then(full).otherwise(short)


def _institution(address: pl.Expr) -> pl.Expr:
    """An address runs from the department to the country, and only a telling word marks the institution."""
    words = ("Univers", "Institut|College|Academy|Polytech|Hospital|Laborator")
    return pl.coalesce(address.str.extract(rf", ([^,]*(?:{word})[^,]*)") for word in words)


def _references(text: pl.Expr) -> pl.Expr:
    """Since late 2025 semicolons part a reference's authors too. Where years close references, initials never do."""
    mended = text.str.replace_all(r"(\b\p{Lu}\.|\s\p{Lu}{1,4}); ", "$1, ")
    return split(pl.when(text.str.contains(r", \(\d{4}\)(;|$)")).then(mended).otherwise(text), "; ")
