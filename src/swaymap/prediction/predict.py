"""Who will respond to a document, and whom it will draw on."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.influence.fitted import Fitted
from swaymap.network.network import Network
from swaymap.prediction.examples import Progress
from swaymap.prediction.forecaster import NO_ANSWER, Answer, Blend, Rule, forecaster
from swaymap.prediction.history import History
from swaymap.prediction.questions import Questions, pose
from swaymap.prediction.timeline import TASKS, Task, Timeline
from swaymap.readers.names import fold, natural
from swaymap.threads import in_order
from swaymap.wording import counted

_AT_ONCE = 2000
_CELLS_PER_CANDIDATE = 100


def no_progress(label: str, done: int, total: int) -> None:
    pass


def check_task(task: str) -> Task:
    for known in TASKS:
        if task == known:
            return known
    raise SwaymapError(f'The task is "audience" or "sources", not "{task}".')


def predict(
    fitted: Fitted, documents: pl.DataFrame, task: str, method: str, top: int, progress: Progress
) -> pl.DataFrame:
    """`Model.predict`, for documents that are typed as in a Network."""
    if top < 1:
        raise SwaymapError(f"The number of users to list must be at least 1, not {top}.")
    history = History(fitted, Timeline(fitted.network))
    chosen = forecaster(history, check_task(task), method, progress)
    documents = documents.with_columns(_as_ids(fitted.network, documents["authors"]))
    found: list[Answer] = []
    for answers in in_order(partial(chosen.answer, top=top), chosen.prepared(questions(history, documents, top))):
        found += answers
        progress("Predicting", len(found), len(documents))
    return _frame(fitted.network, documents["id"], found, chosen)


def questions(history: History, documents: pl.DataFrame, top: int = 1) -> Iterator[Questions]:
    """The documents in batches, which are smaller when very many users are to be listed."""
    documents, rows = _complete(history.fitted.network, documents)
    width = max(history.width, _CELLS_PER_CANDIDATE * min(top, len(history.known_users)))
    for start in range(0, len(documents), _AT_ONCE):
        part = documents.slice(start, _AT_ONCE)
        asked = pose(history, part, rows[start : start + _AT_ONCE], history.fitted.vocabulary.count(part))
        yield from asked.batches(width)


def _complete(network: Network, documents: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
    """Fill in what the model knows of its own documents, and give their rows; -1 for new ones."""
    rows = network.document_rows(documents["id"])
    held = network.documents.select(pl.col("text", "authors", "time").gather(_nullable(rows)))
    no_text, no_authors = documents["text"].str.strip_chars() == "", documents["authors"].list.len() == 0
    if "tokens" in documents:
        no_text &= documents["tokens"].is_null()
    same_text, same_authors, same_time = (documents[column.name].eq_missing(column) for column in held)
    # Two files may both number their documents from 1, so an id alone does not make a document the model's own.
    reworded = same_authors & same_time & (~no_authors | documents["time"].is_not_null())
    alike = same_text | reworded | (no_text & (no_authors | same_authors))
    known = alike & pl.Series(rows >= 0)
    _remark(documents["id"], clashing=~known & pl.Series(rows >= 0), empty=~known & no_text & no_authors)
    filled = documents.with_columns(
        text=pl.when(known & no_text).then(held["text"]).otherwise("text"),
        authors=pl.when(known & no_authors).then(held["authors"]).otherwise("authors"),
        time=pl.coalesce("time", pl.when(known).then(held["time"])),
    )
    return filled, np.where(known.to_numpy(), rows, -1)


def _as_ids(network: Network, authors: pl.Series) -> pl.Series:
    """An author who is no user's id is matched to the one user with that id or name, by ever looser spellings."""
    named = authors.explode().drop_nulls().unique(maintain_order=True)
    unknown, ids = named.filter(network.user_rows(named) < 0), dict[str, str]()
    for spell in (lambda name: name.str.to_lowercase(), lambda name: fold(natural(name))):
        if len(unknown):
            keys = pl.concat(network.users.select("user", key=spell(pl.col(field))) for field in ("user", "name"))
            asked = unknown.to_frame("author").with_columns(key=spell(pl.col("author")))
            found = asked.join(keys.unique().filter(pl.col("key").is_unique()), "key")
            ids |= dict(found.select("author", "user").iter_rows())
            unknown = unknown.filter(~unknown.is_in(found["author"].implode()))
    if len(unknown):
        warnings.warn(
            f'{counted(len(unknown), "authors match")} no single user of the model, first "{unknown[0]}". '
            "Their past work cannot count.",
            stacklevel=1,
        )
    return authors.list.eval(pl.element().replace(ids))


def _remark(ids: pl.Series, clashing: pl.Series, empty: pl.Series) -> None:
    for flagged, remark in (
        (clashing, "Treated as new, since the model has another document under the same id"),
        (empty, "Predicted from general activity alone, having no text, no author and no id that the model knows"),
    ):
        if flagged.any():
            warnings.warn(
                f'{remark}: {flagged.sum():,} of the documents, first "{ids.filter(flagged)[0]}".', stacklevel=1
            )


def _nullable(rows: np.ndarray) -> pl.Series:
    return pl.Series(rows, dtype=pl.Int64).replace(-1, None)


def _frame(network: Network, ids: pl.Series, found: list[Answer], chosen: Rule | Blend) -> pl.DataFrame:
    users, score, probability, reason, evidence = map(np.concatenate, zip(NO_ANSWER, *found, strict=True))
    document = np.repeat(np.arange(len(found)), [len(answer.users) for answer in found])
    return pl.DataFrame(
        {
            "document": ids.gather(document),
            "rank": np.arange(len(users)) - np.searchsorted(document, document) + 1,
            "user": network.users["user"].gather(users),
            "name": network.users["name"].gather(users),
            "score": score.astype(np.float64),
            "probability": pl.Series(probability.astype(np.float64), nan_to_null=True),
            "reason": pl.Series(chosen.reasons).gather(reason),
            "evidence": network.documents["id"].gather(_nullable(evidence)),
        }
    )
