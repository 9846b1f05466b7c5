"""GraphML and GEXF. The lines are built by Polars, which needs no object for each node and arrow."""

from pathlib import Path
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from swaymap.report.tables import CONTROLS

# A parser would turn raw line breaks and tabs in an attribute into spaces.
_ESCAPES = CONTROLS | {character: f"&#{ord(character)};" for character in '&<>"\n\r\t'}
_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'


def write_graphml(nodes: pl.DataFrame, edges: pl.DataFrame, path: Path) -> None:
    """The frames are those of a `Graph`."""
    node_keys = {name: "label" if name == "label" else f"d{at}" for at, name in enumerate(nodes.drop("id").columns)}
    edge_keys = {"weight": "weight", "strength": "strength"}
    with path.open("wb") as file:
        _put(file, f'{_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">')
        for kind, table, keys in (("node", nodes, node_keys), ("edge", edges, edge_keys)):
            for name, key in keys.items():
                _put(
                    file,
                    f'<key id="{key}" for="{kind}" attr.name="{_escaped(name)}" attr.type="{_type(table[name])}"/>',
                )
        _put(file, '<graph edgedefault="directed">')
        data = '<data key="{key}">{{}}</data>'
        _put_rows(file, nodes, '<node id="{}">{}</node>', _cell(nodes, "id"), _values(nodes, node_keys, data))
        ends = _cell(edges, "influencer"), _cell(edges, "influenced")
        _put_rows(file, edges, '<edge source="{}" target="{}">{}</edge>', *ends, _values(edges, edge_keys, data))
        _put(file, "</graph>\n</graphml>")


def write_gexf(nodes: pl.DataFrame, edges: pl.DataFrame, path: Path) -> None:
    """The frames are those of a `Graph`."""
    node_keys = {name: str(at) for at, name in enumerate(nodes.drop("id", "label").columns)}
    edge_keys = {"strength": str(len(node_keys))}
    with path.open("wb") as file:
        _put(file, f'{_DECLARATION}<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">')
        _put(file, '<graph defaultedgetype="directed" mode="static">')
        for kind, table, keys in (("node", nodes, node_keys), ("edge", edges, edge_keys)):
            _put(file, f'<attributes mode="static" class="{kind}">')
            for name, key in keys.items():
                _put(file, f'<attribute id="{key}" title="{_escaped(name)}" type="{_type(table[name])}"/>')
            _put(file, "</attributes>")
        value = '<attvalue for="{key}" value="{{}}"/>'
        _put(file, "<nodes>")
        node = '<node id="{}" label="{}"><attvalues>{}</attvalues></node>'
        label = _cell(nodes, "label").fill_null(_cell(nodes, "id"))
        _put_rows(file, nodes, node, _cell(nodes, "id"), label, _values(nodes, node_keys, value))
        _put(file, "</nodes>\n<edges>")
        edge = '<edge id="{}" source="{}" target="{}" weight="{}"><attvalues>{}</attvalues></edge>'
        edges = edges.with_row_index()
        cells = (_cell(edges, name) for name in ("index", "influencer", "influenced", "weight"))
        _put_rows(file, edges, edge, *cells, _values(edges, edge_keys, value))
        _put(file, "</edges>\n</graph>\n</gexf>")


def _escaped(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))


def _type(column: pl.Series) -> str:
    if column.dtype.is_numeric():
        return "double" if column.dtype.is_float() else "long"
    return "boolean" if column.dtype == pl.Boolean else "string"


def _cell(table: pl.DataFrame, name: str) -> pl.Expr:
    text = cs.by_index(table.get_column_index(name)).cast(pl.String)  # by name, "*" would be a pattern
    if table[name].dtype.is_float():
        return text.str.replace("inf", "INF", literal=True)
    return text.str.replace_many(_ESCAPES)


def _values(table: pl.DataFrame, keys: dict[str, str], element: str) -> pl.Expr:
    """An element for each of these columns that is not null."""
    elements = (pl.format(element.format(key=key), _cell(table, name)) for name, key in keys.items())
    return pl.concat_str(elements, ignore_nulls=True)


def _put(file: BinaryIO, line: str) -> None:
    file.write(f"{line}\n".encode())


def _put_rows(file: BinaryIO, table: pl.DataFrame, template: str, *cells: pl.Expr) -> None:
    for part in table.iter_slices(100_000):
        _put(file, part.select(pl.format(template, *cells).str.join("\n")).item())
