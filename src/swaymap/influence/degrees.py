"""Who, or which document, was how many ties away from another at a given moment."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.network.network import Network
from swaymap.threads import in_order

UNDATED = np.iinfo(np.int64).max  # a tie of unknown date is never known to have come first
ALWAYS = np.iinfo(np.int64).min


def moments(times: pl.Series) -> np.ndarray:
    """Microseconds, or UNDATED."""
    return times.cast(pl.Int64).fill_null(UNDATED).to_numpy()


@dataclass(frozen=True)
class Degrees:
    """Breadth-first search between members. The nodes are the documents, followed by the members.

    Paths run through documents, so that a link costs the same however many authors its ends have.
    """

    documents: int
    member: np.ndarray  # each member's node
    written: np.ndarray  # pairs of a document...
    writer: np.ndarray  # ...and the node of a member whose it is
    follower: np.ndarray  # ties between nodes, in order of time
    leader: np.ndarray
    time: np.ndarray

    @classmethod
    def between_users(cls, network: Network) -> Self:
        """A user is one degree from those whom they follow, mention, link to or act on."""
        member = len(network.documents) + network.owners  # the accounts of one owner are one node
        written, (source, target) = moments(network.documents["time"]), network.link_rows
        mentioning, acted_on = (network.document_rows(ties["document"]) for ties in (network.mentions, network.actions))
        mentioned, actor, user, friend = (
            member[network.user_rows(ids)]
            for ids in (network.mentions["user"], network.actions["user"], *network.follows.select("user", "friend"))
        )
        follower = np.concatenate([source, mentioning, actor, user])
        leader = np.concatenate([target, mentioned, acted_on, friend])
        time = np.concatenate(
            [written[source], written[mentioning], moments(network.actions["time"]), np.full(len(user), ALWAYS)]
        )
        order, (document, author) = np.argsort(time), network.authorship.tocoo().coords
        return cls(len(written), member, document, member[author], follower[order], leader[order], time[order])

    @classmethod
    def between_documents(cls, network: Network) -> Self:
        """A document is one degree from those that it links to, whatever the dates."""
        rows, (source, target) = np.arange(len(network.documents)), network.link_rows
        return cls(len(rows), len(rows) + rows, rows, len(rows) + rows, source, target, np.full(len(source), ALWAYS))

    def around(self, groups: sp.csr_array, times: np.ndarray, limit: int) -> Iterator[np.ndarray]:
        """For each row of members, every member's degree from them by the ties made up to its time.

        `times` ascend. Whoever is further than `limit` gets `limit + 1`.
        """
        from swaymap.influence.breadth import AT_ONCE, find_degrees  # Numba is slow to import

        member, written, writer, follower, leader = (
            nodes.astype(np.uint32) for nodes in (self.member, self.written, self.writer, self.follower, self.leader)
        )

        def search(first: int) -> np.ndarray:
            batch = slice(first, first + AT_ONCE)
            row, start = groups[batch].tocoo().coords
            reached = np.zeros(self.documents + len(member), np.uint64)
            np.bitwise_or.at(reached, member[start], np.uint64(1) << row.astype(np.uint64))
            made = np.searchsorted(self.time, times[batch], "right")
            return find_degrees(reached, member, (written, writer), (follower, leader), made, limit)

        for degrees in in_order(search, range(0, len(times), AT_ONCE)):
            yield from degrees
