"""The chain of Liu et al. (2010): users take topics from the profiles of other users.

Its equations are not the conditionals of one joint, so drawing several variables at once would give another answer.
They are drawn in turn. Given the coins and influencers, Eqs. 4 and 5 are LDA with each profile as one document.
"""

from typing import Any, NamedTuple

import numpy as np

from swaymap.sampler.chain import Chain, Estimates, Shortcuts
from swaymap.sampler.credit import TOPICS_KEPT, keep_largest
from swaymap.sampler.draw import TokenState
from swaymap.sampler.randomness import stream_key, uniform_pair
from swaymap.sampler.team import Team, even_spans
from swaymap.sampler.tokens import TokenSampler
from swaymap.sampler.vectors import kernel, padded
from swaymap.sampler.words import PlainWords
from swaymap.text.vocabulary import Tokens

PROFILE_PRIOR = 0.1  # α_θ and α_ψ
CHOICE_PRIOR = 1.0  # α_γ
COIN_PRIOR = 1.0  # α_λ, for either side


class Pieces(NamedTuple):
    """Each author's part of each document, sorted by `profile`. A slot is one candidate influencer of one piece."""

    profile: np.ndarray  # x for ψ_x, users + y for θ_y, and from 2 * users on, one for each authorless document
    slot_starts: np.ndarray
    slot_pair: np.ndarray
    pair_profile: np.ndarray  # the θ of each pair's influencer
    users: int


class Choices(NamedTuple):
    slot: np.ndarray  # for each token: its y, which Eq. 1 needs for an own token too; -1 with no candidates
    counts: np.ndarray  # pairs by topics: the tokens taken
    totals: np.ndarray  # for each pair


