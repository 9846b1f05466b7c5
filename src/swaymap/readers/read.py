"""Reading inputs into a Network."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from swaymap.files import PathLike
from swaymap.network.build import build_network
from swaymap.network.network import SCHEMAS, Network
from swaymap.readers.columns import Columns, role_by_name
from swaymap.readers.grids import load_tables, stack
from swaymap.readers.single import as_documents, frame_table, is_path, numbered, read_table
from swaymap.readers.sources import Source, contents, find_paths
from swaymap.readers.tables import TableReader
from swaymap.readers.times import DateOrder

__all__ = ["from_frames", "read", "read_documents", "read_table"]


def read(
    *inputs: PathLike,
    columns: Mapping[str, str] | None = None,
    aliases: Any = None,
    dates: DateOrder | None = None,
    progress: Any = None,
) -> Network:
    reader, frames = TableReader(Columns(columns), dates), {}  # type: ignore[var-annotated]
    for path in (path for name in inputs for path in find_paths(name)):
        inside = contents(path)
        for source in [Source(path)] if inside is None else [s for s in inside.values() if s.stem in SCHEMAS]:
            for table in load_tables(source, reader.columns.keys):
                role = role_by_name(table.stem) or "documents"
                frames.setdefault(role, []).append(reader.typed(table, role))
    return build_network(reader.notes, **{role: stack(parts) for role, parts in frames.items()})


def from_frames(documents: Any, **tables: Any) -> Network:
    reader = TableReader(Columns())
    given = {"documents": documents, **tables}
    typed = {role: reader.typed(frame_table(frame, role), role) for role, frame in given.items() if frame is not None}
    return build_network(reader.notes, **typed)


def read_documents(
    documents: Any, columns: Mapping[str, str] | None = None, dates: DateOrder | None = None
) -> pl.DataFrame:
    reader = TableReader(Columns(columns), dates, text_optional=True)
    if not is_path(documents):
        return as_documents(reader.typed(numbered(frame_table(documents, "documents"), reader.columns), "documents"))
    if find_paths(documents)[0].is_dir():
        return read(documents, columns=columns, dates=dates).documents
    table = load_tables(Source(find_paths(documents)[0]), reader.columns.keys)[0]
    return as_documents(reader.typed(numbered(table, reader.columns), "documents"))
