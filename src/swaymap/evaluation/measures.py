"""How good a ranking of users is, and how sure a mean of such figures is."""

import numpy as np
import polars as pl

TOP = 100
MEASURES = ("map", "recall@10", "recall@100", "auc")
RESAMPLES = 1000
THRESHOLDS = np.linspace(0, 1, 51)
BANDS = (0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8)


class Judge:
    """Measures rankings in which users with equal scores are ordered by `tie_break`, highest first."""

    def __init__(self, tie_break: np.ndarray) -> None:
        order = np.argsort(-tie_break, kind="stable")
        self._place = np.argsort(order)
        self._equals = np.stack([np.searchsorted(-tie_break[order], -tie_break, side) for side in ("left", "right")])

    def measure(self, scores: np.ndarray, eligible: np.ndarray, right: np.ndarray) -> list[float]:
        """The `MEASURES` for one document, from scores of 0 or more, a mask of users, and the numbers of right ones."""
        # The bits of such floats are in order, so one integer holds both keys. That sorts several times as fast.
        worse = -np.abs(scores, dtype=np.float32).view(np.int32).astype(np.int64) << 32
        keys = np.sort((worse + self._place)[eligible])
        ranks = np.sort(np.searchsorted(keys, worse[right] + self._place[right], "right"))
        listed = ranks[ranks <= TOP]
        precision = (np.arange(1, len(listed) + 1) / listed).sum() / min(TOP, len(ranks))
        # Users whom neither number tells apart share their mean rank, so that a draw counts as half.
        edges = np.searchsorted(keys, worse[right] + self._equals[:, right])
        wrong_ahead = (edges.sum() - len(ranks) ** 2) / 2
        auc = 1 - wrong_ahead / max(len(ranks) * (len(keys) - len(ranks)), 1)
        return [precision, np.count_nonzero(ranks <= 10) / len(ranks), len(listed) / len(ranks), auc]


def summarise(figures: dict[str, np.ndarray], seed: int, measures: tuple[str, ...] = MEASURES) -> pl.DataFrame:
    """From each method's documents by `measures`: means, and paired differences from the first method's.

    Both have 90% intervals, from resampling the documents.
    """
    values = np.stack(list(figures.values()), axis=1)
    count, random = len(values), np.random.default_rng(seed)
    means = np.array([values[random.integers(count, size=count)].mean(axis=0) for _ in range(RESAMPLES)])
    mean = values.mean(axis=0)
    (low, high), (behind, ahead) = (np.quantile(each, [0.05, 0.95], axis=0) for each in (means, means - means[:, :1]))
    columns = {"value": mean, "low": low, "high": high}
    columns |= {"difference": mean - mean[0], "difference_low": behind, "difference_high": ahead}
    labels = {"method": np.repeat(list(figures), len(measures)), "measure": measures * len(figures)}
    frame = pl.DataFrame(labels | {name: column.ravel() for name, column in columns.items()})
    if count < 2:  # one document has no spread to show
        frame = frame.with_columns(pl.col("^.*(low|high)$") * None)
    return frame.with_columns(documents=count)


def threshold_curve(scores_of_right: np.ndarray) -> pl.DataFrame:
    """The paper's "precision" (Figs. 7 and 8): the share of true cases that are scored above each threshold."""
    at_most = np.searchsorted(np.sort(scores_of_right), THRESHOLDS, "right")
    return pl.DataFrame({"threshold": THRESHOLDS, "precision": 1 - at_most / len(scores_of_right)})


def reliability(scores: np.ndarray, right: np.ndarray) -> pl.DataFrame:
    """For bands of predicted probability, how often the prediction came true."""
    return (
        pl.DataFrame({"band": np.searchsorted(BANDS, scores), "predicted": scores, "observed": right.astype(float)})
        .group_by("band")
        .agg(pl.mean("predicted", "observed"), predictions=pl.len())
        .sort("band")
        .drop("band")
    )
