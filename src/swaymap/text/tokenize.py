"""Choosing a vocabulary for a corpus, and encoding the corpus with it.

The steps are separate so that shards can be counted and encoded apart: `split_and_count` on each batch,
`merge_counts`, `draft_vocabulary`, `Vocabulary.encode_forms` on each batch, and `settle_vocabulary` on the summed
word counts.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import polars as pl

from swaymap.text.counts import WORDLIKE, Counts, merge_counts, split_and_count
from swaymap.text.split import Forms, batches, fold_case, spell
from swaymap.text.stop_words import stop_words_of
from swaymap.text.vocabulary import Tokens, Vocabulary, join_tokens, singular_phrases

MAX_WORDS = 100_000
_SMALL_VOCABULARY = 200  # with fewer shared words than this, a corpus cannot spare its rare ones
_PHRASE_COUNT = 10
_PHRASE_SHARE = 1e-5
_PHRASE_ASSOCIATION = 0.6  # normalised pointwise mutual information: 0 by chance, 1 if never apart
_PLURAL_ENDINGS = (("ies$", "y"), ("(ss|x|ch|sh)es$", "$1"), ("s$", ""))
_NO_PLURAL = r"(?:ss|us|is|ics)$|^(?:news|means|series|species|windows|lens|bias|canvas|aids|goods|arms|odds)$"


def tokenize(
    documents: pl.DataFrame,
    *,
    stop_words: Iterable[str] | None = None,
    terms: Iterable[str] = (),
    phrases: bool = True,
    common_words: bool = False,
    max_words: int = MAX_WORDS,
    threads: int = 1,
) -> tuple[Vocabulary, Tokens]:
    """Find the words of `documents`, in its `tokens` column where it has one and else in `text`.

    Args:
        stop_words: Words or phrases to leave out, besides the stop words of the corpus's languages.
        terms: Words or phrases that are kept, as one token each, wherever they occur.
        phrases: Whether to join frequent collocations.
        common_words: Whether to keep the stop words of the corpus's languages.
        max_words: The most single words to keep, apart from terms.
        threads: How many batches to work on at once. It changes no result.
    """
    forms, counts = list[Forms](), list[Counts]()
    with ThreadPoolExecutor(threads) as pool:
        for group in _in_groups(batches(documents), 8):  # each group's counts are merged before the next is split
            found = list(pool.map(split_and_count, group))
            forms.extend(split for split, _ in found)
            counts = [merge_counts([*counts, *(counted for _, counted in found)])]
        draft = draft_vocabulary(counts[0], stop_words, terms, phrases, common_words, max_words)
        del found
        parts = list(pool.map(draft.encode_forms, (forms.pop(0) for _ in range(len(forms)))))
    uses = np.sum([np.bincount(part.words, minlength=len(draft)) for part in parts], axis=0)
    vocabulary, numbers = settle_vocabulary(draft, uses)
    for part in parts:
        part.words[:] = numbers[part.words]
    return vocabulary, join_tokens(parts)


def _in_groups(frames: Iterator[pl.DataFrame], size: int) -> Iterator[list[pl.DataFrame]]:
    while group := list(islice(frames, size)):
        yield group


def draft_vocabulary(
    counts: Counts,
    stop_words: Iterable[str] | None = None,
    terms: Iterable[str] = (),
    phrases: bool = True,
    common_words: bool = False,
    max_words: int = MAX_WORDS,
) -> Vocabulary:
    """Every word and phrase worth looking for. Some may turn out never to occur on their own."""
    languages, common = ([], set()) if common_words else stop_words_of(counts.words)
    words = counts.words.filter(
        pl.col("word").str.contains(WORDLIKE), ~pl.col("word").is_in(_strings(common).implode())
    )
    singulars, terms = _find_singulars(words), _strings(terms)
    spelled = pl.DataFrame({"word": spell(terms), "whole": fold_case(terms)}).filter(pl.col("word") != "")
    singulars |= _whole_terms(spelled, words, singulars)
    unwanted = _strings([stop_words] if isinstance(stop_words, str) else stop_words or ())
    unwanted = singular_phrases(pl.concat([spell(unwanted), fold_case(unwanted)]), singulars)
    words = words.group_by(pl.col("word").replace(singulars)).sum().filter(~pl.col("word").is_in(unwanted.implode()))
    shared = words.filter(pl.col("documents") > 1)
    words = shared if len(shared) >= _SMALL_VOCABULARY else words
    words = words.sort("count", "word", descending=[True, False]).head(max_words)

    longest_first = spelled.sort(-pl.col("word").str.count_matches(" ").cast(pl.Int32), "word")["word"]
    joinable = words.filter(~pl.col("word").is_in(singular_phrases(longest_first, singulars).implode()))
    total = max(float(words["count"].sum()), 1)
    collocations = _find_collocations(counts.pairs, joinable, total, singulars) if phrases else _strings(())
    collocations = collocations.filter(~singular_phrases(collocations, singulars).is_in(unwanted.implode()))
    entries = pl.concat([longest_first, collocations, words["word"]])
    entries = entries.filter(singular_phrases(entries, singulars).is_first_distinct())
    joined = entries.filter(entries.str.contains(" ", literal=True))
    return Vocabulary(entries.alias("word"), {"singulars": singulars, "phrases": list(joined), "languages": languages})


def settle_vocabulary(draft: Vocabulary, uses: np.ndarray) -> tuple[Vocabulary, np.ndarray]:
    """Drop the unused entries of a draft and put the commonest first. Also gives each entry's new number."""
    order = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    numbers = np.full(len(draft), -1, np.int32)
    numbers[order] = np.arange(len(order))
    words = draft.words.gather(order)
    phrases = _strings(draft.rules["phrases"])
    return Vocabulary(words, draft.rules | {"phrases": list(phrases.filter(phrases.is_in(words.implode())))}), numbers


