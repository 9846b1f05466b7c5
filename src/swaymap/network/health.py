"""What a network holds, what is odd in it, and what to change when there is too little to learn from."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.network.network import Network
from swaymap.wording import counted

MANY_AUTHORS = 20
FEW_TIES_PER_DOCUMENT = 0.25

# Readers count under these phrases, and the advice depends on them.
RECORDS_READ = "records read from {}"
REFERENCES_SEEN = "references seen"
DANGLING_LINKS = "links to or from a missing document dropped"
DOUBTFUL_BYLINES = "cells of authors with a comma, read as one person"

TRAITS = {
    "authors": "users who wrote a document",
    "retweets": "retweets among the documents",
    "several_authors": "documents with several authors",
    "many_authors": f"documents with more than {MANY_AUTHORS} authors",
    "no_author": "documents with no author",
    "no_date": "documents with no date",
    "empty_text": "documents with empty text",
    "self_citations": "links between documents that share an author (self-citations)",
    "links_to_later": "links to a later document",
}

_HOW_TO_EXPORT_TIES = {
    "Web of Science": 'In Web of Science, export with the record content "Full Record and Cited References".',
    "Scopus": 'In Scopus, export as CSV and tick "Include references".',
    "OpenAlex CSV": "OpenAlex's CSV export usually has no referenced_works column: use `swaymap fetch openalex`.",
    "OpenAlex": "Ask OpenAlex for the field referenced_works, or use `swaymap fetch openalex`.",
    "Lens": 'In Lens, include the field "References" in the export.',
    "Dimensions": 'In Dimensions, choose "Export for bibliometric mapping".',
    "Semantic Scholar": "Ask Semantic Scholar for the fields references.paperId or citations.paperId.",
    "AMiner": "Use an AMiner citation dump, with #% lines or a references field.",
    "Twitter": "Ask X for the tweet field referenced_tweets and the expansion referenced_tweets.id.",
    "mbox": "Export the mail with its In-Reply-To and References headers.",
}


@dataclass(frozen=True)
class Health:
    """`counts` sizes each table, `traits` counts what is unusual but kept, and `notes` what reading did."""

    counts: dict[str, int]
    traits: dict[str, int]
    notes: dict[str, int]
    advice: list[str]

    def to_dict(self) -> dict[str, object]:
        return {**self.counts, **self.traits, "notes": self.notes, "advice": self.advice}


def health(network: Network) -> Health:
    """Count what the network holds and lacks, and advise on how to get a better one."""
    counts = {name: len(getattr(network, name)) for name in ("documents", "users", "links", "actions")}
    counts |= {"mentions": len(network.mentions), "follows": len(network.follows)}
    traits = _traits(network)
    return Health(counts, traits, dict(network.notes), _advice(network, traits))


def require_ties(network: Network) -> None:
    """Raise an error that says what to export, if nothing ties a document to another or to a person."""
    if not _tie_count(network):
        raise SwaymapError(_no_ties(network))


def doubtful_bylines(network: Network) -> str:
    """What to do about the cells that are counted as `DOUBTFUL_BYLINES`."""
    users = network.users["user"]
    example = "".join(f", such as {user[:60]!r}," for user in users.filter(users.str.contains(",")).head(1))
    return f"Authors with a comma{example} were read as one person. If they are several, put semicolons between them."


def _tie_count(network: Network) -> int:
    return len(network.links) + len(network.mentions) + len(network.actions) + len(network.follows)


def _traits(network: Network) -> dict[str, int]:
    documents = network.documents
    author_counts = documents["authors"].list.len()
    sources, targets = network.link_rows
    times = documents["time"].to_numpy()
    return {
        "authors": documents["authors"].explode().n_unique(),
        "retweets": int(network.is_retweet.sum()),
        "several_authors": int((author_counts > 1).sum()),
        "many_authors": int((author_counts > MANY_AUTHORS).sum()),
        "no_author": int((author_counts == 0).sum()),
        "no_date": documents["time"].null_count(),
        "empty_text": int((~documents["text"].str.contains(r"\S")).sum()),
        "self_citations": _self_citations(network),
        "links_to_later": int((times[targets] > times[sources]).sum()),
    }


def _self_citations(network: Network, authorships_at_once: int = 4_000_000) -> int:
    """Links whose ends share an author, taken in slices so that papers with thousands of authors fit in memory."""
    sources, targets = network.link_rows
    authorship = network.authorship.sorted_indices()
    sizes = np.diff(authorship.indptr)
    work = np.cumsum(sizes[sources] + sizes[targets], dtype=np.int64)
    cuts = np.searchsorted(work, np.arange(authorships_at_once, work.max(initial=0), authorships_at_once))
    slices = zip(np.split(sources, cuts), np.split(targets, cuts), strict=True)
    return sum(int(np.count_nonzero(np.diff(authorship[s].multiply(authorship[t]).indptr))) for s, t in slices)


def _advice(network: Network, traits: dict[str, int]) -> list[str]:
    size, ties = len(network.documents), _tie_count(network)
    advice = []
    if not ties:
        advice.append(_no_ties(network))
    elif ties < FEW_TIES_PER_DOCUMENT * size:
        advice.append(f"{counted(ties, 'ties')} among {size:,} documents: few to learn from. {_more_ties(network)}")
    if traits["empty_text"] > size / 2:
        advice.append("Most documents have no text. Export it too, or name its column with --column text=NAME.")
    elif _title_only(network) > size / 2:
        advice.append("Most documents have only a title. Topics are far better with abstracts: export them if you can.")
    if traits["no_author"] > size / 2 and network.actions.is_empty():
        advice.append("Most documents have no author. Export authors, or name them with --column authors=NAME.")
    if traits["no_date"] > size / 2:
        advice.append("Most documents have no date, which `evaluate` needs. Name it with --column time=NAME.")
    if len(network.follows) and network.actions["time"].null_count() > len(network.actions) / 2:
        advice.append("Most actions have no time, so no friend is known to have acted first, and none gets the credit.")
    if traits["links_to_later"] > len(network.links) / 2:
        advice.append("Most links point to a later document. Are source and target swapped? The source cites.")
    if DOUBTFUL_BYLINES in network.notes:
        advice.append(doubtful_bylines(network))
    elif network.users["name"].str.contains(r",.*,|\| *\w|\w and \w").sum() > len(network.users) / 5:
        advice.append("Many names look like lists of people. Separate the authors of a document with semicolons.")
    respelled = network.users["name"].n_unique() - network.users["name"].str.to_lowercase().n_unique()
    if respelled > len(network.users) / 100:
        differ = counted(respelled, "names differ")
        advice.append(f"{differ} from another only by case. If they are one person, use --aliases.")
    return advice


def _title_only(network: Network) -> int:
    return network.documents.select((pl.col("text") == pl.col("title")).sum()).item()


def _no_ties(network: Network) -> str:
    found = counted(len(network.documents), "documents have")
    return f"The {found} no link, mention, action or follow to learn influence from. {_more_ties(network)}"


def _more_ties(network: Network) -> str:
    if seen := network.notes.get(REFERENCES_SEEN):
        return (
            f"Most references and replies lead outside the input ({seen:,} seen). Add the documents that they point "
            "to: export a narrower subject in full, or whole threads. `swaymap fetch openalex` follows citations."
        )
    if dangling := network.notes.get(DANGLING_LINKS):
        return f"{counted(dangling, 'links name')} an id that no document has. Spell ids alike in both tables."
    missed = [how for source, how in _HOW_TO_EXPORT_TIES.items() if RECORDS_READ.format(source) in network.notes]
    return " ".join(missed) or (
        "Add a links table (source, target), or a references or reply_to column; "
        "--column references=NAME names one that is called otherwise."
    )
