"""Topics' word distributions under a Dirichlet-tree prior.

A leaf's probability in a topic is the product, over the edges p→c of its path, of (m_c + b_c) / (m_p + Σ b under p).
Regrouped by node, that is (m_leaf + b_leaf) times the `gain` of the leaf's concept, over the topic's total. A gain is
the product of (m_c + b_c) / (m_c + Σ b under c) down the path, so one table serves all the words of a concept.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from swaymap.knowledge.prior import TreePrior
from swaymap.sampler.draw import WordTable
from swaymap.sampler.randomness import uniform_pair
from swaymap.sampler.vectors import aligned_zeros, kernel, padded
from swaymap.sampler.words import PlainWords


class Layout(NamedTuple):
    """Where each word's leaves are. A "sense" is a leaf of a word that has several."""

    parent: np.ndarray
    word_node: np.ndarray  # for a word with one leaf
    word_prior: np.ndarray
    sense_starts: np.ndarray  # for each word; the range is empty for a word with one leaf
    sense_node: np.ndarray
    sense_prior: np.ndarray


class Tables(NamedTuple):
    """Each has a column for every topic."""

    counts: np.ndarray  # words
    sense_counts: np.ndarray
    node_counts: np.ndarray  # tokens that pass through a node
    gain: np.ndarray  # nodes
    gain_without: np.ndarray  # the same with one token fewer all along the path
    weights: np.ndarray  # words: summed over their leaves


class TreeWords(PlainWords):
    """Topics are drawn from weights summed over a word's leaves, and the leaf is then drawn given the topic."""

    def __init__(self, tree: TreePrior, topics: int) -> None:
        leaf_counts = np.diff(tree.leaf_starts)
        self.tree, self.is_sense = tree, np.repeat(leaf_counts > 1, leaf_counts)
        words, senses, nodes, width = len(leaf_counts), int(self.is_sense.sum()), len(tree.parent), padded(topics)
        super().__init__(words, topics, senses=senses)
        first = tree.leaf_starts[:-1]
        self.layout = Layout(
            tree.parent,
            tree.leaf_node[first],
            tree.leaf_prior[first],
            np.append(0, np.cumsum(self.is_sense))[tree.leaf_starts].astype(np.uint32),
            tree.leaf_node[self.is_sense],
            tree.leaf_prior[self.is_sense],
        )
        derived = (aligned_zeros(rows, width) for rows in (nodes, nodes, nodes, words))
        self.tables = Tables(self.counts, self.cells[words:], *derived)
        self.senses = np.zeros(0, np.uint16)  # for each token: which of its word's leaves it is on
        self.sense_sums = np.zeros((senses, width))
        self._node_priors = np.repeat(tree.node_prior[:, None], width, 1)
        self._node_priors[tree.seed_node, np.arange(len(tree.seed_node))] += tree.seed_prior
        self._root_priors = np.full(width, tree.child_prior[0], np.float64)
        self._root_priors[: len(tree.seed_prior)] += tree.seed_prior
        self._rescale = np.ones(width, np.float32)

    def maker(self) -> Callable[[], PlainWords]:
        return partial(TreeWords, self.tree, self.topics)

    def start(self, words: np.ndarray, topics: np.ndarray, key: np.uint64) -> None:
        super().start(words, topics, key)
        self.senses = np.zeros(len(words), np.uint16)
        _start(words, topics, self.senses, self.layout, self.tables, key)

    def table(self) -> WordTable:
        _count_nodes(self.layout, self.tables)
        _refresh_gains(self.layout.parent, self._node_priors, self.tree.child_prior, self.tables)
        _refresh_weights(self.layout, self.tables)
        mass = np.maximum(self.totals + self._root_priors, self.prior)
        scale = np.where(np.arange(len(mass)) < self.topics, 1 / mass, 0).astype(np.float32)
        self._rescale = (mass / np.maximum(mass - 1, self.prior)).astype(np.float32)
        return WordTable(self.tables.weights, np.float32(0), scale[None], self._rescale)

    def left_out(self, span: slice, words: np.ndarray, topics: np.ndarray) -> np.ndarray:
        return _left_out(words, topics, self.senses[span], self.layout, self.tables, self._rescale)

    def moves(self, span: slice, words: np.ndarray, old: np.ndarray, new: np.ndarray, key: np.uint64) -> np.ndarray:
        """The plain moves, and after them those of senses, which are numbered on from the last word."""
        moves = super().moves(span, words, old, new, key)
        if not len(self.layout.sense_node):
            return moves
        sense_moves = _draw_senses(words, old, new, self.senses[span], self.layout, self.tables, key, span.start)
        return np.concatenate([moves, sense_moves])

    def apply(self, moves: list[np.ndarray]) -> None:
        super().apply([part[: _apply_sense_moves(part, self.tables.sense_counts, len(self.counts))] for part in moves])

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | {"sense_sums": self.sense_sums}

    def token_state(self) -> dict[str, np.ndarray]:
        return {"senses": self.senses}

    def observe(self) -> None:
        self.sense_sums += self.tables.sense_counts

    def leaf_shares(self) -> np.ndarray:
        """Leaves by topics: the part of its word's tokens on that topic that took the leaf, in the observed sweeps."""
        sums = (self.sense_sums if self.sense_sums.any() else self.tables.sense_counts)[:, : self.topics] + 1e-9
        sizes: np.ndarray = np.diff(self.layout.sense_starts.astype(np.int64))
        shares = np.ones((len(self.is_sense), self.topics), np.float32)
        totals = np.add.reduceat(sums, self.layout.sense_starts[:-1][sizes > 0].astype(np.int64))
        shares[self.is_sense] = sums / np.repeat(totals, sizes[sizes > 0], 0)
        return shares


