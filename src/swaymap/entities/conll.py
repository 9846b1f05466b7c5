"""CoNLL files: a token on each line, its tag in the last column, and an empty line after each sentence."""

import re

import polars as pl

from swaymap.entities.spans import VALID_TAG
from swaymap.readers.sources import Source

EXTENSIONS = {".conll", ".iob", ".iob2", ".bio"}
_DOCUMENT_MARK = "-DOCSTART-"
_COMMENT = r"^# [\w.]+ = "


def is_conll(source: Source) -> bool:
    """By its extension, or because nearly all of its first lines end in a tag."""
    if EXTENSIONS & {suffix.lower() for suffix in source.path.suffixes}:
        return True
    lines = [line.split() for line in source.opening(4000).splitlines()]
    tagged = [len(cells) > 1 and re.match(VALID_TAG, cells[-1]) is not None for cells in lines if cells]
    has_header = bool(tagged) and not tagged[0] and "tokens" in " ".join(lines[0]).lower()
    return sum(tagged) > 0.7 * len(tagged) and not has_header


def read_conll(source: Source) -> pl.DataFrame:
    """A document for each sentence, with `tokens`, `text`, and `tags` unless the file has only one column."""
    line = pl.col("line")
    is_break = (line == "") | line.str.starts_with(_DOCUMENT_MARK)
    rows = (
        pl.DataFrame({"line": source.lines()}, {"line": pl.String})
        .with_row_index("number", 1)
        .with_columns(line.str.strip_chars(" \t\r\n"))
        .with_columns(sentence=is_break.cum_sum(), cells=line.str.extract_all(r"[^ \t]+"))
        .filter(~is_break, ~line.str.contains(_COMMENT))
        .with_columns(tokens=pl.col("cells").list.first(), tags=pl.col("cells").list.last())
    )
    is_tagged = rows["cells"].list.len() > 1
    if is_tagged.any() and len(bad := rows.filter(~is_tagged | ~rows["tags"].str.contains(VALID_TAG))):
        found = bad["line"][0][:60]
        raise source.error(bad["number"][0], f"expected a token and then a tag such as O or B-PER, not {found!r}")
    sentences = rows.group_by("sentence", maintain_order=True).agg("tokens", *["tags"] * is_tagged.any())
    return sentences.drop("sentence").with_columns(text=pl.col("tokens").list.join(" "))
