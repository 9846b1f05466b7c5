"""What people did: the units that influence is a fraction of."""

from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.network.network import Network


class Outputs(NamedTuple):
    """Every document, in order, followed by every action. Each counts as one, whatever its length."""

    document: np.ndarray  # the row of the document written, or acted on
    is_act: np.ndarray  # true for actions and retweets, which have no words of their own
    time: pl.Series
    users: sp.csr_array  # outputs by users: each person's part


def list_outputs(network: Network) -> Outputs:
    documents, actions = network.documents, network.actions
    rows = np.arange(len(actions) + 1, dtype=np.int32)
    actors = sp.csr_array(
        (np.ones(len(actions), np.float32), network.user_rows(actions["user"]), rows),
        shape=(len(actions), len(network.users)),
    )
    return Outputs(
        document=np.concatenate(
            [np.arange(len(documents), dtype=np.int32), network.document_rows(actions["document"])]
        ),
        is_act=np.concatenate([network.is_retweet, np.ones(len(actions), bool)]),
        time=pl.concat([documents["time"], actions["time"]]),
        users=sp.vstack([network.authorship, actors], "csr"),
    )


def tie_sources(authorship: sp.csr_array, ties: pl.DataFrame) -> sp.csr_array:
    """Ties by users: who gets each tie's credit, its `user` or else the authors of its `target`."""
    people = sp.vstack([authorship, sp.eye_array(authorship.shape[1], dtype=np.float32, format="csr")], "csr")
    user = ties["user"].to_numpy()
    return people[np.where(user >= 0, authorship.shape[0] + user, ties["target"].to_numpy())]
