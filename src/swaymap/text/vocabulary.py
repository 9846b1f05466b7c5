"""The words that a model knows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.network.network import rows_of
from swaymap.text.phrases import PhraseFinder
from swaymap.text.split import Forms, batches, spans, spell, split_documents, starts_of


class Tokens(NamedTuple):
    """Documents as word numbers, in reading order: document d is `words[starts[d]:starts[d + 1]]`."""

    words: np.ndarray  # int32
    starts: np.ndarray  # int64


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words and phrases, commonest first, and the JSON `rules` that found them.

    The rules are `singulars`, a map from plurals; `phrases`, in the order in which they claim text; and, for the
    record, the `languages` whose stop words were left out.
    """

    words: pl.Series
    rules: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, documents: pl.DataFrame) -> Tokens:
        """Treat the `text` or `tokens` of new documents as the fitted ones were. Unknown words are left out."""
        return join_tokens([self.encode_forms(split_documents(batch)) for batch in batches(documents)])

    def count(self, documents: pl.DataFrame) -> sp.csr_array:
        """New documents by words, token counts."""
        return count_matrix(self.encode(documents), len(self))

    def find(self, terms: Iterable[str]) -> np.ndarray:
        """The number of the word or phrase that each term is as a whole, or -1."""
        return rows_of(self.keys_of(spell(pl.Series(list(terms), dtype=pl.String))), self._keys)

    def keys_of(self, phrases: pl.Series) -> pl.Series:
        """What spellings of one word or phrase have in common."""
        return singular_phrases(phrases, self.rules.get("singulars", {}))

    def encode_forms(self, forms: Forms) -> Tokens:
        keys = self.keys_of(forms.spellings)
        words = rows_of(keys, self._keys)[forms.numbers]
        finder, phrase_words = self._phrases
        matches = finder.find(keys, forms.numbers, forms.starts)
        words[spans(matches.first, matches.length)[0]] = -1
        words[matches.first] = phrase_words[matches.phrase]
        kept = np.flatnonzero(words >= 0)
        return Tokens(words[kept], np.searchsorted(kept, forms.starts))

    @cached_property
    def _keys(self) -> pl.Series:
        return self.keys_of(self.words)

    @cached_property
    def _phrases(self) -> tuple[PhraseFinder, np.ndarray]:
        keys = self.keys_of(pl.Series(self.rules.get("phrases", []), dtype=pl.String))
        return PhraseFinder(keys), rows_of(keys, self._keys)


def singular_phrases(phrases: pl.Series, singulars: dict[str, str]) -> pl.Series:
    """Put each word of each phrase in the singular."""
    if not singulars:
        return phrases
    return phrases.str.split(" ").list.eval(pl.element().replace(singulars)).list.join(" ")


def count_matrix(tokens: Tokens, word_count: int) -> sp.csr_array:
    """Documents by words, token counts as float32."""
    starts = tokens.starts.astype(np.int32 if len(tokens.words) < 2**31 else np.int64)
    counts = sp.csr_array(
        (np.ones(len(tokens.words), np.float32), tokens.words.copy(), starts), shape=(len(starts) - 1, word_count)
    )
    counts.sum_duplicates()
    return counts


def join_tokens(parts: list[Tokens]) -> Tokens:
    """Join batches in order, emptying `parts` so that the tokens are never held twice."""
    starts = starts_of(np.concatenate([np.diff(part.starts) for part in parts]))
    words, end = np.empty(starts[-1], np.int32), starts[-1]
    while parts:
        part = parts.pop().words
        words[end - len(part) : end] = part
        end -= len(part)
    return Tokens(words, starts)
