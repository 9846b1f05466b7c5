"""Features of a word's spelling, and of the words around it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from swaymap.entities.hashing import combine, keys_of
from swaymap.entities.tokens import bare
from swaymap.text.split import Forms, rows_of_items

Features = Iterator[tuple[str, np.ndarray]]  # a template's name, and a key for each token
EDGE = np.uint64(1)  # beyond the end of a document
_GRAMS = 12


class Spelling:
    """Attributes of a batch's distinct spellings, computed once each and handed out by token."""

    def __init__(self, forms: Forms) -> None:
        self.forms = forms
        self.spellings = forms.spellings.str.replace(r"^(?:https?://|www\.).*", "http://").str.head(40)
        self.bare = bare(self.spellings)
        self.documents = rows_of_items(forms.starts)
        self.word = self.keys(self.spellings.str.to_lowercase().str.replace_all(r"\d", "0"))
        self.long_shape = _shapes(self.spellings)
        self.shape = self.keys(_shorten(self.long_shape))
        self.case = self.keys(self.long_shape.str.extract(r"^([@#]|XX|.)").fill_null(""))
        self._before = np.arange(len(forms.numbers)) - forms.starts[self.documents]
        self._after = np.diff(forms.starts)[self.documents] - 1 - self._before

    def keys(self, values: pl.Series) -> np.ndarray:
        return keys_of(values)[self.forms.numbers]

    def matches(self, pattern: str) -> np.ndarray:
        return self.spellings.str.contains(pattern).to_numpy()[self.forms.numbers]

    def near(self, keys: np.ndarray, offset: int) -> np.ndarray:
        """The keys of the token `offset` places on in the same document."""
        room = self._before if offset < 0 else self._after
        return np.where(room >= abs(offset), np.roll(keys, -offset), EDGE)


def spelling_features(spelling: Spelling) -> Features:
    word, shape, case, near = spelling.word, spelling.shape, spelling.case, spelling.near
    yield "bias", np.full(len(word), EDGE)
    yield "exact", spelling.keys(spelling.spellings)
    yield "bare", spelling.keys(spelling.bare)
    yield "long shape", spelling.keys(spelling.long_shape.str.head(8))
    for length in (1, 2, 3, 4):
        long_enough = spelling.bare.str.len_chars() > length
        yield f"prefix {length}", spelling.keys(_where(spelling.bare.str.head(length), long_enough))
        yield f"suffix {length}", spelling.keys(_where(spelling.bare.str.tail(length), long_enough))
    for offset in (-2, -1, 0, 1, 2):
        yield f"word {offset}", near(word, offset)
        yield f"shape {offset}", near(shape, offset)
    for offset in (-1, 1):
        yield f"words {offset}", combine(word, near(word, offset))
        yield f"word {offset}, case", combine(case, near(word, offset))
        yield f"word, case {offset}", combine(word, near(case, offset))
        yield f"words {offset} and {2 * offset}", combine(near(word, offset), near(word, 2 * offset))
    yield "cases", combine(combine(near(case, -1), case), near(case, 1))
    yield from _gram_features(spelling)
    yield from _run_features(spelling)


def _gram_features(spelling: Spelling) -> Features:
    """Pieces of names, handles and hashtags, wherever in the word they stand."""
    for size, pattern in ((3, r"^[@#]\w"), (4, r"^[@#\p{Lu}]\w")):
        rows = spelling.spellings.str.contains(pattern).arg_true().to_numpy()
        words = "^" + spelling.bare.gather(rows) + "$"
        keys = np.zeros(len(spelling.bare), np.uint64)
        for start in range(_GRAMS):
            keys[rows] = keys_of(words.str.slice(start, size)) * (words.str.len_chars() >= start + size).to_numpy()
            yield "gram", keys[spelling.forms.numbers]


def _run_features(spelling: Spelling) -> Features:
    """Every word in a run of capitalised words sees the run's ends, and what stands beyond them."""
    capital, word = spelling.matches(r"^\p{Lu}"), spelling.word
    marks, position = capital * np.uint64(2), np.arange(len(word))
    first = latest(spelling.near(marks, -1) != marks)
    last = len(word) - 1 - latest((spelling.near(marks, 1) != marks)[::-1])[::-1]
    yield "before run", spelling.near(word, -1)[first] * capital
    yield "after run", spelling.near(word, 1)[last] * capital
    yield "first of run", word[first] * (capital & (first < last))
    yield "last of run", word[last] * (capital & (first < last))
    place = np.minimum(last - first, 4) * 5 + np.minimum(position - first, 4) + 1
    yield "place in run", place.astype(np.uint64) * capital


def latest(chosen: np.ndarray) -> np.ndarray:
    """For each position, the last chosen one up to it, or 0."""
    return np.maximum.accumulate(np.arange(len(chosen)) * chosen)


def _where(values: pl.Series, condition: pl.Series) -> pl.Series:
    return pl.select(pl.when(condition).then(values)).to_series()


def _shapes(spellings: pl.Series) -> pl.Series:
    return spellings.str.replace_all(r"\p{Ll}", "x").str.replace_all(r"\p{Lu}", "X").str.replace_all(r"\d", "0")


def _shorten(shapes: pl.Series) -> pl.Series:
    shapes = shapes.str.replace_all("x+", "x").str.replace_all("XX+", "XX").str.replace_all("0+", "0")
    return shapes.str.replace_all(r"[\p{Lo}\p{M}]+", "o").str.head(7)
