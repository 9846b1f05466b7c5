"""Damaged and oversized input gives a Network or a clear error, and nothing else."""

import gzip
import io
import json
import os
import random
import zipfile
from contextlib import suppress

import polars as pl
import pytest
import xlsxwriter

from swaymap import SwaymapError, read
from swaymap.readers import limits
from swaymap.readers.json_values import json_values
from swaymap.readers.sources import Source
from tests.network.promises import assert_keeps_promises
from tests.readers import samples as s

ROUNDS = int(os.environ.get("SWAYMAP_FUZZ_ROUNDS", "6"))
ODD_VALUES = [
    None,
    True,
    -1,
    2**70,
    1e300,
    "",
    " ",
    "\0",
    "\ud800",
    "10.1/x",
    "at://",
    [],
    [None],
    [[1]],
    {},
    {"id": []},
]
ODD_BYTES = [
    b"",
    b'"',
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"[",
    b"{",
    b"<",
    b"&#",
    b"9" * 30,
    "٣ \u2028".encode(),
]


def packed_samples():
    table = pl.DataFrame({"id": [1, 2], "text": ["a", "b"], "authors": ["x", "y;z"], "references": ["", "1"]})
    parquet, workbook, archive = io.BytesIO(), io.BytesIO(), io.BytesIO()
    table.write_parquet(parquet), table.write_excel(workbook)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr(zipfile.ZipInfo("a.txt"), s.WOS)
    packed = {"parquet": parquet, "workbook": workbook, "zip": archive}
    return {name: file.getvalue() for name, file in packed.items()} | {"json-table": table.write_ndjson().encode()}


SAMPLES = {name: text.encode() for name, text in (s.SCHOLARLY | s.SOCIAL).items()} | packed_samples()


def with_odd_values(value, rng):
    if rng.random() < 0.03:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: with_odd_values(item, rng) for key, item in value.items() if rng.random() > 0.03}
    return [with_odd_values(item, rng) for item in value] if isinstance(value, list) else value


def damaged(path, rng):
    content = path.read_bytes()
    if content[:1] in b"[{" and rng.random() < 0.8:
        return s.lines(*(with_odd_values(value, rng) for _, value in json_values(Source(path)))).encode()
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        content = content[:at] + rng.choice(ODD_BYTES) + content[at + rng.choice([0, 1, 1, 8, 40]) :]
    return content


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_give_a_network_or_a_clear_error(save, name):
    whole = save(SAMPLES[name], "whole")
    for seed in range(ROUNDS):
        path = save(damaged(whole, random.Random(f"{name} {seed}")), "damaged")
        with suppress(SwaymapError):
            assert_keeps_promises(read(path, *[save(s.WOS, "other")] * (seed % 5 == 4)))


def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        sheet.write("XFD9000", "stray")
    with pytest.raises(SwaymapError, match="reaches cell XFD9000"):
        read(tmp_path / "book.xlsx")


@pytest.mark.parametrize("indent", [None, 1])
def test_json_is_read_alike_wherever_the_window_ends(save, monkeypatch, indent):
    records = [{"a": [1.5e10, True, None, 'é\\"😀' * n], "b": {"c": -n}} for n in range(30)]
    path = save(json.dumps(records, indent=indent))
    for window in (1, 7, 64):
        monkeypatch.setattr(limits, "MEGABYTE", window + 1)
        assert [value for _, value in json_values(Source(path))] == records


@pytest.mark.parametrize(
    "text",
    [
        "id,text\n1," + "x" * 9000,
        s.lines(s.WORKS[0], s.WORKS[1] | {"title": "x" * 9000}),
        s.WOS.replace("PY 2010", "   more\n" * 9000),
        s.mail(1, "ann@example.org", "line\n" * 9000),
        "#*Title\n#index1\n" + "#%2\n" * 9000,
    ],
    ids=["table", "lines", "wos", "mbox", "aminer"],
)
def test_a_record_past_the_limit_is_refused(save, monkeypatch, text):
    monkeypatch.setattr(limits, "RECORD_BYTES", 5000)
    with pytest.raises(SwaymapError, match="longer than the limit"):
        read(save(text))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": 1, "text": ' + "[" * 100_000 + "\n", "nests deeper"),
        (s.lines(s.WORKS[0]) + '{"title": ' + "[" * 100_000, "line 2: the JSON nests deeper"),
        ("<posts><row />" + "<a>" * 1000, "nests deeper"),
        ('<?xml version="1.0"?><!DOCTYPE posts [<!ENTITY a "aa">]><posts><row Body="&a;" /></posts>', "DOCTYPE"),
        (gzip.compress(b"id,text\n1," + b"x" * 3_000_000), "unpacks to over 300 times"),
        ("id,text" + ",x" * 3000 + "\n", "more columns than the limit"),
    ],
    ids=["json", "lines", "xml", "entities", "gzip", "columns"],
)
def test_nesting_expansion_and_width_are_limited(save, monkeypatch, content, message):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 2**20)
    with pytest.raises(SwaymapError, match=message):
        read(save(content))


def test_a_workbook_where_text_is_needed_is_named_as_no_text(tmp_path):
    pl.DataFrame({"word": ["paper"]}).write_excel(tmp_path / "stop.xlsx")
    with pytest.raises(SwaymapError, match=r"stop\.xlsx is not plain text"):
        list(Source(tmp_path / "stop.xlsx").lines())
