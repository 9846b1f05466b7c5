"""The Gibbs step that both models share: each token's topic, and whether it is its author's own.

A draw must wait for the one before it in its document. So sixteen documents take turns, stage by stage, and the
processor overlaps their work; within each document the chain is the ordinary sequential one. A long document
would be left running alone, so it is cut into sixteen parts, which see each other's draws only in the next sweep.
"""

from typing import Any, NamedTuple

import numpy as np

from swaymap.sampler.randomness import uniform_triple
from swaymap.sampler.vectors import (
    LANES,
    if_at_most,
    kernel,
    lane_sum,
    load,
    local_lanes,
    local_rows,
    prefetch,
    splat,
    store,
    transpose,
)

LONG_DOCUMENT = 512  # tokens
_AHEAD = 128  # tokens


class TokenState(NamedTuple):
    starts: np.ndarray  # int64: document d holds tokens starts[d] to starts[d + 1]
    words: np.ndarray  # uint32
    topics: np.ndarray  # uint16
    is_own: np.ndarray  # uint8


class Mixtures(NamedTuple):
    """What a document may draw from. Sources are folded into sums, in units of the document's own weight."""

    habit: np.ndarray  # documents by topics: the Dirichlet prior of the document's own topic mix
    borrowed: np.ndarray  # rows by topics: the sources' topic mixes, weighted and summed; row 0 is all zeros
    borrowed_row: np.ndarray  # for each document
    repeated: np.ndarray  # for each token: the sources' chances of repeating its word, weighted and summed


class WordTable(NamedTuple):
    """A word's probability in a topic is (weights[word, topic] + prior) * scale[0, topic]."""

    weights: np.ndarray
    prior: np.float32
    scale: np.ndarray  # 0 in the padding
    rescale: np.ndarray  # for each topic: what its scale is multiplied by when one token leaves it


class Evidence(NamedTuple):
    """What a sweep leaves for crediting the sources, for each token and in the units of `Mixtures`."""

    surprise: np.ndarray  # 1 / the weight of its word; times a source's chance of repeating it, that source's credit
    pull: np.ndarray  # the same for its topic, and less the chance that the word was repeated


