"""One document for each paper, however many files and sources hold a record of it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.readers import people
from swaymap.readers.names import fold, parse_names

# Of two records of a paper, the one from the source that comes first here gives the id and the authors.
PREFERRED = ["tables", "OpenAlex", "OpenAlex CSV", "Scopus", "Semantic Scholar", "AMiner", "Web of Science"]
LONG_TITLE = 30  # letters and digits; a shorter title does not identify a paper by itself


@dataclass(frozen=True)
class Papers:
    """`records` has a row for each record read, with the id of the `document` that it became."""

    documents: pl.DataFrame
    users: pl.DataFrame
    records: pl.DataFrame


def merge_papers(papers: pl.DataFrame, authorships: pl.DataFrame, notes: Counter[str]) -> Papers:
    """`papers` are in the order of their `_record` numbers, which start from 0."""
    authorships = people.real_authorships(authorships, notes)
    first_authors = authorships.unique("_record", keep="first").select("_record", _first_author="name")
    papers = papers.join(first_authors, "_record", "left", maintain_order="left").with_columns(
        _rank=pl.col("_format").replace_strict(PREFERRED, range(len(PREFERRED)), default=len(PREFERRED)).cast(pl.UInt8),
        _size=pl.Series(np.bincount(authorships["_record"].to_numpy(), minlength=len(papers))),
    )
    papers = papers.with_columns(_paper=_same_paper(papers, notes))
    several = pl.col("_paper").is_duplicated()
    merged = papers.filter(several).sort("_rank", "_record").group_by("_paper").agg(_best_of_copies(papers.columns))
    copies = papers.filter(several).join(merged.select("_paper", kept="_record"), "_paper")
    across = copies.filter(pl.col("_format") != papers["_format"].gather(copies["kept"]))
    authorships = people.identify(authorships, papers["_rank"], across.select("_record", "kept"), notes)

    documents = (
        pl.concat([papers.filter(~several), merged.select(papers.columns)]).sort("_paper") if len(merged) else papers
    )
    records = papers.select("id", "doi", "title", "time", "volume", "page", "_first_author", "_paper").join(
        documents.select("_paper", document="id"), "_paper", maintain_order="left"
    )
    authors = authorships.group_by("_record").agg(authors="user")
    documents = documents.join(authors, "_record", "left", maintain_order="left")
    users = people.users_of(authorships)
    users = users.filter(pl.col("user").is_in(documents["authors"].explode().implode()))
    return Papers(documents.drop("_record", "_format", "_rank", "_size", "_paper", "_first_author"), users, records)


def title_key(title: pl.Expr) -> pl.Expr:
    return fold(title).str.replace_all(r"[\W_]+", "")


def _best_of_copies(columns: list[str]) -> list[pl.Expr]:
    """The longest text, the authors of the most preferred record that has any, and the first value of the rest."""
    best = {name: pl.col(name).drop_nulls().first() for name in columns if name != "_paper"}
    best["text"] = pl.col("text").sort_by(pl.col("text").str.len_bytes().fill_null(0), maintain_order=True).last()
    order = pl.col("_size") == 0, pl.col("_rank"), -pl.col("_size")
    best["_record"] = pl.col("_record").sort_by(order, maintain_order=True).first()
    return list(best.values())


def _same_paper(papers: pl.DataFrame, notes: Counter[str]) -> pl.Series:
    """For each record, the number of the first record of the same paper."""
    _refuse_clashing_ids(papers)
    distinct = papers.filter(pl.col("id").is_first_distinct())
    notes["repeated records merged by id"] += len(papers) - len(distinct)
    paper = papers.select(pl.col("_record").min().over("id")).to_series().to_numpy()
    # One source's separate records may share a DOI, as the abstracts of a conference do. Then the titles must agree.
    shared_doi = distinct.filter(pl.col("doi").is_not_null() & pl.col("doi").is_duplicated())
    titled = shared_doi.filter(pl.col("_format") != "tables").with_columns(title_key(pl.col("title")))
    rules = [("DOI", titled, ["doi", "title"]), ("DOI", _once_per_source(shared_doi, ["doi"]), ["doi"])]
    if papers["_format"].n_unique() > 1:
        rules.append(("title, year and first author", _title_matches(distinct), ["title", "year", "surname"]))
    for name, records, key in rules:
        pairs = records.drop_nulls(key).select("_record", first=pl.col("_record").min().over(key))
        if len(pairs):
            before, paper = len(np.unique(paper)), _joined(paper, pairs)
            notes[f"records merged by {name}"] += before - len(np.unique(paper))
    return pl.Series(paper)


def _refuse_clashing_ids(papers: pl.DataFrame) -> None:
    repeated = papers.filter(pl.col("id").is_duplicated()).with_columns(key=title_key(pl.col("title")).str.head(12))
    differs = (pl.col("key").drop_nulls().n_unique() > 1) & (pl.col("_format").str.strip_suffix(" CSV").n_unique() > 1)
    if len(clashes := repeated.filter(differs.over("id"))):
        raise SwaymapError(f"Different papers from different sources have the id {clashes['id'][0]!r}.")


def _once_per_source(records: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    return records.filter(pl.struct("_format", *key).is_unique())


def _title_matches(records: pl.DataFrame) -> pl.DataFrame:
    key = ["title", "year", "surname"]
    surnames = parse_names(records["_first_author"]).select("surname", _first_author="name")
    records = records.select(
        "_record", "_format", "_first_author", "doi", title_key(pl.col("title")), year=pl.col("time").dt.year()
    )
    records = records.join(surnames, "_first_author", "left").filter(pl.col("title").str.len_bytes() >= LONG_TITLE / 2)
    return _once_per_source(records.filter(pl.col("doi").drop_nulls().n_unique().over(key) <= 1), key)


def _joined(paper: np.ndarray, pairs: pl.DataFrame) -> np.ndarray:
    from scipy.sparse.csgraph import connected_components

    ends = paper[pairs["_record"].to_numpy()], paper[pairs["first"].to_numpy()]
    _, groups = connected_components(sp.coo_array((np.ones(len(pairs)), ends), shape=(len(paper),) * 2), directed=False)
    _, firsts = np.unique(groups, return_index=True)
    return firsts[groups[paper]]
