"""How much each source is expected to give: a prior from the network, pooled experience, and the document's words."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from swaymap.sampler.vectors import kernel

CONCENTRATION = 80.0  # tokens: how firmly a document's weights are held to what its ties lead one to expect
OWN_FLOOR = 0.02  # no document is wholly borrowed, which keeps the odds finite
_FIRST_ODDS, _FIRST_REPEAT_SHARE = 0.3, 0.3
# Tokens of credit that weigh as much as a pool's prior. One or two other ties are weak witnesses, so it is large
# for them, and falls with the square of their number: many that agree may take an affinity almost to 0.
POOL_PRIOR, LEAST_POOL_PRIOR = 30.0, 0.3
# Plain updates move the overall borrowed share so slowly that it would depend on its start. They are stretched,
# and less so after each change of direction.
_MOST_STRETCH, _LONGEST_LEAP = 6.0, 0.2
MOST_REPEAT_SHARE = 0.6  # beside a source's words, the likelihood alone would give its topics no weight at all


class TiePriors(NamedTuple):
    """Ties sorted by document."""

    document: np.ndarray
    odds: np.ndarray  # against the document's own weight, up to a factor that is learned for each kind
    kind: np.ndarray
    can_repeat: np.ndarray  # false where the source has no words, which makes a kind of its own
    authors: sp.csr_array  # documents by users, who each borrow at a rate of their own
    pairs: sp.csr_array  # ties by pairs of users, which each have an affinity


class Pool:
    """Members, such as ties, in groups that share an affinity."""

    def __init__(self, members: sp.csr_array) -> None:
        self._entries = *(rows.astype(np.uint32) for rows in members.tocoo(copy=False).coords), members.data
        self._self_weight = (members * members).sum(1)
        self._sums = tuple(np.empty((size, 2), np.float32) for size in members.shape)
        others = members @ members.sum(0) - self._self_weight
        witnesses = np.maximum(others, 0) / np.maximum(self._self_weight, 1e-6)
        self._prior = np.maximum(POOL_PRIOR / (1 + witnesses) ** 2, LEAST_POOL_PRIOR)

    def affinity(self, taken: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """For each member, how the others in its groups did. Its own credit counts in its document's weights.

        The next call overwrites the result.
        """
        _set_affinity(*self._entries, self._self_weight, self._prior, taken, expected, *self._sums)
        return self._sums[0][:, 0]


class TieWeights:
    """The posterior means of each document's Dirichlet weights, refreshed from the credit that the draws give."""

    def __init__(self, priors: TiePriors, lengths: np.ndarray) -> None:
        tied, firsts, counts = np.unique(priors.document, return_index=True, return_counts=True)
        self._owner = np.repeat(np.arange(len(tied), dtype=np.uint32), counts)
        # With millions of ties, getting fresh pages for temporary arrays would cost more than the arithmetic.
        self._work = np.empty((4, len(priors.document)), np.float32)
        self.priors, self._starts = priors, np.append(firsts, len(priors.document))
        self.lengths, self.tie_lengths = lengths[tied].astype(np.float32), lengths[priors.document].astype(np.float32)
        self._authors, self._pairs = Pool(priors.authors[tied]), Pool(priors.pairs)
        self._kind = 2 * priors.kind.astype(np.uint32) + priors.can_repeat
        self._kinds = int(self._kind.max(initial=0)) + 1
        odds = _FIRST_ODDS * priors.odds
        self.shares = odds / np.repeat(1 + self._document_sums(odds), counts)
        self.repeat_share = np.full(1, _FIRST_REPEAT_SHARE, np.float32)
        self.stretch = np.full(2, _MOST_STRETCH)  # of the overall odds and of the repeat share, signed by direction

    def state(self) -> dict[str, np.ndarray]:
        return {"shares": self.shares, "repeat_share": self.repeat_share, "stretch": self.stretch}

    def odds(self) -> tuple[np.ndarray, np.ndarray]:
        """For each tie, against the document's own weight: of taking a topic, and of repeating a word.

        `learn` overwrites them.
        """
        odds, repeat = self._work[:2]
        np.divide(self.shares, _gather(self._own_weights(), self._owner, odds), out=odds)
        np.multiply(odds, self.repeat_share, out=repeat)
        repeat *= self.priors.can_repeat
        odds -= repeat
        return odds, repeat

    def log_own_weight(self) -> float:
        """What turns the sampler's log likelihood, which is in units of the own weight, into a true one."""
        return float((np.log(self._own_weights()) * self.lengths).sum(dtype=np.float64))

    def influenced(self) -> float:
        """The mean borrowed share of the documents that have sources."""
        return float(self.shares.sum(dtype=np.float64)) / max(len(self.lengths), 1)

    def learn(self, topical: np.ndarray, repeated: np.ndarray) -> None:
        """Update the weights from each tie's expected numbers of tokens."""
        priors, (tokens, taken, odds, spare) = self.priors, self._work
        np.add(topical, repeated, out=tokens)
        arrays = tokens, repeated, self.shares, priors.odds, self._kind, priors.can_repeat
        own, by_kind, totals = _tally(self._starts, self.lengths, *arrays, self._kinds, taken)
        np.multiply(_gather((by_kind[0] / by_kind[1]).astype(np.float32), self._kind, spare), priors.odds, out=odds)
        rates = self._authors.affinity(self._document_sums(taken), own * self._document_sums(odds))
        odds *= _gather(rates, self._owner, spare)
        odds *= self._pairs.affinity(taken, np.multiply(_gather(own, self._owner, spare), odds, out=spare))
        _set_shares(self._starts, self.lengths, odds, tokens, self._learn_totals(*totals), self.shares)

    def _learn_totals(self, taken: float, expected: float, repeated: float, not_repeated: float) -> float:
        """Update the repeat share, and return the factor by which to stretch this step of all the odds."""
        repeat_odds = self.repeat_share[0] / (1 - self.repeat_share[0])
        steps = np.log([taken / expected, repeated / not_repeated / repeat_odds])
        growth = np.where(steps * self.stretch > 0, 1.3, 0.4)
        self.stretch[:] = np.copysign(np.clip(abs(self.stretch) * growth, 0.2, _MOST_STRETCH), steps)
        leaps = np.exp(np.clip(steps * abs(self.stretch), -_LONGEST_LEAP, _LONGEST_LEAP))
        self.repeat_share[0] = np.clip(1 / (1 + not_repeated / (repeated * leaps[1])), 0.01, MOST_REPEAT_SHARE)
        return float(leaps[0])

    def _own_weights(self) -> np.ndarray:
        return np.maximum(1 - self._document_sums(self.shares), OWN_FLOOR)

    def _document_sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts[:-1])


