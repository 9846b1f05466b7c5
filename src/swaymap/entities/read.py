"""The tagger's inputs, and which of their rows to train on or to score."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from swaymap.entities.conll import is_conll, read_conll
from swaymap.entities.spans import VALID_TAG
from swaymap.errors import SwaymapError
from swaymap.network.build import build_network
from swaymap.network.network import Network
from swaymap.readers.read import read, read_documents
from swaymap.readers.single import is_path
from swaymap.readers.sources import Source, find_paths
from swaymap.wording import counted

_TEST = r"test|^eval|^h[oe]ld"
_DEV = r"(?:^|[^a-z])(?:dev|val)"


def read_texts(*inputs: Any, **reading: Any) -> Network:
    """Read a Network, a frame, CoNLL files, plain text with a document on each line, or what `swaymap.read` takes."""
    if not inputs:
        raise SwaymapError("Name at least one input.")
    if not is_path(inputs[0]):
        given = inputs[0]
        return given if isinstance(given, Network) else _documents_alone(given, reading)
    frames, others = [], []
    for path in (path for name in inputs for path in find_paths(name)):
        found = _read_line_files(path)
        frames += found
        others += [] if found else [path]
    network = _read_tables(others, reading) if others else None
    if not frames and network:
        return network
    prefixed = len(frames) > 1 or network is not None
    named = [frame.with_columns(id=(f"{name}:" if prefixed else "") + pl.col("id")) for name, frame in frames]
    tables = network.tables() if network else {}
    documents = pl.concat([*([network.documents] if network else []), *named], how="diagonal_relaxed")
    return build_network(None, **(tables | {"documents": documents}))


def _read_tables(paths: list[Path], reading: dict[str, Any]) -> Network:
    try:
        return read(*paths, **reading)
    except SwaymapError:  # a table to be tagged needs no ids; any other mistake comes up again
        return _documents_alone(paths, reading)


def _documents_alone(source: Any, reading: dict[str, Any]) -> Network:
    documents = read_documents(source, **reading)
    if "tokens" not in documents and (documents["text"] == "").all():
        raise SwaymapError("The documents have no `text` and no `tokens`. Name the column with --column text=NAME.")
    return build_network(documents=documents)


def _read_line_files(path: Path) -> list[tuple[str, pl.DataFrame]]:
    """The CoNLL or plain text at `path`. In a folder of CoNLL files, each file's name is its `split`."""
    if path.is_dir():
        files = [file for file in sorted(path.iterdir()) if file.is_file() and not file.name.startswith(".")]
        if any(Source(file).stem == "documents" for file in files):
            return []
        found = [file for file in files if is_conll(Source(file))]
        return [
            (file.name, _numbered(read_conll(Source(file))).with_columns(split=pl.lit(file.name))) for file in found
        ]
    source = Source(path)
    if is_conll(source):
        return [(str(path), _numbered(read_conll(source)))]
    first_line = source.opening().lstrip("\ufeff").partition("\n")[0]
    if path.suffix.lower() == ".txt" and "\t" not in first_line and not first_line.startswith(("FN ", "TY  -")):
        lines = _numbered(pl.DataFrame({"text": [line.rstrip("\n") for line in source.lines()]}, {"text": pl.String}))
        return [(str(path), lines.filter(pl.col("text").str.strip_chars() != ""))]
    return []


def _numbered(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_row_index("id", 1).cast({"id": pl.String})


def read_labelled(*inputs: Any, **reading: Any) -> Network:
    """`read_texts`, with checked `tags` that are null in unlabelled rows."""
    network = read_texts(*inputs, **reading)
    documents = network.documents
    name = ", ".join(str(given) for given in inputs if is_path(given)) or "The input"
    if "tags" not in documents or "tokens" not in documents:
        if "tokens" in documents and (near := {"ner_tags", "ner", "labels", "bio"} & set(documents.columns)):
            raise SwaymapError(f"{name} has no column 'tags'. If {min(near)!r} holds the BIO tags, rename it.")
        return replace(network, documents=documents.with_columns(tags=pl.lit(None, pl.List(pl.String))))
    tags = pl.col("tags").cast(pl.List(pl.String))
    documents = documents.with_columns(tags=pl.when(tags.list.drop_nulls().list.len() > 0).then(tags))
    sizes = pl.col("tokens").list.len().fill_null(0), pl.col("tags").list.len()
    checked = documents.select("id", "tags", tokens=sizes[0], count=sizes[1]).drop_nulls("tags")
    if len(bad := checked.filter(pl.col("tokens") != pl.col("count"))):
        document, _, tokens, count = bad.row(0)
        raise SwaymapError(
            f"{name}, document {document!r}: it has {counted(tokens, 'tokens')} and {counted(count, 'tags')}."
        )
    each = checked.select("id", "tags").explode("tags")
    if len(bad := each.filter(~pl.col("tags").str.contains(VALID_TAG).fill_null(False))):
        document, tag = bad.row(0)
        raise SwaymapError(f"{name}, document {document!r}: {tag!r} is not a BIO tag such as O, B-PER or I-PER.")
    return replace(network, documents=documents)


def training_rows(documents: pl.DataFrame, split: Sequence[str] | str | None) -> np.ndarray:
    """The labelled rows of the named splits; by default, all but those for development or testing."""
    if split:
        return _named_rows(documents, split)
    labelled = documents["tags"].is_not_null()
    rows = labelled & ~_splits(documents).str.contains(f"{_TEST}|{_DEV}")
    if labelled.any() and not rows.any():
        raise SwaymapError(
            "Every labelled row is in a dev or test split. To train on one all the same, name the split."
        )
    return rows.to_numpy()


def test_rows(documents: pl.DataFrame, split: Sequence[str] | str | None) -> np.ndarray:
    """The labelled rows of the named splits; by default the test rows, else the dev rows, else all."""
    if split:
        return _named_rows(documents, split)
    for pattern in (_TEST, _DEV, ""):
        if (rows := documents["tags"].is_not_null() & _splits(documents).str.contains(pattern)).any():
            return rows.to_numpy()
    raise SwaymapError("There is nothing to score against: no row has `tokens` and `tags`.")


def _splits(documents: pl.DataFrame) -> pl.Series:
    column = next((name for name in documents.columns if name.casefold() == "split"), None)
    values = documents[column] if column else pl.repeat("", len(documents), eager=True)
    return values.cast(pl.String).fill_null("").str.strip_chars().str.to_lowercase()


def _named_rows(documents: pl.DataFrame, split: Sequence[str] | str) -> np.ndarray:
    names = [name.strip().lower() for name in ([split] if isinstance(split, str) else split)]
    splits, labelled = _splits(documents), documents["tags"].is_not_null()
    known = sorted(set(splits.filter(labelled)) - {""})
    if missing := [name for name in names if name not in known]:
        raise SwaymapError(f"No labelled row is in split {missing[0]!r}. The splits are: {', '.join(known) or 'none'}.")
    return (labelled & splits.is_in(names)).to_numpy()
