"""The possible sources of everything that people wrote or did."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.network.network import Network
from swaymap.network.outputs import Outputs
from swaymap.sampler.vectors import kernel

MAX_EARLIER_FRIENDS = 50  # for one act


def list_ties(network: Network, outputs: Outputs, original: np.ndarray) -> pl.DataFrame:
    """Sorted by `output`, with `target`, `user`, `weight`, `kind`, and `earlier`: the source's own output, or -1."""
    source, target = network.link_rows
    voted = np.arange(len(network.documents), len(outputs.document))
    voted = voted[np.diff(network.authorship.indptr)[outputs.document[voted]] > 0]
    mentions = network.mentions
    follower, friend, earlier = _earlier_friends(network, outputs, original)
    parts = [
        _ties(source, target, -1, target, network.links["kind"].fill_null("link"), network.links["weight"]),
        _ties(
            network.document_rows(mentions["document"]),
            -1,
            network.user_rows(mentions["user"]),
            -1,
            "to a person: " + mentions["kind"].fill_null("mention"),
        ),
        _ties(voted, outputs.document[voted], -1, outputs.document[voted], "author"),
        _ties(follower, original[outputs.document[follower]], friend, earlier, "friend"),
    ]
    return pl.concat(parts).sort("output", maintain_order=True)


def _ties(
    output: np.ndarray,
    target: np.ndarray | int,
    user: np.ndarray | int,
    earlier: np.ndarray | int,
    kind: pl.Series | str,
    weight: pl.Series | float = 1.0,
) -> pl.DataFrame:
    numbers = {"output": output, "target": target, "user": user, "earlier": earlier}
    frame = pl.DataFrame({name: np.broadcast_to(rows, len(output)).astype(np.int32) for name, rows in numbers.items()})
    return frame.with_columns(kind=pl.lit(kind).cast(pl.String), weight=pl.lit(weight).cast(pl.Float64))


def single_actors(outputs: Outputs) -> tuple[np.ndarray, np.ndarray]:
    """The acts whose user is known, and those users."""
    acts = np.flatnonzero(outputs.is_act & (np.diff(outputs.users.indptr) > 0))
    return acts, outputs.users.indices[outputs.users.indptr[acts]]


def _earlier_friends(network: Network, outputs: Outputs, original: np.ndarray) -> np.ndarray:
    """Three rows: an act, a friend who acted on the same item strictly earlier, and that friend's act."""
    acts, actors = single_actors(outputs)
    if network.follows.is_empty() or not len(acts):
        return np.empty((3, 0), np.int32)
    events = pl.DataFrame({"act": acts, "user": actors, "item": original[outputs.document[acts]]})
    events = events.with_columns(time=outputs.time.gather(acts).to_physical()).drop_nulls().sort("item", "user", "time")
    ends = network.user_rows(network.follows["user"]), network.user_rows(network.follows["friend"])
    friends = sp.csr_array((np.ones(len(ends[0]), bool), ends), (len(network.users),) * 2)
    friends.sum_duplicates()
    act, user, item, time = (events[name].to_numpy().astype(np.int64) for name in ("act", "user", "item", "time"))
    item_starts = np.searchsorted(item, np.arange(len(original) + 1))
    later, earlier = _match_friends(user, item, time, item_starts, friends.indptr, friends.indices.astype(np.int64))
    return np.stack([act[later], user[earlier], act[earlier]])


@kernel
def _match_friends(
    user: np.ndarray,
    item: np.ndarray,
    time: np.ndarray,
    item_starts: np.ndarray,
    friend_starts: np.ndarray,
    friends: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Walks the shorter of the actor's friends and the item's actors, and bisects the other."""
    later, earlier = [0][:0], [0][:0]
    for event in range(len(user)):
        first = item_starts[item[event]]
        actors = user[first : item_starts[item[event] + 1]]
        known = friends[friend_starts[user[event]] : friend_starts[user[event] + 1]]
        by_friend = len(known) < len(actors)
        short, long = (known, actors) if by_friend else (actors, known)
        before = len(later)
        for place in range(len(short)):
            low, high = 0, len(long)
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if long[middle] < short[place] else (low, middle)
            if low < len(long) and long[low] == short[place] and short[place] != user[event]:
                other = first + (low if by_friend else place)
                if time[other] >= time[event]:
                    continue
                if len(later) - before < MAX_EARLIER_FRIENDS:
                    later.append(event)
                    earlier.append(other)
                    continue
                oldest = before  # past the limit, the most recent are kept
                for kept in range(before, len(later)):
                    oldest = kept if time[earlier[kept]] < time[earlier[oldest]] else oldest
                if time[other] > time[earlier[oldest]]:
                    earlier[oldest] = other
    return np.array(later), np.array(earlier)
