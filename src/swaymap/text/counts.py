"""Counts of words and of neighbouring pairs, which add up across batches and machines."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from swaymap.text.split import Forms, rows_of_items, split_documents
from swaymap.text.stop_words import ENGLISH

# Two characters with a letter among them, or one that is a word in itself.
WORDLIKE = r"\p{L}.|.\p{L}|[\p{Han}\p{Hangul}]"
_PAIR_FLOOR = 3  # rarer pairs in a batch are forgotten, or pairs would outweigh the text


class Counts(NamedTuple):
    words: pl.DataFrame  # word, count, documents (exact up to 2)
    pairs: pl.DataFrame  # first, second, count


def split_and_count(batch: pl.DataFrame) -> tuple[Forms, Counts]:
    forms = split_documents(batch)
    return forms, count_forms(forms)


def count_forms(forms: Forms) -> Counts:
    spellings, numbers, starts = forms
    documents = rows_of_items(starts)
    some_document = np.zeros(len(spellings), np.int32)
    some_document[numbers] = documents
    elsewhere = np.zeros(len(spellings), bool)
    elsewhere[numbers[some_document[numbers] != documents]] = True
    words = pl.DataFrame(
        {"word": spellings, "count": np.bincount(numbers, minlength=len(spellings)), "documents": elsewhere + 1}
    )
    content = (spellings.str.contains(WORDLIKE) & ~spellings.is_in(list(ENGLISH))).to_numpy()[numbers]
    firsts = np.flatnonzero(content[:-1] & content[1:] & (documents[:-1] == documents[1:]))
    keys, counts = np.unique((numbers[firsts].astype(np.int64) << 32) | numbers[firsts + 1], return_counts=True)
    keys, counts = keys[counts >= _PAIR_FLOOR], counts[counts >= _PAIR_FLOOR]
    pairs = {"first": spellings.gather(keys >> 32), "second": spellings.gather(keys & 0xFFFFFFFF), "count": counts}
    return Counts(words.filter(pl.col("count") > 0), pl.DataFrame(pairs))


def merge_counts(parts: Iterable[Counts]) -> Counts:
    words, pairs = zip(*parts, strict=True)
    return Counts(pl.concat(words).group_by("word").sum(), pl.concat(pairs).group_by("first", "second").sum())
