"""Ways to tell which links mattered that need no model of influence."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.arrays import pattern, ratio, scale_rows, squared, with_values
from swaymap.network.build import build_network
from swaymap.network.network import Network


def simple_scores(
    network: Network, words: sp.csr_array, source: np.ndarray, target: np.ndarray
) -> dict[str, np.ndarray]:
    """Each method's score for the given pairs of document rows. `words` is documents by words."""
    vectors = _tf_idf(words)
    linking, linked = network.link_rows
    linkers = sp.csr_array((np.ones(len(linking)), (linked, linking)), shape=(len(network.documents),) * 2)
    cosine = _row_products(vectors[source], vectors[target])
    count, together = linkers.sum(axis=1)[target], _row_products(linkers[source], linkers[target])
    return {
        "times linked to": count,
        "text cosine": cosine,
        "cosine, network-weighted": cosine * np.log(2 + count) * np.log(2 + together),
        "cosine, less author's mean": cosine - _habitual_cosine(network, vectors, source, target),
    }


def documents_as_users(network: Network) -> Network:
    """The documents and links alone, with each document as its own only author."""
    return build_network(documents=network.documents.with_columns(authors=pl.concat_list("id")), links=network.links)


def _tf_idf(words: sp.csr_array) -> sp.csr_array:
    rarity = 1 + np.log((1 + words.shape[0]) / (1 + np.bincount(words.indices, minlength=words.shape[1])))
    vectors = with_values(words, (1 + np.log(words.data)) * rarity[words.indices])
    return scale_rows(vectors, ratio(1, np.sqrt(squared(vectors).sum(axis=1))))


def _habitual_cosine(network: Network, vectors: sp.csr_array, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The target's mean cosine with the other documents of the source's authors, or 0 if they have none."""
    wrote = pattern(network.authorship)
    bylines = wrote[source]
    pair, author = bylines.tocoo().coords
    # Cell by cell, since a prolific author's profile is too long to copy for every pair.
    profiles, targets = sp.csr_array(wrote.T @ vectors), vectors[target[pair]].tocoo()
    profiles.sort_indices()
    rows, words = targets.coords
    found = profiles[author[rows], words] if len(rows) else 0
    with_all = np.bincount(pair[rows], targets.data * found, len(source))
    authors = bylines.sum(axis=1)
    with_source = authors * _row_products(vectors[source], vectors[target])
    return ratio(with_all - with_source, bylines @ wrote.sum(axis=0) - authors)


def _row_products(first: sp.csr_array, second: sp.csr_array) -> np.ndarray:
    return first.multiply(second).sum(axis=1)