@kernel
def _start(
    words: np.ndarray, topics: np.ndarray, senses: np.ndarray, layout: Layout, tables: Tables, key: np.uint64
) -> None:
    for token in range(len(words)):
        word, topic = words[token], topics[token]
        first = layout.sense_starts[word]
        choices = layout.sense_starts[word + 1] - first
        if choices:
            senses[token] = min(int(uniform_pair(key, token)[0] * choices), choices - 1)
            tables.sense_counts[first + senses[token], topic] += 1


@kernel
def _count_nodes(layout: Layout, tables: Tables) -> None:
    """A word with several leaves has its ordinary one first, so it adds only to the root, whose count is not used."""
    through = tables.node_counts
    through[:] = 0
    for counts, nodes in ((tables.counts, layout.word_node), (tables.sense_counts, layout.sense_node)):
        for row in range(len(counts)):
            node = nodes[row]
            for topic in range(counts.shape[1] if node else 0):
                through[node, topic] += counts[row, topic]
    for node in range(len(through) - 1, 0, -1):
        up = layout.parent[node]
        for topic in range(through.shape[1]):
            through[up, topic] += through[node, topic]


@kernel
def _refresh_gains(parent: np.ndarray, node_priors: np.ndarray, child_prior: np.ndarray, tables: Tables) -> None:
    gain, gain_without, through = tables.gain, tables.gain_without, tables.node_counts
    gain[0] = gain_without[0] = 1
    for node in range(1, len(parent)):
        up, out = parent[node], child_prior[node]
        for topic in range(gain.shape[1]):
            count, into = through[node, topic], node_priors[node, topic]
            fewer = max(count - np.float32(1), np.float32(0))
            gain[node, topic] = gain[up, topic] * ((count + into) / (count + out))
            gain_without[node, topic] = gain_without[up, topic] * ((fewer + into) / (fewer + out))


