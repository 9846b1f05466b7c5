import json
import zipfile
from datetime import datetime, timedelta

import polars as pl
import pytest

from swaymap import SwaymapError
from swaymap.report import tables
from swaymap.report.tables import write_table

ORDINARY = ["007", "-1001234", "@handle", "@a@social.example", "-x_3Y-q", "+4.5e+10", "10.1109/tvcg.2010.176", "Çé, 李"]
FORMULAS = ["=1+1", " =A1", "\t=A1", "+SUM(A1:A2)", "-2+3+cmd|' /C calc'!A0", "@SUM(1)", '=HYPERLINK("x")']
READERS = {
    "csv": lambda path: pl.read_csv(path, schema_overrides={"id": pl.String}),
    "TSV": lambda path: pl.read_csv(path, separator="\t", schema_overrides={"id": pl.String}),
    "parquet": pl.read_parquet,
    "xlsx": pl.read_excel,
    "jsonl": pl.read_ndjson,
    "json": pl.read_json,
}


@pytest.mark.parametrize("extension", READERS)
def test_ordinary_ids_and_negative_numbers_read_back_unchanged(tmp_path, extension):
    frame = pl.DataFrame({"id": ORDINARY, "score": [-0.5 - row for row in range(len(ORDINARY))]})
    write_table(frame, tmp_path / f"table.{extension}")
    assert READERS[extension](tmp_path / f"table.{extension}").equals(frame)


def test_formulas_and_escapes_stay_text_in_csv(tmp_path):
    write_table(pl.DataFrame({"=name": [*FORMULAS, "\x1b[2Jred"]}), tmp_path / "table.csv")
    expected = [*(f"'{formula}" for formula in FORMULAS), r"\x1b[2Jred"]
    assert pl.read_csv(tmp_path / "table.csv").to_dict(as_series=False) == {"'=name": expected}


def test_formulas_and_addresses_stay_text_in_excel(tmp_path):
    texts = ["=1+1", "{=SUM(A1)}", "https://example.org/a", "@SUM(1)"]
    write_table(pl.DataFrame({"name": texts}), tmp_path / "table.xlsx")
    with zipfile.ZipFile(tmp_path / "table.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "<f" not in sheet
    assert "hyperlink" not in sheet
    assert pl.read_excel(tmp_path / "table.xlsx")["name"].to_list() == texts


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_nested_values_fit_in_one_cell(tmp_path, extension):
    frame = pl.DataFrame({"id": ["a"], "words": [["x", "y"]], "spans": [[{"at": 1}]], "time": [datetime(2020, 1, 2)]})
    write_table(frame.with_columns(wait=timedelta(hours=3)), tmp_path / f"table.{extension}")
    row = READERS[extension](tmp_path / f"table.{extension}").row(0, named=True)
    assert (row["words"], row["wait"]) == ("x;y", "PT3H")
    assert json.loads(row["spans"]) == [{"at": 1}]
    assert str(row["time"]).startswith("2020-01-02")


def test_what_excel_cannot_hold_is_refused_and_the_old_file_kept(tmp_path, monkeypatch):
    path = tmp_path / "table.xlsx"
    path.write_text("old")
    with pytest.raises(SwaymapError, match="Row 2 of column 'text'"):
        write_table(pl.DataFrame({"text": ["short", "x" * 40_000]}), path)
    monkeypatch.setattr(tables, "EXCEL_ROWS", 2)
    with pytest.raises(SwaymapError, match="has 3"):
        write_table(pl.DataFrame({"number": [1, 2, 3]}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_unknown_extension_lists_the_known_ones(tmp_path):
    with pytest.raises(SwaymapError, match=r"\.parquet"):
        write_table(pl.DataFrame({"number": [1]}), tmp_path / "table.doc")
