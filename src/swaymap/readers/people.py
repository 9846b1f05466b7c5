"""Who wrote each paper: by the source's own ids where it has them, and otherwise by the fullest name."""

from collections import Counter

import polars as pl

from swaymap.network.build import PLACEHOLDER_AUTHORS, is_placeholder, keep
from swaymap.readers.cells import patched
from swaymap.readers.names import parse_names, shorter_keys

_NAMES_AT_ONCE = 20_000
_MOST_COMPARED = 30  # namesakes, or authors of a paper; more say little about who is who
_NO_ID = "\0"
_MOST_SOURCES = 4  # bounds a chain of ids: one source's to the next one's


def real_authorships(authorships: pl.DataFrame, notes: Counter[str]) -> pl.DataFrame:
    real = authorships.with_columns(pl.when(~is_placeholder(pl.col(c))).then(c).alias(c) for c in ("user", "name"))
    return keep(real, pl.coalesce("user", "name").is_not_null(), notes, PLACEHOLDER_AUTHORS)


def identify(authorships: pl.DataFrame, sources: pl.Series, copies: pl.DataFrame, notes: Counter[str]) -> pl.DataFrame:
    """Give each authorship a `user`.

    `sources` ranks each record's source, and `copies` pairs a `_record` with the `kept` record of it from another.
    """
    if sources.n_unique() > 1:
        authorships = _join_sources(authorships, sources, copies, notes)
    if authorships["user"].has_nulls():
        authorships = _by_name(authorships, notes)
    return authorships


def users_of(authorships: pl.DataFrame) -> pl.DataFrame:
    """Each user's longest name, given names first, and the institution of their first paper that lists one."""
    longest = pl.col("name").get(pl.col("name").str.len_bytes().fill_null(0).arg_max())
    users = authorships.group_by("user", maintain_order=True).agg(longest, pl.col("institution").drop_nulls().first())
    turned = parse_names(users["name"].filter(users["name"].str.contains(r",|\.$")))
    return users.with_columns(pl.col("name").replace(turned["name"], turned["shown"]))


def _join_sources(
    authorships: pl.DataFrame, sources: pl.Series, copies: pl.DataFrame, notes: Counter[str]
) -> pl.DataFrame:
    """One id for a person whom several sources know. `who` is an id, or a name's key where there is none."""
    named = authorships.join(parse_names(authorships["name"]), "name", "left", maintain_order="left").with_columns(
        who=pl.coalesce("user", _NO_ID + pl.col("key")),
        initial=pl.col("given").str.head(1),
        source=sources.gather(authorships["_record"]),
    )
    people = named["who"].n_unique()
    pairs = _on_one_paper(named, copies)
    for _ in range(_MOST_SOURCES):
        named = named.with_columns(pl.col("who").replace(pairs["who"], pairs["same"]))
    pairs = _of_one_name(named)
    who = named["who"].replace(pairs["who"], pairs["same"])
    notes["people recognised across sources"] += people - who.n_unique()
    return authorships.with_columns(user=pl.when(~who.str.starts_with(_NO_ID)).then(who))


def _on_one_paper(named: pl.DataFrame, copies: pl.DataFrame) -> pl.DataFrame:
    """Two sources' records of one paper list the same people."""
    distinct = named.unique(["_record", "surname", "initial"], keep="none")
    kept = distinct.select("surname", "initial", kept="_record", same="user").drop_nulls("same")
    pairs = distinct.join(copies, "_record").join(kept, ["kept", "surname", "initial"]).select("who", "same")
    return pairs.unique().unique("who", keep="none")


def _of_one_name(named: pl.DataFrame) -> pl.DataFrame:
    """Ids from different sources are one person if they share a full name that no source gives to two people."""
    ids = named.filter(~pl.col("who").str.starts_with(_NO_ID), pl.col("given").str.contains(r"^\w\w"))
    ids = ids.group_by("who", "key").agg(pl.col("source").min()).sort("source")
    ids = ids.filter((pl.col("source").n_unique() == pl.len()).over("key"))
    pairs = ids.select("who", same=pl.col("who").first().over("key")).filter(pl.col("who") != pl.col("same"))
    return pairs.unique().unique("who", keep="none")


def _by_name(authorships: pl.DataFrame, notes: Counter[str]) -> pl.DataFrame:
    """A name with no id joins the one person whom it could shorten. Among several, only co-authors can decide."""
    rows = authorships.select("_record", "name").with_row_index().filter(authorships["user"].is_null())
    names = parse_names(rows["name"])
    forms = names.unique("key", keep="first", maintain_order=True)
    fits = _people_who_fit(forms, authorships.select("user", "name").drop_nulls().unique())
    only = fits.unique("key", keep="none").rename({"person": "only"})
    names = names.select("name", "key").join(forms.select("key", alone="shown"), "key").join(only, "key", "left")
    rows = rows.join(names, "name", maintain_order="left")
    users = patched(authorships["user"], rows["index"], rows["only"].fill_null(rows["alone"]))

    doubtful = rows.filter(pl.col("only").is_null() & pl.col("key").is_in(fits["key"].implode()))
    choices = doubtful.join(fits.filter(pl.len().over("key") <= _MOST_COMPARED), "key")
    settled = _by_coauthors(choices, pl.DataFrame([authorships["_record"], users]))
    users = patched(users, settled["index"], settled["person"])
    # Two authors of one paper are two people.
    apart = rows.filter(pl.DataFrame([authorships["_record"], users.hash()]).is_duplicated().gather(rows["index"]))
    users = patched(users, apart["index"], apart["alone"])

    notes["spellings of a name joined to one person"] += len(names) - len(forms) + len(only)
    notes["short names that fit several people, settled by co-authors"] += len(settled)
    notes["short names that fit several people, kept apart"] += len(doubtful) - len(settled)
    return authorships.with_columns(user=users)


def _people_who_fit(forms: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Each `key` with each `person` whose name it could be. A person is an id, or a name that shortens no other."""
    wanted, exact = forms["key"].implode(), pl.col("short") == pl.col("key")
    fuller = [_shortenings(forms, "shown", wanted).filter(~exact)]
    for part in known.iter_slices(_NAMES_AT_ONCE):
        fuller.append(_shortenings(part.join(parse_names(part["name"]), "name"), "user", wanted))
    people = pl.concat(fuller).filter(pl.col("by_id") | ~pl.col("key").is_in(pl.col("short").implode()))
    return people.filter(exact | ~exact.any().over("short")).select("person", key="short").unique()


def _by_coauthors(choices: pl.DataFrame, authorships: pl.DataFrame) -> pl.DataFrame:
    """For each authorship (`index`), the `person` who wrote most with the paper's other authors, if one did."""
    small = authorships.filter(pl.len().over("_record") <= _MOST_COMPARED)
    theirs = small.filter(pl.col("user").is_in(choices["person"].implode())).rename({"user": "person"})
    together = theirs.join(small, "_record").filter(pl.col("person") != pl.col("user")).group_by("person", "user").len()
    shared = choices.select("index", "_record", "person").join(small, "_record").join(together, ["person", "user"])
    scores = shared.group_by("index", "person").agg(pl.col("len").sum())
    return scores.filter(pl.col("len") == pl.col("len").max().over("index")).unique("index", keep="none")


def _shortenings(names: pl.DataFrame, person: str, wanted: pl.Series) -> pl.DataFrame:
    keys = pl.concat_list("key", shorter_keys())
    shortened = names.select("key", person=person, by_id=pl.lit(person == "user"), short=keys).explode("short")
    return shortened.filter(pl.col("short").is_in(wanted))
