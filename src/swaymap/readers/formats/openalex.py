"""OpenAlex works: pages of the API, and the JSON Lines of its snapshot and of client libraries."""

from typing import Any, TypedDict

from swaymap.readers.harvest import Format, Harvest, Paper

FORMAT = Format("OpenAlex")
NOT_PEOPLE = {"https://openalex.org/A9999999999", "https://openalex.org/A5317838346"}  # unresolved, and deleted


class _Named(TypedDict, total=False):
    id: Any
    display_name: Any


class _Authorship(TypedDict, total=False):
    author: _Named | None
    raw_author_name: Any
    institutions: list[_Named] | None


class _Location(TypedDict, total=False):
    source: _Named | None


class Shape(TypedDict, total=False):
    """The fields that are read. They are about a fifth of a work, and the decoder skips the rest."""

    id: Any
    doi: Any
    title: Any
    display_name: Any
    abstract: Any
    abstract_inverted_index: dict[str, tuple[int, ...]] | None
    publication_date: Any
    publication_year: Any
    type: Any
    biblio: Any
    primary_location: _Location | None
    authorships: list[_Authorship] | None
    referenced_works: Any
    results: Any


def is_record(record: dict[str, Any]) -> bool:
    if isinstance(works := record.get("results"), list):
        return any(isinstance(work, dict) and is_record(work) for work in works) or ("meta" in record and not works)
    is_work = "openalex.org/W" in str(record.get("id")) and "authors" not in record
    return is_work or not {"authorships", "abstract_inverted_index"}.isdisjoint(record)


def add_record(record: dict[str, Any], harvest: Harvest) -> None:
    for work in record.get("results", [record]):
        harvest.add(_paper(work))


def _paper(work: dict[str, Any]) -> Paper:
    ids, names, institutions = [], [], []
    for authorship in work.get("authorships") or ():
        author = authorship.get("author") or {}
        if author.get("id") in NOT_PEOPLE:
            author = {}
        ids.append(author.get("id"))
        names.append(author.get("display_name") or authorship.get("raw_author_name"))
        institutions.append((authorship.get("institutions") or [{}])[0].get("display_name"))
    place = work.get("biblio") or {}
    return Paper(
        id=work.get("id"),
        title=work.get("title") or work.get("display_name"),
        abstract=uninverted(work.get("abstract_inverted_index")) or work.get("abstract"),
        time=work.get("publication_date") or work.get("publication_year"),
        kind=work.get("type"),
        url=work.get("doi") or work.get("id"),
        doi=work.get("doi"),
        venue=((work.get("primary_location") or {}).get("source") or {}).get("display_name"),
        volume=place.get("volume"),
        page=place.get("first_page"),
        author_ids=ids,
        author_names=names,
        institutions=institutions,
        cites=work.get("referenced_works"),
    )


def uninverted(index: dict[str, list[int]] | None) -> str | None:
    """The text of a map from each word to its positions."""
    if not index:
        return None
    try:  # positions nearly always count from 0 with no gap, and then need no sorting
        words = [""] * sum(map(len, index.values()))
        for word, positions in index.items():
            for position in positions:
                words[position] = word
    except (IndexError, TypeError):
        words = [word for _, word in sorted((at, word) for word in index for at in index[word] or ())]
    return " ".join(words)
