"""Folding a document's sources into one mixture before its draws, and splitting the credit between them after.

A tie shares only a few words with its document, and the end of so short a loop is mispredicted. So the words of all
a document's ties are walked in one loop.
"""

from typing import NamedTuple

import numpy as np

from swaymap.sampler.draw import Evidence, Mixtures, TokenState
from swaymap.sampler.repeats import Repeats
from swaymap.sampler.vectors import LANES, kernel, lane_sum, load, prefetch, splat, store

TOPICS_KEPT = 5  # for each tie; the rest of its strength is spread over these
_AHEAD, _ONE = np.uint64(20), np.uint64(1)  # ties; a signed index would be checked for wrapping round


class Sources(NamedTuple):
    tie_starts: np.ndarray  # document d has ties tie_starts[d] to tie_starts[d + 1]
    rows: np.ndarray  # for each tie, its row of `profiles`
    profiles: np.ndarray  # the sources' topic mixes
    topic_odds: np.ndarray  # for each tie, against the document's own weight: of taking a topic from it
    repeat_odds: np.ndarray  # and of repeating one of its words


class Credit(NamedTuple):
    """For each tie, expected numbers of tokens."""

    topical: np.ndarray
    repeated: np.ndarray
    squares: np.ndarray  # the sum over tokens of their squared credit, which measures how firm it is


@kernel
def fold_sources(
    first: int, stop: int, state: TokenState, sources: Sources, repeats: Repeats, mixtures: Mixtures
) -> None:
    tie_starts, rows, profiles, topic_odds, repeat_odds = sources
    _, borrowed, borrowed_row, repeated = mixtures
    (match_starts, places, chances, first_use), last_tie = repeats, np.uint64(len(rows) - 1)
    match_odds = np.empty(_most_matches(tie_starts, repeats, first, stop) + LANES, np.float32)
    for document in range(first, stop):
        row, begin = borrowed_row[document], np.uint64(state.starts[document])
        if row == 0:
            continue
        for column in range(0, profiles.shape[1], LANES):
            store(borrowed, row, column, splat(0))
        for token in range(begin, np.uint64(state.starts[document + 1])):
            repeated[token] = 0
        ties = range(np.uint64(tie_starts[document]), np.uint64(tie_starts[document + 1]))
        first_match = match_starts[ties.start]
        for tie in ties:
            coming, odds = rows[min(tie + _AHEAD, last_tie)], splat(topic_odds[tie])
            for column in range(0, profiles.shape[1], LANES):
                prefetch(profiles, coming, column)
                store(borrowed, row, column, load(borrowed, row, column) + odds * load(profiles, rows[tie], column))
            at = match_starts[tie]
            while True:  # what spills over, the next tie overwrites
                store(match_odds, 0, at - first_match, splat(repeat_odds[tie]))
                at += LANES
                if at >= match_starts[tie + _ONE]:
                    break
        for at in range(np.uint64(first_match), np.uint64(match_starts[ties.stop])):
            repeated[begin + places[at]] += match_odds[at - np.uint64(first_match)] * chances[at]
        for token in range(begin, np.uint64(state.starts[document + 1])):
            repeated[token] = repeated[begin + first_use[token]]


@kernel
def credit_sources(
    first: int, stop: int, state: TokenState, sources: Sources, repeats: Repeats, evidence: Evidence, credit: Credit
) -> None:
    """Give each tie the expected number of tokens that came from it, given the last sweep."""
    tie_starts, rows, profiles, topic_odds, repeat_odds = sources
    (match_starts, places, chances, _), last_tie = repeats, np.uint64(len(rows) - 1)
    width = profiles.shape[1]
    pulls, by_word = np.zeros((2, width), np.float32), np.zeros(_longest(state, first, stop), np.float32)
    sums_before = np.zeros((_most_matches(tie_starts, repeats, first, stop) + 1, 2))
    for document in range(first, stop):
        if tie_starts[document] == tie_starts[document + 1]:
            continue
        begin = np.uint64(state.starts[document])
        for column in range(0, width, LANES):
            store(pulls, 0, column, splat(0))
            store(pulls, 1, column, splat(0))
        for token in range(begin, np.uint64(state.starts[document + 1])):
            pull = evidence.pull[token]
            pulls[0, state.topics[token]] += pull
            pulls[1, state.topics[token]] += pull * pull
        _sum_by_word(state, repeats, evidence, document, by_word)
        ties = range(np.uint64(tie_starts[document]), np.uint64(tie_starts[document + 1]))
        first_match, repeated, repeated_squares = np.uint64(match_starts[ties.start]), 0.0, 0.0
        for at in range(first_match, np.uint64(match_starts[ties.stop])):
            once = chances[at] * evidence.surprise[begin + places[at]]  # one piece of evidence, however often used
            repeated, repeated_squares = repeated + chances[at] * by_word[places[at]], repeated_squares + once * once
            sums_before[at - first_match + _ONE, 0] = repeated
            sums_before[at - first_match + _ONE, 1] = repeated_squares
        for tie in ties:
            coming, taken, squared = rows[min(tie + _AHEAD, last_tie)], splat(0), splat(0)
            for column in range(0, width, LANES):
                prefetch(profiles, coming, column)
                profile = load(profiles, rows[tie], column)
                taken = taken + profile * load(pulls, 0, column)
                squared = squared + profile * profile * load(pulls, 1, column)
            lower, upper = np.uint64(match_starts[tie]) - first_match, np.uint64(match_starts[tie + _ONE]) - first_match
            repeated = sums_before[upper, 0] - sums_before[lower, 0]
            repeated_squares = sums_before[upper, 1] - sums_before[lower, 1]
            topical, repeat = topic_odds[tie], repeat_odds[tie]
            credit.topical[tie] = topical * lane_sum(taken)
            credit.repeated[tie] = repeat * repeated
            credit.squares[tie] = topical * topical * lane_sum(squared) + repeat * repeat * repeated_squares


