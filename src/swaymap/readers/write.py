"""A Network as a folder of Parquet tables, which `read` gives back whole."""

from contextlib import ExitStack
from pathlib import Path

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.files import PathLike, replacing
from swaymap.network.network import SCHEMAS, Network
from swaymap.readers.sizes import group_rows, text_sizes

FORMAT_KEY, FORMAT_VERSION = "swaymap.tables", "1"


def write_tables(network: Network, folder: PathLike) -> Path:
    """Write all six tables, the empty ones too, so that none is left over from an earlier network."""
    folder = Path(folder)
    check_folder(folder)
    with ExitStack() as replacements:  # none takes its place until all are written
        for name, table in network.tables().items():
            scratch = replacements.enter_context(replacing(folder / f"{name}.parquet"))
            rows = group_rows(text_sizes(table)) if name == "documents" else 50_000
            with scratch.open("wb") as file:
                table.write_parquet(file, row_group_size=rows, metadata={FORMAT_KEY: FORMAT_VERSION})
    return folder


def check_folder(folder: Path) -> None:
    """Refuse, before any long work, a folder where writing would replace or hide the user's own tables."""
    if folder.exists() and not folder.is_dir():
        raise SwaymapError(f"Cannot write tables into {folder}: it is a file, not a folder.")
    for path in sorted(folder.glob("*.*")):
        if path.name.split(".")[0].casefold() in SCHEMAS and path.suffix.casefold() != ".xml" and not _is_ours(path):
            raise SwaymapError(
                f"{folder} already holds {path.name}, which swaymap did not write. Choose another folder."
            )


def _is_ours(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return FORMAT_KEY in pl.read_parquet_metadata(file)
    except (pl.exceptions.PolarsError, OSError):
        return False
