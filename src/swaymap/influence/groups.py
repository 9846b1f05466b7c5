"""Groups of users or documents, by any attribute, and the influence between them."""

import warnings
from typing import NamedTuple, Unpack

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.influence.arrays import cells, entry_rows, largest_positive, pattern, ratio, scale_rows, squared
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.intervals import estimate, evidence
from swaymap.influence.selection import Scope, select
from swaymap.influence.topics import Topic
from swaymap.network.network import rows_of

_NO_ATTRIBUTES = {
    "users": {"user", "name"},
    "documents": {"id", "text", "tokens", "tags", "authors", "title", "url", "time"},
}


class Groups(NamedTuple):
    of: str  # "users" or "documents"
    names: pl.Series
    members: sp.csr_array  # nodes by groups; a member of several groups is split between them


def groups(
    fitted: Fitted,
    by: str,
    topic: Topic | None = None,
    *,
    of: str = "users",
    top: int | None = None,
    **scope: Unpack[Scope],
) -> pl.DataFrame:
    """Direct influence between the groups that an attribute of users or documents makes, and within each.

    `strength` is the fraction of the influenced group's output that is credited to the influencer, and `score` the
    same in documents' worth. `of` says whose attribute `by` is, where users and documents both have it.
    """
    found = find_groups(fitted, by, of)
    flow = Flow(fitted, select(fitted, topic, **scope), found.of)
    takers, credit = (flow.takers @ found.members).T.tocsr(), flow.passed.to_outputs(found.members)
    between = takers @ credit
    between.sort_indices()
    variance = squared(takers) @ (group_variance(flow, flow.selection.variance, found.members) + squared(credit))
    shown = largest_positive(between.data, top)
    influenced, influencer, score = entry_rows(between)[shown], between.indices[shown], between.data[shown]
    error, output = np.sqrt(cells(variance, influenced, influencer)), (flow.output @ found.members)[influenced]
    return pl.DataFrame(
        {
            "influencer": found.names.gather(influencer),
            "influenced": found.names.gather(influenced),
            **estimate("strength", score / output, error / output, ceiling=1),
            **estimate("score", score, error, "score_"),
        }
    ).with_columns(evidence())


def find_groups(fitted: Fitted, by: str, of: str = "users") -> Groups:
    """The groups that the attribute `by` makes, looking first in the table `of`. Documents also have a `year`."""
    documents = fitted.network.documents
    if "year" not in documents:
        documents = documents.with_columns(year=pl.col("time").dt.year())
    tables = {"users": fitted.network.users, "documents": documents}
    attributes = [
        (table, values)
        for table in sorted(tables, key=lambda table: table != of)
        for values in tables[table].drop(_NO_ATTRIBUTES[table], strict=False)
        if values.null_count() < len(values) and (values.dtype == pl.List(pl.String) or not values.dtype.is_nested())
    ]
    for table, values in attributes:
        if values.name.casefold() == by.casefold():
            return _group(table, values, len(values) if table == "users" else len(fitted.outputs.document))
    offered = ", ".join(f"{values.name} ({table})" for table, values in attributes) or "none"
    raise SwaymapError(f'Neither users nor documents have an attribute "{by}". The attributes are: {offered}.')


def group_variance(flow: Flow, variance: np.ndarray, members: sp.csr_array) -> sp.csr_array:
    """Outputs by groups: the variance of the credit. The authors of one source share its tie's error."""
    credited = pattern(flow.raw_links.to_outputs(members))
    return (flow.by_source(variance) @ squared(flow.givers @ members)).multiply(credited)


def _group(of: str, values: pl.Series, nodes: int) -> Groups:
    lists = values if values.dtype == pl.List else values.cast(pl.String).str.split(";")
    table = lists.to_frame("group").with_row_index("node").explode("group")
    table = table.with_columns(pl.col("group").str.strip_chars()).filter(pl.col("group") != "")
    commonest_spelling = pl.col("group").mode().min().over(pl.col("group").str.to_lowercase())
    table = table.with_columns(commonest_spelling)
    names = table["group"].unique().sort()
    places = table["node"].to_numpy(), rows_of(table["group"], names)
    members = sp.csr_array((np.ones(len(table)), places), shape=(nodes, len(names)))
    if ungrouped := len(values) - table["node"].n_unique():
        warnings.warn(
            f"{ungrouped:,} of {len(values):,} {of} have no {values.name}, and are in no group.", stacklevel=1
        )
    return Groups(of, names, scale_rows(members, ratio(1, members.sum(axis=1))))
