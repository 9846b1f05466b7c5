"""All of a tagger's features, batch by batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from swaymap.entities.hashing import combine, keys_of
from swaymap.entities.lexicon import Lexicon
from swaymap.entities.social import social_features, social_roles
from swaymap.entities.spelling import Features, Spelling, spelling_features
from swaymap.entities.terms import Terms
from swaymap.entities.tokens import number_tokens, tokens_of
from swaymap.entities.topics import Topics
from swaymap.network.network import Network
from swaymap.text.split import batches

_BATCH_BYTES = 600_000


class Batch(NamedTuple):
    documents: pl.DataFrame  # with `tokens`
    spelling: Spelling
    roles: pl.DataFrame
    mixes: np.ndarray  # documents by topics


@dataclass(frozen=True, eq=False)
class Extractor:
    """What features are made from. Each part is None if the tagger does without it.

    `social` is the weight of an author's neighbours in their topics; None also turns off the social features.
    """

    words: pl.DataFrame
    pointers: pl.DataFrame
    regulars: np.ndarray
    topics: Topics | None
    terms: Terms | None
    social: float | None

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.words)

    def batches(self, network: Network, wanted: np.ndarray | None = None) -> Iterator[Batch]:
        """The `wanted` documents, or all of them, each with the context that the whole network gives it."""
        count = len(network.documents)
        rows = np.arange(count) if wanted is None else np.flatnonzero(wanted)
        roles = social_roles(network)
        mixes = self.topics.infer(network, self.social) if self.topics else np.ones((count, 1), np.float32)
        for documents in batches(network.documents[rows], _BATCH_BYTES):
            here, rows = rows[: len(documents)], rows[len(documents) :]
            documents = documents.with_columns(tokens_of(documents))
            yield Batch(documents, Spelling(number_tokens(documents["tokens"])), roles[here], mixes[here])

    def keys(self, batch: Batch) -> Iterator[np.ndarray]:
        """For each template, the key of every token's feature."""
        for name, keys in self._features(batch):
            yield combine(keys_of(pl.Series([name])), keys)

    def _features(self, batch: Batch) -> Features:
        spelling = batch.spelling
        yield from spelling_features(spelling)
        yield from self.lexicon.features(spelling)
        if self.terms:
            yield from self.terms.features(spelling, batch.mixes)
        if self.topics:
            yield from self.topics.features(spelling, batch.mixes)
        if self.social is not None:
            yield from social_features(
                spelling, batch.roles, self.pointers, self.regulars, self.lexicon.names(spelling)
            )
