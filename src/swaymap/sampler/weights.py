"""How much each source is expected to give: a prior from the network, pooled experience, and the document's words."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.sampler.credit import Credit

CONCENTRATION = 80.0  # tokens: how firmly a document's weights are held to what its ties lead one to expect
OWN_FLOOR = 0.02  # no document is wholly borrowed, which keeps the odds finite
_FIRST_ODDS, _FIRST_REPEAT_SHARE = 0.3, 0.3
# Tokens of credit that weigh as much as a pool's prior. One or two other ties are weak witnesses, so it is large
# for them, and falls with the square of their number: many that agree may take an affinity almost to 0.
POOL_PRIOR, LEAST_POOL_PRIOR = 30.0, 0.3
# Plain updates move the overall borrowed share so slowly that it would depend on its start. They are stretched.
_STRETCH, _LONGEST_LEAP = 5, 1.25


class TiePriors(NamedTuple):
    """Ties sorted by document."""

    document: np.ndarray
    odds: np.ndarray  # against the document's own weight, up to a factor that is learned for each kind
    kind: np.ndarray
    can_repeat: np.ndarray  # false where the source has no words
    pools: list[sp.csr_array]  # ties by groups that share an affinity, such as pairs of users; broadest first


class Pool:
    """Groups of ties that share an affinity."""

    def __init__(self, members: sp.csr_array) -> None:
        self.members, self.self_weight = members, (members * members).sum(1)
        witnesses = self._others(np.ones(members.shape[0], np.float32)) / np.maximum(self.self_weight, 1e-6)
        self.prior = np.maximum(POOL_PRIOR / (1 + witnesses) ** 2, LEAST_POOL_PRIOR)

    def affinity(self, taken: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """For each tie, how its groups' other ties did. Its own credit counts in its document's weights."""
        return (self._others(taken) + self.prior) / (self._others(expected) + self.prior)

    def _others(self, values: np.ndarray) -> np.ndarray:
        return np.maximum(self.members @ (self.members.T @ values) - self.self_weight * values, 0)


class TieWeights:
    """The posterior means of each document's Dirichlet weights, refreshed from the credit that the draws give."""

    def __init__(self, priors: TiePriors, lengths: np.ndarray) -> None:
        self.priors, self.lengths = priors, lengths.astype(np.float32)
        self.repeat_share = np.full(1, _FIRST_REPEAT_SHARE, np.float32)
        self.tie_lengths = self.lengths[priors.document]
        # A long document is one witness, not thousands: pools count its tokens as a Dirichlet-multinomial does.
        self._discount = CONCENTRATION / (CONCENTRATION + self.tie_lengths)
        self._tied, self._firsts, self._counts = np.unique(priors.document, return_index=True, return_counts=True)
        self._pools = [Pool(members) for members in priors.pools]
        self.shares = self._as_shares(_FIRST_ODDS * priors.odds)

    def odds(self) -> tuple[np.ndarray, np.ndarray]:
        """For each tie, against the document's own weight: of taking a topic, and of repeating a word."""
        odds = self.shares / np.maximum(1 - self._document_sum(self.shares), OWN_FLOOR)
        repeat = odds * self.repeat_share * self.priors.can_repeat
        return odds - repeat, repeat

    def log_own_weight(self) -> float:
        """What turns the sampler's log likelihood, which is in units of the own weight, into a true one."""
        own = np.maximum(1 - np.add.reduceat(self.shares, self._firsts), OWN_FLOOR)
        return float((np.log(own) * self.lengths[self._tied]).sum(dtype=np.float64))

    def influenced(self) -> float:
        """The mean borrowed share of the documents that have sources."""
        return float(self.shares.sum(dtype=np.float64)) / max(len(self._tied), 1)

    def learn(self, credit: Credit) -> None:
        priors = self.priors
        tokens = credit.topical + credit.repeated
        taken = tokens * self._discount
        own = np.maximum(self.tie_lengths - self._document_sum(tokens), OWN_FLOOR * self.tie_lengths) * self._discount
        leap = self._learn_totals(taken, credit.repeated * self._discount)
        got, expected = (np.bincount(priors.kind, values) + 1 for values in (taken, own * priors.odds))
        odds = (got / expected).astype(np.float32)[priors.kind] * priors.odds
        for pool in self._pools:
            odds *= pool.affinity(taken, own * odds)
        shares = (CONCENTRATION * self._as_shares(odds) + tokens) / (CONCENTRATION + self.tie_lengths)
        self.shares[:] = shares * leap / (1 + (leap - 1) * self._document_sum(shares))

    def _learn_totals(self, taken: np.ndarray, repeated: np.ndarray) -> np.float32:
        """Update the repeat share, and return the factor by which to stretch this step of all the odds."""
        can_repeat, expected = self.priors.can_repeat, self.shares * self.tie_lengths * self._discount
        got_repeats, expected_repeats = repeated.sum(), self.repeat_share[0] * (expected * can_repeat).sum()
        got = np.array([got_repeats, taken.sum() - got_repeats]) + 1
        gains = got / (np.array([expected_repeats, expected.sum() - expected_repeats]) + 1)
        before = np.array([got_repeats, (taken * can_repeat).sum() - got_repeats]) + 1
        after = before * np.clip(gains**_STRETCH, 1 / _LONGEST_LEAP, _LONGEST_LEAP)
        self.repeat_share[0] = after[0] / after.sum()
        return np.float32(after.sum() / before.sum())

    def _as_shares(self, odds: np.ndarray) -> np.ndarray:
        return odds / (1 + self._document_sum(odds))

    def _document_sum(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(np.add.reduceat(values, self._firsts), self._counts)