def _strings(values: Iterable[str]) -> pl.Series:
    return pl.Series("word", list(values), dtype=pl.String)


def _whole_terms(spelled: pl.DataFrame, words: pl.DataFrame, singulars: dict[str, str]) -> dict[str, str]:
    """A user's own token, such as "il-6", may be a whole term that our rules would split. It folds into that term."""
    whole = spelled.filter(pl.col("whole") != pl.col("word"), pl.col("whole").is_in(words["word"].implode()))
    return dict(zip(whole["whole"], singular_phrases(whole["word"], singulars), strict=True))


def _find_singulars(words: pl.DataFrame) -> dict[str, str]:
    """Regular English plurals whose singular is in real use too, so that "Mills" and "Texas" stay as they are."""
    word = pl.col("word")
    plurals = words.filter(word.str.contains(r"^[a-z-]{3,}s$"), ~word.str.contains(_NO_PLURAL))
    guesses = pl.concat(plurals.with_columns(singular=word.str.replace(*ending)) for ending in _PLURAL_ENDINGS)
    found = (
        guesses.filter(word != pl.col("singular"))
        .join(words, left_on="singular", right_on="word", suffix="_singular")
        .filter(pl.col("count_singular") * 20 >= pl.col("count"))
        .sort("word", "count_singular", "singular")
        .unique("word", keep="last", maintain_order=True)
    )
    return dict(found.filter(~pl.col("singular").is_in(word.implode())).select("word", "singular").iter_rows())


def _find_collocations(pairs: pl.DataFrame, words: pl.DataFrame, total: float, singulars: dict[str, str]) -> pl.Series:
    """Pairs that go together far more often than by chance, commonest first, each in its commonest spelling."""
    share = pl.col("count") / total
    by_chance = (pl.col("count_first") / total) * (pl.col("count_second") / total)
    return (
        pairs.with_columns(spelling=pl.concat_str("first", "second", separator=" "))
        .sort("count", "spelling", descending=[True, False])
        .group_by(pl.col("first", "second").replace(singulars))
        .agg(pl.col("count").sum(), pl.col("spelling").first())
        .filter(pl.col("count") >= max(_PHRASE_COUNT, _PHRASE_SHARE * total), pl.col("first") != pl.col("second"))
        .join(words, left_on="first", right_on="word", suffix="_first")
        .join(words, left_on="second", right_on="word", suffix="_second")
        .filter((share / by_chance).log() >= -_PHRASE_ASSOCIATION * share.log())
        .sort("count", "spelling", descending=[True, False])["spelling"]
        .alias("word")
    )
