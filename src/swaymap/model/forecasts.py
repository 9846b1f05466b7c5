"""Predictions of who acts next."""

from collections.abc import Callable
from typing import Any

import polars as pl

from swaymap.influence.fitted import Fitted


class Forecasts(Fitted):
    def predict(
        self,
        documents: Any,
        task: str = "audience",
        *,
        method: str = "ranker",
        top: int = 100,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> pl.DataFrame:
        """The likeliest users for each document. No document's answer depends on the others.

        The first call trains the ranker on the model's own past and keeps it in the model, so `save` stores it.

        Args:
            documents: A file or frame with `id`, `text`, `authors` and perhaps `time`. An id is enough for a
                document that the model has, and a list of such ids will do.
            task: "audience", who will cite, answer, share or vote on it, besides those who already have;
                or "sources", whom it will cite or answer. Its own authors are never listed.
            method: "ranker"; "blend", the ranker's signals with fixed weights; the paper's "influence",
                "influence-2", "influence-3", "friend-vote" or "similarity-vote"; or a baseline: "recent-activity",
                "past-count", "recent-count", "similar-text" or "co-action".
            top: The most users to list for a document.
            progress: Called with a label, the steps done and their total.

        Returns:
            `document`, `rank`, `user`, `name`, `score`, `probability`, `reason` and `evidence` (the id of a document
            behind the reason). The ranker's `probability` is the chance of this user, and its `score` is the same
            chance given that the document gets, or has, anyone whom the model knows. Other methods have no
            `probability`.
        """
        from swaymap.prediction.predict import no_progress, predict
        from swaymap.readers.read import read_documents

        if isinstance(documents, list | tuple | pl.Series):
            documents = pl.DataFrame({"id": documents})
        return predict(self, read_documents(documents), task, method, top, progress or no_progress)
