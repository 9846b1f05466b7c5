"""Choosing the number of topics, from short plain chains on a sample of the documents."""

from typing import NamedTuple

import numpy as np

from swaymap.model.schedule import Progress
from swaymap.model.texts import Texts
from swaymap.sampler.randomness import stream_key
from swaymap.sampler.team import Team
from swaymap.sampler.tokens import TokenSampler
from swaymap.sampler.words import PlainWords
from swaymap.text.vocabulary import Tokens

LADDER = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192)
PILOT_SWEEPS = 25
MOST_PILOTS = 8
SAMPLE_TOKENS, LEAST_SAMPLE_TOKENS, TOKENS_OF_A_DOCUMENT = 200_000, 4000, 200
# What a topic must add to the log likelihood. Real text rewards every doubling about equally, so the first price
# decides how fine its topics get; the second keeps a small corpus from spending topics on chance.
PRICE_PER_TOKEN, PRICE = 0.005, 60.0
_FIRST_RUNG = LADDER.index(8)
_CONCENTRATION, _ROUNDS = 2.0, 4
_SEED = 0  # not the fit's, so that fits with different seeds can be compared topic by topic


class TopicCount(NamedTuple):
    topics: int
    sweeps: int = 0  # what choosing cost, in passes over all tokens
    ladder: dict[str, list] | None = None  # each pilot's `topics`, `log_likelihood` and `score`; empty with no pilots


def choose_topics(texts: Texts, sweeps: int | None, threads: int, progress: Progress) -> TopicCount:
    """Climb the ladder by doublings, then try the rungs in between. Pilots take at most a third of `sweeps`."""
    lengths = texts.lengths()
    total = int(lengths.sum())
    size = SAMPLE_TOKENS
    if sweeps is not None:
        size = min(size, sweeps // 3 * total // (MOST_PILOTS * PILOT_SWEEPS))
    if size < min(total, LEAST_SAMPLE_TOKENS):
        return TopicCount(int(np.clip(round(total ** (1 / 3) / 3), 2, 50)), ladder={})
    tokens, team = _sample(texts, lengths, size), Team(threads)
    price = PRICE_PER_TOKEN + PRICE / len(tokens.words)
    # With few documents, the likelihood would go on rising as each got a topic of its own.
    rung_count = max(int(np.searchsorted(LADDER, np.sqrt(np.count_nonzero(lengths)), "right")), 1)
    found: dict[int, float] = {}

    def score(rung: int) -> float:
        if rung not in found and 0 <= rung < rung_count and len(found) < MOST_PILOTS:
            progress("Choosing the number of topics", len(found), MOST_PILOTS)
            found[rung] = _pilot(tokens, LADDER[rung], team)
        return found[rung] - price * LADDER[rung] if rung in found else -np.inf

    best = min(_FIRST_RUNG, rung_count - 1)
    for step in (2, -2):
        while score(best) < score(best + step):
            best += step
    best = max((best, best - 1, best + 1), key=score)
    rungs = sorted(found)
    ladder: dict[str, list] = {
        "topics": [LADDER[rung] for rung in rungs],
        "log_likelihood": [round(found[rung], 4) for rung in rungs],
        "score": [round(score(rung), 4) for rung in rungs],
    }
    return TopicCount(LADDER[best], -(-len(found) * PILOT_SWEEPS * len(tokens.words) // total), ladder)


def _sample(texts: Texts, lengths: np.ndarray, size: int) -> Tokens:
    """At most `size` tokens of random documents. Long ones are thinned, so that the sample holds many."""
    random = np.random.default_rng(_SEED)
    rows = random.permutation(np.flatnonzero(lengths))
    rows = rows[: np.searchsorted(np.cumsum(np.minimum(lengths[rows], TOKENS_OF_A_DOCUMENT)), size) + 1]
    bags = texts.bags(rows)
    kept = np.repeat(np.minimum(TOKENS_OF_A_DOCUMENT / lengths[rows], 1), np.diff(bags.indptr))
    counts = random.binomial(bags.data.astype(np.int64), kept)
    words = np.repeat(np.unique(bags.indices, return_inverse=True)[1].astype(np.int32), counts)
    return Tokens(words[:size], np.minimum(np.append(0, np.cumsum(counts))[bags.indptr], size))


def _pilot(tokens: Tokens, topics: int, team: Team) -> float:
    """The mean log probability of a word given all the others, after a short chain that ignores authors and ties."""
    key, words = stream_key(_SEED), PlainWords(int(tokens.words.max()) + 1, topics)
    sampler = TokenSampler(tokens, np.zeros(len(tokens.starts) - 1, bool), topics, key, team)
    sampler.mixtures.habit[:, :topics] = _CONCENTRATION / topics
    words.start(sampler.state.words, sampler.state.topics, key)
    for sweep in range(1, PILOT_SWEEPS + 1):
        key = stream_key(_SEED, sweep)
        for turn in range(_ROUNDS):
            words.apply(sampler.draw_round(turn, _ROUNDS, words, key, sweep == PILOT_SWEEPS))
    return sampler.log_likelihood() / len(tokens.words)