class PaperChain(Chain):
    """Its ties are slots and its documents are pieces. Without `topical_choice`, γ ignores topics, as in Dietz."""

    def __init__(
        self,
        tokens: Tokens,
        words: PlainWords,
        pieces: Pieces,
        topical_choice: bool,
        threads: int,
        seed: int,
        shortcuts: Shortcuts,
    ) -> None:
        super().__init__(words, len(tokens.words), seed, shortcuts)
        self.pieces, self.topical_choice, self.team = pieces, topical_choice, Team(threads)
        lengths, slots = np.diff(tokens.starts), np.diff(pieces.slot_starts)
        self._tied_tokens = int(lengths[slots > 0].sum())
        self._profile_count = max(2 * pieces.users, int(pieces.profile.max()) + 1)
        # One user's pieces share counts, so they stay on one thread.
        firsts = np.searchsorted(pieces.profile, np.arange(pieces.users + 1))
        spans = even_spans(np.append(0, np.cumsum(lengths * slots))[firsts], 4 * threads)
        self._spans = [(int(firsts[first]), int(firsts[stop])) for first, stop in spans]

        pairs, width = len(pieces.pair_profile), padded(words.topics)
        first_topics = np.random.default_rng(stream_key(seed)).integers(0, words.topics, self.tokens, np.uint16)
        self.text = TokenState(tokens.starts, tokens.words.view(np.uint32), first_topics, np.ones(self.tokens, "u1"))
        counts, totals = np.zeros((pairs, width), np.float32), np.zeros(pairs, np.float32)
        self.choices = Choices(np.full(self.tokens, -1, np.int32), counts, totals)
        _start_choices(self.text, pieces, self.choices, stream_key(seed, 0, 2))
        words.start(self.text.words, first_topics, stream_key(seed))
        self.pair_sums = np.zeros_like(counts)
        self.slot_sums = np.zeros((2, len(pieces.slot_pair)), np.float32)
        self.topic_sums = np.zeros((len(pieces.profile), width), np.float32)

    def _refresh(self) -> None:
        """Hand the tokens to the topic sampler, grouped by the profile that each now draws from."""
        self._order, starts = _by_profile(self.text, self.pieces, self.choices, self._profile_count)
        grouped, topics = Tokens(self.text.words[self._order], starts), self.words.topics
        self._sampler = TokenSampler(grouped, np.zeros(self._profile_count, bool), topics, np.uint64(0), self.team)
        self._sampler.state.topics[:] = self.text.topics[self._order]
        self._sampler.mixtures.habit[:, :topics] = PROFILE_PRIOR
        for values in self.words.token_state().values():
            values[:] = values[self._order]

    def _draw(self, turn: int, rounds: int, key: np.uint64, keep_evidence: bool) -> list[np.ndarray]:
        return self._sampler.draw_round(turn, rounds, self.words, key, keep_evidence)

    def _take_stock(self, observe: bool) -> dict[str, float]:
        text, pieces, choices, grouped = self.text, self.pieces, self.choices, self._sampler.state
        for values in self.words.token_state().values():
            values[self._order] = values.copy()
        _take_topics(text, pieces, choices, self._order, grouped.topics)
        profiles = np.zeros((2 * pieces.users, self.words.topics), np.float32)
        _count_topics(grouped, profiles)
        counts = profiles, np.diff(grouped.starts).astype(np.float32), np.zeros((pieces.users, 2), np.int64)
        key = stream_key(self.seed, self.sweeps, 1)
        self.team.share(_draw_origins, self._spans, text, pieces, choices, self.topical_choice, *counts, key)
        if observe:
            taken = np.bincount(choices.slot[text.is_own == 0], minlength=len(pieces.slot_pair))
            self.slot_sums += taken, taken**2
            self.pair_sums += choices.counts
            _count_topics(text, self.topic_sums)
        influenced = float(choices.totals.sum(dtype=np.float64)) / max(self._tied_tokens, 1)
        return {"log_likelihood": self._sampler.log_likelihood() / self.tokens, "influenced": influenced}

    def state(self) -> dict[str, np.ndarray]:
        sums = {"pair_sums": self.pair_sums, "slot_sums": self.slot_sums, "topic_sums": self.topic_sums}
        tokens = {"token_topics": self.text.topics, "is_own": self.text.is_own}
        return super().state() | tokens | self.choices._asdict() | sums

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
def _start_choices(text: TokenState, pieces: Pieces, choices: Choices, key: np.uint64) -> None:
    """Fair coins: with every token its author's own, λ̂ would start at 0 and take hundreds of sweeps to leave it."""
    for piece in range(len(pieces.profile)):
        begin, slots = pieces.slot_starts[piece], pieces.slot_starts[piece + 1] - pieces.slot_starts[piece]
        for token in range(text.starts[piece], text.starts[piece + 1] if slots else 0):
            for_coin, for_slot = uniform_pair(key, token)
            slot, is_own = begin + min(int(for_slot * slots), slots - 1), for_coin < 0.5
            choices.slot[token], text.is_own[token] = slot, is_own
            choices.counts[pieces.slot_pair[slot], text.topics[token]] += not is_own
            choices.totals[pieces.slot_pair[slot]] += not is_own


