"""Pairs of users, and the ties that carry influence between them."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.arrays import entry_rows
from swaymap.influence.flow import Flow

PAIR = ("influencer", "influenced")


def entries(matrix: sp.csr_array, row: str, column: str, value: str) -> pl.DataFrame:
    """A matrix's stored cells, under these column names."""
    return pl.DataFrame({row: entry_rows(matrix), column: matrix.indices.astype(np.int32), value: matrix.data})


def strongest(cells: pl.DataFrame, within: str, by: str, count: int | pl.Expr) -> pl.DataFrame:
    """The `count` rows with the largest `by` for each value of `within`, largest first."""
    ordered = cells.sort(within, by, descending=[False, True], maintain_order=True)
    return ordered.filter(pl.int_range(pl.len()).over(within) < count)


def paired_credit(flow: Flow) -> sp.csr_array:
    """Outputs by nodes: the credit that `flow.pairs` holds, which is all but that of crowded ties."""
    return flow.spread(flow.selection.strength * ~flow.crowded) if flow.crowded.any() else flow.credit


def pair_ties(flow: Flow, pairs: pl.DataFrame) -> sp.csr_array:
    """Pairs by ties: the part of each tie's strength that `flow.pairs` counts for each row of `pairs`."""
    ties = np.flatnonzero(flow.chosen & ~flow.crowded & (flow.selection.strength > 0))
    given = entries(flow.givers[flow.tie_sources[ties]], "tie", "influencer", "given")
    tie = ties[given["tie"].to_numpy()].astype(np.int32)
    credited = entries(paired_credit(flow), "output", "influencer", "credit")  # leaves out credit to oneself
    found = (
        given.with_columns(tie=tie, output=flow.tie_outputs[tie])
        .lazy()
        .join(credited.lazy(), ["output", "influencer"], "semi")
        .join(entries(flow.takers, "output", "influenced", "taken").lazy(), "output")
        .join(pairs.lazy().select(PAIR).with_row_index("pair"), PAIR)
        .select("pair", "tie", part=pl.col("given") * pl.col("taken"))
        .collect(engine="streaming")
    )
    pair, tie, part = (column.to_numpy() for column in found)
    return sp.csr_array((part, (pair, tie)), shape=(len(pairs), len(flow.tie_outputs)))


def listed(table: pl.DataFrame, items: pl.DataFrame, key: str = "row") -> pl.DataFrame:
    """`table` with a list for each other column of `items`, holding the items that have the row's key, in order."""
    lists = items.group_by(key).agg(pl.all())
    return table.join(lists, key, "left", maintain_order="left").with_columns(
        pl.col(lists.drop(key).columns).fill_null([])
    )
