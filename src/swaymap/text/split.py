"""From text to the forms that it is made of: words, numbers and breaks.

Text is cut at spaces, and all further work is done once for each distinct chunk, not once for each token.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.readers.cells import patched

BREAK = "."  # stands for punctuation, addresses and commands; no phrase crosses it
BATCH_BYTES = 12_000_000

# Thai and Lao, Burmese, Khmer, kana, and the blocks of Han characters.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
)
_UNSPACED_RUN = re.compile(f"{_UNSPACED}+")
_MARKUP = r"</?[a-zA-Z][a-zA-Z0-9:]*(?:\s+[a-zA-Z:-]+=[^<>]*)?\s?/?>|\\(?:begin|end|cite[a-z]*|ref|label)\{[^{}]*\}"
_ADDRESS = r"(?:https?://|ftp://|www\.)[!-~]+|[a-z0-9_.+-]*@[a-z0-9_][a-z0-9_.-]*"
_TEX_ACCENT = r"""\{?\\["'^`~]\{?([a-z])\}?"""
_COMMAND = r"\\[a-z]+|&#?[a-z0-9]{2,8};"
_LETTER = r"[\p{L}\p{M}\p{N}\x{200c}\x{200d}]"
_FORM = rf"""[a-z](?:\+\+|#)|(?:[a-z]-)?{_LETTER}+(?:'\p{{L}}+)?|[.,;:!?()\[\]"“”|=、。।،]"""


class Forms(NamedTuple):
    """Documents as numbered forms: document d is `spellings[numbers[starts[d]:starts[d + 1]]]`."""

    spellings: pl.Series
    numbers: np.ndarray
    starts: np.ndarray


def batches(documents: pl.DataFrame, size: int = BATCH_BYTES) -> Iterator[pl.DataFrame]:
    """Consecutive slices of about `size` bytes of text. There is always one."""
    sizes = pl.col("text").str.len_bytes().fill_null(0) if "text" in documents else pl.lit(0)
    if _has_tokens(documents):
        sizes = pl.coalesce(pl.col("tokens").list.len() * 6, sizes)
    ends = np.cumsum(documents.select(sizes).to_series().to_numpy(), dtype=np.int64)
    total = int(ends[-1]) if len(ends) else 0
    size = total // (total // size + 1) + 1  # equal batches keep threads equally busy
    cuts = [0, *(np.flatnonzero(np.diff(ends // size)) + 1).tolist(), len(documents)]
    return (documents[start:end] for start, end in pairwise(cuts))


def split_documents(documents: pl.DataFrame) -> Forms:
    """Split the `text` column, except in rows that have their own `tokens`."""
    text = documents["text"] if "text" in documents else pl.repeat("", len(documents), eager=True)
    if not _has_tokens(documents):
        return split_texts(text)
    tokens = documents["tokens"].cast(pl.List(pl.String))
    if tokens.has_nulls():
        found = split_texts(text.zip_with(tokens.is_null(), pl.Series([""])))
        tokens = tokens.zip_with(tokens.is_not_null(), as_lists(found.spellings.gather(found.numbers), found.starts))
    return _expand(tokens, own_tokens=True)


def split_texts(texts: pl.Series) -> Forms:
    plain = texts.fill_null("").str.replace_all(_MARKUP, " ").str.replace_all(r"\n\s*\n", f" {BREAK} ")
    return _expand(plain.str.replace_all("\n", " ", literal=True).str.split(" "), own_tokens=False)


def spell(texts: pl.Series) -> pl.Series:
    """Each short text, such as a term, as its forms joined by spaces."""
    forms = split_texts(texts)
    lists = as_lists(forms.spellings.gather(forms.numbers), forms.starts)
    return lists.list.join(" ").str.strip_chars(f" {BREAK}")


def fold_case(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKC").str.to_lowercase().str.replace_all("’", "'", literal=True)


def number_values(values: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct strings, in no fixed order, and the position of each value among them."""
    codes = values.cast(pl.Categorical(pl.Categories.random())).to_physical().to_numpy()
    examples = np.zeros(int(codes.max()) + 1 if len(codes) else 0, np.uint32)
    examples[codes] = np.arange(len(codes), dtype=np.uint32)
    return values.gather(examples), codes.view(np.int32)


def flatten(lists: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """All items in order, and where each list starts."""
    items = lists.explode(empty_as_null=False, keep_nulls=False)
    return items, starts_of(lists.list.len().fill_null(0).to_numpy())


def as_lists(items: pl.Series, starts: np.ndarray) -> pl.Series:
    """The reverse of `flatten`."""
    rows = pl.DataFrame({"row": np.arange(len(starts) - 1)})
    grouped = pl.DataFrame({"row": rows_of_items(starts).astype(np.int64), "items": items}).group_by("row").agg("items")
    return rows.join(grouped, "row", "left", maintain_order="left")["items"].fill_null([]).alias(items.name)


def starts_of(lengths: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def rows_of_items(starts: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def spans(firsts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ranges `first, ..., first + length - 1`, joined, and where each starts."""
    starts = starts_of(lengths)
    positions = np.repeat(firsts - starts[:-1], lengths)
    positions += np.arange(len(positions))
    return positions, starts


def with_spaces(texts: pl.Series) -> pl.Series:
    """Put spaces between the words of scripts that are written without them, by ICU's dictionaries."""
    rows = texts.str.contains(_UNSPACED).arg_true()
    if not len(rows):
        return texts
    from icu4py.breakers import WordBreaker

    def spaced(run: re.Match[str]) -> str:
        return f" {' '.join(WordBreaker(run[0], 'und'))} "

    return patched(texts, rows, pl.Series([_UNSPACED_RUN.sub(spaced, text) for text in texts.gather(rows)]))


def _has_tokens(documents: pl.DataFrame) -> bool:
    return isinstance(documents.schema.get("tokens"), pl.List)


def _expand(chunk_lists: pl.Series, own_tokens: bool) -> Forms:
    chunks, chunk_starts = flatten(chunk_lists)
    distinct, chunk_numbers = number_values(chunks.fill_null(""))
    distinct = fold_case(distinct)
    parts, part_starts = flatten(_whole_tokens(distinct) if own_tokens else _parts(distinct))
    spellings, part_numbers = number_values(parts)
    spellings = spellings.str.replace(r"^[^\p{L}\p{M}\p{N}]*$", BREAK).str.strip_suffix("'s")
    # SciPy picks rows several times as fast as NumPy can gather spans.
    by_chunk = (np.ones(len(parts), bool), part_numbers, part_starts.astype(np.int32))
    picked = sp.csr_array(by_chunk, (len(distinct), len(spellings)))[chunk_numbers]
    numbers = picked.indices.astype(np.min_scalar_type(len(spellings)))  # every batch's numbers are held at once
    return Forms(spellings, numbers, picked.indptr[chunk_starts].astype(np.int64))


def _whole_tokens(tokens: pl.Series) -> pl.Series:
    tokens = tokens.str.strip_chars().str.replace(f"^(?:{_ADDRESS})$", BREAK).str.strip_prefix("#")
    return tokens.reshape((len(tokens), 1)).arr.to_list() if len(tokens) else pl.Series(dtype=pl.List(pl.String))


def _parts(chunks: pl.Series) -> pl.Series:
    chunks = chunks.str.replace_all(_TEX_ACCENT, "$1").str.replace_all(f"{_ADDRESS}|{_COMMAND}", BREAK)
    return with_spaces(chunks).str.extract_all(_FORM)
