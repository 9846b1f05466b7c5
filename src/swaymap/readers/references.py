"""Free-text references, matched to papers by DOI, by title and year, or by author, year, volume and page.

Each step is a join on an index of the papers, so the work grows with the references and not with all pairs.
"""

from collections import Counter
from collections.abc import Callable

import polars as pl

from swaymap.readers.names import fold, parse_names
from swaymap.readers.papers import LONG_TITLE

AMBIGUOUS = "references that fit several documents, left out"
OUTSIDE = "references to documents outside the input"
_YEAR = r"((?:1[5-9]|20)\d\d)"
_AT_ONCE = 200_000
_SHORTEST_TITLE = 8
_LONGEST_NAME = 25
_MOST_ALIKE = 50  # papers under one key of an index; more cannot be told apart, and would blow up the join

Matcher = Callable[[pl.DataFrame], pl.DataFrame]


def plain_doi(text: pl.Expr) -> pl.Expr:
    """A DOI in lower case, with nothing before it and no punctuation after it."""
    return text.cast(pl.String).str.extract(r"(10\.\d+/\S+)").str.to_lowercase().str.strip_chars_end(".,;)]")


def resolve_references(references: pl.DataFrame, records: pl.DataFrame, notes: Counter[str]) -> pl.DataFrame:
    """The `source` and `target` of each reference (`source`, `text`) that fits exactly one document.

    `records` have the id of their `document`, and `doi`, `title`, `time`, `volume`, `page` and `_first_author`.
    """
    surnames = parse_names(records["_first_author"]).select("surname", _first_author="name")
    records = records.join(surnames, "_first_author", "left").with_columns(year=pl.col("time").dt.year())
    matchers = {
        "DOI": _by_doi(records),
        "title and year": _by_title(records),
        "author, year, volume and page": _by_place(records),
    }
    links = [pl.DataFrame(schema={"source": pl.String, "target": pl.String})]
    for batch in references.iter_slices(_AT_ONCE):
        left = batch.with_row_index("reference").with_columns(year=_year(pl.col("text")))
        for name, match in matchers.items():
            fits = match(left).select("reference", "document").unique()
            single = fits.unique("reference", keep="none")
            links.append(left.join(single, "reference", maintain_order="left").select("source", target="document"))
            notes[f"references resolved by {name}"] += len(single)
            # What one key leaves in doubt, the next may settle.
            doubt = pl.col("reference").is_in(fits["reference"].implode()) | (
                pl.col("doubt") if "doubt" in left else False
            )
            left = left.join(single, "reference", "anti", maintain_order="left").with_columns(doubt=doubt)
        notes[AMBIGUOUS] += int(left["doubt"].sum())
        notes[OUTSIDE] += int((~left["doubt"]).sum())
    return pl.concat(links)


def _year(text: pl.Expr) -> pl.Expr:
    """By pattern and not by position, since some exports put a comma inside the author."""
    patterns = rf"\({_YEAR}\)$", rf"\({_YEAR}[a-z]?\)", rf"(?:^|, ){_YEAR}(?:,|$)", rf"\b{_YEAR}\b"
    return pl.coalesce(text.str.extract(pattern) for pattern in patterns).cast(pl.Int32, strict=False)


def _index(records: pl.DataFrame, *key: str) -> pl.DataFrame:
    return records.filter(pl.len().over(key) <= _MOST_ALIKE)


def _by_doi(records: pl.DataFrame) -> Matcher:
    index = _index(records.select("document", "doi").drop_nulls(), "doi")

    def match(references: pl.DataFrame) -> pl.DataFrame:
        dois = references.select("reference", doi=pl.col("text").str.extract_all(r"10\.\d+/[^\s,]+")).explode("doi")
        return dois.with_columns(plain_doi(pl.col("doi"))).join(index, "doi")

    return match


def _phrases(text: pl.Expr) -> pl.Expr:
    """Letters and digits, with a bar at both ends and wherever punctuation could end a title."""
    barred = fold("|" + text + "|").str.replace_all(r'[,.:;?!()\[\]"“”—，。]| [-–]+ ', "|")
    return barred.str.replace_all(r"[^\w|]|_", "").str.replace_all(r"\|+", "|")


def _by_title(records: pl.DataFrame) -> Matcher:
    """A title is indexed by its longest phrase, and must then stand whole in the reference."""
    titles = records.select("document", "surname", published="year", title=_phrases(pl.col("title")))
    longest = pl.element().sort_by(pl.element().str.len_bytes(), maintain_order=True).last()
    titles = titles.filter(pl.col("title").str.len_bytes() >= _SHORTEST_TITLE + 2).unique()
    index = _index(titles.with_columns(phrase=pl.col("title").str.split("|").list.agg(longest)), "phrase")

    def match(references: pl.DataFrame) -> pl.DataFrame:
        text, title = pl.col("text"), pl.col("title")
        phrases = references.select("reference", "year", text=_phrases(text)).with_columns(phrase=text.str.split("|"))
        fits = phrases.explode("phrase").join(index, "phrase").filter(text.str.contains(title, literal=True))
        before = text.str.split(title).list.first()
        by_author = before.str.contains(pl.col("surname"), literal=True).fill_null(False)
        # A long phrase before the title is the cited chapter's own title, and this one is only its book's.
        comes_first = ~before.str.contains(rf"[^|]{{{_LONGEST_NAME}}}")
        is_long = title.str.len_bytes() > LONG_TITLE
        gap = (pl.col("year") - pl.col("published")).abs()
        fits = fits.filter(
            (by_author & (gap == 0))
            | (is_long & comes_first & ((gap == 0) | ((by_author | (before == "")) & (gap.fill_null(0) <= 1))))
        )
        fit = title.str.len_bytes().cast(pl.Int64) * 4 + by_author * 2 - gap.fill_null(1).clip(0, 1)
        return fits.with_columns(fit=fit).filter(pl.col("fit") == pl.col("fit").max().over("reference"))

    return match


def _by_place(records: pl.DataFrame) -> Matcher:
    key = ["year", "volume", "page"]
    places = records.select("document", "doi", "surname", "year", *_place(pl.col("volume"), pl.col("page")))
    index = _index(
        places.drop_nulls(["surname", *key]).filter((pl.col("volume") != "") | (pl.col("page") != "1")), *key
    )

    def match(references: pl.DataFrame) -> pl.DataFrame:
        text = pl.col("text")
        volume = pl.coalesce(
            text.str.extract(r", V(\d\w*)"), text.str.extract(r", (\d+)(?: \([^()]*\)|, [\d-]+)?, (?:pp?|art)\.")
        )
        page = text.str.extract(r"(?:, [Pp]|, pp?\. |\bARTN |art\. no\. )([A-Za-z]{0,2}\d\w*)")
        fits = references.select("reference", "text", "year", *_place(volume, page)).join(index, key)
        author = fold(text.str.extract(r"^([^,]*)")).str.replace_all(r"\W", "")
        other_doi = (plain_doi(text) != pl.col("doi")).fill_null(False)
        return fits.filter(author.str.contains(pl.col("surname"), literal=True), ~other_doi)

    return match


def _place(volume: pl.Expr, page: pl.Expr) -> list[pl.Expr]:
    plain = {"volume": volume.fill_null(""), "page": page}
    return [part.str.to_lowercase().str.strip_chars_start("0").alias(name) for name, part in plain.items()]
