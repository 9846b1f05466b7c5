"""An explanation, laid out for people."""

from typing import Any

import polars as pl

from swaymap.cli.printing import as_text, column_text, say, show
from swaymap.influence.evidence import Explanation


def print_explanation(explanation: Explanation) -> None:
    summary = explanation.summary.row(0, named=True)
    giver, taker = summary["influencer_name"], summary["influenced_name"]
    if summary["score"] == 0:
        say(f"The model finds no influence of {giver} on {taker}.")
        return
    say(f"Influence of {giver} on {taker}, as a fraction of the latter's work")
    say(f"direct    {_estimate(summary)}: {summary['evidence']}", indent=2)
    say(f"indirect  {_estimate(summary, 'indirect', 'indirect_')}", indent=2)
    if len(explanation.topics):
        show(explanation.topics, title="\nTopics")
        say("\nDocuments, and the fraction of each that came from its source")
    documents = explanation.documents
    for row, date in zip(documents.iter_rows(named=True), column_text(documents["time"]), strict=True):
        say(row["title"] + (f" ({date})" if date else ""), indent=2)
        say(f"{_estimate(row)} from {row['source_title'] or giver}", indent=6)
        if row["words"]:
            say(f"shared words: {as_text(row['words'])}", indent=6)
    if len(explanation.words):
        say("\nWords")
        say(as_text(explanation.words["word"].to_list()), indent=2)
    if len(explanation.paths):
        routes = explanation.paths.select(pl.col("names").list.join(" > ").alias("path"), "strength", "low", "high")
        show(routes, title="\nPaths through others")


def _estimate(row: dict[str, Any], name: str = "strength", prefix: str = "") -> str:
    value, low, high = (as_text(row[key]) for key in (name, f"{prefix}low", f"{prefix}high"))
    return f"{value} (90%: {low}-{high})"
