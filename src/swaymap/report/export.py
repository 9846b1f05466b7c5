"""Tables and graphs as files."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.files import PathLike, replacing
from swaymap.influence.direct import influence, links
from swaymap.influence.fitted import Fitted
from swaymap.influence.lookup import find_user
from swaymap.influence.ranking import rank
from swaymap.influence.topics import find_topic, topics
from swaymap.report.graphs import GRAPH_WRITERS, influence_graph
from swaymap.report.pseudonyms import pseudonym_key, pseudonym_of, pseudonymised
from swaymap.report.tables import WRITERS, write_table

TABLES: dict[str, Callable[..., pl.DataFrame]] = {
    "links": links,
    "influence": influence,
    "ranking": rank,
    "topics": topics,
    "pseudonyms": pseudonym_key,
}
_NODES_OF = {"graph": "users", "influence": "users", "links": "documents"}


def export(fitted: Fitted, what: str, path: PathLike, *, pseudonyms: bool = False, **options: Any) -> Path:
    """Write a table or a graph, in the format that the extension of `path` names, and return the path.

    Args:
        what: The table "links", "influence", "ranking" or "topics"; "graph"; or "pseudonyms", the key to those.
        path: For a table, .csv, .tsv, .parquet, .xlsx, .jsonl or .json. For a graph, .graphml, .gexf or .json,
            which is VOSviewer's format. "influence" and "links" are written as graphs under a graph's extension.
        pseudonyms: Replace names and ids, and leave out texts, titles, addresses, dates and attributes.
        options: `topic`, and the others of the method `links`, `influence`, `rank`, `topics` or `to_networkx`.
    """
    suffix = Path(path).suffix.lower()
    as_graph = _is_graph(what, suffix, path)
    if pseudonyms and what == "pseudonyms":
        raise SwaymapError("The key to the pseudonyms holds the real names, so it cannot be exported under pseudonyms.")
    make = influence_graph if as_graph else TABLES[what]
    fitted, options = prepare(fitted, make, options, pseudonyms, f"An export of {what}")
    private = ["time"] if pseudonyms else []
    if as_graph:
        graph = influence_graph(fitted, **{"of": _NODES_OF[what], **options})
        with replacing(path) as scratch:
            GRAPH_WRITERS[suffix](graph.nodes.drop(private, strict=False), graph.edges, scratch)
    else:
        write_table(TABLES[what](fitted, **options).drop(private, strict=False), path)
    return Path(path)


def prepare(
    fitted: Fitted, make: Callable[..., object], options: dict[str, Any], pseudonyms: bool, subject: str
) -> tuple[Fitted, dict[str, Any]]:
    """The fit and options to call `make` with. Topics and users are looked up before pseudonyms hide their names."""
    options = {name: value for name, value in options.items() if value is not None}
    _check_options(make, options, subject)
    if "topic" in options:
        options["topic"] = find_topic(fitted, options["topic"])
    if not pseudonyms:
        return fitted, options
    if "by" in options or "concept" in options:
        raise SwaymapError("Attributes and concepts can hold names, so they are not available under pseudonyms.")
    if "user" in options:
        options["user"] = pseudonym_of(fitted, find_user(fitted, options["user"]))
    return pseudonymised(fitted), options


def _check_options(function: Callable[..., object], options: dict[str, Any], subject: str) -> None:
    """Refuse an option that `function` does not take, which would otherwise be a TypeError from deep inside."""
    known = set()
    for name, parameter in inspect.signature(function).parameters.items():
        unpacked = parameter.kind is parameter.VAR_KEYWORD
        known |= set(get_type_hints(parameter.annotation.__args__[0])) if unpacked else {name}
    if unknown := sorted(set(options) - known):
        raise SwaymapError(f"{subject} takes no option {', '.join(unknown)}.")


def _is_graph(what: str, suffix: str, path: PathLike) -> bool:
    if what not in (*TABLES, "graph"):
        raise SwaymapError(f'Cannot export "{what}". Choose {", ".join(TABLES)} or graph.')
    allowed = dict.fromkeys([*(WRITERS if what in TABLES else ()), *(GRAPH_WRITERS if what in _NODES_OF else ())])
    if suffix not in allowed:
        raise SwaymapError(f"Cannot tell a format for {what} from the name {path}. End it in {', '.join(allowed)}.")
    return what == "graph" or suffix not in WRITERS
