"""Why a user is on the list."""

from itertools import pairwise

import numpy as np

from swaymap.prediction.encoder import log_blend
from swaymap.prediction.features import Candidates, Describer
from swaymap.prediction.ranker import Judgement, Ranker


def blend_lifts(describer: Describer, candidates: Candidates, rows: np.ndarray) -> np.ndarray:
    """These candidates by columns: their lead over the last in log blend, split by each column's part in it."""
    table, blend = candidates.table[rows], candidates.blend[rows]
    parts = np.zeros_like(table)
    parts[:, : len(candidates.rates)] = table[:, : len(candidates.rates)] * candidates.rates
    parts[:, describer.prior_column] = describer.prior[candidates.users[rows]]
    lead = log_blend(blend) - log_blend(candidates.blend[-1]) + 0.1
    return parts * (lead / blend)[:, None]


def learned_lifts(ranker: Ranker, candidates: Candidates, judgement: Judgement, rows: np.ndarray) -> np.ndarray:
    """The same for the learned correction: its slope times the lead over the mean candidate, where there is one."""
    inputs = judgement.inputs[rows]
    lead = np.maximum(inputs - judgement.inputs.mean(axis=0), 0)
    lifts = np.zeros((len(rows), candidates.table.shape[1]), np.float32)
    lifts[:, ranker.encoder.columns] = ranker.encoder.by_column(ranker.scorer.slopes(inputs) * lead)
    return lifts


def give_reasons(
    describer: Describer, candidates: Candidates, rows: np.ndarray, lifts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each candidate, the first column of the family that lifted them most, and a document behind it or -1."""
    starts = describer.family_starts
    holds = np.add.reduceat(candidates.table[rows], starts, axis=1) > 0
    totals = np.where(holds, np.add.reduceat(lifts, starts, axis=1), -np.inf)
    reasons = np.where(holds.any(axis=1), starts[totals.argmax(axis=1)], -1)
    history, evidence = describer.history, np.full(len(rows), -1, np.int32)
    from_documents = [history.authors, history.mentioned, *history.responders]
    for start, stop in pairwise(starts):
        wanting = np.flatnonzero(reasons == start)
        for walk in candidates.walks[start:stop]:
            if len(wanting) and walk.last_step and walk.last_step[1] in from_documents:
                evidence[wanting] = walk.origins(candidates.row, candidates.users[rows[wanting]])
                wanting = wanting[evidence[wanting] < 0]
    return reasons, evidence
