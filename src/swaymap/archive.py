"""The container of every stored file: a zip of JSON, arrays, sparse matrices and tables, with no pickle."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp
from polars.io.plugins import register_io_source

from swaymap.errors import SwaymapError
from swaymap.files import PathLike, replacing

_MANIFEST = "swaymap.json"
_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


class ArrayInParts(NamedTuple):
    """An array that is fetched while it is written, a run of rows at a time."""

    shape: tuple[int, ...]
    dtype: np.dtype
    parts: Iterable[np.ndarray]


class SparseInParts(NamedTuple):
    """The same for a CSR array of float32."""

    shape: tuple[int, int]
    indptr: np.ndarray
    data: Iterable[np.ndarray]
    indices: Iterable[np.ndarray]


class TableInParts(NamedTuple):
    """The same for a frame."""

    schema: pl.Schema
    group_rows: int
    parts: Iterable[pl.DataFrame]


_FORMS = {
    "npy": (np.ndarray, ArrayInParts),
    "csr": (sp.csr_array, SparseInParts),
    "parquet": (pl.DataFrame, TableInParts),
    "bin": (bytes,),
}


def write_archive(path: PathLike, kind: str, version: int, members: Mapping[str, Any]) -> None:
    """Write `members` in one atomic step. The same members always give the same bytes.

    A member is a NumPy array, a CSR array, a Polars frame, any of those in parts, bytes, or a JSON value.
    """
    forms = {name: _form(value) for name, value in members.items()}
    with ThreadPoolExecutor(1) as pool, replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        # Frames are encoded while the members before them are written.
        frames = {
            name: pool.submit(_parquet, value) for name, value in members.items() if isinstance(value, pl.DataFrame)
        }
        _write(archive, _MANIFEST, {"kind": kind, "version": version, "members": forms})
        for name, value in members.items():
            if forms[name] == "csr":
                for part, array in zip(_SPARSE_PARTS, _sparse_parts(value), strict=True):
                    _write(archive, f"{name}/{part}.npy", array)
            else:
                _write(archive, f"{name}.{forms[name]}", frames.pop(name).result() if name in frames else value)


def read_archive(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """The members of a file of this `kind` whose format is no newer than `version`."""
    return dict(read_members(path, kind, version))


def read_members(path: PathLike, kind: str, version: int) -> Iterator[tuple[str, Any]]:
    """The same, one at a time."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise SwaymapError(f"Cannot read the {kind} {path}: {error.strerror}.") from error
    with file:
        # The manifest comes first, so even a file that was cut short shows its name after the 30-byte zip header.
        is_ours = _MANIFEST.encode() in file.read(30 + len(_MANIFEST))
        try:
            with zipfile.ZipFile(file) as archive:
                manifest = _read(archive, _MANIFEST)
                _check_manifest(manifest, path, kind, version)
                for name, form in manifest["members"].items():
                    yield name, _read_member(archive, name, form)
        except (SwaymapError, MemoryError):
            raise
        except Exception as error:  # zipfile, NumPy and Polars have many ways to reject bad bytes
            problem = "is damaged or incomplete" if is_ours else f"is not a swaymap {kind}"
            raise SwaymapError(f"{path} {problem}.") from error


def _check_manifest(manifest: dict[str, Any], path: PathLike, kind: str, version: int) -> None:
    if manifest["kind"] != kind:
        raise SwaymapError(f"{path} is a swaymap {manifest['kind']}, not a {kind}.")
    if manifest["version"] > version:
        raise SwaymapError(
            f"{path} was written by a newer swaymap (format {manifest['version']}; this one reads up to {version}). "
            "Upgrade swaymap to open it."
        )


def _form(value: Any) -> str:
    return next((form for form, classes in _FORMS.items() if isinstance(value, classes)), "json")


def _sparse_parts(matrix: sp.csr_array | SparseInParts) -> Iterator[np.ndarray | ArrayInParts]:
    entries, index_type = int(matrix.indptr[-1]), np.min_scalar_type(matrix.shape[1])
    if isinstance(matrix, SparseInParts):
        yield ArrayInParts((entries,), np.dtype(np.float32), matrix.data)
        yield ArrayInParts((entries,), index_type, matrix.indices)
    else:
        yield matrix.data
        yield matrix.indices.astype(index_type)
    yield matrix.indptr.astype(np.min_scalar_type(entries))
    yield np.array(matrix.shape, np.int64)


def _write(archive: zipfile.ZipFile, name: str, value: Any) -> None:
    entry = zipfile.ZipInfo(name)  # dated 1980, so that the clock leaves no trace
    entry.external_attr = 0o644 << 16
    with archive.open(entry, "w", force_zip64=True) as file:
        match value:
            case np.ndarray():
                np.save(file, value, allow_pickle=False)
            case ArrayInParts(shape, dtype, parts):
                np.lib.format.write_array_header_1_0(file, {"descr": dtype.str, "fortran_order": False, "shape": shape})
                for part in parts:
                    file.write(part.astype(dtype, copy=False).tobytes())
            case TableInParts():
                _write_table(file, value)
            case bytes():
                file.write(value)
            case _:
                file.write(json.dumps(value, default=lambda number: number.tolist()).encode())


def _parquet(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.rechunk().write_parquet(buffer, compression="lz4", statistics=False, row_group_size=2**17)
    return buffer.getvalue()


def _write_table(file: IO[bytes], table: TableInParts) -> None:
    rows = register_io_source(lambda *_: iter(table.parts), schema=table.schema)
    # Within Polars the main thread would get Ctrl-C twice, and the second would keep the file from being closed.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(
            rows.sink_parquet, file, compression="lz4", statistics=False, row_group_size=table.group_rows
        ).result()


def _read_member(archive: zipfile.ZipFile, name: str, form: str) -> Any:
    if form != "csr":
        return _read(archive, f"{name}.{form}")
    data, indices, indptr, shape = (_read(archive, f"{name}/{part}.npy") for part in _SPARSE_PARTS)
    index_type = np.int32 if max(len(data), *shape) < 2**31 else np.int64
    matrix = sp.csr_array((data, indices.astype(index_type), indptr.astype(index_type)), shape=tuple(shape))
    matrix.check_format()  # SciPy's compiled loops trust the indices
    return matrix


def _read(archive: zipfile.ZipFile, name: str) -> Any:
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise zipfile.BadZipFile(f"{name} is compressed, and could unpack to any size")
    with archive.open(name) as file:  # reading to the end verifies the CRC-32
        match name.rpartition(".")[2]:
            case "npy":
                array = np.lib.format.read_array(file, allow_pickle=False)
                if file.read(1):
                    raise zipfile.BadZipFile(f"{name} is longer than its header says")
                return array
            case "parquet":
                return pl.read_parquet(file.read())
            case "json":
                return json.load(file)
            case _:
                return file.read()
