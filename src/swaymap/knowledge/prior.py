"""A concept tree as a Dirichlet-tree prior over a vocabulary."""

from typing import NamedTuple

import numpy as np
import polars as pl

from swaymap.knowledge.tree import Knowledge
from swaymap.text.split import starts_of

# A concept ties its words together with a weight, in tokens, of four times their mean count and one for each of its
# own terms. So synonyms and rare words are held firmly, while topics stay free to choose within a broad branch.
_PER_MEAN_COUNT = 4.0
_PER_TERM = 1.0
SEED_STRENGTH = 0.5  # a seeded topic starts as if it held this part of its seed words' tokens


class TreePrior(NamedTuple):
    """Node 0 is the root, and parents come before children. Word w has leaves `leaf_starts[w]` up to the next."""

    concept: np.ndarray  # for each node, its row in the knowledge; -1 for the root
    parent: np.ndarray
    node_prior: np.ndarray  # on the edge into the node
    child_prior: np.ndarray  # summed over the edges out of it
    leaf_starts: np.ndarray
    leaf_node: np.ndarray  # 0 for an ordinary word
    leaf_prior: np.ndarray
    seed_node: np.ndarray  # for each seeded topic, from topic 0 on: a child of the root
    seed_prior: np.ndarray  # what that topic adds to the edge into it


def tree_prior(
    knowledge: Knowledge,
    term_words: np.ndarray,
    word_counts: np.ndarray,
    word_prior: float,
    strength: float = 1.0,
    seeded: bool = False,
) -> TreePrior:
    """Build the prior, given each term's word (or -1) and each word's count. Strength 0 gives the flat prior.

    Concepts with no word in use are left out. If `seeded`, each concept at the top gets a topic.
    """
    word, leaf_concept = _leaves(knowledge, term_words, len(word_counts))
    leaf_counts = np.bincount(word, minlength=len(word_counts))
    flat, uses = word_prior / leaf_counts[word], word_counts[word].astype(np.float64)

    # Index 0 is the root here, and concept c is c + 1. The sums run over everything below a node.
    leaf_node, parent = leaf_concept + 1, np.append(0, knowledge.parents + 1)
    below = np.stack([np.bincount(leaf_node, values, len(parent)) for values in (flat, uses, None)], 1)
    own_words = below[:, 2].copy()
    for node in range(len(parent) - 1, 0, -1):
        below[parent[node]] += below[node]
    flat_below, uses_below, words_below = below.T

    # A concept's extra weight flows down to its leaves in proportion to their counts, so one rate describes it.
    extra = _PER_MEAN_COUNT * uses_below / np.maximum(words_below, 1) + _PER_TERM * own_words
    rate = strength * extra / np.maximum(uses_below, 1)
    rate[0] = 0
    used = np.flatnonzero(words_below[1:]) + 1
    for node in used.tolist():
        rate[node] += rate[parent[node]]

    nodes = np.append(0, used)
    renumber = np.cumsum(np.bincount(nodes, minlength=len(parent))) - 1
    seeds = used[parent[used] == 0] if seeded else used[:0]
    return TreePrior(
        concept=nodes - 1,
        parent=renumber[parent[nodes]].astype(np.uint32),
        node_prior=(flat_below + rate[parent] * uses_below)[nodes].astype(np.float32),
        child_prior=(flat_below + rate * uses_below)[nodes].astype(np.float32),
        leaf_starts=starts_of(leaf_counts).astype(np.uint32),
        leaf_node=renumber[leaf_node].astype(np.uint32),
        leaf_prior=(flat + rate[leaf_node] * uses).astype(np.float32),
        seed_node=renumber[seeds],
        seed_prior=(SEED_STRENGTH * uses_below[seeds]).astype(np.float32),
    )


def _leaves(knowledge: Knowledge, term_words: np.ndarray, word_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each leaf's word and concept, by word. A word with no meaning or with several has an ordinary leaf, -1."""
    senses = pl.DataFrame({"word": term_words.astype(np.int64), "concept": knowledge.terms["concept"]})
    senses = senses.filter(pl.col("word") >= 0).unique()
    ordinary = np.flatnonzero(np.bincount(senses["word"].to_numpy(), minlength=word_count) != 1)
    plain = pl.DataFrame({"word": ordinary, "concept": np.full(len(ordinary), -1, np.int32)})
    leaves = pl.concat([senses, plain]).sort("word", "concept")
    return leaves["word"].to_numpy(), leaves["concept"].to_numpy()
