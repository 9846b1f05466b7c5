"""Papers from the Semantic Scholar Graph API: alone, in a list or in a page, with their nested papers."""

from typing import Any

from swaymap.readers.harvest import Citation, Format, Harvest, Paper

FORMAT = Format("Semantic Scholar")
_WRAPPERS = ("citingPaper", "citedPaper")


def is_record(record: dict[str, Any]) -> bool:
    if isinstance(page := record.get("data"), list):
        return any(isinstance(item, dict) and is_record(item) for item in page)
    return not {"paperId", *_WRAPPERS}.isdisjoint(record) and "text" not in record


def add_record(record: dict[str, Any], harvest: Harvest) -> None:
    for item in record.get("data", [record]) or ():
        paper = next((item[key] for key in _WRAPPERS if key in item), item)
        _add(paper, harvest)


def _add(paper: dict[str, Any], harvest: Harvest) -> None:
    cited, citing = paper.get("references") or [], paper.get("citations") or []
    authors, journal = paper.get("authors") or [], paper.get("journal") or {}
    harvest.add(
        Paper(
            id=paper.get("paperId"),
            title=paper.get("title"),
            abstract=paper.get("abstract"),
            time=paper.get("publicationDate") or paper.get("year"),
            url=paper.get("url"),
            doi=(paper.get("externalIds") or {}).get("DOI") or paper.get("doi"),
            venue=paper.get("venue") or journal.get("name"),
            volume=journal.get("volume"),
            page=(journal.get("pages") or "").partition("-")[0].strip(),
            author_ids=[author.get("authorId") for author in authors],
            author_names=[author.get("name") for author in authors],
            cites=[other.get("paperId") for other in cited],
        )
    )
    for other in citing:
        harvest.add(Citation(other.get("paperId"), paper.get("paperId")))
    for other in cited + citing:
        if other.get("paperId") and (other.get("title") or other.get("authors")):  # an id alone is no document
            _add(other, harvest)
