"""Going through files and folders, and deciding what each one is."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.network.network import SCHEMAS
from swaymap.readers.columns import REQUIRED, role_by_name
from swaymap.readers.exports import HEADER_KEYS, add_export, add_exported_table
from swaymap.readers.grids import is_parquet, load_tables
from swaymap.readers.harvest import Harvest
from swaymap.readers.headers import UnrecognisedError
from swaymap.readers.sources import Source, contents, find_paths, is_workbook
from swaymap.readers.table import Table
from swaymap.readers.tables import TableReader

_TABLE_SUFFIXES = {
    "parquet",
    "pq",
    "csv",
    "tsv",
    "tab",
    "txt",
    "jsonl",
    "ndjson",
    "json",
    "xlsx",
    "xlsm",
    "xlsb",
    "xls",
    "ods",
}
_PACKED_SUFFIXES = {"gz", "bz2", "xz", "zst"}
_IGNORED = "other files and sheets, not read"


class Gatherer:
    """Adds inputs to a harvest."""

    def __init__(self, reader: TableReader, harvest: Harvest) -> None:
        self.reader, self.harvest = reader, harvest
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
                self.harvest.notes[f"{_IGNORED}: {Path(table.name).name}"] += 1
            else:
                self.add_table(table, role)

    def add_table(self, table: Table, role: str) -> None:
        self.harvest.frames[role].append(self.reader.typed(table, role))

    def _add_folder(self, folder: Path, files: dict[PurePosixPath, Source]) -> None:
        tables = _tables_folder(folder, files)
        for role, source in tables:
            self._add_file(source, role)
        if tables:
            self.harvest.notes[_IGNORED] += len(files) - len(tables)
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
            self.harvest.notes[f"{_IGNORED}: {', '.join(skipped[:5])}{'...' if skipped[5:] else ''}"] += len(skipped)

    def _add_file(self, source: Source, role: str | None = None, in_folder: bool = False) -> None:
        if (identity := (source.path.resolve(), source.member)) in self.seen:
            return
        self.seen.add(identity)
        source.check_start()
        may_be_export = role in (None, "documents")
        if may_be_export and not (is_parquet(source) or is_workbook(source)) and add_export(source, self.harvest):
            return
        tables = load_tables(source, self.known)
        read = [
            self._add_sheet(table, role or role_by_name(source.stem), len(tables) > 1, in_folder) for table in tables
        ]
        if not any(read):
            table = max(tables, key=lambda table: len(self.known & table.keys.keys()))
            role = role or role_by_name(table.stem) or "documents"
            missing = next((c for c in REQUIRED[role] if c not in self.reader.columns.match(table, role)), "text")
            hint = f"Name the one to use with --column {missing}=NAME. It is also no export that swaymap knows."
            raise UnrecognisedError(str(table.lacks(missing, hint)))
        self.harvest.notes[_IGNORED] += read.count(False)

    def _add_sheet(self, table: Table, file_role: str | None, one_of_several: bool, in_folder: bool) -> bool:
        named = (role_by_name(table.stem) if one_of_several else None) or file_role
        if named in (None, "documents") and add_exported_table(table, self.harvest):
            return True
        columns = self.reader.columns
        by_columns = columns.role_by_columns(table)
        if self.reader.documents_only and not (named or by_columns or in_folder or one_of_several):
            by_columns = "documents"
        if named and {*REQUIRED[named]} <= {*columns.match(table, named)}:
            # A name such as posts_by_users says less than the columns do.
            if table.stem == named or by_columns != "documents" or named == "documents":
                self.named.add(named)
                self.add_table(table, named)
                return True
        elif named and named != by_columns and (table.stem == named or not (by_columns or in_folder or one_of_several)):
            self.add_table(table, named)  # refuses it, naming the column that it lacks
        if by_columns == "documents" and not (in_folder and "id" not in columns.match(table, by_columns)):
            self.add_table(table, by_columns)
        elif by_columns not in (None, "documents") and not (
            in_folder and "label" in table.keys
        ):  # an answer key, found by chance
            self.unnamed_ties.append((table, str(by_columns)))
        else:
            return False
        return True


def _tables_folder(folder: Path, files: dict[PurePosixPath, Source]) -> list[tuple[str, Source]]:
    """The files that are named for a table, if one is `documents`. A table may also be a folder of parts."""
    roots = {place.parts[0] for place in files}
    if len(roots) == 1 and all(len(place.parts) > 1 for place in files) and not _role(*roots):
        return _tables_folder(folder, {PurePosixPath(*place.parts[1:]): source for place, source in files.items()})
    found = [(role, place, source) for place, source in files.items() if (role := _role(place.parts[0], place.name))]
    if not any(role == "documents" for role, _, _ in found):
        return []
    for name in SCHEMAS:
        if len(entries := sorted({place.parts[0] for role, place, _ in found if role == name})) > 1:
            raise SwaymapError(f"{folder} has both {entries[0]} and {entries[1]}. Keep one, or name the files to read.")
    return [(role, source) for role, _, source in found]


def _role(entry: str, file: str | None = None) -> str | None:
    """The table that an entry of a folder is named for, if the `file` (the entry, or one in it) can hold a table."""
    stem, *suffixes = entry.casefold().split(".")
    if file is not None and file != entry:
        suffixes = file.casefold().split(".")[1:][-2:]
        suffixes = suffixes if suffixes and suffixes[-1] in _PACKED_SUFFIXES else suffixes[-1:]
    is_table = {*suffixes} <= _TABLE_SUFFIXES | _PACKED_SUFFIXES and (suffixes or file is None)
    return stem if stem in SCHEMAS and is_table else None
