from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from swaymap.text.phrases import PhraseFinder

LETTERS = pl.Series(list("abcde"))


def slow_matches(phrases, letters, starts):
    return [
        (first, len(phrase), row)
        for row, phrase in enumerate(phrase.split() for phrase in phrases)
        for start, end in pairwise(starts)
        for first in range(start, end - len(phrase) + 1)
        if letters[first : first + len(phrase)] == phrase
    ]


@pytest.mark.parametrize("seed", range(10))
def test_matches_agree_with_a_plain_search(seed):
    generator = np.random.default_rng(seed)
    # No letter repeats within a phrase, so none overlaps itself and the greedy choice is unique.
    drawn = (" ".join(generator.permutation(list("abcd"))[: generator.integers(1, 4)]) for _ in range(12))
    phrases = list(dict.fromkeys(drawn))
    numbers, starts = generator.integers(0, 5, 300), np.sort([0, 300, *generator.integers(0, 301, 20)])
    everything = slow_matches(phrases, LETTERS.gather(numbers).to_list(), starts)
    taken, greedy = set(), []
    for first, length, row in everything:
        if taken.isdisjoint(range(first, first + length)):
            taken.update(range(first, first + length))
            greedy.append((first, length, row))

    finder = PhraseFinder(pl.Series(phrases))
    assert sorted(zip(*finder.find_all(LETTERS, numbers, starts), strict=True)) == sorted(everything)
    assert list(zip(*finder.find(LETTERS, numbers, starts), strict=True)) == sorted(greedy)


def test_a_long_run_of_one_word_is_covered_without_overlap():
    matches = PhraseFinder(pl.Series(["a a"])).find(LETTERS, np.zeros(200_000, np.int32), np.array([0, 200_000]))
    assert set(np.diff(matches.first)) <= {2, 3}
    assert len(matches.first) > 60_000
