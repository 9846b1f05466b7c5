"""Generated votes among friends, with known contagion."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.chance import generator
from swaymap.errors import SwaymapError
from swaymap.network.build import build_network
from swaymap.network.lexicon import make_lexicon
from swaymap.network.planted import (
    DAYS,
    PARTNERS,
    People,
    Simulation,
    check_fractions,
    dates,
    draw_columns,
    make_people,
    numbered,
)

ITEM_WORDS = 30
OWN_DELAY, SWAYED_DELAY = 30.0, 2.0  # mean days from an item, or from a friend's vote, to a vote
NOBODY = -1


def simulate_votes(
    users: int = 300, items: int = 600, topics: int = 6, votes: float = 8, contagion: float = 0.15, *, seed: int = 0
) -> Simulation:
    """Generate people who follow each other and vote on items that have no author.

    Each user follows three real sources, three look-alikes and three strangers, as in `simulate`, and finds items
    alone by their own interests. The result has no links.

    Args:
        users: How many people vote.
        items: How many items appear, over four years, each on one topic.
        topics: How many topics there are.
        votes: The mean number of people who find an item alone.
        contagion: The chance that a vote by a real source brings one from a follower who would not have voted.
            With 0 there is likeness only.
        seed: The same seed gives the same network.
    """
    check_fractions(contagion=contagion)
    if items < 1 or votes <= 0:
        raise SwaymapError("A simulation needs at least one item, and `votes` above 0.")
    rng = generator(seed)
    people, lexicon = make_people(users, topics, rng), make_lexicon(topics, None, rng)
    topic, appeared = rng.integers(topics, size=items), np.linspace(0, DAYS, items, False)
    item = np.repeat(np.arange(items), rng.poisson(votes * rng.gamma(3, 1 / 3, items)))
    own = pl.DataFrame(
        {
            "item": item,
            "user": draw_columns(people.interests.T * people.activity, topic[item], rng),
            "day": appeared[item] + rng.exponential(OWN_DELAY, len(item)),
            "cause": np.full(len(item), NOBODY),
        }
    )
    cast = _spread(own.unique(["item", "user"], keep="first", maintain_order=True), people, contagion, rng).sort("day")

    ids = numbered("d", items)
    texts = lexicon.texts(lexicon.draw(np.repeat(topic, ITEM_WORDS), rng), np.full(items, ITEM_WORDS))
    network = build_network(
        documents=texts.with_columns(id=ids, time=dates(appeared)),
        actions=pl.DataFrame(
            {"user": people.ids[cast["user"]], "document": ids[cast["item"]], "time": dates(cast["day"].to_numpy())}
        ),
        follows=people.ties().select(user="influenced", friend="influencer"),
        users=people.table(lexicon.names),
    )
    swayed = cast.filter(pl.col("cause") != NOBODY)
    credit = sp.csr_array((np.ones(len(swayed)), (swayed["user"], swayed["cause"])), shape=(users, users))
    ties, leaders = people.truth(credit, np.bincount(cast["user"], minlength=users))
    links = pl.DataFrame(schema={"source": pl.String, "target": pl.String, "role": pl.String, "strength": pl.Float64})
    return Simulation(network, ties, links, leaders, lexicon.table())


def _spread(votes: pl.DataFrame, people: People, contagion: float, rng: np.random.Generator) -> pl.DataFrame:
    """Add the votes that `votes` set off, a generation at a time."""
    followers = pl.DataFrame(
        {"cause": people.partners[:, :PARTNERS].ravel(), "user": np.repeat(np.arange(len(people.ids)), PARTNERS)}
    )
    latest = votes
    while len(latest):
        seen = latest.select("item", "day", cause="user").join(followers, "cause", maintain_order="left_right")
        latest = (
            seen.with_columns(pl.col("day") + rng.exponential(SWAYED_DELAY, len(seen)))
            .filter(rng.random(len(seen)) < contagion)
            .join(votes, ["item", "user"], "anti", maintain_order="left")
            .sort("day")
            .unique(["item", "user"], keep="first", maintain_order=True)
        )
        votes = pl.concat([votes, latest.select(votes.columns)])
    return votes
