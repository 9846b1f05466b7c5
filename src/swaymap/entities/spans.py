"""BIO tags, the spans that they mark, and exact-span scores."""

import numpy as np
import polars as pl

from swaymap.readers.cells import patched
from swaymap.text.split import flatten, rows_of_items

VALID_TAG = r"^(?:O|[BIESLU]-.+)$"


def find_spans(tags: pl.Series, starts: np.ndarray) -> pl.DataFrame:
    """`document`, `first` and `stop` token, and `label` of each entity. Reads IOB1, BIOES and BILOU as well as BIO."""
    frame = pl.DataFrame({"tag": tags, "document": rows_of_items(starts)}).with_row_index("token")
    mark, label, token = pl.col("tag").str.head(1), pl.col("tag").str.slice(2), pl.col("token").cast(pl.Int64)
    continues = (
        mark.is_in(["I", "E", "L"])
        & mark.shift().is_in(["B", "I"])
        & (label == label.shift())
        & (pl.col("document") == pl.col("document").shift())
    )
    return (
        frame.with_columns(span=(~continues.fill_null(False)).cum_sum())
        .filter(pl.col("tag") != "O")
        .group_by("span", maintain_order=True)
        .agg(pl.col("document").first(), first=token.first(), stop=token.last() + 1, label=label.first())
        .drop("span")
    )


def tags_of(spans: pl.DataFrame, token_count: int) -> pl.Series:
    """The BIO tag of every token."""
    covered = spans.select("first", "label", token=pl.int_ranges("first", "stop")).explode("token", empty_as_null=False)
    mark = pl.when(pl.col("token") == pl.col("first")).then(pl.lit("B-")).otherwise(pl.lit("I-"))
    tags = pl.repeat("O", token_count, eager=True).alias("tags")
    return patched(tags, covered["token"], covered.select(mark + pl.col("label")).to_series())


def count_matches(truth: pl.Series, found: pl.Series) -> pl.DataFrame:
    """Given two columns of tag lists: by `document` and `label`, the spans that are `true`, `found` and `right`."""
    true_spans, found_spans = find_spans(*flatten(truth)), find_spans(*flatten(found))
    return (
        true_spans.with_columns(true=1)
        .join(found_spans.with_columns(found=1), true_spans.columns, "full", coalesce=True)
        .group_by("document", "label")
        .agg(pl.col("true", "found").sum(), right=(pl.col("true") * pl.col("found")).sum())
    )


def resampled_f1(matches: pl.DataFrame, documents: int, samples: int = 1000, seed: int = 0) -> np.ndarray:
    """F1 on bootstrap samples of the documents. The same seed draws the same documents, so runs can be paired."""
    counts = np.stack(
        [np.bincount(matches["document"], matches[name], documents) for name in ("true", "found", "right")]
    )
    generator = np.random.default_rng(seed)
    draws = (np.bincount(generator.integers(0, documents, documents), minlength=documents) for _ in range(samples))
    true, found, right = np.array([counts @ draw for draw in draws]).T
    return 2 * right / np.maximum(true + found, 1)


def score_tags(truth: pl.Series, found: pl.Series) -> pl.DataFrame:
    """Exact-span precision, recall and F1 with its 90% interval: first for all labels together, then for each."""
    matches = count_matches(truth, found)
    groups = [
        ("all", matches),
        *((key[0], part) for key, part in matches.sort("label").group_by("label", maintain_order=True)),
    ]
    rows = []
    for label, part in groups:
        true, tagged, right = (int(part[name].sum()) for name in ("true", "found", "right"))
        low, high = np.quantile(resampled_f1(part, len(truth)), [0.05, 0.95])
        rows.append(
            (label, true, right / max(tagged, 1), right / max(true, 1), 2 * right / max(true + tagged, 1), low, high)
        )
    return pl.DataFrame(rows, ["label", "entities", "precision", "recall", "f1", "low", "high"], orient="row")
