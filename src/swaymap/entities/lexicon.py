"""What all the text, labelled or not, says about each word: its capitals, its company, and its part in terms."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.entities.hashing import combine, keys_of
from swaymap.entities.spelling import EDGE, Features, Spelling
from swaymap.network.network import rows_of
from swaymap.readers.cells import patched

_CLUSTER_COUNTS = (30, 100, 300)
_CLUSTERED_WORDS = 30_000
_DIMENSIONS = 50
_NAME_USAGE = 12  # from here on, a word nearly always has a capital


def build_lexicon(spelling: Spelling, roles: pl.DataFrame, seed: int) -> pl.DataFrame:
    """A row for each recurring `word`, and each word of `roles`, with its `usage`, its clusters and its `role`."""
    usage = _usage(spelling)
    words = usage.filter(pl.col("count") >= 3).head(_CLUSTERED_WORDS)["word"]
    lexicon = usage.drop("count").join(_clusters(spelling, words, seed), "word", "left")
    return lexicon.join(roles, "word", "full", coalesce=True).sort("word")


def _usage(spelling: Spelling) -> pl.DataFrame:
    """In one number: how often a word has a capital within a sentence (5 steps), and how common it is (3 steps)."""
    numbers, size = spelling.forms.numbers, len(spelling.bare)
    goes_on = spelling.near(~spelling.matches(r'^[.!?:"“]+$') * np.uint64(2), -1) == 2
    counts = {"count": np.bincount(numbers, minlength=size), "inside": np.bincount(numbers[goes_on], minlength=size)}
    capital = pl.col("inside").filter(pl.col("spelling").str.contains(r"^\p{Lu}")).sum()
    small = pl.col("count").filter(pl.col("spelling").str.contains(r"^\p{Ll}")).sum()
    share = ((pl.col("capital") + 0.5) / (pl.col("capital") + pl.col("small") + 1) * 5).floor()
    return (
        pl.DataFrame({"spelling": spelling.spellings, "word": spelling.bare, **counts})
        .filter(pl.col("spelling").str.contains(r"^\p{L}"))
        .group_by("word")
        .agg(pl.col("count").sum(), capital=capital, small=small)
        .filter(pl.col("count") > 1)
        .select("word", "count", usage=(share * 3 + pl.col("count").log(6).floor().clip(0, 2)).cast(pl.Int32))
        .sort("count", "word", descending=[True, False])
    )


def _clusters(spelling: Spelling, words: pl.Series, seed: int) -> pl.DataFrame:
    """Group words that keep the same company: k-means on the leading singular vectors of their context counts."""
    from scipy.sparse.linalg import svds

    clusters = {
        f"cluster {count}": pl.repeat(None, len(words), dtype=pl.Int32, eager=True) for count in _CLUSTER_COUNTS
    }
    if len(words) > 2 * max(_CLUSTER_COUNTS):
        generator = np.random.default_rng(seed)
        counts = _context_counts(spelling, words).sqrt()
        scaled = sp.diags_array(counts.sum(1) ** -0.5) @ counts @ sp.diags_array((counts.sum(0) + 20) ** -0.5)
        vectors, sizes, _ = svds(scaled, min(_DIMENSIONS, min(scaled.shape) - 1), rng=generator)
        points = vectors * sizes
        clusters = {f"cluster {count}": _k_means(points, count, generator) for count in _CLUSTER_COUNTS}
    return pl.DataFrame({"word": words, **clusters})


def _context_counts(spelling: Spelling, words: pl.Series) -> sp.csr_array:
    rows = rows_of(spelling.bare, words)[spelling.forms.numbers]
    views = [(spelling.word, offset) for offset in (-2, -1, 1, 2)] + [(spelling.shape, -1), (spelling.shape, 1)]
    blocks = []
    for keys, offset in [*views, (spelling.case, 0)]:
        columns = np.unique(spelling.near(keys, offset)[rows >= 0], return_inverse=True)[1]
        blocks.append(sp.csr_array((np.ones(len(columns)), (rows[rows >= 0], columns))))
    return sp.hstack(blocks, "csr")


def _k_means(points: np.ndarray, count: int, generator: np.random.Generator) -> pl.Series:
    """On the unit sphere, where an empty cluster does no harm."""
    centres = points[generator.choice(len(points), count, replace=False)]
    for _ in range(10):
        nearest = (points @ _unit(centres).T).argmax(1)
        centres = np.zeros_like(centres)
        np.add.at(centres, nearest, _unit(points))
    return pl.Series(nearest, dtype=pl.Int32)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


class Lexicon:
    """A table from `build_lexicon`, as features."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.words = table["word"]
        # The last entry of each array answers for words that are not listed.
        self._keys = {name: np.append(np.maximum(keys_of(table[name]), EDGE), EDGE) for name in table.columns[1:]}
        self._is_name = np.append(
            (table["usage"] >= _NAME_USAGE).fill_null(False) & (self.words.str.len_chars() > 1), False
        )

    def names(self, spelling: Spelling) -> np.ndarray:
        """Which tokens are words that nearly always have a capital."""
        return self._is_name[rows_of(spelling.bare, self.words)][spelling.forms.numbers]

    def features(self, spelling: Spelling) -> Features:
        rows, case, near = rows_of(spelling.bare, self.words)[spelling.forms.numbers], spelling.case, spelling.near
        for name, keys in self._keys.items():
            for offset in (-1, 0, 1):
                yield f"{name} {offset}", near(combine(keys[rows], case), offset)
        role = combine(self._keys["role"][rows], case)
        yield "role -1, case", combine(near(role, -1), case)
        yield "role, case 1", combine(role, near(case, 1))

        # A capital says little in a headline, and its lack says little in a text that has none.
        capitals, smalls = (np.bincount(spelling.documents, spelling.matches(c)) for c in (r"^\p{Lu}", r"^\p{Ll}"))
        style = np.digitize(capitals / np.maximum(capitals + smalls, 1), [0.01, 0.35, 0.7]).astype(np.uint64) + EDGE
        style = combine(style[spelling.documents], case)
        yield "style", style
        yield "style, usage", combine(style, self._keys["usage"][rows])

        # Handles and hashtags are mostly new, but are made of parts that are not.
        for end, part in self._parts(spelling.spellings).items():
            keys, rows = spelling.keys(part), rows_of(part, self.words)[spelling.forms.numbers]
            yield f"{end} part", keys
            yield "bare", keys
            for name in ("usage", "role", "cluster 100"):
                yield f"{end} part {name}", combine(self._keys[name][rows], case) * (keys > 0)

    def _parts(self, spellings: pl.Series) -> dict[str, pl.Series]:
        """The ends of handles, hashtags and CamelCase: by their capitals, or else the longest words known."""
        rows = spellings.str.contains(r"^[@#]\w|\p{Ll}\p{Lu}").arg_true()
        parts = spellings.gather(rows).str.extract_all(r"\p{Lu}?\p{Ll}+|\p{Lu}+\b|\p{Lu}{2,}")
        ends = {}
        for end, part, cut in (("first", parts.list.first(), "head"), ("last", parts.list.last(), "tail")):
            best = part.str.to_lowercase()
            guesses = [getattr(best.str, cut)(length) for length in range(3, 11)]
            is_known = (rows_of(pl.concat(guesses), self.words) >= 0).reshape(len(guesses), -1)
            for guess, found in zip(guesses, is_known & (parts.list.len() == 1).to_numpy(), strict=True):
                best = guess.zip_with(pl.Series(found), best)
            ends[end] = patched(pl.repeat(None, len(spellings), dtype=pl.String, eager=True), rows, best)
        return ends
