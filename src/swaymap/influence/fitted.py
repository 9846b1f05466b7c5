"""What a fit found: the data that every query reads."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.network.network import Network
from swaymap.network.outputs import Outputs, list_outputs, tie_sources
from swaymap.text.vocabulary import Vocabulary

TIE_SCHEMA = pl.Schema(
    {"output": pl.Int32(), "target": pl.Int32(), "user": pl.Int32(), "strength": pl.Float32(), "error": pl.Float32()}
)


@dataclass(eq=False, repr=False)
class Fitted:
    """Estimates averaged over the chain. Documents and users are numbered by their rows in `network`.

    Attributes:
        topic_words: Topics by words, mean token counts. Topics are numbered from 0, largest first.
        document_words: Documents by words, token counts. A retweet of a known original has none.
        document_topics: Documents by topics, rows summing to 1. A retweet has its original's.
        ties: One row for each possible source of an output, sorted by `output`, a row of `outputs`.
            `target` is the source document and `user` the source person; either may be -1. The credit goes
            to `user` if there is one, else in equal parts to the authors of `target`. `strength` is the
            fraction of the output that came from this source, so an output's strengths sum to at most 1,
            and `error` is its standard error. Ties between a person and themself are included.
        tie_topics: Ties by topics, each row summing to the tie's strength.
        settings: The options of the fit, as JSON values: `model`, `topics`, `sweeps`, `seed` and so on.
        diagnostics: JSON values: `converged`, `sweeps`, `trace` (a list for each traced quantity, `sweep`
            among them) and `learned` (hyperparameters).
        topic_names: Names that the user or a concept tree gave, by topic number.
        extras: Further tables that are stored with the model, by name.
    """

    network: Network
    vocabulary: Vocabulary
    topic_words: np.ndarray
    document_words: sp.csr_array
    document_topics: sp.csr_array
    ties: pl.DataFrame
    tie_topics: sp.csr_array
    settings: dict[str, Any]
    diagnostics: dict[str, Any]
    topic_names: dict[int, str] = field(default_factory=dict)
    extras: dict[str, pl.DataFrame] = field(default_factory=dict)

    @property
    def topic_count(self) -> int:
        return len(self.topic_words)

    @cached_property
    def outputs(self) -> Outputs:
        return list_outputs(self.network)

    @cached_property
    def tie_users(self) -> sp.csr_array:
        """Ties by users: who gets a tie's credit, each row summing to 1, or 0 for an authorless target."""
        return tie_sources(self.network.authorship, self.ties)

    def influenced_share(self) -> float:
        """The part of all that people wrote or did which is credited to a source."""
        has_people = np.diff(self.outputs.users.indptr) > 0
        counted = has_people if has_people.any() else ~has_people
        credited = self.ties["strength"].to_numpy()[counted[self.ties["output"].to_numpy()]]
        return float(credited.sum(dtype=np.float64) / max(counted.sum(), 1))
