"""Reading inputs into a Network."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.network.build import build_network
from swaymap.network.health import DOUBTFUL_BYLINES, doubtful_bylines
from swaymap.network.network import Network
from swaymap.readers.aliases import apply_aliases, read_aliases
from swaymap.readers.assemble import assemble
from swaymap.readers.columns import Columns
from swaymap.readers.gather import IGNORED, Gatherer, Loader
from swaymap.readers.grids import load_tables
from swaymap.readers.harvest import Harvest, Progress
from swaymap.readers.single import frame_table, is_path, read_table
from swaymap.readers.tables import TableReader
from swaymap.readers.times import DateOrder

__all__ = ["from_frames", "read", "read_documents", "read_table"]


def read(
    *inputs: PathLike | Iterable[PathLike],
    columns: Mapping[str, str] | None = None,
    aliases: Any = None,
    dates: DateOrder | None = None,
    progress: Progress | None = None,
) -> Network:
    """Read exports, tables and folders of them into one Network. Each file is recognised by its content.

    Parameters
    ----------
    inputs
        Files, folders, zip archives or patterns such as "savedrecs*.txt". Files may be compressed.
    columns
        Which of your columns to read as one of ours, as in `{"text": "Body", "links.source": "Citing"}`.
    aliases
        Names or ids that are one person: a dict, a frame or a file with the columns `alias` and `user`, or a
        VOSviewer thesaurus.
    dates
        "day-first" or "month-first", for a column of dates such as 01/02/2024 that leaves this open.

    The result's `notes` count whatever was merged, dropped or resolved.
    """
    return read_paths(inputs, TableReader(Columns(columns), dates), aliases, progress)


def from_frames(
    documents: Any,
    links: Any = None,
    mentions: Any = None,
    actions: Any = None,
    follows: Any = None,
    users: Any = None,
    *,
    columns: Mapping[str, str] | None = None,
    aliases: Any = None,
    dates: DateOrder | None = None,
) -> Network:
    """Make a Network from Polars or pandas frames. They, and the options, are read as by `read`."""
    frames = {
        "documents": documents,
        "links": links,
        "mentions": mentions,
        "actions": actions,
        "follows": follows,
        "users": users,
    }
    return _from_frames(frames, TableReader(Columns(columns), dates), aliases)


def read_documents(
    documents: Any, *, columns: Mapping[str, str] | None = None, aliases: Any = None, dates: DateOrder | None = None
) -> pl.DataFrame:
    """The documents of a file, folder or frame, as a Network holds them, for a model to predict on or to tag.

    A table may have only ids, for documents that the model knows, or no ids, and then its rows are numbered from 1.
    """
    reader = TableReader(Columns(columns), dates, documents_only=True)
    if is_path(documents) or isinstance(documents, list | tuple):
        network = read_paths([documents], reader, aliases, None)
    else:
        network = _from_frames({"documents": documents}, reader, aliases)
    if DOUBTFUL_BYLINES in network.notes:  # the caller gets no notes
        warnings.warn(doubtful_bylines(network), stacklevel=1)
    return network.documents


def read_paths(
    inputs: Iterable[Any], reader: TableReader, aliases: Any, progress: Progress | None, load: Loader = load_tables
) -> Network:
    paths = [path for given in inputs for path in (given if isinstance(given, list | tuple | Iterator) else [given])]
    if not paths:
        raise SwaymapError("Name at least one file or folder to read.")
    if not all(map(is_path, paths)):
        raise SwaymapError("`read` takes paths. For frames, use `swaymap.from_frames`.")
    replacements, harvest = read_aliases(aliases), Harvest(reader.notes, reader.dates, progress)
    Gatherer(reader, harvest, load).add(paths)
    return _network(harvest, reader, replacements, ", ".join(map(str, paths[:3])))


def _from_frames(frames: Mapping[str, Any], reader: TableReader, aliases: Any) -> Network:
    harvest = Harvest(reader.notes)
    for role, frame in frames.items():
        if frame is not None:
            harvest.frames[role].append(reader.typed(frame_table(frame, f"The {role} frame"), role))
    return _network(harvest, reader, read_aliases(aliases), "the frames")


def _network(harvest: Harvest, reader: TableReader, aliases: Mapping[str, str | None], where: str) -> Network:
    reader.columns.check_all_used()
    tables = assemble(harvest)
    if "documents" not in tables or tables["documents"].is_empty():
        counted = "".join(f" {phrase.capitalize()}: {count:,}." for phrase, count in (+harvest.notes).items())
        passed_over = any(phrase.startswith(IGNORED) for phrase in +harvest.notes)
        hint = " If they are in one of those, name its columns, as in --column text=NAME." if passed_over else ""
        raise SwaymapError(f"There are no documents in {where}.{counted}{hint}")
    network = build_network(harvest.notes, **tables)
    if not aliases:
        return network
    notes = Counter(network.notes)
    tables = apply_aliases(network.tables(), aliases, notes)
    return build_network(notes, **tables)
