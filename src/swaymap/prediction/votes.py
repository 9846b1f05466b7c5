"""The paper's predictors (section 5): the neighbours who are already at a document vote, each with a weight."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from swaymap.influence.arrays import entry_rows, indicator, with_values
from swaymap.influence.flow import Flow, transitions
from swaymap.influence.propagation import Paths, indirect_totals
from swaymap.influence.selection import select
from swaymap.influence.topics import interests
from swaymap.prediction.history import History, inverse
from swaymap.prediction.questions import Questions
from swaymap.prediction.timeline import Task, present
from swaymap.prediction.walks import Relation, Walk

Scores = Callable[[Questions], np.ndarray]  # documents by users

DAMPING = 0.8  # the paper's δ in section 6.3
_PAIRS_AT_ONCE = 100_000


def friend_vote(history: History, task: Task) -> Scores:
    return _vote(history, task, _neighbours(history), 1)


def similarity_vote(history: History, task: Task) -> Scores:
    """Eq. 13. The paper weights by a distance, which would favour the least alike; here it is turned around."""
    neighbours, topics = _neighbours(history), interests(history.fitted)
    topics = topics * inverse(topics.sum(axis=1, keepdims=True))
    ends = np.column_stack([entry_rows(neighbours), neighbours.indices])
    blocks = np.array_split(ends, 1 + len(ends) // _PAIRS_AT_ONCE)
    distance = np.concatenate([np.linalg.norm(topics[pair[:, 0]] - topics[pair[:, 1]], axis=1) for pair in blocks])
    return _vote(history, task, with_values(neighbours, (1 - distance / np.sqrt(2)).clip(0)), 1)


def influence_vote(history: History, task: Task, degrees: int) -> Scores:
    """Eq. 12, with influence over paths of up to `degrees` links."""
    return _vote(history, task, transitions(history.fitted), degrees)


def _neighbours(history: History) -> sp.csr_array:
    """Whom each user follows or, where nobody follows anybody, whom each has a tie to."""
    if history.friends.matrix.nnz:
        return history.friends.matrix
    flow = Flow(history.fitted, select(history.fitted))
    return present(flow.expand(flow.chosen))


def _vote(history: History, task: Task, weights: sp.csr_array, degrees: int) -> Scores:
    """A user's audience score is the part of their weights that is at the document.

    For sources the vote runs backward: a user's score is their part of an author's weights, averaged over authors.
    """
    owners, paths = history.fitted.network.owners, Paths(steps=degrees, damping=DAMPING)
    indirect = indirect_totals(weights.T.tocsr(), np.ones(len(owners)), owners, paths)
    per_weight = inverse(weights.sum(axis=1) + indirect)
    step = Relation(weights.T if task == "audience" else weights)
    has_siblings = (np.bincount(owners)[owners] > 1) & (degrees > 1)

    def votes(walk: Walk) -> np.ndarray:
        if task == "sources":
            walk = walk.times(per_weight)
        total = walk.everywhere(step)
        for degree in range(1, degrees):
            walk = walk.to(step)
            total += DAMPING**degree * walk.everywhere(step)
        return total

    def scores(questions: Questions) -> np.ndarray:
        voters = questions.present(task)
        total = votes(voters.times(~has_siblings))
        for row, voter in np.column_stack(voters.cells)[has_siblings[voters.nodes]]:
            # A path back to another account of one's own is no influence.
            total[row] += votes(Walk.of(indicator(voter[None], len(owners))))[0] * (owners != owners[voter])
        total *= per_weight if task == "audience" else inverse(voters.sizes)[:, None]
        return total.clip(max=1)

    return scores
