"""The model's predictions beside simpler methods', on the user's own data."""

import warnings
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.evaluation.measures import TOP, Judge, reliability, summarise, threshold_curve
from swaymap.evaluation.split import Split
from swaymap.influence.arrays import largest_positive
from swaymap.influence.periods import When
from swaymap.network.network import Network
from swaymap.prediction.baselines import recent_activity
from swaymap.prediction.examples import Progress
from swaymap.prediction.forecaster import METHODS, PAPER_METHODS, Blend, Rule, forecaster
from swaymap.prediction.history import History
from swaymap.prediction.predict import check_task, no_progress, questions
from swaymap.prediction.questions import Questions
from swaymap.prediction.timeline import TASKS, Cases, Task, Timeline
from swaymap.threads import in_order
from swaymap.wording import counted


class Evaluation(NamedTuple):
    """Every frame starts with the `task`.

    Attributes:
        measures: For each `method` and `measure` (map, recall@10, recall@100, auc), its `value` and its
            `difference` from the ranker's, each with a 90% interval, and the number of `documents`.
        probabilities: The paper's Table 3: the `average` and `variance` of each method's score on true cases.
        curves: The paper's Figs. 7 and 8: the share of true cases (`precision`) scored above each `threshold`.
        calibration: For bands of the ranker's score, the mean `predicted` and the share `observed`.
        cut: The first moment that the model did not see.
    """

    measures: pl.DataFrame
    probabilities: pl.DataFrame
    curves: pl.DataFrame
    calibration: pl.DataFrame
    cut: datetime


class Outcome(NamedTuple):
    """How one method did."""

    figures: np.ndarray  # documents by measures
    scores_of_right: np.ndarray
    calibrated: np.ndarray  # the top scores that claim to be probabilities
    came_true: np.ndarray


def evaluate(
    network: Network,
    task: str | None = None,
    *,
    cut: When | None = None,
    documents: str | None = None,
    queries: int = 1000,
    seed: int = 0,
    progress: Progress | None = None,
    **fit_options: Any,
) -> Evaluation:
    """Fit a model to the earlier part of a network, and test every method of prediction on the rest.

    Args:
        network: Dated documents with links, actions or mentions.
        task: "audience" or "sources". By default, each one that the data has answers for.
        cut: The year, month, day or moment at which the test begins. By default, 85% of the way through the record.
        documents: Whose audience to predict: "new" documents, those "known" at the cut, or "all". By default new
            ones, or all where the network has no links.
        queries: The most documents to test on for each task, drawn from those that have an answer.
        seed: For the fit, the draw and the intervals.
        progress: Called with a label, the steps done and their total.
        fit_options: Passed to `swaymap.fit`, such as `topics` or `model`.
    """
    from swaymap.model.fit import fit

    if queries < 1:
        raise SwaymapError(f"The number of documents to test on must be at least 1, not {queries}.")
    split = Split(network, cut)
    tests = {name: split.cases(name, documents, queries, seed) for name in ([check_task(task)] if task else TASKS)}
    tests = {name: cases for name, cases in tests.items() if len(cases.documents)}
    if not tests:
        raise SwaymapError(
            f"There is nothing to predict: from {split.moment} on, no document has "
            f"{task or 'an audience or sources'} among the people seen before. Try an earlier cut."
        )
    history = History(fit(split.past, seed=seed, progress=progress, **fit_options), Timeline(split.past))
    parts = []
    for name, cases in tests.items():
        if len(cases.documents) < 30:
            warnings.warn(
                f"Only {counted(len(cases.documents), 'documents test')} the {name}: too few to rely on.", stacklevel=1
            )
        outcomes = try_methods(split, history, name, cases, METHODS, progress or no_progress)
        parts.append([frame.select(pl.lit(name).alias("task"), pl.all()) for frame in _frames(outcomes, seed)])
    measures, probabilities, curves, calibration = (pl.concat(frames) for frames in zip(*parts, strict=True))
    return Evaluation(measures, probabilities, curves, calibration, split.moment)


def try_methods(
    split: Split,
    history: History,
    task: Task,
    cases: Cases,
    methods: Iterable[str],
    progress: Progress = no_progress,
    without: Collection[str] = (),
) -> dict[str, Outcome]:
    """Put the same questions to each method. Users whom a method scores alike are ordered by recent activity."""
    asked = list(questions(history, split.network.documents[cases.documents]))
    bounds = np.cumsum([0, *(len(batch.time) for batch in asked)])
    answers = [cases.answers[first:stop] for first, stop in pairwise(bounds)]
    judge, outcomes = Judge(recent_activity(history, task)(asked[0])[0]), {}
    for method in methods:
        chosen = forecaster(history, task, method, progress, without)
        rows: list[Outcome] = []
        batches = zip(chosen.prepared(asked), answers, strict=True)
        for found in in_order(partial(_try_batch, chosen, history, task, judge), batches):
            rows += found
            progress(f"Testing {method} on the {task}", len(rows), len(cases.documents))
        outcomes[method] = Outcome(*map(np.concatenate, zip(*rows, strict=True)))
    return outcomes


def _try_batch(
    chosen: Rule | Blend, history: History, task: Task, judge: Judge, batch: tuple[Questions, sp.csr_array]
) -> list[Outcome]:
    questions, right = batch[0], batch[1].astype(bool).toarray()
    eligible = np.tile(history.known_users, (len(right), 1))
    eligible[questions.present(task).cells] = False
    eligible |= right
    outcomes, is_calibrated = [], chosen.is_calibrated(questions)
    for row, scores in enumerate(chosen.scores(questions)):
        hits = np.flatnonzero(right[row])
        claimed = largest_positive(scores, TOP) if is_calibrated[row] else hits[:0]
        figures = np.array([judge.measure(scores, eligible[row], hits)])
        outcomes.append(
            Outcome(figures, scores[hits].astype(float), scores[claimed].astype(float), right[row, claimed])
        )
    return outcomes


def _frames(outcomes: dict[str, Outcome], seed: int) -> list[pl.DataFrame]:
    ranker = outcomes["ranker"]
    probable = ["ranker"] * bool(len(ranker.calibrated)) + list(PAPER_METHODS)
    scores = {method: outcomes[method].scores_of_right for method in probable}
    table = [(method, values.mean(), values.var()) for method, values in scores.items()]
    curves = [threshold_curve(values).select(pl.lit(name).alias("method"), pl.all()) for name, values in scores.items()]
    return [
        summarise({method: outcome.figures for method, outcome in outcomes.items()}, seed),
        pl.DataFrame(table, ["method", "average", "variance"], orient="row"),
        pl.concat(curves),
        reliability(ranker.calibrated, ranker.came_true),
    ]
