"""How much each source is expected to give: a prior from the network, pooled experience, and the document's words."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.sampler.credit import Credit

CONCENTRATION = 100.0  # tokens: how firmly a document's weights are held to what its ties lead one to expect
POOL_PRIOR = 3.0  # tokens of credit at which a pool's experience counts as much as the prior
OWN_FLOOR = 0.02  # no document is wholly borrowed, which keeps the odds finite


class TiePriors(NamedTuple):
    """Ties sorted by document."""

    document: np.ndarray
    odds: np.ndarray  # against the document's own weight, up to a factor that is learned for each kind
    kind: np.ndarray
    can_repeat: np.ndarray  # false where the source has no words
    pools: list[sp.csr_array]  # ties by groups that share an affinity, such as pairs of users; broadest first


class TieWeights:
    """The posterior means of each document's Dirichlet weights, refreshed from the credit that the draws give."""

    def __init__(self, priors: TiePriors, lengths: np.ndarray) -> None:
        self.priors, self.lengths = priors, lengths.astype(np.float32)
        self.repeat_share = np.full(1, 0.3, np.float32)
        self.tie_lengths = self.lengths[priors.document]
        # A long document is one witness, not thousands: pools count its tokens as a Dirichlet-multinomial does.
        self._discount = CONCENTRATION / (CONCENTRATION + self.tie_lengths)
        self._tied, self._firsts, self._counts = np.unique(priors.document, return_index=True, return_counts=True)
        self._pools = [(pool, sp.csr_array(pool.T), (pool * pool).sum(1)) for pool in priors.pools]
        self.shares = self._as_shares(0.5 * priors.odds)

    def odds(self) -> tuple[np.ndarray, np.ndarray]:
        """For each tie, against the document's own weight: of taking a topic, and of repeating a word."""
        odds = self.shares / np.maximum(1 - self._document_sum(self.shares), OWN_FLOOR)
        repeat = odds * self.repeat_share * self.priors.can_repeat
        return odds - repeat, repeat

    def log_own_weight(self) -> float:
        """What turns the sampler's log likelihood, which is in units of the own weight, into a true one."""
        own = np.maximum(1 - np.add.reduceat(self.shares, self._firsts), OWN_FLOOR)
        return float(np.log(own) @ self.lengths[self._tied].astype(np.float64))

    def learn(self, credit: Credit) -> None:
        priors = self.priors
        tokens = credit.topical + credit.repeated
        taken = tokens * self._discount
        own = np.maximum(self.tie_lengths - self._document_sum(tokens), OWN_FLOOR * self.tie_lengths) * self._discount
        could_repeat = (taken * priors.can_repeat).sum()
        self.repeat_share[0] = ((credit.repeated * self._discount).sum() + 1) / (could_repeat + 2)

        totals = [np.bincount(priors.kind, values) + POOL_PRIOR for values in (taken, own * priors.odds)]
        odds = (totals[0] / totals[1]).astype(np.float32)[priors.kind] * priors.odds
        for pool, members, self_weight in self._pools:
            # A tie's own credit enters through its document's weights, so it is left out here.
            got, expected = (
                np.maximum(pool @ (members @ values) - self_weight * values, 0) + POOL_PRIOR
                for values in (taken, own * odds)
            )
            odds *= got / expected
        self.shares[:] = (CONCENTRATION * self._as_shares(odds) + tokens) / (CONCENTRATION + self.tie_lengths)

    def _as_shares(self, odds: np.ndarray) -> np.ndarray:
        return odds / (1 + self._document_sum(odds))

    def _document_sum(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(np.add.reduceat(values, self._firsts), self._counts)

    def influenced(self) -> float:
        """The mean borrowed share of the documents that have sources."""
        return float(self.shares.sum(dtype=np.float64)) / max(len(self._tied), 1)
