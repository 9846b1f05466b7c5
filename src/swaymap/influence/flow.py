"""Direct influence as sparse matrices, between users or between documents.

Credit runs from a user to an output, along a tie to a source, and on to the source's authors. The three steps stay
separate matrices for as long as they can, because their product has a cell for every pair of authors.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.influence.arrays import column, indicator, pattern, ratio, scale_rows, squared
from swaymap.influence.fitted import Fitted
from swaymap.influence.selection import Selection, select
from swaymap.influence.sources import insiders, self_ties, user_sources
from swaymap.influence.topics import Topic, interests

# A document with more authors than this, whose ties join more pairs of authors than this, is a crowd.
MOST_AUTHORS, MOST_PAIRS = 100, 100_000


class Passed(NamedTuple):
    """A matrix of outputs by nodes, `listed + crowd @ givers`. Multiplied out, a much-cited crowd would fill it."""

    listed: sp.csr_array
    crowd: sp.csr_array
    givers: sp.csr_array

    def to_nodes(self, per_output: np.ndarray) -> np.ndarray:
        return per_output @ self.listed + (per_output @ self.crowd) @ self.givers

    def to_outputs(self, per_node: np.ndarray | sp.csr_array) -> Any:
        return self.listed @ per_node + self.crowd @ (self.givers @ per_node)

    def column(self, node: int) -> np.ndarray:
        return self.to_outputs(np.arange(self.givers.shape[1]) == node)

    def squared(self) -> "Passed":
        """Each cell's square, except that an output's ties to several crowds are squared one by one."""
        return Passed(*map(squared, self))


class Flow:
    """The selected ties, as influence between nodes. In a matrix, rows are influenced and columns influence.

    With `of="users"` the nodes are the users. With `of="documents"` they are the outputs: documents, then actions.
    """

    def __init__(self, fitted: Fitted, selection: Selection, of: str = "users") -> None:
        if of not in ("users", "documents"):
            raise SwaymapError(f'Influence is of "users" or "documents", not "{of}".')
        self.fitted, self.selection, self.of = fitted, selection, of
        self.tie_outputs = fitted.ties["output"].to_numpy()
        if of == "users":
            self.takers = fitted.outputs.users.astype(np.float64)  # outputs by nodes
            self.tie_sources, self.givers = user_sources(fitted)  # sources by nodes
            self.owners = fitted.network.owners
            self.chosen = selection.in_period[self.tie_outputs]
        else:
            self.takers = self.givers = sp.eye_array(len(selection.amount), format="csr")
            self.tie_sources = fitted.ties["target"].to_numpy()
            self.owners = np.arange(len(selection.amount), dtype=np.int32)
            self.chosen = selection.in_period[self.tie_outputs] & (self.tie_sources >= 0)
            if not selection.include_self:
                self.chosen &= ~self_ties(fitted)
        self.output = selection.in_period @ self.takers  # on all topics
        if selection.restrict:
            kept = sp.diags_array(self._on_topic().astype(np.float64), format="csr")
            self.takers, self.givers = self.takers @ kept, self.givers @ kept

    def spread(self, values: np.ndarray, givers: sp.csr_array | None = None) -> sp.csr_array:
        """Outputs by nodes: a value for each tie, passed on to whoever gets that tie's credit."""
        passed = self.by_source(values) @ (self.givers if givers is None else givers)
        if self.selection.include_self or self.of == "documents" or not passed.nnz:
            return passed
        return passed - passed.multiply(insiders(self.fitted))

    def pass_on(self, values: np.ndarray, givers: sp.csr_array | None = None) -> Passed:
        """`spread`, with the crowded ties left as factors. Those of self-citation are few, and need their cells."""
        apart = self.crowded & ~self_ties(self.fitted) if self.crowded.any() else self.crowded
        givers = self.givers if givers is None else givers
        return Passed(self.spread(values * ~apart, givers), self.by_source(values * apart), givers)

    def by_source(self, values: np.ndarray) -> sp.csr_array:
        """Outputs by sources: the value of each chosen tie."""
        ties = np.flatnonzero(self.chosen & (values != 0))
        shape = self.takers.shape[0], self.givers.shape[0]
        if not len(ties):  # as for crowds in most networks
            return sp.csr_array(shape)
        starts = np.concatenate([[0], np.cumsum(np.bincount(self.tie_outputs[ties], minlength=shape[0]))])
        return sp.csr_array((values[ties].astype(np.float64), self.tie_sources[ties], starts.astype(np.int32)), shape)

    def expand(self, values: np.ndarray) -> sp.csr_array:
        """Nodes by nodes: a value for each tie, shared out among its pairs. Crowded ties are left out."""
        return self._outputs_of @ self.spread(values * ~self.crowded)

    def ties_to(self, node: int) -> tuple[np.ndarray, np.ndarray]:
        """The ties that carry credit to a node, and the node's part of each."""
        counted = (self.passed.column(node) > 0) & (self.takers.sum(axis=1) > 0)
        parts = counted[self.tie_outputs] * column(self.givers, node)[self.tie_sources]
        ties = np.flatnonzero(parts * self.selection.strength * self.chosen)
        return ties, parts[ties]

    def topic_mixes(self, ties: np.ndarray) -> sp.csr_array:
        """For each of these ties, how its selected strength divides between the topics."""
        count, topic = self.fitted.topic_count, self.selection.topic
        mixes = self.fitted.tie_topics[ties] if topic is None else indicator(np.full(len(ties), topic), count)
        return scale_rows(mixes, ratio(1, mixes.sum(axis=1)))

    @cached_property
    def crowded(self) -> np.ndarray:
        """For each tie, whether a crowd stands at either end."""
        if max(np.diff(end.indptr).max(initial=0) for end in (self.takers, self.givers)) <= MOST_AUTHORS:
            return np.zeros(len(self.chosen), bool)
        takers = np.diff(self.takers.indptr)[self.tie_outputs]
        givers = np.diff(self.givers.indptr)[self.tie_sources]
        pairs, crowded = takers * (givers * self.chosen.astype(np.float64)), np.zeros(len(takers), bool)
        for end, authors in ((self.tie_outputs, takers), (self.tie_sources, givers)):
            if (many := authors > MOST_AUTHORS).any():
                crowded |= many & (np.bincount(end, pairs)[end] > MOST_PAIRS)
        return crowded & self.chosen

    @cached_property
    def passed(self) -> Passed:
        """`credit`, factorised."""
        return self.pass_on(self.selection.strength)

    @cached_property
    def passed_variance(self) -> Passed:
        return self.pass_on(self.selection.variance, squared(self.givers))

    @cached_property
    def credit(self) -> sp.csr_array:
        """Outputs by nodes: the fraction of each output that is credited to each node."""
        return self.spread(self.selection.strength) if self.crowded.any() else self.passed.listed

    @cached_property
    def crowd_credit(self) -> sp.csr_array:
        """The part of `credit` that crowded ties carry, and that `pairs` lacks."""
        return self.spread(self.selection.strength * self.crowded)

    @cached_property
    def credit_variance(self) -> sp.csr_array:
        return self.spread(self.selection.variance, squared(self.givers))

    @cached_property
    def pairs(self) -> sp.csr_array:
        """Credit between nodes, in outputs' worth."""
        return self.expand(self.selection.strength) if self.crowded.any() else self._outputs_of @ self.credit

    @cached_property
    def pair_variance(self) -> sp.csr_array:
        return squared(self._outputs_of) @ self.spread(self.selection.variance * ~self.crowded, squared(self.givers))

    @cached_property
    def strength(self) -> sp.csr_array:
        """The fraction of a node's whole output that is credited to another."""
        return scale_rows(self.pairs, ratio(1, self.output))

    @cached_property
    def share(self) -> sp.csr_array:
        """Each influencer's part of all the influence on a node. For the paper's model this is Eq. 6."""
        counts = self._smoothed_token_counts() if self._follows_paper else self.pairs
        return scale_rows(counts, ratio(1, counts.sum(axis=1)))

    @cached_property
    def amount(self) -> np.ndarray:
        """Each node's selected output."""
        return self.selection.amount @ self.takers

    @cached_property
    def weight(self) -> np.ndarray:
        """The output that each row of `transitions` is a fraction of."""
        return self.amount if self._follows_paper else self.amount + self.selection.smoothing * (self.amount > 0)

    @cached_property
    def transitions(self) -> sp.csr_array:
        """M: the fraction of a node's selected output that is credited to another. Rows sum to at most 1."""
        return self.share if self._follows_paper else scale_rows(self.pairs, ratio(1, self.weight))

    @cached_property
    def raw_links(self) -> Passed:
        """Outputs by nodes: the number of ties, whatever their strength or topic."""
        return self.pass_on(self.chosen, pattern(self.givers))

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of ties to each node."""
        return self.raw_links.to_nodes(np.ones(self.takers.shape[0])).round().astype(np.int64)

    @cached_property
    def _outputs_of(self) -> sp.csr_array:
        return self.takers.T.tocsr()

    @property
    def _follows_paper(self) -> bool:
        return self.of == "users" and self.fitted.settings.get("model") == "paper"

    def _smoothed_token_counts(self) -> sp.csr_array:
        outputs = self.fitted.outputs
        lengths = np.where(outputs.is_act, 1, self.fitted.document_words.sum(axis=1)[outputs.document])
        tokens = self.expand(self.selection.strength * lengths[self.tie_outputs])
        return tokens + self.fitted.settings["priors"]["gamma"] * pattern(self.expand(self.chosen))

    def _on_topic(self) -> np.ndarray:
        fitted = self.fitted
        mixes = interests(fitted) if self.of == "users" else fitted.document_topics[fitted.outputs.document]
        return (mixes.argmax(axis=1) == self.selection.topic) & (mixes.sum(axis=1) > 0)


def transitions(fitted: Fitted, topic: Topic | None = None) -> sp.csr_array:
    """M between users, on one topic or on all."""
    return Flow(fitted, select(fitted, topic)).transitions
