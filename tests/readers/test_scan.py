"""Leaving the texts in their files changes nothing that is read."""

import gzip

import numpy as np
import polars as pl
import pytest

import swaymap
from swaymap.network.health import health
from swaymap.readers import sizes

TEXTS = [f"A text about comet number {row}" for row in range(40)]
PLAIN = pl.DataFrame({"id": [f"d{row}" for row in range(40)], "text": TEXTS, "author": ["Ann", "Bo"] * 20})
TOKENS = pl.col("text").str.split(" ")
LEFT = {
    "plain": [PLAIN],
    "blank texts": [PLAIN.with_columns(text=pl.Series([None, "", " \n", "star"] * 10))],
    "only titles": [PLAIN.with_columns(headline="text")],
    "tokens and tags": [PLAIN.select(tags=TOKENS, id="id", tokens=TOKENS.shift(), text="text")],
    "repeated documents": [PLAIN[:25], PLAIN[:0], PLAIN[::3], PLAIN[20:].with_columns(title="text")],
    "replies": [PLAIN.with_columns(reply_to=pl.col("id").shift())],
}
WHOLE = {
    "an abstract": [PLAIN.rename({"text": "abstract"}).with_columns(title=pl.lit("Comets"))],
    "tokens as text": [PLAIN.with_columns(tokens="text")],
    "tokens in one part": [PLAIN[:20], PLAIN[20:].with_columns(tokens=TOKENS)],
    "texts as lists": [PLAIN.with_columns(TOKENS)],
    "an export": [PLAIN.with_columns(TI="text", UT="id")],
}


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(sizes, "PART_BYTES", 200)


def stored(parts, folder):
    (folder / "documents").mkdir()
    for number, part in enumerate(parts):
        part.write_parquet(folder / "documents" / f"{number}.parquet")
    (folder / "links.csv").write_text("source,target\nd3,d1\nd5,d99\n")
    return folder


def assert_read_alike(folder, is_left, **options):
    scan, network = swaymap.scan(folder, **options), swaymap.read(folder, **options)
    assert (scan.left is not None) == is_left
    assert health(scan.outline) == health(network)
    for name, table in scan.whole().tables().items():
        assert (table.schema, table.rows()) == (getattr(network, name).schema, getattr(network, name).rows())


@pytest.mark.parametrize("name", LEFT | WHOLE)
def test_a_scan_gives_what_reading_does(name, tmp_path):
    assert_read_alike(stored((LEFT | WHOLE)[name], tmp_path), name in LEFT)


def test_the_options_of_reading_hold(tmp_path):
    folder = stored([PLAIN.with_columns(summary=pl.col("text").reverse())], tmp_path)
    assert_read_alike(folder, True, aliases={"Ann": "Bo"}, columns={"title": "summary"})
    assert_read_alike(folder, False, columns={"text": "summary"})


def test_a_packed_file_is_read_whole(tmp_path):
    PLAIN.write_parquet(file := tmp_path / "documents.parquet")
    file.write_bytes(gzip.compress(file.read_bytes()))
    assert_read_alike(tmp_path, False)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([pl.concat([PLAIN, PLAIN[:1].with_columns(text=pl.lit("Another"))])], "row 41.*earlier, different document"),
        ([PLAIN, PLAIN[:1].with_columns(text=pl.lit("Another"))], "Different documents have the id 'd0'"),
        ([PLAIN[:0]], "no documents"),
    ],
)
def test_what_reading_refuses_is_refused(parts, message, tmp_path):
    with pytest.raises(swaymap.SwaymapError, match=message):
        swaymap.scan(stored(parts, tmp_path))


def test_a_file_that_went_missing_is_named(tmp_path):
    scan = swaymap.scan(stored([PLAIN], tmp_path))
    (tmp_path / "documents" / "0.parquet").unlink()
    with pytest.raises(swaymap.SwaymapError, match=r"0\.parquet: it is no longer there"):
        scan.whole()


@pytest.mark.parametrize("seed", range(5))
def test_runs_and_groups_are_bounded(seed):
    weights = (np.random.default_rng(seed).pareto(1, 300) * 10).astype(np.int64)
    runs, rows = sizes.runs(weights), sizes.group_rows(weights)
    assert [row for run in runs for row in range(*run)] == list(range(300))
    assert max(weights[first : stop - 1].sum() for first, stop in runs) <= 200
    assert max(weights[first : first + rows].sum() for first in range(0, 300, rows)) <= 200 + weights.max()