@kernel
def _by_profile(text: TokenState, pieces: Pieces, choices: Choices, profiles: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: the tokens in order of their profile, and where each profile's begin."""
    profile_of, places = np.empty(len(text.words), np.int32), np.zeros(profiles + 2, np.int64)
    for piece in range(len(pieces.profile)):
        for token in range(text.starts[piece], text.starts[piece + 1]):
            if text.is_own[token]:
                profile_of[token] = pieces.profile[piece]
            else:
                profile_of[token] = pieces.pair_profile[pieces.slot_pair[choices.slot[token]]]
            places[profile_of[token] + 2] += 1
    for profile in range(profiles):
        places[profile + 2] += places[profile + 1]
    order = np.empty(len(profile_of), np.int64)
    for token in range(len(order)):
        order[places[profile_of[token] + 1]] = token
        places[profile_of[token] + 1] += 1
    return order, places[:-1]


@kernel
def _take_topics(text: TokenState, pieces: Pieces, choices: Choices, order: np.ndarray, topics: np.ndarray) -> None:
    for place in range(len(order)):
        token, topic = order[place], topics[place]
        if topic != text.topics[token] and not text.is_own[token]:
            pair = pieces.slot_pair[choices.slot[token]]
            choices.counts[pair, text.topics[token]] -= 1
            choices.counts[pair, topic] += 1
        text.topics[token] = topic


@kernel
def _draw_origins(
    first: int,
    stop: int,
    text: TokenState,
    pieces: Pieces,
    choices: Choices,
    topical_choice: bool,
    profiles: np.ndarray,
    sizes: np.ndarray,
    coins: np.ndarray,
    key: np.uint64,
) -> None:
    """Eqs. 1 to 3: each token's coin, then its influencer. A piece with no candidates says nothing about λ.

    An author's ψ, λ and γ follow every draw. The θ are shared between threads, so only the token itself is left out.
    """
    slot_of, chosen, chosen_in_all = choices
    _, slot_starts, slot_pair, pair_profile, _ = pieces
    starts, _, topics, is_own = text
    prior, prior_mass = np.float32(PROFILE_PRIOR), np.float32(PROFILE_PRIOR * profiles.shape[1])
    for piece in range(first, stop):
        for token in range(starts[piece], starts[piece + 1]):
            coins[pieces.profile[piece], is_own[token]] += slot_of[token] >= 0

    for piece in range(first, stop):
        author, begin, slots = pieces.profile[piece], slot_starts[piece], slot_starts[piece + 1] - slot_starts[piece]
        sums = np.empty(slots, np.float32)
        for token in range(starts[piece], starts[piece + 1] if slots else 0):
            topic, was_own, old_pair = topics[token], np.float32(is_own[token]), slot_pair[slot_of[token]]
            was_taken, source = np.float32(1) - was_own, pair_profile[old_pair]
            coins[author, is_own[token]] -= 1
            chosen[old_pair, topic] -= was_taken
            chosen_in_all[old_pair] -= was_taken

            for_coin, for_slot = uniform_pair(key, token)
            old_theta = (profiles[source, topic] - was_taken + prior) / (sizes[source] - was_taken + prior_mass)
            psi = (profiles[author, topic] - was_own + prior) / (sizes[author] - was_own + prior_mass)
            taken, own = (coins[author, 0] + COIN_PRIOR) * old_theta, (coins[author, 1] + COIN_PRIOR) * psi
            stays = for_coin * (taken + own) < own

            total = np.float32(0)
            for slot in range(slots):
                pair = slot_pair[begin + slot]
                weight = (chosen[pair, topic] if topical_choice else chosen_in_all[pair]) + np.float32(CHOICE_PRIOR)
                if not stays:
                    source = pair_profile[pair]
                    theta = (profiles[source, topic] + prior) / (sizes[source] + prior_mass)
                    weight *= old_theta if pair == old_pair else theta
                total += weight
                sums[slot] = total
            slot = 0
            while slot < slots - 1 and sums[slot] <= for_slot * total:
                slot += 1

            slot_of[token], is_own[token] = begin + slot, stays
            coins[author, is_own[token]] += 1
            chosen[slot_pair[begin + slot], topic] += not stays
            chosen_in_all[slot_pair[begin + slot]] += not stays
            profiles[author, topic] += stays - was_own
            sizes[author] += stays - was_own


@kernel
def _count_topics(state: TokenState, counts: np.ndarray) -> None:
    for document in range(len(counts)):
        for token in range(state.starts[document], state.starts[document + 1]):
            counts[document, state.topics[token]] += 1


@kernel
def _keep_each(table: np.ndarray, kept_topics: np.ndarray, kept_parts: np.ndarray) -> None:
    for row in range(len(table)):
        keep_largest(table, row, kept_topics, kept_parts, row)