@kernel
def _refresh_weights(layout: Layout, tables: Tables) -> None:
    counts, sense_counts, _, gain, _, weights = tables
    _, word_node, word_prior, sense_starts, sense_node, sense_prior = layout
    for word in range(len(counts)):
        if sense_starts[word] == sense_starts[word + 1]:
            node, prior = word_node[word], word_prior[word]
            for topic in range(counts.shape[1]):
                weights[word, topic] = (counts[word, topic] + prior) * gain[node, topic]
            continue
        weights[word] = 0
        for sense in range(sense_starts[word], sense_starts[word + 1]):
            node, prior = sense_node[sense], sense_prior[sense]
            for topic in range(counts.shape[1]):
                weights[word, topic] += (sense_counts[sense, topic] + prior) * gain[node, topic]


@kernel
def _sense_weight(sense: int, topic: int, left: int, layout: Layout, tables: Tables) -> np.float32:
    """A sense's weight with a token left out of sense `left`, unless that is -1."""
    node = layout.sense_node[sense]
    weight = max(tables.sense_counts[sense, topic] - np.float32(sense == left), np.float32(0))
    weight = (weight + layout.sense_prior[sense]) * tables.gain[node, topic]
    if left < 0:
        return weight
    other = layout.sense_node[left]
    while node != other:  # the token is missing only from where the two paths run together
        node, other = min(node, other), layout.parent[max(node, other)]
    return weight * tables.gain_without[node, topic] / tables.gain[node, topic]


@kernel
def _left_out(
    words: np.ndarray, topics: np.ndarray, senses: np.ndarray, layout: Layout, tables: Tables, rescale: np.ndarray
) -> np.ndarray:
    counts, gain_without = tables.counts, tables.gain_without
    _, word_node, word_prior, sense_starts, _, _ = layout
    weights = np.empty(len(words), np.float32)
    for token in range(len(words)):
        word, topic = words[token], topics[token]
        count = max(counts[word, topic] - np.float32(1), np.float32(0))
        weights[token] = (count + word_prior[word]) * gain_without[word_node[word], topic] * rescale[topic]
    for token in range(len(words) if len(layout.sense_node) else 0):
        first, stop = np.int64(sense_starts[words[token]]), np.int64(sense_starts[words[token] + 1])
        if first < stop:
            weight = np.float32(0)
            for sense in range(first, stop):
                weight += _sense_weight(sense, topics[token], first + senses[token], layout, tables)
            weights[token] = weight * rescale[topics[token]]
    return weights


@kernel
def _draw_senses(
    words: np.ndarray,
    old: np.ndarray,
    new: np.ndarray,
    senses: np.ndarray,
    layout: Layout,
    tables: Tables,
    key: np.uint64,
    first_token: int,
) -> np.ndarray:
    """Redraw `senses` in place. A change gives two rows: the sense, then the topic and 0 to leave or 1 to join."""
    sense_starts, offset = layout.sense_starts, len(tables.counts)
    moves, moved = np.empty((2 * len(words), 2), np.uint32), 0
    sums = np.empty(2**16, np.float32)
    for token in range(len(words)):
        first, stop = np.int64(sense_starts[words[token]]), np.int64(sense_starts[words[token] + 1])
        if first == stop:
            continue
        before, total = first + senses[token], np.float32(0)
        for sense in range(first, stop):
            total += _sense_weight(sense, new[token], before if new[token] == old[token] else -1, layout, tables)
            sums[sense - first] = total
        after, limit = first, uniform_pair(key, first_token + token)[0] * total
        while after < stop - 1 and sums[after - first] <= limit:
            after += 1
        if after != before or new[token] != old[token]:
            senses[token] = after - first
            moves[moved, 0], moves[moved, 1] = offset + before, np.uint32(old[token]) << 16
            moves[moved + 1, 0], moves[moved + 1, 1] = offset + after, np.uint32(new[token]) << 16 | 1
            moved += 2
    return moves[:moved]


@kernel
def _apply_sense_moves(moves: np.ndarray, sense_counts: np.ndarray, word_count: int) -> int:
    """Apply the moves at the end of `moves` that are of senses, and return how many come before them."""
    end = len(moves)
    while end and moves[end - 1, 0] >= word_count:
        end -= 1
        sense_counts[moves[end, 0] - word_count, moves[end, 1] >> 16] += 1 if moves[end, 1] & 1 else -1
    return end
