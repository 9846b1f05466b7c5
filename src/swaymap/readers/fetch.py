"""A citation network from OpenAlex: the works of a search, author or venue, and their neighbours."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.network.network import Network
from swaymap.readers.harvest import Progress
from swaymap.readers.openalex_api import ADDRESS, KEY_VARIABLE, BudgetSpentError, Client
from swaymap.readers.read import read
from swaymap.readers.write import check_folder, write_tables
from swaymap.wording import counted

_PER_PAGE = 100  # also the most values that one filter takes
_FIELDS = (
    "id,doi,title,publication_date,publication_year,type,biblio,primary_location,authorships,"
    "abstract_inverted_index,referenced_works"
)
_MOST_CITED = {"sort": "cited_by_count:desc"}
# For each kind of entity: the pattern of each of its identifiers, and the filter that takes it.
_IDENTIFIERS = {
    "authors": {r"A\d+": "authorships.author.id", r"(?:\d{4}-){3}\d{3}[\dX]": "authorships.author.orcid"},
    "sources": {r"S\d+": "primary_location.source.id", r"\d{4}-\d{3}[\dX]": "primary_location.source.issn"},
}


def fetch_openalex(
    query: str | None,
    folder: PathLike,
    *,
    author: str | None = None,
    venue: str | None = None,
    filter: str | None = None,
    works: int = 1000,
    cited: int = 1000,
    citing: int = 1000,
    max_cost: float = 1.0,
    key: str | None = None,
    address: str | None = None,
    progress: Progress | None = None,
) -> Network:
    """Download a citation network, write its tables to `folder` and return it. A second call resumes the first.

    Parameters
    ----------
    query
        Words to search for, or an OpenAlex id, ORCID or ISSN. May be None if `author`, `venue` or `filter` is given.
    author, venue
        A name or an identifier.
    filter
        More conditions in OpenAlex's own form, such as "from_publication_date:2015-01-01".
    works
        The most hits to take: the most relevant of a search, and otherwise the most cited.
    cited, citing
        Hits rarely cite each other, so this many of the works that they cite most, and of the most cited works that
        cite them, are added.
    max_cost
        Stop once this call's requests have cost so many dollars of the daily budget.
    key
        The API key. The default is the environment variable OPENALEX_API_KEY.
    address
        A mirror or proxy of the API. The default is the environment variable OPENALEX_BASE_URL, else OpenAlex itself.
    """
    if works < 1 or min(cited, citing) < 0 or not max_cost > 0:
        raise SwaymapError("--works and --max-cost must be above 0, and --cited and --citing 0 or more.")
    folder = Path(folder)
    check_folder(folder)
    key = (key or os.environ.get(KEY_VARIABLE, "")).strip()
    address = address or os.environ.get("OPENALEX_BASE_URL") or ADDRESS
    download = _Download(Client(folder / "openalex", address, key, max_cost), progress)
    try:
        download.pages("Fetching hits", _selection(download.client, query, author, venue, filter), works)
        if not download.references:
            raise SwaymapError("OpenAlex has no works that match. Try other words.")
        hits = list(download.references)
        download.add_cited(cited)
        download.add_citing(hits, citing)
    except BudgetSpentError as error:
        if download.files:
            write_tables(read(download.files), folder)
        fetched = counted(len(download.references), "works")
        kept = f"{folder} holds the {fetched} fetched so far. " if download.files else ""
        raise BudgetSpentError(f"{error} {kept}Run the same command again to resume.") from None
    network = read(download.files)
    write_tables(network, folder)
    return network


@dataclass
class _Download:
    """The pages that are part of this network, and the references of each work in them."""

    client: Client
    progress: Progress | None
    files: list[Path] = field(default_factory=list)
    references: dict[str, list[str]] = field(default_factory=dict)

    def pages(self, label: str, selection: dict[str, str], most: int, before: int = 0, total: int = 0) -> int:
        """Page through a list by cursor until `most` of its works are read. Gives their number."""
        cursor, count = "*", 0
        while cursor and count < most:
            parameters = {**selection, "select": _FIELDS, "per_page": min(most - count, _PER_PAGE), "cursor": cursor}
            path, page = self.client.page("works", parameters)
            if not page["results"]:
                break
            self.files.append(path)
            for work in page["results"]:
                self.references[_short(work["id"])] = [_short(other) for other in work.get("referenced_works") or ()]
            count, cursor = count + len(page["results"]), page["meta"].get("next_cursor")
            if self.progress:
                self.progress(label, before + count, total or min(most, page["meta"].get("count") or most))
        return count

    def add_cited(self, most: int) -> None:
        counts = Counter(other for cited in self.references.values() for other in cited if other not in self.references)
        wanted = [work for work, _ in counts.most_common(most)]
        for start in range(0, len(wanted), _PER_PAGE):
            batch = wanted[start : start + _PER_PAGE]
            self.pages(
                "Fetching what they cite", {"filter": "openalex:" + "|".join(batch)}, len(batch), start, len(wanted)
            )

    def add_citing(self, hits: list[str], most: int) -> None:
        """Each batch of hits gets an equal part of what is still wanted."""
        starts, count = range(0, len(hits), _PER_PAGE), 0
        for done, start in enumerate(starts):
            selection = {"filter": "cites:" + "|".join(hits[start : start + _PER_PAGE]), **_MOST_CITED}
            count += self.pages(
                "Fetching what cites them", selection, (most - count) // (len(starts) - done), count, most
            )


def _selection(
    client: Client, query: str | None, author: str | None, venue: str | None, more: str | None
) -> dict[str, str]:
    query = (query or "").strip()
    conditions = [more] if more else []
    for entity, name in (("authors", author), ("sources", venue)):
        if name:
            conditions.append(_by_identifier(entity, name) or _by_name(client, entity, name))
        if condition := _by_identifier(entity, query):
            conditions.append(condition)
            query = ""
    if not (query or conditions):
        raise SwaymapError("Give words to search for, --author, --venue or --filter.")
    return ({"search": query} if query else _MOST_CITED) | ({"filter": ",".join(conditions)} if conditions else {})


def _by_identifier(entity: str, name: str) -> str | None:
    identifier = re.sub(r"^https?://.*/", "", name.strip()).upper()
    return next(
        (f"{field}:{identifier}" for form, field in _IDENTIFIERS[entity].items() if re.fullmatch(form, identifier)),
        None,
    )


def _by_name(client: Client, entity: str, name: str) -> str:
    """The one author or venue of this name. Among namesakes the user must choose."""
    found = client.page(entity, {"search": name, "select": "id,display_name,works_count", "per_page": 10})[1]["results"]
    fits = [item for item in found if str(item.get("display_name")).casefold() == name.casefold()] or found
    if len(fits) == 1 and (condition := _by_identifier(entity, fits[0]["id"])):
        return condition
    choices = "".join(
        f"\n  {_short(i['id'])}  {i.get('display_name')} ({counted(i.get('works_count') or 0, 'works')})" for i in fits
    )
    raise SwaymapError(f"OpenAlex has {'several' if fits else 'no'} {entity} called {name!r}. Give an id.{choices}")


def _short(identifier: Any) -> str:
    return str(identifier).rpartition("/")[2]
