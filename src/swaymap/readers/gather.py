"""Going through files and folders, and deciding what each one is."""

import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path, PurePosixPath

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.network.network import SCHEMAS
from swaymap.readers.columns import role_by_name
from swaymap.readers.exports import HEADER_KEYS, add_export, add_exported_table
from swaymap.readers.grids import is_parquet, load_tables
from swaymap.readers.harvest import Harvest
from swaymap.readers.headers import UnrecognisedError
from swaymap.readers.sources import Source, contents, find_paths, is_workbook
from swaymap.readers.table import Table
from swaymap.readers.tables import TableReader

_TABLE_FILE = re.compile(r"(?i)\.(parquet|pq|[ct]sv|tab|txt|jsonl?|ndjson|xls[xmb]?|ods)(\.(gz|bz2|xz|zst))?$")
IGNORED = "other files and sheets, not read"

Loader = Callable[[Source, Collection[str]], list[Table]]


class Gatherer:
    """Adds inputs to a harvest."""

    def __init__(self, reader: TableReader, harvest: Harvest, load: Loader = load_tables) -> None:
        self.reader, self.harvest, self.load = reader, harvest, load
        self.known = reader.columns.keys | HEADER_KEYS
        self.seen: set[tuple[Path, str | None]] = set()
        self.named: set[str] = set()
        self.unnamed_ties: list[tuple[Table, str]] = []

    def add(self, inputs: Iterable[PathLike]) -> None:
        for path in [path for name in inputs for path in find_paths(name)]:
            if (files := contents(path)) is None:
                self._add_file(Source(path))
            else:
                self._add_folder(path, files)
        # Labels and results have a source and a target too. Beside a table that is called links, they are not links.
        for table, role in self.unnamed_ties:
            if role in self.named:
                self.harvest.notes[f"{IGNORED}: {Path(table.name).name}"] += 1
            else:
                self.add_table(table, role)

    def add_table(self, table: Table, role: str) -> None:
        self.harvest.frames[role].append(self.reader.typed(table, role))

    def _add_folder(self, folder: Path, files: dict[PurePosixPath, Source]) -> None:
        tables = tables_folder(folder, files)
        for role, source in tables:
            self._add_file(source, role)
        if tables:
            self.harvest.notes[IGNORED] += len(files) - len(tables)
            return
        skipped = []
        for place, source in files.items():
            try:
                self._add_file(source, in_folder=True)
            except UnrecognisedError:
                skipped.append(place.name)
        if len(skipped) == len(files):
            raise SwaymapError(f"{folder} holds no documents table and no export that swaymap knows.")
        if skipped:
            self.harvest.notes[f"{IGNORED}: {', '.join(skipped[:5])}{'...' if skipped[5:] else ''}"] += len(skipped)

    def _add_file(self, source: Source, role: str | None = None, in_folder: bool = False) -> None:
        """`role` is the table that the file must be. A file `in_folder` is there by chance, and may be anything."""
        if (identity := (source.path.resolve(), source.member)) in self.seen:
            return
        self.seen.add(identity)
        source.check_start()
        if role not in (None, "documents"):
            if not source.head(64).strip():  # JSON Lines with no rows has no header either
                self.harvest.notes[f"empty files: {role}"] += 1
                return
        elif not (is_parquet(source) or is_workbook(source)) and add_export(source, self.harvest):
            return
        tables = self.load(source, self.known)
        if len(tables) == 1:
            read = [self._add_sheet(tables[0], role or role_by_name(source.stem), bool(role), in_folder)]
        else:
            named = [role_by_name(table.stem) or role or role_by_name(source.stem) for table in tables]
            read = [self._add_sheet(table, name, False, True) for table, name in zip(tables, named, strict=True)]
        if not any(read):
            raise UnrecognisedError(f"No sheet of {source} has the columns of a table. Name them with --column.")
        self.harvest.notes[IGNORED] += read.count(False)

    def _add_sheet(self, table: Table, named: str | None, certain: bool, by_chance: bool) -> bool:
        if named in (None, "documents") and add_exported_table(table, self.harvest):
            return True
        role = named if certain or table.stem == named else self._likely_role(table, named, by_chance)
        if role is None:
            return False
        if role in (named, "documents"):
            self.named.add(role)
            self.add_table(table, role)
        else:
            self.unnamed_ties.append((table, role))
        return True

    def _likely_role(self, table: Table, named: str | None, by_chance: bool) -> str | None:
        """A name such as posts_by_users says less than the columns do."""
        columns = self.reader.columns
        role = columns.role_by_columns(table)
        if role != "documents" and named and columns.suffice(table, named):
            return named
        if not by_chance:
            return role or named or "documents"  # what it lacks to be that is the most useful message
        is_answer_key = role != "documents" and table.find("label")
        return role if role and columns.suffice(table, role) and not is_answer_key else None


def tables_folder(folder: Path, files: dict[PurePosixPath, Source]) -> list[tuple[str, Source]]:
    """The files that are named for a table, if one is `documents`. A table may also be a folder of parts."""
    entries: dict[str, dict[str, list[Source]]] = {name: {} for name in SCHEMAS}
    for place, source in files.items():
        entry = place.parts[0]
        if (role := _TABLE_FILE.sub("", entry).casefold()) in SCHEMAS and _TABLE_FILE.search(place.name):
            entries[role].setdefault(entry, []).append(source)
    if not entries["documents"]:
        is_wrapper = len({place.parts[0] for place in files}) == 1 and all(len(place.parts) > 1 for place in files)
        inner = {PurePosixPath(*place.parts[1:]): source for place, source in files.items()}
        return tables_folder(folder, inner) if is_wrapper else []
    for first, second, *_ in (found for found in entries.values() if len(found) > 1):
        raise SwaymapError(f"{folder} has both {first} and {second}. Keep one, or name the files to read.")
    return [(role, source) for role, found in entries.items() for parts in found.values() for source in parts]
