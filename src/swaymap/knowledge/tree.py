"""A tree of concepts, and the terms that name them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.text.split import flatten
from swaymap.wording import counted

MAX_DEPTH = 100
CONCEPT_SCHEMA = pl.Schema({"path": pl.String(), "label": pl.String(), "broader": pl.List(pl.Int32())})
TERM_SCHEMA = pl.Schema({"concept": pl.Int32(), "term": pl.String()})


@dataclass(frozen=True, eq=False, repr=False)
class Knowledge:
    """A concept tree. Make one with `swaymap.read_knowledge`.

    Attributes:
        concepts: `path`, `label` and the rows of its `broader` concepts, which come before it. The first of
            those is its parent in the path and in the prior; roll-ups follow them all.
        terms: `concept`, a row of `concepts`, and `term`. A term under several concepts has several meanings.
    """

    concepts: pl.DataFrame
    terms: pl.DataFrame

    @cached_property
    def parents(self) -> np.ndarray:
        """Each concept's parent, or -1 at the top."""
        return self.concepts["broader"].list.first().fill_null(-1).to_numpy()

    @cached_property
    def ancestry(self) -> sp.csr_array:
        """Concepts by concepts: 1 where the column is the row itself or lies above it."""
        count = len(self.concepts)
        broader, starts = flatten(self.concepts["broader"])
        step = sp.csr_array((np.ones(len(broader), bool), broader.to_numpy(), starts), shape=(count, count))
        reached = frontier = sp.eye_array(count, dtype=bool, format="csr")
        while frontier.nnz:
            frontier = frontier @ step
            reached = reached + frontier
        return reached.astype(np.float32)

    def __repr__(self) -> str:
        return f"Knowledge({counted(len(self.concepts), 'concepts')}, {counted(len(self.terms), 'terms')})"


class TreeBuilder:
    """Collects concepts, parents first, and their terms."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.concepts: list[tuple[str, str, list[int]]] = []
        self.terms: list[tuple[int, str]] = []
        self._depths: list[int] = []
        self._children: dict[tuple[int, str], int] = {}

    def concept(self, label: str, broader: list[int]) -> int:
        """The concept of this label under the first of `broader`, added if it is new."""
        label = " ".join(label.split())
        key = (broader[0] if broader else -1, label.casefold())
        if key not in self._children:
            self._depths.append(1 + max((self._depths[parent] for parent in broader), default=0))
            if self._depths[-1] > MAX_DEPTH:
                raise SwaymapError(f"{self.source}: {label!r} lies more than {MAX_DEPTH} levels deep.")
            self._children[key] = len(self.concepts)
            self.concepts.append((f"{self.concepts[broader[0]][0]}/{label}" if broader else label, label, broader))
        return self._children[key]

    def add_terms(self, concept: int, terms: list[str]) -> None:
        self.terms += [(concept, " ".join(term.split())) for term in terms if term.strip()]

    def build(self) -> Knowledge:
        if not self.terms:
            raise SwaymapError(f"{self.source} holds no terms.")
        terms = pl.DataFrame(self.terms, TERM_SCHEMA, orient="row").unique(maintain_order=True)
        return Knowledge(pl.DataFrame(self.concepts, CONCEPT_SCHEMA, orient="row"), terms)
