"""When things happened, and what a forecast made at some moment should have said."""

from typing import Literal, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.arrays import scale_rows
from swaymap.network.network import Network
from swaymap.network.outputs import list_outputs

Task = Literal["audience", "sources"]
TASKS: tuple[Task, ...] = ("audience", "sources")


class Cases(NamedTuple):
    """Documents to ask about, with the right answers. Many have none."""

    documents: np.ndarray
    answers: sp.csr_array  # these documents by users

    @property
    def answered(self) -> np.ndarray:
        return np.diff(self.answers.indptr) > 0


def seconds(times: pl.Series) -> np.ndarray:
    """Seconds since 1970, and NaN for no date."""
    return times.dt.epoch("us").cast(pl.Float64).fill_null(np.nan).to_numpy() / 1e6


def pairs(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sp.csr_array:
    """How often each row is listed with each column."""
    return sp.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def present(matrix: sp.sparray) -> sp.csr_array:
    """One wherever the matrix is positive."""
    return sp.csr_array(matrix > 0, dtype=np.float32)


def weigh_rows(matrix: sp.csr_array, factors: np.ndarray) -> sp.csr_array:
    """Each row times its factor, as float32. Rows whose factor is 0 become empty."""
    weighed = scale_rows(matrix, factors).astype(np.float32, copy=False)
    weighed.eliminate_zeros()
    return weighed


class Timeline:
    """A network's outputs (documents, then actions) on one clock. A response is a link or an action.

    Attributes:
        time: Seconds for each output, or NaN. An undated document dates from its first dated response.
        doers: Outputs by users: who wrote or did each.
        targets: Outputs by documents: what each responds to.
        mentions: Documents by users.
    """

    def __init__(self, network: Network) -> None:
        outputs = list_outputs(network)
        self.network = network
        self.size = size = len(network.documents)
        sources, targets = network.link_rows
        responses = np.concatenate([sources, np.arange(size, len(outputs.document))])
        targets = np.concatenate([targets, outputs.document[size:]])
        self.targets = pairs(responses, targets, (len(outputs.document), size))
        self.doers = present(outputs.users)
        mentions = network.document_rows(network.mentions["document"]), network.user_rows(network.mentions["user"])
        self.mentions = pairs(*mentions, (size, len(network.users)))

        self.time = seconds(outputs.time)
        undated = np.isnan(self.time[targets])
        np.fmin.at(self.time, targets[undated], self.time[responses[undated]])
        # Cuts are placed among whatever does the responding: documents, unless actions are all there is.
        ticks = self.time[size:] if network.links.is_empty() and len(network.actions) else self.time[:size]
        self.ticks = np.sort(ticks[~np.isnan(ticks)])

    def moment(self, share: float) -> float:
        """The time before which about `share` of the dated record lies; infinity for all of it."""
        position = int(len(self.ticks) * share)
        return float(self.ticks[position]) if position < len(self.ticks) else np.inf

    def before(self, cut: float) -> np.ndarray:
        """Which outputs are known to precede `cut`. Undated ones count only when nothing is cut off."""
        seen = self.time < cut if np.isfinite(cut) else np.ones(len(self.time), bool)
        seen[self.size :] &= seen[self.targets[self.size :].indices]
        return seen

    def responses(self, outputs: np.ndarray) -> sp.csr_array:
        """Documents by users: the responses, each counting as much as its output's entry in `outputs`."""
        return sp.csr_array(self.targets.T @ weigh_rows(self.doers, outputs))

    def users_among(self, outputs: np.ndarray) -> np.ndarray:
        """Which users did one of these outputs, or were mentioned in one where mentions are the only ties."""
        appearances = outputs @ self.doers
        if self.network.links.is_empty():
            appearances += outputs[: self.size] @ self.mentions
        return appearances > 0

    def cases(self, task: Task, known: bool, cut: float, end: float = np.inf) -> Cases:
        """What happened from `cut` until `end` to documents that were `known` at the cut, or came after it.

        An answer is someone already seen before the cut, who neither wrote the document nor had responded to it.
        """
        seen, window = self.before(cut), (self.time >= cut) & (self.time < end)
        asked = np.flatnonzero((seen if known else window)[: self.size] & ~self.network.is_retweet)
        authors = self.doers[: self.size]
        if task == "audience":
            answers = self.responses(window)[asked]
        else:
            answers = self.mentions[asked] if self.network.links.is_empty() else self.targets[asked] @ authors
        taken = authors[asked] + self.responses(seen)[asked] if known else authors[asked]
        answers = present(present(answers) - present(taken)).multiply(self.users_among(seen))
        return Cases(asked, present(answers))