@kernel
def draw_documents(
    first: int,
    stop: int,
    state: TokenState,
    mixtures: Mixtures,
    table: WordTable,
    left_out: np.ndarray | None,
    last_topic: np.uint32,
    key: np.uint64,
    evidence: Evidence,
    columns: tuple[int, ...],
) -> None:
    """Redraw every token of documents `first` to `stop`, in place, against a fixed word table.

    With n the document's other own tokens, a token of word w is own and on topic k with weight
    (n_k + habit_k) / (n + Σ habit) * φ_k(w), borrowed on topic k with weight borrowed_k * φ_k(w), or repeated.
    A repeated token is labelled with the topic that it would have had otherwise.

    `left_out` holds, from the first token on, the table's weight for each token's word and topic without that
    token; None means the count less one. `evidence` is filled unless it is empty. `columns` has an entry for each
    vector of a row: a tuple's length is part of its type, so the loops over topics are unrolled.
    """
    starts, words, topics, is_own = state
    habit, borrowed, borrowed_row, repeated = mixtures
    weights, prior, scales, rescale = table
    surprise, pull = evidence
    width, first_token, last_token = len(columns) * LANES, starts[first], np.uint64(len(words) - 1)

    # For each document in flight.
    own, lent = local_rows(columns), local_rows(columns)
    lane_totals, lane_columns, by_lane = local_rows((0,)), local_rows((0,)), local_rows((0,))
    token_of, end_of = local_lanes(np.uint64), local_lanes(np.uint64)
    word_of, old_of, lane_of = local_lanes(np.uint32), local_lanes(np.uint32), local_lanes(np.uint32)
    own_mass, own_of_old, topical = local_lanes(np.float32), local_lanes(np.float32), local_lanes(np.float32)
    for_lane, for_column, for_origin = local_lanes(np.float32), local_lanes(np.float32), local_lanes(np.float32)
    sums_so_far = local_rows(columns)  # one row is used, and the compiler keeps that in registers
    for turn in range(LANES):
        token_of[turn] = end_of[turn] = 0
        store(lane_totals, turn, 0, splat(0))
    waiting, waiting_long, turns = first, first, LANES

    def admit(document: int, at: int) -> None:
        begin, end = starts[document], starts[document + 1]
        token_of[at], end_of[at] = begin, end
        sources, coming_sources = borrowed_row[document], borrowed_row[min(document + 2, stop - 1)]
        sums, own_tokens = splat(0), 0
        for column in range(0, width, LANES):
            store(own, at, column, load(habit, document, column))
            store(lent, at, column, load(borrowed, sources, column))
            sums = sums + load(habit, document, column)
            prefetch(habit, document + 2, column)
            prefetch(borrowed, coming_sources, column)
            prefetch(weights, words[begin], column)
        # Sixteen interleaved readers defeat the processor's own prefetching.
        for coming in range(begin + _AHEAD, end + _AHEAD, LANES):
            prefetch(words, 0, coming)
            prefetch(repeated, 0, coming)
            prefetch(topics, 0, coming)
            prefetch(is_own, 0, coming)
            if len(surprise):
                prefetch(surprise, 0, coming)
                prefetch(pull, 0, coming)
        for token in range(token_of[at], end_of[at]):
            own[np.uint64(at), topics[token]] += np.float32(is_own[token])
            own_tokens += is_own[token]
        own_mass[at] = lane_sum(sums) + np.float32(own_tokens)

    def copy(source: int, at: int) -> None:
        token_of[at], end_of[at], own_mass[at] = token_of[source], end_of[source], own_mass[source]
        for column in range(0, width, LANES):
            store(own, at, column, load(own, source, column))
            store(lent, at, column, load(lent, source, column))

    while True:
        # Take each document's next token out of its counts, and let a new document replace each finished one.
        turn = 0
        while turn < turns:
            at: Any = np.uint64(turn)
            if token_of[at] == end_of[at]:
                while waiting < stop and not 0 < starts[waiting + 1] - starts[waiting] <= LONG_DOCUMENT:
                    waiting += 1
                if waiting == stop:
                    turns -= 1
                    copy(turns, turn)
                    continue
                admit(waiting, turn)
                waiting += 1
            token = token_of[at]
            word, old, was_own = words[token], topics[token], np.float32(is_own[token])
            word_of[at], old_of[at] = word, old
            own_of_old[at], own_mass[at] = own[at, old] - was_own, own_mass[at] - was_own
            if left_out is None:
                without = (weights[word, old] - np.float32(1) + prior) * rescale[old]
            else:
                without = left_out[token - np.uint64(first_token)]
            # The table is shared and still counts the token, so until it is weighed the document makes up for that.
            lent_of_old = own_mass[at] * lent[at, old]
            own[at, old] = (own_of_old[at] + lent_of_old) * (without / (weights[word, old] + prior)) - lent_of_old
            following = words[min(token + np.uint64(1), last_token)]
            for column in range(0, width, LANES):
                prefetch(weights, following, column)
            turn += 1

        if turns == 0:  # only long documents are left, and each fills all the turns
            while waiting_long < stop and starts[waiting_long + 1] - starts[waiting_long] <= LONG_DOCUMENT:
                waiting_long += 1
            if waiting_long == stop:
                return
            admit(waiting_long, 0)
            begin, length = starts[waiting_long], starts[waiting_long + 1] - starts[waiting_long]
            for turn in range(LANES):
                copy(0, turn)
                token_of[turn], end_of[turn] = begin + length * turn // LANES, begin + length * (turn + 1) // LANES
            waiting_long, turns = waiting_long + 1, LANES
            continue

        for turn in range(LANES):
            for_lane[turn], for_column[turn], for_origin[turn] = uniform_triple(key, token_of[turn])

        # Weigh the topics, and draw one within each lane.
        for at in range(np.uint64(turns)):
            word, mass, sums = word_of[at], splat(own_mass[at]), splat(0)
            for column in range(0, width, LANES):
                of_word = load(weights, word, column) + splat(prior)
                of_document = load(own, at, column) + mass * load(lent, at, column)
                sums = sums + of_word * (of_document * load(scales, 0, column))
                store(sums_so_far, 0, column, sums)
            own[at, old_of[at]] = own_of_old[at]
            goal, drawn = sums * splat(for_column[at]), splat(0)
            for column in range(0, width - LANES, LANES):
                drawn = if_at_most(load(sums_so_far, 0, column), goal, drawn + splat(LANES), drawn)
            store(lane_totals, at, 0, sums)
            store(lane_columns, at, 0, drawn)

        # Draw the lane, for all documents at once.
        transpose(lane_totals, by_lane)
        sums = splat(0)
        for lane in range(LANES):
            sums = sums + load(by_lane, lane, 0)
            store(by_lane, lane, 0, sums)
        store(topical, 0, 0, sums)
        goal, passed, more = load(for_lane, 0, 0) * sums, splat(0), splat(0)
        for lane in range(LANES - 1):  # two counts take turns, which halves the wait
            passed, more = more, if_at_most(load(by_lane, lane, 0), goal, passed + splat(1), passed)
        store(by_lane, 0, 0, passed + more)
        for turn in range(LANES):
            lane_of[turn] = np.int32(by_lane[0, turn])

        # Given the topic, draw whether the token is the author's own, and put it back.
        for at in range(np.uint64(turns)):
            token, own_total = token_of[at], own_mass[at]
            topic = min(np.uint32(np.int32(lane_columns[at, lane_of[at]]) + lane_of[at]), last_topic)
            total = topical[at] + own_total * repeated[token]
            either = own[at, topic] + own_total * lent[at, topic]
            stays = for_origin[at] * total * either < topical[at] * own[at, topic]
            topics[token], is_own[token] = topic, stays
            if len(surprise):
                surprise[token] = own_total / total
                pull[token] = surprise[token] * topical[at] / either
            own[at, topic] += np.float32(stays)
            own_mass[at], token_of[at] = own_total + np.float32(stays), token + np.uint64(1)
