"""The user's own verdicts on links, as priors."""

from dataclasses import replace
from typing import Any

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.model.corpus import Corpus
from swaymap.network.network import Network
from swaymap.readers.single import is_path, read_table
from swaymap.readers.table import Table
from swaymap.wording import warn_of_left_out

RAISED, LOWERED = 10.0, 0.01  # what a link's weight is multiplied by
_MARKS = dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "+1", "influential"), True) | dict.fromkeys(
    ("no", "n", "false", "f", "0", "0.0", "-1", "-1.0", "not influential"), False
)
_OTHER_NAMES = {
    "source": ["citing", "from"],
    "target": ["cited", "to"],
    "label": ["influential", "is_influential", "influence", "feedback", "mark", "important", "relevant", "value"],
}


def read_feedback(network: Network, feedback: Any) -> pl.DataFrame:
    """`output` and `target`, as document rows, and `influential`, for each marked link of the network."""
    name = str(feedback) if is_path(feedback) else "The feedback"
    rows = read_table(feedback, ["source", "target", "label"], other_names=_OTHER_NAMES)
    table = Table(name, name, rows, rows["row"])
    mark = rows["label"].str.to_lowercase().replace_strict(_MARKS, default=None, return_dtype=pl.Boolean)
    table.refuse(mark.is_null() & rows["label"].is_not_null(), "label", "is neither yes nor no, nor 1 or 0")
    rows = rows.with_columns(influential=mark)
    first_mark = pl.col("influential").drop_nulls().first().over("source", "target")
    differs = rows.select(pl.col("influential") != first_mark).to_series()
    table.refuse(differs, "label", "differs from an earlier mark of the same link")

    marked = rows.drop_nulls("influential")
    if marked.is_empty():
        raise SwaymapError(f"{name} marks no link. Write yes or no in its `label` column.")
    unknown = marked.join(network.links, ["source", "target"], "anti")
    if len(unknown) == len(marked):
        raise SwaymapError(
            f"{name}: no row names a link of the network. `source` is the id of the document that cites or answers, "
            "and `target` that of the document it draws on."
        )
    warn_of_left_out(name, unknown["row"], "name no link of the network")
    warn_of_left_out(name, rows.filter(mark.is_null())["row"], "have no mark")
    known = marked.join(network.links, ["source", "target"], "semi").unique(["source", "target"])
    ends = {"output": network.document_rows(known["source"]), "target": network.document_rows(known["target"])}
    return pl.DataFrame({**ends, "influential": known["influential"]})


def with_feedback(corpus: Corpus, marks: pl.DataFrame) -> Corpus:
    """The corpus with its marked links' weights raised or lowered. The network keeps the weights that it had."""
    ties = corpus.ties.join(marks, ["output", "target"], "left", maintain_order="left")
    is_marked = pl.col("influential").is_not_null() & (pl.col("user") < 0)
    factor = pl.when(~is_marked).then(1.0).when("influential").then(RAISED).otherwise(LOWERED)
    return replace(corpus, ties=ties.with_columns(pl.col("weight") * factor).drop("influential"))
