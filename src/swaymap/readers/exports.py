"""Recognising an export by its content, and handing it to its reader."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.readers import limits
from swaymap.readers.formats import (
    aminer,
    bluesky,
    dimensions,
    lens,
    mastodon,
    mbox,
    openalex,
    openalex_csv,
    reddit,
    scopus,
    semantic_scholar,
    stack_exchange,
    twitter,
    wos,
)
from swaymap.readers.harvest import Harvest
from swaymap.readers.json_values import is_json, json_values
from swaymap.readers.sources import Source
from swaymap.readers.table import Table, column_key

_AS_TEXT: list[Any] = [wos, aminer, stack_exchange, mbox]
_AS_JSON: list[Any] = [openalex, semantic_scholar, aminer, bluesky, mastodon, twitter, reddit]
_AS_TABLE: list[Any] = [wos, lens, dimensions, openalex_csv, scopus]
_RECORDS_TO_RECOGNISE = 1000

HEADER_KEYS = {column_key(name) for module in _AS_TABLE for name in module.HEADER}


def add_export(source: Source, harvest: Harvest) -> bool:
    """Read the file if it is an export in JSON or other text that is no table."""
    opening = source.opening()
    if is_json(opening):
        module = _json_format(source)
        if module:
            with _reading(module, str(source), harvest):
                _add_json(module, source, harvest)
    elif module := next((module for module in _AS_TEXT if module.is_text(opening)), None):
        with _reading(module, str(source), harvest):
            module.add_text(source, harvest)
    return module is not None


def table_format(table: Table) -> Any:
    """The module of the export that has these columns, or None."""
    return next((module for module in _AS_TABLE if module.is_table(table)), None)


def add_exported_table(table: Table, harvest: Harvest) -> bool:
    """Read the table if it is an export."""
    module = table_format(table)
    if module and len(table.frame):
        with _reading(module, table.name, harvest):
            module.add_table(table, harvest)
    return module is not None


@contextmanager
def _reading(module: Any, name: str, harvest: Harvest) -> Iterator[None]:
    harvest.format = module.FORMAT
    try:
        yield
        harvest.flush()
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0][:200]
        raise SwaymapError(f"{name} has a field of a type that {module.FORMAT.name} never gives it: {cause}") from error


def _json_format(source: Source) -> Any:
    for _, record in islice(json_values(source), _RECORDS_TO_RECOGNISE):
        for module in _AS_JSON:
            if isinstance(record, dict) and module.is_record(record):
                return module
    return None


def _add_json(module: Any, source: Source, harvest: Harvest) -> None:
    for line, record in json_values(source, getattr(module, "Shape", Any)):
        try:
            if record is not None:  # a batch request gives null for an id that it does not know
                module.add_record(record, harvest)
        except RecursionError as error:
            raise source.error(line, f"the record nests deeper than the limit of {limits.NESTING} levels") from error
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError, OSError) as error:
            cause = f"it has no field {error}" if isinstance(error, KeyError) else "a field has the wrong type"
            raise source.error(line, f"this is not a valid {module.FORMAT.name} record: {cause}") from error
