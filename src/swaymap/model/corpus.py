"""A network made ready for sampling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.model.ties import list_ties
from swaymap.network.network import Network
from swaymap.network.outputs import Outputs, list_outputs


@dataclass(eq=False)
class Corpus:
    network: Network
    outputs: Outputs
    original: np.ndarray  # see `Network.originals`
    ties: pl.DataFrame  # see `list_ties`

    @classmethod
    def of(cls, network: Network) -> "Corpus":
        outputs, original = list_outputs(network), network.originals
        return cls(network, outputs, original, list_ties(network, outputs, original))

    def texts(self) -> pl.DataFrame:
        return own_texts(self.network.documents, self.is_original)

    @property
    def is_original(self) -> np.ndarray:
        return self.original == np.arange(len(self.original))

    @cached_property
    def is_act_tie(self) -> np.ndarray:
        return self.outputs.is_act[self.ties["output"].to_numpy()]

    @cached_property
    def writers(self) -> sp.csr_array:
        """Documents by users: whose words each holds. Those of a retweet with no original are the named person's."""
        network = self.network
        kept = sp.csr_array(network.authorship * ~network.is_retweet[:, None])
        named = self.ties.filter(self.is_act_tie & (self.ties["target"] < 0).to_numpy()).unique("output", keep="first")
        ends = named["output"].to_numpy(), named["user"].to_numpy()
        return sp.csr_array(kept + sp.csr_array((np.ones(len(named), np.float32), ends), kept.shape))


def own_texts(documents: pl.DataFrame, is_original: np.ndarray) -> pl.DataFrame:
    """The columns to tokenise, blank where a document only repeats another."""
    texts = documents.select(pl.selectors.by_name("text", "tokens", require_all=False))
    if is_original.all():
        return texts
    return texts.select(pl.when(pl.Series(is_original)).then(pl.all())).with_columns(pl.col("text").fill_null(""))
