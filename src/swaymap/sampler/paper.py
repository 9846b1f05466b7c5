"""The chain of Liu et al. (2010): users take topics from the profiles of other users."""

from typing import Any, NamedTuple

import numpy as np

from swaymap.sampler.chain import Chain, Estimates, Shortcuts
from swaymap.sampler.credit import TOPICS_KEPT, keep_largest
from swaymap.sampler.draw import Mixtures, TokenState
from swaymap.sampler.randomness import stream_key, uniform_pair
from swaymap.sampler.team import even_spans
from swaymap.sampler.tokens import TokenSampler
from swaymap.sampler.vectors import kernel, padded
from swaymap.sampler.words import PlainWords

PROFILE_PRIOR = 0.1  # α_θ and α_ψ
CHOICE_PRIOR = 1.0  # α_γ
COIN_PRIOR = 1.0  # α_λ, for either side


class Pieces(NamedTuple):
    """Each author's part of each document, sorted by `profile`. A slot is one candidate influencer of one piece."""

    profile: np.ndarray  # x for ψ_x, users + y for θ_y, or 2 * users for no author
    slot_starts: np.ndarray
    slot_pair: np.ndarray
    pair_profile: np.ndarray  # the θ of each pair's influencer
    users: int


class Choices(NamedTuple):
    slot: np.ndarray  # for each token: whom it was last credited to, or -1
    topic: np.ndarray  # and on which topic
    counts: np.ndarray  # pairs by topics
    totals: np.ndarray  # for each pair


class PaperChain(Chain):
    """Its ties are slots and its documents are pieces. Without `topical_choice`, γ ignores the topic, as Dietz's does."""

    def __init__(
        self,
        sampler: TokenSampler,
        words: PlainWords,
        pieces: Pieces,
        topical_choice: bool,
        seed: int,
        shortcuts: Shortcuts,
    ) -> None:
        super().__init__(words, int(sampler.lengths.sum()), seed, shortcuts)
        self.sampler, self.pieces, self.topical_choice = sampler, pieces, topical_choice
        pairs, width = len(pieces.pair_profile), padded(words.topics)
        self.choices = Choices(
            np.full(self.tokens, -1, np.int32),
            np.zeros(self.tokens, np.uint16),
            np.zeros((pairs, width), np.float32),
            np.zeros(pairs, np.float32),
        )
        self.pair_sums = np.zeros_like(self.choices.counts)
        self.slot_sums = np.zeros((2, len(pieces.slot_pair)), np.float32)
        self.topic_sums = np.zeros((len(pieces.profile), width), np.float32)
        self._is_tied = np.diff(pieces.slot_starts) > 0
        self._prior = np.where(np.arange(width) < words.topics, PROFILE_PRIOR, 0).astype(np.float32)
        # One user's pieces share counts, so they stay on one thread.
        firsts = np.searchsorted(pieces.profile, np.arange(2 * pieces.users + 2))
        spans = even_spans((sampler.state.starts + 5 * pieces.slot_starts)[firsts], 4 * sampler.team.threads)
        self._spans = [(int(firsts[first]), int(firsts[stop])) for first, stop in spans]
        # With every token its author's own, λ̂ would start at 0 and take hundreds of sweeps to leave it.
        coins = np.random.default_rng(stream_key(seed, 0, 2)).random(self.tokens) < 0.5
        sampler.state.is_own[coins & np.repeat(self._is_tied, sampler.lengths)] = 0
        self._profiles = np.ones((2 * pieces.users + 1, width), np.float32)
        self._choose()

    def _refresh(self) -> None:
        pieces, sampler = self.pieces, self.sampler
        counts = np.zeros((2 * pieces.users + 1, len(self._prior)), np.float32)
        coins = np.full((len(counts), 2), COIN_PRIOR, np.float32)
        _count_profiles(sampler.state, pieces, self.choices, counts, coins)
        counts += self._prior
        self._profiles, self._odds = counts / counts.sum(1, keepdims=True), coins[:, 0] / coins[:, 1]
        arrays = self.choices, self.topical_choice, counts, self._prior, self._profiles, self._odds, sampler.mixtures
        sampler.team.share(_fold_candidates, self._spans, sampler.state, pieces, *arrays)

    def _draw(self, turn: int, rounds: int, key: np.uint64, keep_evidence: bool) -> list[np.ndarray]:
        return self.sampler.draw_round(turn, rounds, self.words, key, keep_evidence)

    def _choose(self) -> None:
        arrays = self.sampler.state, self.pieces, self.choices, self.topical_choice, self._profiles
        self.sampler.team.share(_choose_influencers, self._spans, *arrays, stream_key(self.seed, self.sweeps, 1))

    def _take_stock(self, observe: bool) -> dict[str, float]:
        pieces, sampler = self.pieces, self.sampler
        self._choose()
        taken = np.bincount(self.choices.slot + 1, minlength=len(pieces.slot_pair) + 1)[1:]
        if observe:
            self.slot_sums += taken, taken**2
            self.pair_sums += self.choices.counts
            _count_pieces(sampler.state, self.topic_sums)
        tied = sampler.lengths * self._is_tied
        log_likelihood = sampler.log_likelihood() - float(np.log1p(self._odds[pieces.profile]) @ tied)
        return {"log_likelihood": log_likelihood / self.tokens, "influenced": float(taken.sum() / max(tied.sum(), 1))}

    def state(self) -> dict[str, np.ndarray]:
        sums = {"pair_sums": self.pair_sums, "slot_sums": self.slot_sums, "topic_sums": self.topic_sums}
        return super().state() | self.sampler.saved() | self.choices._asdict() | sums

    def learned(self) -> dict[str, Any]:
        return {}

    def finish(self) -> Estimates:
        """Strengths, errors and topic mixes are in tokens."""
        shape = len(self.pair_sums), TOPICS_KEPT
        kept = np.zeros(shape, np.uint16), np.zeros(shape, np.float32)
        _keep_each(self.pair_sums, *kept)
        taken, second_moment = self.slot_sums / self.observations
        error = np.sqrt(np.maximum(second_moment - taken**2, taken))
        word_topics, piece_topics = self.word_sums / self.observations, self.topic_sums / self.observations
        return Estimates(word_topics, piece_topics, taken, error, *(table[self.pieces.slot_pair] for table in kept))