@kernel
def _gather(values: np.ndarray, rows: np.ndarray, out: np.ndarray) -> np.ndarray:
    """`np.take` would first copy `rows` into a wider type."""
    for at in range(len(rows)):
        out[at] = values[rows[at]]
    return out


@kernel
def _tally(
    starts: np.ndarray,
    lengths: np.ndarray,
    tokens: np.ndarray,
    repeated: np.ndarray,
    shares: np.ndarray,
    odds: np.ndarray,
    kind: np.ndarray,
    can_repeat: np.ndarray,
    kinds: int,
    taken: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, tuple[float, float, float, float]]:
    """Fills `taken`. Returns each document's own credit, credit and exposure by kind, and sums for `_learn_totals`."""
    own, by_kind = np.empty(len(lengths), np.float32), np.ones((2, kinds))
    all_taken = all_expected = all_repeated = not_repeated = 1.0
    for document, length in enumerate(lengths):
        # A long document is one witness, not thousands: its tokens count as in a Dirichlet-multinomial.
        discount, left = CONCENTRATION / (CONCENTRATION + length), length
        ties = range(np.uint64(starts[document]), np.uint64(starts[document + 1]))
        for tie in ties:
            left -= tokens[tie]
        own[document] = max(left, OWN_FLOOR * length) * discount
        for tie in ties:
            taken[tie] = tokens[tie] * discount
            by_kind[0, kind[tie]] += taken[tie]
            by_kind[1, kind[tie]] += own[document] * odds[tie]
            all_taken += taken[tie]
            all_expected += shares[tie] * length * discount
            all_repeated += repeated[tie] * discount
            not_repeated += max(tokens[tie] - repeated[tie], 0) * discount * can_repeat[tie]
    return own, by_kind, (all_taken, all_expected, all_repeated, not_repeated)


@kernel
def _set_affinity(
    members: np.ndarray,
    groups: np.ndarray,
    parts: np.ndarray,
    self_weight: np.ndarray,
    prior: np.ndarray,
    taken: np.ndarray,
    expected: np.ndarray,
    by_member: np.ndarray,
    by_group: np.ndarray,
) -> None:
    """Leaves it in the first column of `by_member`."""
    by_member.fill(0)
    by_group.fill(0)
    for at in range(len(members)):
        by_group[groups[at], 0] += parts[at] * taken[members[at]]
        by_group[groups[at], 1] += parts[at] * expected[members[at]]
    for at in range(len(members)):
        by_member[members[at], 0] += parts[at] * by_group[groups[at], 0]
        by_member[members[at], 1] += parts[at] * by_group[groups[at], 1]
    nothing = np.float32(0)
    for member in range(len(taken)):
        got = max(by_member[member, 0] - self_weight[member] * taken[member], nothing)
        due = max(by_member[member, 1] - self_weight[member] * expected[member], nothing)
        by_member[member, 0] = (got + prior[member]) / (due + prior[member])


@kernel
def _set_shares(
    starts: np.ndarray, lengths: np.ndarray, odds: np.ndarray, tokens: np.ndarray, leap: float, shares: np.ndarray
) -> None:
    for document, length in enumerate(lengths):
        ties = range(np.uint64(starts[document]), np.uint64(starts[document + 1]))
        all_odds = all_tokens = 0.0
        for tie in ties:
            all_odds += odds[tie]
            all_tokens += tokens[tie]
        prior, mass = CONCENTRATION / (1 + all_odds), CONCENTRATION + length
        scale = leap / (mass + (leap - 1) * (prior * all_odds + all_tokens))
        for tie in ties:
            shares[tie] = (prior * odds[tie] + tokens[tie]) * scale
