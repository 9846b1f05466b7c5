"""90% intervals around strengths, scores and ranks."""

import numpy as np
import polars as pl

_ERRORS_EITHER_SIDE = 1.645
_RANK_DRAWS = 200
_FEWEST_RANK_DRAWS = 40
_MOST_DRAWN_SCORES = 20_000_000


def bounds(value: np.ndarray, error: np.ndarray, ceiling: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
    """The interval of an estimate with this standard error, kept between 0 and `ceiling`."""
    margin = _ERRORS_EITHER_SIDE * error
    return np.maximum(value - margin, 0), np.minimum(value + margin, np.maximum(value, ceiling))


def estimate(
    name: str, value: np.ndarray, error: np.ndarray, prefix: str = "", ceiling: float = np.inf
) -> dict[str, np.ndarray]:
    """The columns of an estimate: its value, `low` and `high`."""
    low, high = bounds(value, error, ceiling)
    return {name: value, f"{prefix}low": low, f"{prefix}high": high}


def evidence() -> pl.Expr:
    """The verdict on a row: influence is called real when its interval leaves out 0."""
    return pl.when(pl.col("low") > 0).then(pl.lit("real")).otherwise(pl.lit("too little evidence")).alias("evidence")


def ranks(score: np.ndarray, error: np.ndarray, shown: np.ndarray) -> dict[str, np.ndarray]:
    """The rank of each `shown` row among all, with its interval over scores redrawn within their errors."""
    rank = _rank_among(score, score[shown])
    uncertain = np.flatnonzero(error > 0)
    draws = int(np.clip(_MOST_DRAWN_SCORES // max(len(score), 1), _FEWEST_RANK_DRAWS, _RANK_DRAWS))
    generator = np.random.default_rng(0)
    redrawn, drawn_ranks = score.copy(), np.empty((draws, len(shown)), np.int32)
    means, errors = score[uncertain], error[uncertain]
    for draw in range(draws):
        redrawn[uncertain] = np.maximum(means + errors * generator.standard_normal(len(uncertain), np.float32), 0)
        drawn_ranks[draw] = _rank_among(redrawn, redrawn[shown])
    drawn_ranks.sort(axis=0)
    tail = draws // 20
    return {
        "rank": rank,
        "rank_low": np.minimum(drawn_ranks[tail], rank),
        "rank_high": np.maximum(drawn_ranks[-1 - tail], rank),
    }


def _rank_among(scores: np.ndarray, values: np.ndarray) -> np.ndarray:
    return 1 + len(scores) - np.searchsorted(np.sort(scores), values, side="right")
