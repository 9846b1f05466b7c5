"""Results to standard output, and notes and progress to standard error."""

from __future__ import annotations

import json as jsonlib
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any, TextIO

from rich.cells import cell_len, chop_cells

if TYPE_CHECKING:
    import polars as pl

# Characters that move the cursor, start an escape sequence or reverse the direction of what follows.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_GAP = "  "
_NARROWEST_TEXT = 26  # most names fit, and so stay on one line
_LONGEST_CELL = 300
_SECONDS_BETWEEN_LINES = 10
_DECIMALS = ((1000, 0), (100, 1), (1, 2), (0.01, 3), (1e-4, 4), (1e-5, 5), (1e-30, 6))


def say(text: str = "", indent: int = 0) -> None:
    """Print part of a result. Indented text is wrapped to the terminal."""
    if indent:
        lines = _wrap(text, max(shutil.get_terminal_size().columns - indent, _NARROWEST_TEXT))
        text = "\n".join(" " * indent + line for line in lines)
    _write(sys.stdout, text)


def note(text: str) -> None:
    """Print a remark that is no part of the result."""
    sys.stdout.flush()
    _write(sys.stderr, text)


def show(frame: pl.DataFrame, json: bool = False, title: str | None = None) -> None:
    """Print a table for people, or a JSON list of rows. Columns `low` and `high` are shown as one interval."""
    if json:
        show_json(frame)
        return
    if title:
        say(title)
    say("\n".join(_table_lines(frame)) if len(frame) else "(none)")


def show_json(value: Any) -> None:
    """Print JSON values, among which may be frames; each becomes a list of rows."""
    say(jsonlib.dumps(value, default=_json_value))


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Give a callback `(label, done, total)`: a bar on a terminal, an occasional line in a log."""
    if not sys.stderr.isatty():
        yield _ProgressLog()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        current = None

        def advance(label: str, done: int, total: int) -> None:
            nonlocal current
            if label != current:
                current = label
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(_harmless(label), total=total or None)
            bar.update(bar.task_ids[0], completed=done, total=total or None)

        yield advance


class _ProgressLog:
    label: str | None = None

    def __call__(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if label != self.label:
            self.label, self.started, self.printed, self.first = label, now, now, done
            note(f"{label}...")
        elif now - self.printed >= _SECONDS_BETWEEN_LINES and self.first < done < total:
            self.printed = now
            left = (now - self.started) * (total - done) / (done - self.first)
            note(f"{label}: {done:,} of {total:,}, about {left // 60:.0f}:{int(left % 60):02} left")


def _harmless(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    print(_harmless(text).encode(encoding, "replace").decode(encoding), file=stream)


def _json_value(value: Any) -> Any:
    if hasattr(value, "write_json"):
        return jsonlib.loads(value.write_json())
    return value.tolist() if hasattr(value, "tolist") else str(value)


def as_text(value: Any) -> str:
    """A value as a table shows it, on one line."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return _decimal(value)
        case datetime():
            return value.isoformat(" ", "minutes").removesuffix(" 00:00")
        case list():
            value = ", ".join(map(as_text, value))
    text = _harmless(" ".join(str(value).split()))
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 3] + "..."


def column_text(column: pl.Series) -> list[str]:
    """The values of a column as a table shows them. Dates that all fall on 1 January are years."""
    cells = [as_text(value) for value in column.to_list()]
    years = column.dtype.is_temporal() and all(cell.endswith("-01-01") for cell in cells if cell)
    return [cell.removesuffix("-01-01") for cell in cells] if years else cells


def _decimal(value: float) -> str:
    """About three digits, and never an exponent, whose minus would be lost in an interval."""
    size = abs(value)
    return f"{value:z.{next((decimals for least, decimals in _DECIMALS if size >= least), 0)}f}"


def _columns(frame: pl.DataFrame) -> Iterator[tuple[list[str], bool]]:
    """Each column's heading and cells, and whether it holds numbers."""
    for column in frame:
        name, cells = column.name, column_text(column)
        stem, _, end = name.rpartition("_")
        low, high = (f"{stem}_{bound}".lstrip("_") for bound in ("low", "high"))
        if end not in ("low", "high") or low not in frame or high not in frame:
            yield [as_text(name), *cells], column.dtype.is_numeric()
        elif end == "low":
            dash = " to " if (column < 0).any() else "-"
            spans = [a and f"{a}{dash}{as_text(b)}" for a, b in zip(cells, frame[high].to_list(), strict=True)]
            yield [f"{stem} 90%" if stem else "90% interval", *spans], True


def _table_lines(frame: pl.DataFrame) -> Iterator[str]:
    columns, numeric = zip(*_columns(frame), strict=True)
    widths = _fitting_widths([max(map(cell_len, cells)) for cells in columns], numeric)
    for number, row in enumerate(zip(*columns, strict=True)):
        wrapped = [_wrap(cell, width) for cell, width in zip(row, widths, strict=True)]
        for line in range(max(map(len, wrapped))):
            parts = (lines[line] if line < len(lines) else "" for lines in wrapped)
            yield _GAP.join(map(_pad, parts, widths, numeric)).rstrip()
        if number == 0:
            yield _GAP.join(
                ("-" if heading else " ") * width for heading, width in zip(row, widths, strict=True)
            ).rstrip()


def _fitting_widths(widths: list[int], numeric: tuple[bool, ...]) -> list[int]:
    """Narrow the widest text columns until the table fits. Numbers are never cut."""
    room = shutil.get_terminal_size().columns - len(_GAP) * (len(widths) - 1)
    for limit in range(max(*widths, _NARROWEST_TEXT), _NARROWEST_TEXT - 1, -1):
        narrowed = [width if fixed else min(width, limit) for width, fixed in zip(widths, numeric, strict=True)]
        if sum(narrowed) <= room:
            break
    return narrowed


def _wrap(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    return [part for line in textwrap.wrap(text, width) for part in chop_cells(line, width)]


def _pad(text: str, width: int, right: bool) -> str:
    space = " " * (width - cell_len(text))
    return space + text if right else text + space
