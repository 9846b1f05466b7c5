"""A network cut at one moment: what was known before it, and what happened after."""

import warnings
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.influence.periods import When, within
from swaymap.network.build import build_network
from swaymap.network.network import Network
from swaymap.network.outputs import list_outputs
from swaymap.prediction.timeline import Cases, Task, Timeline
from swaymap.wording import counted

TRAINING_SHARE = 0.85
KINDS = {"new": (False,), "known": (True,), "all": (False, True)}


class Split:
    """`past` holds nothing from the cut onward: no document, tie or action, and nobody who first appears then."""

    def __init__(self, network: Network, cut: When | None = None) -> None:
        self.network, self.timeline = network, Timeline(network)
        if not len(self.timeline.ticks):
            raise SwaymapError("Predictions are tested on a split by time, and this data has no dates.")
        self.cut = self.timeline.moment(TRAINING_SHARE) if cut is None else self._first_moment(cut)
        self.moment = datetime(1970, 1, 1) + timedelta(seconds=self.cut)
        seen = self.timeline.before(self.cut)
        if not seen.any():
            raise SwaymapError(f"Nothing is dated before {self.moment}, so there is no past to learn from.")
        if undated := np.isnan(self.timeline.time).sum():
            warnings.warn(f"{counted(undated, 'undated documents or actions are')} left out of the test.", stacklevel=1)
        self.past = _restrict(network, seen)

    def cases(self, task: Task, documents: str | None, limit: int, seed: int) -> Cases:
        """A sample of the documents that have an answer. Answers are numbered as the users of `past`."""
        documents = documents or ("all" if self.network.links.is_empty() else "new")
        if documents not in KINDS:
            raise SwaymapError(f'The documents to test on are "new", "known" or "all", not "{documents}".')
        parts = [
            self.timeline.cases(task, known, self.cut)
            for known in (KINDS[documents] if task == "audience" else [False])
        ]
        rows, answers = np.concatenate([part.documents for part in parts]), sp.vstack([part.answers for part in parts])
        found = Cases(rows, sp.csr_array(answers)[:, self.network.user_rows(self.past.users["user"])])
        drawn = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(found.answered))[:limit])
        return Cases(rows[drawn], found.answers[drawn])

    def _first_moment(self, cut: When) -> float:
        return float(self.timeline.time[within(list_outputs(self.network).time, cut, None)].min())


def _restrict(network: Network, seen: np.ndarray) -> Network:
    documents = network.documents.filter(seen[: len(network.documents)])
    kept = documents["id"].implode()
    links = network.links.filter(pl.col("source").is_in(kept), pl.col("target").is_in(kept))
    mentions = network.mentions.filter(pl.col("document").is_in(kept))
    actions, follows = network.actions.filter(seen[len(network.documents) :]), network.follows
    named = pl.concat([documents["authors"].explode(), mentions["user"], actions["user"], *follows.get_columns()[:2]])
    users = network.users.filter(pl.col("user").is_in(named.implode())).sort("user")  # the old order knew the future
    return build_network(
        None, documents=documents, links=links, mentions=mentions, actions=actions, follows=follows, users=users
    )
