"""What the network says about each tie before any word is read."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.model.corpus import Corpus
from swaymap.model.triangles import sum_triangles
from swaymap.network.outputs import tie_sources
from swaymap.sampler.vectors import kernel
from swaymap.sampler.weights import TiePriors

POOLED_AUTHORS = 4  # the first three and the last, on either side: a tie touches at most 16 pairs of users
GROWTH = 0.5  # more sources make a document more derivative, but only by this power of their number
POWERS = {"cocited": 0.7, "cited": 0.2, "shared references": 0.3, "shared author": 0.4}  # of 1 + each count


def tie_priors(corpus: Corpus, ties: pl.DataFrame, starts: np.ndarray) -> TiePriors:
    """Priors for `ties`, which are those of written documents, as if every source had words."""
    document, target, weight = (ties[name].to_numpy() for name in ("output", "target", "weight"))
    authors = lead_authors(corpus.network.authorship)
    takers, givers = authors[document], tie_sources(authors, ties)
    shares_author = np.diff((takers * givers).indptr) > 0
    standing = network_standing(starts, target, shares_author) * weight
    total = np.maximum(np.bincount(document, standing)[document], 1e-30)
    odds = standing / total * np.bincount(document, np.minimum(weight, 1))[document] ** GROWTH
    kind, can_repeat = ties["kind"].rank("dense").to_numpy() - 1, np.ones(len(ties), bool)
    # Authors sound like themselves, so their own earlier work says nothing about any affinity.
    others = sp.csr_array(sp.diags_array(~shares_author, dtype=np.float32) @ givers)
    return TiePriors(document, odds.astype(np.float32), kind, can_repeat, authors, pair_pool(takers, others))


def network_standing(starts: np.ndarray, target: np.ndarray, shares_author: np.ndarray) -> np.ndarray:
    """Each tie's prior weight beside the other ties of its document. A tie to a person has that of a plain link."""
    shared_references, cocited, _ = sum_triangles(starts, target, np.ones(len(target), np.float32))
    cited = np.where(target >= 0, np.bincount(target + 1)[target + 1], 1)
    signs = {"cocited": cocited, "cited": cited, "shared references": shared_references, "shared author": shares_author}
    return np.exp(sum(np.float32(POWERS[name]) * np.log1p(sign, dtype=np.float32) for name, sign in signs.items()))


def lead_authors(authorship: sp.csr_array, most: int = POOLED_AUTHORS) -> sp.csr_array:
    """Equal parts for at most `most` authors of each document: the first ones and the last."""
    counts = np.diff(authorship.indptr)
    place = np.arange(authorship.nnz) - np.repeat(authorship.indptr[:-1], counts)
    kept = (place < most - 1) | (place == np.repeat(counts, counts) - 1)
    counts = np.minimum(counts, most)
    parts = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)
    starts = np.concatenate([[0], np.cumsum(counts)]).astype(authorship.indptr.dtype)
    return sp.csr_array((parts, authorship.indices[kept], starts), authorship.shape)


def pair_pool(takers: sp.csr_array, givers: sp.csr_array) -> sp.csr_array:
    """Ties by the pairs of users that more than one tie joins."""
    by_user = sp.csr_array(takers.T)
    tie, pair = _number_pairs(by_user.indptr, by_user.indices, givers.indptr, givers.indices, givers.shape[1])
    parts = 1 / np.maximum(np.diff(takers.indptr) * np.diff(givers.indptr), 1).astype(np.float32)
    return sp.csr_array((parts[tie], (tie, pair)), (takers.shape[0], pair.max(initial=0) + 1))


@kernel
def _number_pairs(
    tie_starts: np.ndarray, ties: np.ndarray, giver_starts: np.ndarray, givers: np.ndarray, users: int
) -> tuple[np.ndarray, np.ndarray]:
    size = 0
    for tie in ties:
        size += giver_starts[tie + 1] - giver_starts[tie]
    members, pairs = np.empty(size, np.int32), np.empty(size, np.int32)
    last_taker, repeated_for = np.full(users, -1, np.int32), np.full(users, -1, np.int32)
    number = np.zeros(users, np.int32)
    size = count = 0
    for taker in range(users):
        for tie in ties[tie_starts[taker] : tie_starts[taker + 1]]:
            for at in range(giver_starts[tie], giver_starts[tie + 1]):
                giver = givers[at]
                if last_taker[giver] == taker and repeated_for[giver] != taker:
                    repeated_for[giver], number[giver] = taker, count
                    count += 1
                last_taker[giver] = taker
        for tie in ties[tie_starts[taker] : tie_starts[taker + 1]]:
            for at in range(giver_starts[tie], giver_starts[tie + 1]):
                if repeated_for[givers[at]] == taker:
                    members[size], pairs[size] = tie, number[givers[at]]
                    size += 1
    return members[:size], pairs[:size]
