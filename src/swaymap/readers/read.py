"""Reading inputs into a Network."""

from pathlib import Path

import polars as pl

from swaymap.files import PathLike
from swaymap.network.build import build_network
from swaymap.network.network import SCHEMAS, Network


def read(folder: PathLike) -> Network:
    paths = {name: Path(folder, f"{name}.parquet") for name in SCHEMAS}
    return build_network(None, **{name: pl.read_parquet(path) for name, path in paths.items() if path.exists()})
