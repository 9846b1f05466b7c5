"""Predictors that need no model, for `evaluate` to compare with."""

import numpy as np

from swaymap.prediction.history import History, inverse, unit_rows
from swaymap.prediction.timeline import Task
from swaymap.prediction.votes import Scores
from swaymap.prediction.walks import Relation

RECENT = 0.1  # the share of the dated span over which a response loses all but 1/e of its weight


def _responders(history: History, recent: bool) -> Relation:
    """From documents to those who responded to them."""
    time, weights = history.timeline.time, history.seen.astype(np.float32)
    if recent and not np.isnan(history.now):
        span = max(history.now - np.nanmin(time), 1)
        weights *= np.exp(np.nan_to_num(time - history.now, nan=-span / 2).clip(max=0) / (RECENT * span))
    return Relation(history.timeline.responses(weights))


def recent_activity(history: History, task: Task) -> Scores:
    """Who has lately responded most, or drawn the most responses."""
    responses = _responders(history, True).matrix
    counts = responses.sum(axis=0) if task == "audience" else history.written.matrix @ responses.sum(axis=1)
    return lambda questions: np.tile(counts, (len(questions.time), 1))


def pair_count(history: History, task: Task, recent: bool) -> Scores:
    """Each user's part of the responses to, or by, each person at the document."""
    responders = _responders(history, recent)
    first, second = (history.written, responders) if task == "audience" else (responders.reverse(), history.authors)
    per_pair = inverse(first.matrix @ second.matrix.sum(axis=1))
    return lambda questions: questions.present(task).times(per_pair).to(first).everywhere(second)


def similar_text(history: History, task: Task) -> Scores:
    """Who responded to, or wrote, documents with like words: by the cube of the tf-idf cosine."""
    people = _responders(history, False) if task == "audience" else history.authors
    containing = history.containing
    return lambda questions: questions.words.to(containing).power(3).everywhere(people)


def co_action(history: History, task: Task) -> Scores:
    """The cosine between what a user responded to and what the people at the document did."""
    responded = _responders(history, False).reverse().matrix
    unit = Relation(unit_rows(responded))
    back = unit.reverse()
    return lambda questions: questions.present(task).to(unit).everywhere(back)
