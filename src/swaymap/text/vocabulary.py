"""The words that a model knows."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl


class Tokens(NamedTuple):
    """Documents as word numbers, in reading order: document d is `words[starts[d]:starts[d + 1]]`."""

    words: np.ndarray  # int32
    starts: np.ndarray  # int64


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words and phrases, commonest first, and the JSON `rules` that found them."""

    words: pl.Series
    rules: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.words)
