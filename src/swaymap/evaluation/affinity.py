"""Topical Affinity Propagation (Tang, Sun, Wang and Yang, KDD 2009), with documents as its nodes."""

import numpy as np
from numba import njit

from swaymap.influence.arrays import column
from swaymap.influence.fitted import Fitted
from swaymap.threads import in_order

ROUNDS, DAMPING, TOLERANCE = 50, 0.5, 1e-3
FLOOR = 1e-6  # keeps the logarithm of an absent topic, or of a document that nobody links to, finite


def affinity_scores(fitted: Fitted) -> np.ndarray:
    """For each link, its affinity on each topic, averaged over the topics of its source. No strengths are used."""
    source, target = fitted.network.link_rows
    weights = fitted.network.links["weight"].to_numpy()

    def on_topic(topic: int) -> np.ndarray:
        shares = column(fitted.document_topics, topic)
        return shares[source] * propagate(source, target, weights * shares[target] + FLOOR, len(shares))

    return sum(in_order(on_topic, range(fitted.topic_count)), np.zeros(len(source)))


def propagate(source: np.ndarray, target: np.ndarray, weights: np.ndarray, nodes: int) -> np.ndarray:
    """The influence of each link's target on its source, from 0 to 1.

    Every node chooses one representative: a node that it links to, or itself. It tells each option how much it
    prefers it (responsibility), and hears back how far the other nodes' choices allow that (availability).
    """
    links, own = slice(len(source)), slice(len(source), None)
    chooser = np.append(source, np.arange(nodes))
    merit = np.append(weights, np.bincount(target, weights, nodes) + FLOOR)
    merit = np.log(merit / np.bincount(chooser, merit)[chooser])
    responsibility, availability = np.zeros((2, len(merit)))
    for _ in range(ROUNDS):
        rival = _best_of_others(merit + availability, chooser, nodes, np.log(FLOOR / len(merit)))[1]
        change = merit - rival - responsibility
        responsibility += (1 - DAMPING) * change
        support, support_of_others = _best_of_others(np.minimum(responsibility[links], 0), target, nodes, 0.0)
        standing = responsibility[own][target]
        offered = np.minimum(np.maximum(standing, 0), -np.minimum(standing, 0) - support_of_others)
        availability += (1 - DAMPING) * (np.append(offered, support) - availability)
        if np.abs(change).max() < TOLERANCE:
            break
    return np.exp(-np.logaddexp(0, -(responsibility + availability)[links]))


@njit(cache=True, nogil=True)
def _best_of_others(values: np.ndarray, group: np.ndarray, groups: int, empty: float) -> tuple[np.ndarray, np.ndarray]:
    """Each group's largest value, and for each value the largest of the others in its group; `empty` if none."""
    best, second, others = np.full(groups, -np.inf), np.full(groups, -np.inf), np.empty(len(values))
    for at, value in enumerate(values):
        own = np.uint32(group[at])
        best[own], second[own] = max(best[own], value), max(second[own], min(best[own], value))
    best, second = np.where(best == -np.inf, empty, best), np.where(second == -np.inf, empty, second)
    for at, value in enumerate(values):
        own = np.uint32(group[at])
        others[at] = second[own] if value == best[own] else best[own]
    return best, others
