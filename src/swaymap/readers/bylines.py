"""Authors who are joined as in a byline or a bibliography, in a column that has no semicolon."""

import polars as pl

from swaymap.readers.cells import split

_WORDS = r"(?i),? (?:and|&) "
_INITIALS = r"(?:\p{Lu}\.[ -]?)+"
_SURNAME_FIRST = rf"^[^,]+, {_INITIALS}$"
_TWO_PARTS = r"\S \S"
# What parts two names, what it becomes, and what every name must then look like. The first that fits is taken.
_STYLES = (
    (r"[|\n]", ";", r"."),
    (rf"(\.), (?:and |& )?|{_WORDS}", "$1;", _SURNAME_FIRST),
    (rf"{_WORDS}|,", ";", _TWO_PARTS),
    (_WORDS, ";", _TWO_PARTS),
)
_LEAST_JOINED = 0.2  # of the distinct cells
_LEAST_NAMES = 0.9  # of the parts


def part_bylines(authors: pl.Series) -> pl.Series | None:
    """Lists of names for lists that each hold one whole byline, or None if the cells are single names.

    A name can hold a comma or "and", so the column must show the style: it is common, its parts look like names, and
    someone is in two different cells.
    """
    if (authors.list.len() > 1).any():
        return None
    cells = authors.list.first()
    distinct = cells.drop_nulls().unique()
    for separator, replacement, name in _STYLES:
        is_joined = distinct.str.contains(separator)
        if not is_joined.any() or is_joined.sum() < _LEAST_JOINED * len(distinct):
            continue
        parts = _parted(distinct, separator, replacement)
        listed = parts.filter(parts.list.len() > 1).explode().drop_nulls()
        names = listed.str.contains(name) & ~listed.str.contains(rf"^{_INITIALS}$")
        if len(names) and names.sum() >= _LEAST_NAMES * len(names) and parts.explode().is_duplicated().any():
            return _parted(cells, separator, replacement)
    return None


def _parted(cells: pl.Series, separator: str, replacement: str) -> pl.Series:
    return pl.select(split(pl.lit(cells).str.replace_all(separator, replacement))).to_series()
