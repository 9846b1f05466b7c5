"""Authors who are joined as in a byline or a bibliography, in a column that has no semicolon."""

from collections import Counter

import polars as pl

from swaymap.network.health import DOUBTFUL_BYLINES
from swaymap.readers.cells import split

_WORDS = r"(?i),? (?:and|&) "
_COMMAS_OR_WORDS = rf"{_WORDS}|,"
_INITIALS = r"(?:\p{Lu}\.[ -]?)+"
_SURNAME_FIRST = rf"^[^,]+, {_INITIALS}$"
_TWO_PARTS = r"\S \S"
# What parts two names, what it becomes, and what every name must then look like. The first that fits is taken.
_STYLES = (
    (r"[|\n]", ";", r"."),
    (rf"(\.), (?:and |& )?|{_WORDS}", "$1;", _SURNAME_FIRST),
    (_COMMAS_OR_WORDS, ";", _TWO_PARTS),
    (_WORDS, ";", _TWO_PARTS),
)
_LEAST_JOINED = 0.2  # of the distinct cells
_LEAST_NAMES = 0.9  # of the parts

_HANDLE = r"^@?\pL[\w.-]*\w$"
_ADDRESS = r"[^\s,]*@[^\s,]+"
_ADDRESSES = rf"^{_ADDRESS}(?:(?:{_COMMAS_OR_WORDS}|\s)\s*{_ADDRESS})+$"
_NO_NAME = r"^\S*(?:[@_]|\pL\d)\S*$"
_SUFFIX = rf"^(?:{_INITIALS}|(?i:jr|sr|ii|iii|iv|phd|md|esq|ed|editor|author|inc|ltd|llc)\.?)$"


def part_bylines(authors: pl.Series, notes: Counter[str]) -> pl.Series:
    """Lists of names for lists that each hold one whole byline. `notes` counts those parted, and those in doubt.

    A name can hold a comma or "and", so the column as a whole must show that its cells are lists.
    """
    if (authors.list.len() > 1).any():
        return authors
    cells = authors.list.first()
    distinct = cells.drop_nulls().unique()
    if style := _style_of_names(distinct):
        parted = _parted(cells, *style)
    elif (joined := _joined(distinct)).is_empty():
        return authors
    else:
        lists = _lists_of_handles(joined)
        notes[DOUBTFUL_BYLINES] += int(cells.is_in(_doubtful(joined, lists).implode()).sum())
        parted = (
            _parted(cells.replace(lists["cell"], lists["parts"].list.join(";")), ";", ";") if len(lists) else authors
        )
    notes["lists of authors parted without semicolons"] += int((parted.list.len() > 1).sum())
    return parted


def _style_of_names(distinct: pl.Series) -> tuple[str, str] | None:
    """The style that is common, whose parts look like names, and by which someone is in two different cells."""
    for separator, replacement, name in _STYLES:
        is_joined = distinct.str.contains(separator)
        if not is_joined.any() or is_joined.sum() < _LEAST_JOINED * len(distinct):
            continue
        parts = _parted(distinct, separator, replacement)
        listed = parts.filter(parts.list.len() > 1).explode().drop_nulls()
        names = listed.str.contains(name) & ~listed.str.contains(rf"^{_INITIALS}$")
        if len(names) and names.sum() >= _LEAST_NAMES * len(names) and parts.explode().is_duplicated().any():
            return separator, replacement
    return None


def _joined(distinct: pl.Series) -> pl.DataFrame:
    """Each `cell` that could be a list, its `parts`, and which of those are `known` to be somebody by themselves.

    That is shown by a cell of their own, by a spelling that no given name or surname has, or by a place in an odd
    number of words: pairs such as "Doe, Jane" give an even one.
    """
    part, parts = pl.element(), pl.col("parts")
    cells = distinct.filter(distinct.str.contains(f"{_COMMAS_OR_WORDS}|{_ADDRESSES}"))
    cell, is_addresses = pl.col("cell"), pl.col("cell").str.contains(_ADDRESSES)
    joined = (
        pl.DataFrame({"cell": cells, "parts": _parted(cells, _COMMAS_OR_WORDS, ";")})
        .with_columns(parts=pl.when(is_addresses).then(cell.str.extract_all(_ADDRESS)).otherwise(parts))
        .with_columns(is_addresses=is_addresses)
        .filter(parts.list.len() > 1, ~parts.list.eval(part.str.contains(_SUFFIX)).list.any())
    )
    odd = joined.filter(parts.list.len() % 2 == 1, parts.list.eval(part.str.contains(_HANDLE)).list.all())
    people = pl.concat([distinct, odd["parts"].explode().drop_nulls()]).implode()
    return joined.with_columns(known=parts.list.eval(part.is_in(people) | part.str.contains(_NO_NAME)))


def _lists_of_handles(joined: pl.DataFrame) -> pl.DataFrame:
    """Lists of addresses; and, if most cells hold only known people, every cell that holds one."""
    is_usual = joined["known"].list.all().sum() > len(joined) / 2
    return joined.filter(pl.col("is_addresses") | (pl.col("known").list.any() & is_usual))


def _doubtful(joined: pl.DataFrame, lists: pl.DataFrame) -> pl.Series:
    """The cells with a comma that stay whole, unless the column looks like one of "Doe, Jane"."""
    part, parts = pl.element(), pl.col("parts")
    whole = joined.join(lists, "cell", "anti").filter(pl.col("cell").str.contains(","))
    first, last = whole["parts"].list.first(), whole["parts"].list.last()
    on_both_sides = first.filter(first.is_in(last.implode())).implode()
    looks_listed = whole.filter(
        pl.col("known").list.any()
        | parts.list.eval(part.is_in(on_both_sides)).list.any()
        | parts.list.eval(part.str.contains(_TWO_PARTS)).list.all()
        | (parts.list.len() > 2)
        | ~pl.col("cell").str.contains(r"\p{Lu}")
    )
    return (whole if len(lists) or len(looks_listed) > len(whole) / 2 else whole.clear())["cell"]


def _parted(cells: pl.Series, separator: str, replacement: str) -> pl.Series:
    return pl.select(split(pl.lit(cells).str.replace_all(separator, replacement))).to_series()
