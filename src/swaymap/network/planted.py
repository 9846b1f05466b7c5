"""Simulated people, their ties, and the truth that a fit should recover."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.network.network import Network
from swaymap.wording import counted

ROLES = ("real", "look-alike", "stranger")
PARTNERS = 3  # of each role, for each user
ROLE_OF_SLOT = np.repeat(np.arange(len(ROLES)), PARTNERS)
SMALLEST_FIELD = PARTNERS + 2  # the user, their look-alikes and one real source
START, DAYS = datetime(2020, 1, 1), 1461


@dataclass(frozen=True, eq=False)
class Simulation:
    """A generated network and what was planted in it. Strengths are those realised, not those expected.

    Attributes:
        network: What a fit may see.
        ties: `influenced`, `influencer`, `role` (real, look-alike or stranger), `topic` (the influencer's main
            one) and `strength`, the fraction of the influenced user's output that came from the influencer.
        links: `source`, `target`, `role` and `strength`, the fraction of the source that came from the target.
        leaders: `user` and `score`, how many of other people's outputs came from that user. Largest first.
        topic_words: `topic`, `name`, `word` and `probability`, each topic's commonest words first.
    """

    network: Network
    ties: pl.DataFrame
    links: pl.DataFrame
    leaders: pl.DataFrame
    topic_words: pl.DataFrame


@dataclass(frozen=True)
class People:
    ids: pl.Series
    field: np.ndarray  # each user's main topic
    interests: np.ndarray  # users by topics
    activity: np.ndarray  # sums to 1
    partners: np.ndarray  # users by slots, whose roles are ROLE_OF_SLOT

    def table(self, topic_names: list[str]) -> pl.DataFrame:
        users = pl.DataFrame({"user": self.ids, "field": pl.Series(topic_names)[self.field]})
        return users.with_columns(name=pl.col("user").str.replace("u", "User "))

    def ties(self) -> pl.DataFrame:
        users, slots = self.partners.shape
        return pl.DataFrame(
            {
                "influenced": self.ids[np.repeat(np.arange(users), slots)],
                "influencer": self.ids[self.partners.ravel()],
                "role": pl.Series(ROLES)[np.tile(ROLE_OF_SLOT, users)],
                "topic": self.field[self.partners.ravel()],
            }
        )

    def truth(self, credit: sp.csr_array, output: np.ndarray) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The `ties` and `leaders` of a Simulation, from the output that each user (row) owes to each other."""
        influenced = np.repeat(np.arange(len(self.ids)), self.partners.shape[1])
        strength = credit[influenced, self.partners.ravel()] / np.where(output > 0, output, 1)[influenced]
        leaders = pl.DataFrame({"user": self.ids, "score": credit.sum(axis=0) - credit.diagonal()})
        return self.ties().with_columns(strength=strength), leaders.sort("score", descending=True, maintain_order=True)


def make_people(users: int, topics: int, rng: np.random.Generator) -> People:
    if topics < 2 or users < SMALLEST_FIELD * topics:
        raise SwaymapError(
            f"A simulation needs at least 2 topics and {SMALLEST_FIELD} users for each, "
            f"not {counted(topics, 'topics')} and {counted(users, 'users')}."
        )
    field = np.arange(users) % topics
    usual = 0.65 * np.eye(topics) + 0.2 * np.roll(np.eye(topics), 1, axis=1) + 0.15 / topics
    activity = rng.lognormal(0, 0.4, users)
    interests = vary(usual[field], 60, rng)
    return People(numbered("u", users), field, interests, activity / activity.sum(), _choose_partners(field, rng))


def _choose_partners(field: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each role has its own few favourites, so being much linked to says nothing of being a real source."""
    users, topics = len(field), field.max() + 1
    appeal = rng.lognormal(0, 1.2, (len(ROLES), 1, users)) * (field == np.arange(topics)[:, None])
    chosen = np.arange(users)[:, None]  # starting with oneself, who is no partner
    for slot, role in enumerate(ROLE_OF_SLOT):
        is_near = slot == 0 or ROLES[role] == "look-alike"
        partner, waiting = np.empty(users, np.int64), np.arange(users)
        while len(waiting):
            shift = 0 if is_near else rng.integers(1, topics, len(waiting))
            partner[waiting] = draw_columns(appeal[role], (field[waiting] + shift) % topics, rng)
            waiting = waiting[(chosen[waiting] == partner[waiting, None]).any(axis=1)]
        chosen = np.column_stack([chosen, partner])
    return chosen[:, 1:]


def vary(mixes: np.ndarray, concentration: float, rng: np.random.Generator) -> np.ndarray:
    """A Dirichlet draw around each row."""
    draws = rng.standard_gamma(concentration * mixes)
    return draws / draws.sum(axis=1, keepdims=True)


def draw_columns(weights: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each of `rows`, a column drawn in proportion to that row's weights."""
    width = weights.shape[1]
    ladder = np.cumsum(weights / weights.sum(axis=1, keepdims=True))
    return np.clip(np.searchsorted(ladder, rows + rng.random(len(rows))) - rows * width, 0, width - 1)


def numbered(prefix: str, count: int) -> pl.Series:
    return prefix + pl.int_range(1, count + 1, eager=True).cast(pl.String).str.zfill(len(str(count)))


def dates(days: np.ndarray) -> np.ndarray:
    return np.datetime64(START, "us") + (days * 86_400).astype("timedelta64[s]")


def check_fractions(**values: float) -> None:
    for name, value in values.items():
        if not 0 <= value <= 1:
            raise SwaymapError(f"`{name}` must be between 0 and 1, not {value}.")
