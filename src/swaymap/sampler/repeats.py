"""The words that a document shares with each of its sources, indexed once before sampling."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.sampler.draw import TokenState
from swaymap.sampler.rows import scaled_to
from swaymap.sampler.team import Team, even_spans
from swaymap.sampler.vectors import kernel

EMPHASIS = np.float32(1.25)  # a word that a source uses often is passed on more than in proportion
RARITY = 0.5  # and so is a rare word, by this power of its inverse document frequency
TITLE_SHARE = 0.25  # of what a source with a title passes on


class Repeats(NamedTuple):
    """Tie t shares with its document the words at `places[starts[t]:starts[t + 1]]`, and has these chances of them."""

    starts: np.ndarray
    places: np.ndarray  # where in the document a word is first used
    chances: np.ndarray
    first_use: np.ndarray  # for each token, that place of its word


def index_repeats(
    state: TokenState, tie_starts: np.ndarray, sources: np.ndarray, source_words: sp.csr_array, team: Team
) -> Repeats:
    """Match each document's tokens with rows `sources` of `source_words`, the chances of repeating each word."""
    starts = np.zeros(len(sources) + 1, np.int64)
    place = np.uint16 if np.diff(state.starts).max(initial=0) <= 2**16 else np.uint32
    first_use: np.ndarray = np.zeros(len(state.words), place)
    spans = even_spans(tie_starts, team.threads)
    bags = source_words.indptr, source_words.indices, source_words.data, source_words.shape[1]

    def match(repeats: Repeats, fill: bool) -> Repeats:
        team.run(lambda first, stop: _match(first, stop, state, tie_starts, sources, *bags, repeats, fill), spans)
        return repeats

    match(Repeats(starts, np.empty(0, place), np.empty(0, np.float32), first_use), fill=False)
    np.cumsum(starts, out=starts)
    places, chances = np.empty(starts[-1], place), np.empty(starts[-1], np.float32)
    return match(Repeats(starts, places, chances, first_use), fill=True)


@kernel
def _match(
    first: int,
    stop: int,
    state: TokenState,
    tie_starts: np.ndarray,
    sources: np.ndarray,
    bag_starts: np.ndarray,
    bag_words: np.ndarray,
    bag_chances: np.ndarray,
    vocabulary_size: int,
    repeats: Repeats,
    fill: bool,
) -> None:
    """Count each tie's matches into `repeats.starts` or, once those are summed, fill them in."""
    place_of = np.zeros(vocabulary_size, np.uint32)  # counted from 1
    for document in range(first, stop):
        if tie_starts[document] == tie_starts[document + 1]:
            continue
        words = state.words[state.starts[document] : state.starts[document + 1]]
        for place in range(len(words), 0, -1):
            place_of[words[place - 1]] = place
        for place in range(len(words)):
            repeats.first_use[state.starts[document] + place] = place_of[words[place]] - 1
        for tie in range(tie_starts[document], tie_starts[document + 1]):
            begin, end = np.uint64(bag_starts[sources[tie]]), np.uint64(bag_starts[sources[tie] + 1])
            if fill:
                at, full = np.uint64(repeats.starts[tie]), np.uint64(repeats.starts[tie + 1])
                while at < full:
                    place = place_of[np.uint32(bag_words[begin])]
                    repeats.places[at], repeats.chances[at] = place - 1, bag_chances[begin]
                    at += np.uint64(place > 0)
                    begin += np.uint64(1)
            else:
                matches = 0
                for entry in range(begin, end):
                    matches += place_of[np.uint32(bag_words[entry])] > 0
                repeats.starts[tie + 1] = matches
        for word in words:
            place_of[word] = 0


def repeat_chances(source_words: sp.csr_array, title_words: sp.csr_array, document_share: np.ndarray) -> sp.csr_array:
    """Each source's chance of passing on each word, from its counts and the share of all documents that have each."""
    rarity = (np.log1p(1 / np.maximum(document_share, 1e-9)) ** RARITY).astype(np.float32)

    def shares(counts: sp.csr_array, total: float) -> sp.csr_array:
        weights = counts.data**EMPHASIS * rarity[counts.indices]
        return scaled_to(sp.csr_array((weights, counts.indices, counts.indptr), counts.shape), np.float32(total))

    return scaled_to(shares(source_words, 1 - TITLE_SHARE) + shares(title_words, TITLE_SHARE), np.float32(1))