@kernel
def split_by_topic(
    first: int,
    stop: int,
    state: TokenState,
    sources: Sources,
    repeats: Repeats,
    evidence: Evidence,
    mixtures: Mixtures,
    document_topics: np.ndarray,
    word_topics: np.ndarray,
    kept_topics: np.ndarray,
    kept_parts: np.ndarray,
) -> None:
    """Say which topics each tie's credit falls on, from the averaged topic mixes and word probabilities."""
    tie_starts, rows, profiles, topic_odds, repeat_odds = sources
    width = profiles.shape[1]
    parts, pulls = np.zeros((1, width), np.float32), np.zeros((1, width), np.float32)
    by_word = np.zeros(_longest(state, first, stop), np.float32)
    for document in range(first, stop):
        if tie_starts[document] == tie_starts[document + 1]:
            continue
        begin, end = np.uint64(state.starts[document]), np.uint64(state.starts[document + 1])
        _sum_by_word(state, repeats, evidence, document, by_word)
        topical = np.float32(1)
        for token in range(begin, end):
            topical += 1 - mixtures.repeated[token] * evidence.surprise[token]
        for topic in range(width):
            mix = document_topics[document, topic]
            pulls[0, topic] = topical * mix / (mix + mixtures.borrowed[mixtures.borrowed_row[document], topic] + 1e-9)
        for tie in range(tie_starts[document], tie_starts[document + 1]):
            odds = splat(topic_odds[tie])
            for column in range(0, width, LANES):
                store(parts, 0, column, odds * load(profiles, rows[tie], column) * load(pulls, 0, column))
            for at in range(np.uint64(repeats.starts[tie]), np.uint64(repeats.starts[tie + 1])):
                token = begin + repeats.places[at]
                word, mass = state.words[token], splat(0)
                for column in range(0, width, LANES):
                    mass = mass + load(document_topics, document, column) * load(word_topics, word, column)
                share = repeat_odds[tie] * repeats.chances[at] * by_word[repeats.places[at]] / lane_sum(mass)
                for column in range(0, width, LANES):
                    weights = load(document_topics, document, column) * load(word_topics, word, column)
                    store(parts, 0, column, load(parts, 0, column) + splat(share) * weights)
            keep_largest(parts, 0, kept_topics, kept_parts, tie)


@kernel
def _sum_by_word(state: TokenState, repeats: Repeats, evidence: Evidence, document: int, by_word: np.ndarray) -> None:
    """Gather the surprise of all uses of a word at the place of the first."""
    begin, end = np.uint64(state.starts[document]), np.uint64(state.starts[document + 1])
    for place in range(end - begin):
        by_word[place] = 0
    for token in range(begin, end):
        by_word[repeats.first_use[token]] += evidence.surprise[token]


@kernel
def _longest(state: TokenState, first: int, stop: int) -> int:
    longest = 0
    for document in range(first, stop):
        longest = max(longest, state.starts[document + 1] - state.starts[document])
    return longest


@kernel
def _most_matches(tie_starts: np.ndarray, repeats: Repeats, first: int, stop: int) -> int:
    most = 0
    for document in range(first, stop):
        most = max(most, repeats.starts[tie_starts[document + 1]] - repeats.starts[tie_starts[document]])
    return most


@kernel
def keep_largest(table: np.ndarray, row: int, kept_topics: np.ndarray, kept_parts: np.ndarray, at: int) -> None:
    """Write a row's largest entries, down to 3% of the first, to row `at` of the zeroed `kept_` tables."""
    largest = np.float32(0)
    for topic in range(table.shape[1]):
        largest = max(largest, table[row, topic])
    floor = np.float32(0.03) * largest
    for topic in range(table.shape[1]):
        part = table[row, topic]
        if part > floor:
            place = TOPICS_KEPT - 1
            while place > 0 and kept_parts[at, place - 1] < part:
                kept_topics[at, place], kept_parts[at, place] = kept_topics[at, place - 1], kept_parts[at, place - 1]
                place -= 1
            kept_topics[at, place], kept_parts[at, place] = topic, part
            floor = max(floor, kept_parts[at, TOPICS_KEPT - 1])
