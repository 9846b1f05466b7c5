"""AMiner's citation dumps of DBLP and ACM: the tagged text form, and JSON from version 10 on."""

import re
from typing import Any

from swaymap.readers import limits
from swaymap.readers.formats.openalex import uninverted
from swaymap.readers.harvest import Format, Harvest, Paper
from swaymap.readers.sources import Source

FORMAT = Format("AMiner")
_LINE = re.compile(r"#(index|year|conf|citation|arnetid|[*@tc%!o])(.*)")  # long tags first


def is_text(opening: str) -> bool:
    return bool(re.match(r"\s*(\d+\s+)?#(\*|index)", opening)) and "#index" in opening


def add_text(source: Source, harvest: Harvest) -> None:
    fields: dict[str, str] = {}
    cites: list[Any] = []
    size = 0
    for number, line in enumerate(source.lines(), 1):
        if not (match := _LINE.match(line)):
            if line.strip() and number > 1:  # the first line may hold the number of records
                harvest.notes["lines with no AMiner tag left out"] += 1
            continue
        tag, value = match[1], match[2].strip()
        if tag in ("*", "index") and tag in fields:
            harvest.add(_tagged_paper(fields, cites))
            fields, cites, size = {}, [], 0
        if tag != "%":
            fields[tag] = value
        elif value:
            cites += value.split(";")
        if (size := size + len(line) + 64) > limits.RECORD_BYTES:
            raise source.error(number, limits.too_large("the record"))
    harvest.add(_tagged_paper(fields, cites))


def _tagged_paper(fields: dict[str, str], cites: list[Any]) -> Paper:
    listed = fields.get("@", "")
    names: list[Any] = [name for name in listed.split(";" if ";" in listed else ",") if name.strip() not in ("", "Jr.")]
    year = fields.get("t") or fields.get("year")
    return Paper(
        id=fields.get("index"),
        title=fields.get("*"),
        abstract=fields.get("!"),
        time=None if year == "-1" else year,
        venue=fields.get("c") or fields.get("conf"),
        author_ids=names,  # DBLP has told namesakes apart already
        author_names=names,
        cites=cites,
    )


def is_record(record: dict[str, Any]) -> bool:
    telling = not {"n_citation", "indexed_abstract", "fos"}.isdisjoint(record) or isinstance(record.get("venue"), dict)
    return telling and "title" in record and "text" not in record


def add_record(record: dict[str, Any], harvest: Harvest) -> None:
    authors = [a if isinstance(a, dict) else {"id": a, "name": a} for a in record.get("authors") or ()]
    venue = record.get("venue")
    harvest.add(
        Paper(
            id=record.get("id") or record.get("_id"),
            title=record.get("title"),
            abstract=record.get("abstract") or uninverted((record.get("indexed_abstract") or {}).get("InvertedIndex")),
            time=record.get("year") or None,
            kind=record.get("doc_type"),
            doi=record.get("doi"),
            venue=venue.get("raw") or venue.get("name") if isinstance(venue, dict) else venue,
            volume=record.get("volume"),
            page=record.get("page_start"),
            author_ids=[author.get("id") or author.get("_id") for author in authors],
            author_names=[author.get("name") for author in authors],
            institutions=[(author.get("org") or "").replace("#TAB#", "") for author in authors],
            cites=record.get("references"),
        )
    )
