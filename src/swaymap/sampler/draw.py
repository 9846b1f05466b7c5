"""The Gibbs step that both models share: each token's topic, and whether it is its author's own."""

from typing import NamedTuple

import numpy as np

from swaymap.sampler.randomness import uniform_pair
from swaymap.sampler.vectors import (
    LANES,
    count_at_most,
    kernel,
    last,
    load,
    prefetch,
    running_sum,
    splat,
    store,
    with_lane,
)

# A draw must wait for the one before it in its document, so documents take turns and the processor overlaps them.
IN_FLIGHT = 8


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
    left_out: np.ndarray,
    topic_at: np.ndarray,
    key: np.uint64,
    evidence: Evidence,
    scratch: np.ndarray,
) -> None:
    """Redraw every token of documents `first` to `stop`, in place, against a fixed word table.

    With n the document's other own tokens, a token of word w is own and on topic k with weight
    (n_k + habit_k) / (n + Σ habit) * φ_k(w), borrowed on topic k with weight borrowed_k * φ_k(w), or repeated.
    A repeated token is labelled with the topic that it would have had otherwise.

    `left_out` holds, from the first token on, the table's weight for each token's word and topic without that
    token; it is empty where that is the count less one. `evidence` is filled unless it is empty.
    """
    starts, words, topics, is_own = state
    habit, borrowed, borrowed_row, repeated = mixtures
    weights, prior, scale, rescale = table
    surprise, pull = evidence
    width = weights.shape[1]
    first_token = starts[first]
    # Rows of `scratch`: for each turn its own counts, own weights and borrowed weights; then the running sums.
    sums_row = 3 * IN_FLIGHT
    next_token = np.zeros(IN_FLIGHT, np.uint64)
    end_token = np.zeros(IN_FLIGHT, np.uint64)
    documents = np.zeros(IN_FLIGHT, np.uint64)
    own_mass = np.zeros(IN_FLIGHT, np.float32)
    drawn = np.zeros(IN_FLIGHT, np.uint16)
    topical_weights = np.zeros(IN_FLIGHT, np.float32)
    origin_draws = np.zeros(IN_FLIGHT, np.float32)
    waiting, busy = first, True

    while busy:
        busy = False
        for turn in range(IN_FLIGHT):
            own_row, borrowed_at = 3 * turn + 1, 3 * turn + 2
            token = next_token[turn]
            if token < end_token[turn]:
                word, old = words[token], topics[token]
                if len(left_out):
                    without = left_out[np.int64(token) - first_token]
                else:
                    without = (weights[word, old] - np.float32(1) + prior) * rescale[old]
                mass = own_mass[turn]
                sums = splat(0)
                for column in range(0, width, LANES):
                    of_word = with_lane(load(weights, word, column) + splat(prior), old - column, without)
                    of_document = load(scratch, own_row, column) + splat(mass) * load(scratch, borrowed_at, column)
                    sums = sums + of_word * of_document
                    store(scratch, sums_row, column, sums)

                # Topics are searched lane by lane, which needs one prefix sum however many there are.
                for_topic, origin_draws[turn] = uniform_pair(key, token)
                through_lane = running_sum(sums)
                topical = topical_weights[turn] = last(through_lane)
                limits = splat(for_topic * topical) - (through_lane - sums)
                passed = 0
                for column in range(0, width, LANES):
                    passed += count_at_most(load(scratch, sums_row, column), limits)
                drawn[turn] = topic_at[np.uint64(passed)]

        # Counts change in a loop of their own: a store to an address that is still being drawn holds up later loads.
        for turn in range(IN_FLIGHT):
            counts_row, own_row, borrowed_at = 3 * turn, 3 * turn + 1, 3 * turn + 2
            token = next_token[turn]
            if token < end_token[turn]:
                topic, topical, mass = drawn[turn], topical_weights[turn], own_mass[turn]
                total = topical + mass * repeated[token]
                own = scratch[own_row, topic]
                either = own + mass * scratch[borrowed_at, topic]
                stays = origin_draws[turn] * total * either < topical * own
                topics[token], is_own[token] = topic, stays
                if len(surprise):
                    surprise[token] = mass / total
                    pull[token] = mass / total * topical * (scale[0, topic] / either)

                count = scratch[counts_row, topic] + np.float32(stays)
                scratch[counts_row, topic] = count
                scratch[own_row, topic] = (count + habit[documents[turn], topic]) * scale[0, topic]
                own_mass[turn] = mass + np.float32(stays)
                token += np.uint64(1)
                busy = True

            if token == end_token[turn]:
                while waiting < stop and starts[waiting] == starts[waiting + 1]:
                    waiting += 1
                if waiting == stop:
                    next_token[turn] = token
                    continue
                document = np.uint64(waiting)
                waiting += 1
                token, end = np.uint64(starts[document]), np.uint64(starts[waiting])
                documents[turn], end_token[turn], busy = document, end, True
                for column in range(0, width, LANES):
                    store(scratch, counts_row, column, splat(0))
                    sources = load(borrowed, borrowed_row[document], column)
                    store(scratch, borrowed_at, column, sources * load(scale, 0, column))
                    prefetch(habit, waiting + 1, column)
                for other in range(token, end):
                    scratch[counts_row, topics[other]] += np.float32(is_own[other])
                sums = splat(0)
                for column in range(0, width, LANES):
                    both = load(scratch, counts_row, column) + load(habit, document, column)
                    store(scratch, own_row, column, both * load(scale, 0, column))
                    sums = sums + both
                own_mass[turn] = last(running_sum(sums))

            # Take the next token out of its document now, so that the stores have landed by its turn.
            next_token[turn] = token
            old, leaving = topics[token], np.float32(is_own[token])
            count = scratch[counts_row, old] - leaving
            scratch[counts_row, old] = count
            scratch[own_row, old] = (count + habit[documents[turn], old]) * scale[0, old]
            own_mass[turn] -= leaving
            for column in range(0, width, LANES):
                prefetch(weights, words[token], column)


def search_order(topics: int, width: int) -> np.ndarray:
    """The topic at each place in the lane-by-lane search. Padding, which only rounding can reach, gives topic 0."""
    order = np.arange(width).reshape(-1, LANES).T.ravel()
    return np.append(np.where(order < topics, order, 0), 0).astype(np.uint16)
