"""`predict`."""

import os
import stat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from swaymap.cli.data import DEFAULT_READING, Reading
from swaymap.cli.printing import note, progress, show
from swaymap.errors import SwaymapError
from swaymap.wording import counted

if TYPE_CHECKING:
    from swaymap.model.model import Model

SHOWN = 10


def predict(
    model: Path,
    documents: Path,
    *,
    task: Literal["audience", "sources"] = "audience",
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    method: str = "ranker",
    top: int | None = None,
    json: bool = False,
    reading: Reading = DEFAULT_READING,
) -> None:
    """List who will respond to each document, or whom it will draw on, and why.

    The first use trains a ranker on the model's own past, and stores it in the model file.

    Parameters
    ----------
    model
        A model file.
    documents
        A table with id, text, authors and perhaps time. An id is enough for a document that the model has.
    task
        audience: who will cite, answer, share or vote on it. sources: whom it will cite or answer.
    output
        Write the table here, in the format that the extension names.
    method
        ranker or blend; the paper's influence, influence-2, influence-3, friend-vote or similarity-vote; or the
        baselines recent-activity, past-count, recent-count, similar-text and co-action.
    top
        Users for each document: by default 100, or 10 in a printed table.
    json
        Print JSON.
    """
    from swaymap.files import refuse_overwriting
    from swaymap.model.model import load
    from swaymap.readers.read import read_documents
    from swaymap.report.tables import check_table_path, write_table

    if output:
        check_table_path(output)
        refuse_overwriting(output, documents, model)
    stamp, fitted = _stamp(model), load(model)
    asked, stored = read_documents(documents, **reading.options()), set(fitted.extras)
    top = top if top is not None else 100 if output or json else SHOWN
    with progress() as report:
        frame = fitted.predict(asked, task, method=method, top=top, progress=report)
    if set(fitted.extras) != stored:
        _keep_ranker(fitted, model, stamp)
    if output:
        write_table(frame, output)
        note(f"Wrote {counted(len(frame), 'predictions')} for {counted(len(asked), 'documents')} to {output}.")
    if json:
        show(frame, json=True)
    elif not output:
        show(frame.drop("user", *(name for name in ("probability", "evidence") if not frame[name].count())))


def _stamp(path: Path) -> tuple[int, int, int, int] | None:
    """What changes when a file does."""
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode


def _keep_ranker(fitted: "Model", path: Path, stamp: tuple[int, int, int, int] | None) -> None:
    """Save the model with its new ranker, unless that would overrule its owner or undo a newer save."""
    try:
        if stamp is None or stamp != _stamp(path):
            raise SwaymapError(f"{path} changed meanwhile.")
        if not stamp[-1] & stat.S_IWUSR or not os.access(path, os.W_OK):
            raise SwaymapError(f"{path} is read-only.")
        fitted.save(path)
        note(f"Stored the trained ranker in {path}, so later predictions start at once.")
    except SwaymapError as error:
        note(f"The trained ranker was not stored, and will be trained again next time. {error}")
