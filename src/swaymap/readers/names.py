"""Personal names, in whichever order and case an export prints them."""

import polars as pl

_SUFFIX = r",? (?:Jr|Sr|JR|II|III|IV)\b\.?(,|$)"
_TRAILING_INITIALS = r"(?i)^([^,.]*\w\w[^,.]*?) ((?:\p{L}\.[ -]?)+)$"


def fold(text: pl.Expr) -> pl.Expr:
    """Lower case, without accents."""
    plain = text.str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f]", "").str.to_lowercase()
    return plain.str.replace_many(["ø", "ł", "ß", "đ", "ı", "æ"], ["o", "l", "ss", "d", "i", "ae"])


def natural(name: pl.Expr) -> pl.Expr:
    """Given names first: "Doe, Jane A.", "DOE, JA" and "Doe J.A." become "Jane A. Doe" and "J. A. Doe"."""
    name = name.str.replace_all(r"\s+", " ").str.replace(_SUFFIX, "$1").str.strip_chars(" ,")
    parts = name.str.replace(_TRAILING_INITIALS, "$1, $2").str.splitn(",", 2)
    surname, given = parts.struct[0].str.strip_chars(), parts.struct[1].str.strip_chars()
    in_capitals = ~surname.str.contains(r"\p{Ll}")
    initials = given.str.contains(r"^\p{Lu}{1,4}$") & ~(
        in_capitals & given.str.contains(r"^..*[AEIOUY].|^...+[AEIOUY]")
    )
    given = pl.when(initials).then(given.str.replace_all(r"(.)", "$1.")).otherwise(given)
    given = given.str.replace_all(r"\.(\p{L})", ". $1")
    turned = pl.concat_str(given, surname, separator=" ")
    return pl.when(given.is_null()).then(name).when(in_capitals).then(turned.str.to_titlecase()).otherwise(turned)


def parse_names(names: pl.Series) -> pl.DataFrame:
    """For each distinct `name`: how to print it (`shown`), its `surname`, its `given` names and a `key` to compare."""
    frame = names.drop_nulls().unique(maintain_order=True).to_frame("name").with_columns(shown=natural(pl.col("name")))
    words = (
        fold(pl.col("shown").str.replace(r" \(\p{L}+\) ", " "))
        .str.replace_all(r"\.?[-‐–]", "-")
        .str.replace_all(".", " ", literal=True)
    )
    words = words.str.replace_all(r"[^\w -]", "").str.replace_all(r" +", " ").str.strip_chars(" -")
    frame = frame.with_columns(words=words).with_columns(
        surname=pl.col("words").str.extract(r"(\S*)$").str.replace_all("-", ""),
        given=pl.col("words").str.replace(r" ?\S*$", ""),
    )
    return frame.drop("words").with_columns(key=_key(pl.col("given")))


def shorter_keys() -> pl.Expr:
    """The keys of the ways to shorten a parsed name: "Jane A. Doe" is also "Jane Doe", "J. A. Doe" and "J. Doe"."""
    given = pl.col("given")
    return pl.concat_list(
        _key(form)
        for form in (
            given.str.replace(r"( \w)+$", ""),
            given.str.replace_all(r"( \w)\w*", "$1"),
            given.str.replace_all(r"(\w)\w*", "$1"),
            given.str.replace(r"^(\w)\w*", "$1"),
            given.str.head(1),
        )
    )


def _key(given: pl.Expr) -> pl.Expr:
    """Hyphens and spaces in given names do not count, but "Jo" is not "J. O."."""
    return pl.col("surname") + " " + given.str.replace_all(r"\b(\w)\b", "$1.").str.replace_all("[ -]", "")