@kernel
def _count_profiles(state: TokenState, pieces: Pieces, choices: Choices, counts: np.ndarray, coins: np.ndarray) -> None:
    for piece in range(len(pieces.profile)):
        profile = pieces.profile[piece]
        has_candidates = pieces.slot_starts[piece + 1] > pieces.slot_starts[piece]  # else it says nothing about λ
        for token in range(state.starts[piece], state.starts[piece + 1]):
            slot = choices.slot[token]
            counts[profile if slot < 0 else pieces.pair_profile[pieces.slot_pair[slot]], state.topics[token]] += 1
            coins[profile, state.is_own[token]] += has_candidates


@kernel
def _fold_candidates(
    first: int,
    stop: int,
    state: TokenState,
    pieces: Pieces,
    choices: Choices,
    topical_choice: bool,
    counts: np.ndarray,
    prior: np.ndarray,
    profiles: np.ndarray,
    odds: np.ndarray,
    mixtures: Mixtures,
) -> None:
    """With the author's other tokens as its prior, a piece's own mix is ψ̂. Its candidates give Σ γ̂(y|z) θ̂_y(z)."""
    width = len(prior)
    taken, weights = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for piece in range(first, stop):
        profile, habit = pieces.profile[piece], mixtures.habit[piece]
        has_author = profile < 2 * pieces.users
        for topic in range(width):
            habit[topic] = counts[profile, topic] if has_author else prior[topic]
            taken[topic] = weights[topic] = 0
        for token in range(state.starts[piece], state.starts[piece + 1]):
            habit[state.topics[token]] -= has_author and state.is_own[token] > 0
        for pair in pieces.slot_pair[pieces.slot_starts[piece] : pieces.slot_starts[piece + 1]]:
            source, chosen, overall = profiles[pieces.pair_profile[pair]], choices.counts[pair], choices.totals[pair]
            for topic in range(width):
                weight = (chosen[topic] if topical_choice else overall) + np.float32(CHOICE_PRIOR)
                taken[topic] += weight * source[topic]
                weights[topic] += weight
        if mixtures.borrowed_row[piece]:
            for topic in range(width):
                mixtures.borrowed[mixtures.borrowed_row[piece], topic] = odds[profile] * taken[topic] / weights[topic]


@kernel
def _choose_influencers(
    first: int,
    stop: int,
    state: TokenState,
    pieces: Pieces,
    choices: Choices,
    topical_choice: bool,
    profiles: np.ndarray,
    key: np.uint64,
) -> None:
    """Eq. 3: draw the influencer of each token that is not its author's own."""
    for piece in range(first, stop):
        begin, slots = pieces.slot_starts[piece], pieces.slot_starts[piece + 1] - pieces.slot_starts[piece]
        sums = np.empty(slots, np.float32)
        for token in range(state.starts[piece], state.starts[piece + 1] if slots else 0):
            if choices.slot[token] >= 0:
                pair = pieces.slot_pair[choices.slot[token]]
                choices.counts[pair, choices.topic[token]] -= 1
                choices.totals[pair] -= 1
                choices.slot[token] = -1
            if state.is_own[token]:
                continue
            topic, total = state.topics[token], np.float32(0)
            for slot in range(slots):
                pair = pieces.slot_pair[begin + slot]
                chosen = choices.counts[pair, topic] if topical_choice else choices.totals[pair]
                total += (chosen + np.float32(CHOICE_PRIOR)) * profiles[pieces.pair_profile[pair], topic]
                sums[slot] = total
            limit, slot = uniform_pair(key, token)[0] * total, 0
            while slot < slots - 1 and sums[slot] <= limit:
                slot += 1
            choices.slot[token], choices.topic[token] = begin + slot, topic
            choices.counts[pieces.slot_pair[begin + slot], topic] += 1
            choices.totals[pieces.slot_pair[begin + slot]] += 1


@kernel
def _count_pieces(state: TokenState, counts: np.ndarray) -> None:
    for piece in range(len(counts)):
        for token in range(state.starts[piece], state.starts[piece + 1]):
            counts[piece, state.topics[token]] += 1


@kernel
def _keep_each(table: np.ndarray, kept_topics: np.ndarray, kept_parts: np.ndarray) -> None:
    for row in range(len(table)):
        keep_largest(table, row, kept_topics, kept_parts, row)
