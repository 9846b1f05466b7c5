"""Reading a concept tree, whatever its format."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from swaymap.errors import SwaymapError
from swaymap.knowledge import skos
from swaymap.knowledge.outline import read_outline
from swaymap.knowledge.tree import Knowledge, TreeBuilder
from swaymap.readers import limits
from swaymap.readers.single import is_path, read_table
from swaymap.readers.sources import Source, is_workbook
from swaymap.readers.table import column_key
from swaymap.readers.workbooks import sheet_rows

_CONCEPT_COLUMNS = ("concept", "path", "conceptpath", "topic", "heading", "category")
_TERM_COLUMNS = ("term", "terms", "word", "words", "keyword", "keywords", "synonym", "synonyms")
_TABLE_FORMATS = (".parquet", ".jsonl")
_WORKBOOKS = (".xlsx", ".xls", ".ods")
_Rows = Iterable[tuple[int, list[str]]]  # a line number, then a path and its terms


def read_knowledge(source: Any) -> Knowledge:
    """Read a concept tree.

    Args:
        source: A file of concept paths and terms, an outline, or SKOS; a frame with columns `concept` and `term`;
            or a mapping from concept paths to lists of terms, such as `{"animal/cat": ["jaguar", "snow leopard"]}`.
    """
    if isinstance(source, Knowledge):
        return source
    if isinstance(source, Mapping):
        rows = ([path, *([terms] if isinstance(terms, str) else terms)] for path, terms in source.items())
        return _from_rows(enumerate(rows, 1), "The concepts", "entry")
    extension = Path(source).suffix.lower() if is_path(source) else None
    if extension is None or extension in _TABLE_FORMATS:
        table = read_table(source, ["concept", "term"], [], {"concept": _CONCEPT_COLUMNS, "term": _TERM_COLUMNS})
        cells = ((row, [path, term]) for path, term, row in table.fill_null("").iter_rows())
        return _from_rows(cells, str(source) if extension else "The concepts", "row")

    file = Source(Path(source))
    if extension in _WORKBOOKS and is_workbook(file):
        return _from_rows(_workbook_rows(file), str(source), "row")
    if file.encoding is None:
        raise SwaymapError(f"{source} is not text. Give concept paths with terms, an outline, or SKOS.")
    text = "".join(file.lines())
    if extension in skos.FORMATS:
        return skos.read_skos(text, extension, str(source))
    if extension in (".csv", ".tsv", *_WORKBOOKS) or re.search(r'^"?\w.*\t *\S', text, re.MULTILINE):
        return _from_rows(_split_lines(text, str(source), extension in (".csv", *_WORKBOOKS)), str(source), "line")
    return read_outline(text, str(source))


def _split_lines(text: str, source: str, is_csv: bool) -> _Rows:
    lines = text.split("\n")
    is_csv = is_csv or "\t" not in text
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines)) if is_csv else "\t"
    reader = csv.reader(io.StringIO(text), delimiter=separator, quoting=csv.QUOTE_MINIMAL if is_csv else csv.QUOTE_NONE)
    try:
        rows = [(reader.line_num, row if is_csv else [*map(_unquoted, row)]) for row in reader]
    except csv.Error as error:
        raise SwaymapError(f"{source}, line {reader.line_num:,}: {error}.") from error
    rows = [(number, row) for number, row in rows if "".join(row).strip() and not row[0].startswith("#")]
    headed = _under_header(rows, most_above=4)  # few, since the file need not have a header
    return rows if headed is None else headed


def _unquoted(cell: str) -> str:
    """Spreadsheets and R quote cells between tabs too. A stray quote is part of a term, and opens nothing."""
    return cell[1:-1].replace('""', '"') if re.fullmatch('".*"', cell) else cell


def _workbook_rows(file: Source) -> _Rows:
    for sheet in sheet_rows(file):
        filled = [(number, row) for number, row in enumerate(sheet, 1) if "".join(row).strip()]
        if (rows := _under_header(filled, limits.ROWS_ABOVE_HEADER)) is not None:
            return rows
    raise SwaymapError(f"{file} has no header row that names the columns 'concept' and 'term'.")


def _under_header(rows: list[tuple[int, list[str]]], most_above: int) -> _Rows | None:
    """The path and terms of each row below the header, if there is one. Terms may run on into columns with no name."""
    for position, (_, header) in enumerate(rows[: most_above + 1]):
        names = [column_key(cell) for cell in header]
        paths = [names.index(name) for name in _CONCEPT_COLUMNS if name in names]
        terms = [i for i, name in enumerate(names) if name.rstrip("0123456789") in _TERM_COLUMNS]
        if paths and terms:
            last_named = max(i for i, cell in enumerate(header) if cell.strip())
            wanted = [paths[0], *terms, *range(last_named + 1, max(len(row) for _, row in rows))]
            below = ((number, row) for number, row in rows[position + 1 :] if row != header)
            return [(number, [row[i] if i < len(row) else "" for i in wanted]) for number, row in below]
    return None


def _from_rows(rows: _Rows, source: str, unit: str) -> Knowledge:
    builder, concepts = TreeBuilder(source), dict[str, int]()
    for number, (path, *terms) in rows:
        if not "".join(terms).strip():
            raise SwaymapError(f"{source}, {unit} {number:,}: expected a concept path and then a term, not {path!r}.")
        if path not in concepts:
            broader: list[int] = []
            for label in path.strip().strip("/").split("/"):
                if not label.strip():
                    raise SwaymapError(f"{source}, {unit} {number:,}: a concept in the path {path!r} has no name.")
                broader = [builder.concept(label, broader)]
            concepts[path] = broader[0]
        builder.add_terms(concepts[path], [term for cell in terms for term in cell.split(";")])
    return builder.build()
