"""The model file."""

from typing import TYPE_CHECKING, Any

from swaymap.archive import SparseInParts, TableInParts, read_archive, write_archive
from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.influence.fitted import Fitted
from swaymap.network.network import SCHEMAS, Network
from swaymap.readers.sizes import group_rows
from swaymap.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from swaymap.readers.stored import Scan

FORMAT_VERSION = 1
_STORED_AS_THEY_ARE = (
    "settings",
    "diagnostics",
    "topic_words",
    "document_words",
    "document_topics",
    "ties",
    "tie_topics",
)


def save(fitted: Fitted, path: PathLike) -> None:
    """Write the model to one file, which holds the network too. If writing fails, an older file stays whole."""
    write_archive(path, "model", FORMAT_VERSION, _members(fitted))


def save_in_parts(fitted: Fitted, path: PathLike, scan: "Scan", document_words: SparseInParts) -> None:
    """Save a model with the documents of `scan` and these word counts in place of its own, a part at a time."""
    rows = group_rows(scan.measures["size"].to_numpy())
    documents = TableInParts(scan.outline.documents.schema, rows, scan.parts())
    members = _members(fitted) | {"network/documents": documents, "document_words": document_words}
    write_archive(path, "model", FORMAT_VERSION, members)


def _members(fitted: Fitted) -> dict[str, Any]:
    return {
        **{name: getattr(fitted, name) for name in _STORED_AS_THEY_ARE},
        "topic_names": sorted(fitted.topic_names.items()),
        "vocabulary/words": fitted.vocabulary.words.to_frame("word"),
        "vocabulary/rules": fitted.vocabulary.rules,
        "network/notes": fitted.network.notes,
        **{f"network/{name}": table for name, table in fitted.network.tables().items()},
        **{f"extras/{name}": table for name, table in sorted(fitted.extras.items())},
    }


def read_fields(path: PathLike) -> dict[str, Any]:
    """The fields of the `Fitted` that a file holds."""
    members = read_archive(path, "model", FORMAT_VERSION)
    try:
        return {
            **{name: members[name] for name in _STORED_AS_THEY_ARE},
            "topic_names": dict(members["topic_names"]),
            "vocabulary": Vocabulary(members["vocabulary/words"]["word"], members["vocabulary/rules"]),
            "network": Network(**{name: members[f"network/{name}"] for name in (*SCHEMAS, "notes")}),
            "extras": {name.removeprefix("extras/"): members[name] for name in members if name.startswith("extras/")},
        }
    except KeyError as missing:
        raise SwaymapError(f"{path} is damaged: it has no {missing}.") from missing
