import io
from contextlib import nullcontext
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from swaymap import SwaymapError, from_frames, read
from swaymap.network.health import health
from swaymap.readers.read import read_documents, read_table
from swaymap.readers.write import write_tables
from tests.readers.samples import delimited, lines

ROWS = [
    ["id", "text", "authors", "time", "reply_to"],
    ["007", 'Un café crème, "déjà" très sucré', "Zoë Müller;Bo", "2020-03-14", ""],
    ["8", "Two\nlines", "Bo", "2021-04-02", "007"],
]
CLEAN = delimited(*ROWS)
SAVED_AS = {
    "semicolons": delimited(*ROWS, separator=";").encode(),
    "tabs in UTF-16": delimited(*ROWS, separator="\t").encode("utf-16"),
    "Windows code page": CLEAN.encode("cp1252"),
    "title and empty rows": ("Posts by date\nSource,Archive\n\n" + CLEAN + ",,,,\n  \n").encode(),
    "separator line": ("sep=;\n" + delimited(*ROWS, separator=";")).encode(),
    "closing separators": delimited(ROWS[0], *([*row, ""] for row in ROWS[1:])).encode(),
    "other names": delimited([" Post ID", "BODY", "Author", "Created At", "Parent-ID"], *ROWS[1:]).encode(),
    "two files joined": delimited(*ROWS[:2], ROWS[0], ROWS[2]).encode(),
    "separate accents": CLEAN.replace("ë", "e\u0308").encode(),
    "a row of totals": (CLEAN + "Total,,,,\n").encode(),
    "day first": CLEAN.replace("2020-03-14", "14/03/2020").replace("2021-04-02", "02/04/2021").encode(),
    "a list from pandas": CLEAN.replace("Zoë Müller;Bo", "\"['Zoë Müller', 'Bo']\"").encode(),
    "JSON Lines": lines(*(dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:])).encode(),
}


def assert_same(one, other):
    for name, table in one.tables().items():
        assert table.schema == other.tables()[name].schema
        assert table.rows() == other.tables()[name].rows()


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(save, way):
    network = read(save(SAVED_AS[way], "posts.csv"))
    assert network.documents.row(0)[:4] == ("007", ROWS[1][1], ["Zoë Müller", "Bo"], datetime(2020, 3, 14))
    assert network.links.rows() == [("8", "007", "reply", 1.0)]
    assert_same(network, read(save(CLEAN)))


def test_a_workbook_holds_a_table_on_each_sheet(tmp_path):
    sheets = {
        "Notes": [["Made for a test"]],
        "Documents": [["My papers"], [], ["ID", "Text", "Date"], [1, "a", date(2020, 1, 2)], [2, "b", 2021]],
        "Links": [["Source", "Target", "Weight"], [2, 1, 0.5]],
    }
    with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
    network = read(tmp_path / "book.xlsx")
    assert network.documents.select("id", "time").rows() == [("1", datetime(2020, 1, 2)), ("2", datetime(2021, 1, 1))]
    assert network.links.rows() == [("2", "1", None, 0.5)]


def test_documents_that_were_passed_over_point_to_the_remedy(save, tmp_path):
    save("id,Said\na,x\nb,y\n", "posts.csv")
    save("source,target\nb,a\n", "links.csv")
    with pytest.raises(SwaymapError, match=r"no documents.*posts\.csv.*--column text=NAME"):
        read(tmp_path)
    assert len(read(tmp_path, columns={"text": "Said"}).links) == 1


def test_labels_never_become_links(save, tmp_path):
    paths = [save("id,text\na,x\nb,y\n", "documents.csv"), save("source,target,label\nb,a,1\n", "Links.CSV")]
    paths.append(save("source,target,label\na,b,1\n", "labels.csv"))
    for network in (read(tmp_path), read(*paths)):
        assert network.links.rows() == [("b", "a", None, 1.0)]


def test_a_folder_may_hold_parts_and_empty_tables(save, tmp_path):
    save("id,text\na,x\n", "all/documents/part-0.csv"), save("id,text\nb,y\n", "all/documents/part-1.csv")
    save("source,target\nb,a\n", "all/links.csv"), save("", "all/actions.jsonl"), save("x", "all/links.csv.bak")
    network = read(tmp_path)
    assert (len(network.documents), len(network.links), network.notes["empty files: actions"]) == (2, 1, 1)


def test_two_files_for_one_table_are_refused(save, tmp_path):
    save(CLEAN, "documents.csv"), save(CLEAN, "documents.tsv")
    with pytest.raises(SwaymapError, match=r"both documents\.csv and documents\.tsv"):
        read(tmp_path)


def test_any_name_can_head_an_attribute(save):
    assert read(save("id,text,^a.*$,*,text\n1,x,2,3,y\n")).documents.row(0)[-3:] == ("2", "3", "y")


def test_columns_can_be_named(save):
    path = save("Nr,Said,text,Who,Answers\n1,Hello,x,ann,\n2,Hi,y,bo,1\n")
    network = read(path, columns={"id": "nr", "text": "Said", "authors": "Who", "documents.reply_to": "Answers"})
    assert network.documents["text"].to_list() == ["Hello", "Hi"]
    assert len(network.links) == 1
    for columns, message in [
        ({}, "no column 'id'"),
        ({"Said": "text"}, "ours first"),
        ({"id": "Nr", "time": "When"}, "'When'"),
    ]:
        with pytest.raises(SwaymapError, match=message):
            read(path, columns=columns)


def time_of(*values, **options):
    documents = pl.DataFrame({"id": range(len(values)), "text": "x", "time": values})
    return from_frames(documents, **options).documents["time"][0]


@pytest.mark.parametrize(
    "value",
    [
        "2024-01-31T12:30:00Z", "2024-01-31 14:30:00.000+02:00", "2024/1/31 12:30", "31.01.2024 12:30",
        "1/31/24 12:30 PM",
        "Wed Jan 31 12:30:00 +0000 2024", "Wed, 31 Jan 2024 07:30:00 -0500", "January 31st, 2024 at 12:30pm",
        1706704200, 1706704200000, "1706704200.0", 1706704200000000000, 45322.520833333,
        datetime(2024, 1, 31, 12, 30, tzinfo=UTC),
    ],
)  # fmt: skip
def test_spellings_of_one_moment(value):
    assert time_of(value) == datetime(2024, 1, 31, 12, 30)


@pytest.mark.parametrize(
    "value", [2024, 2024.0, "2024", "2024-01", 202401, 20240101, "Jan 2024", "1-Jan-24", "01/01/2024"]
)
def test_spellings_of_a_year_or_month(value):
    assert time_of(value) == datetime(2024, 1, 1)


def test_an_ambiguous_date_needs_its_column_or_the_user():
    with pytest.raises(SwaymapError, match=r"row 1, column 'time': '01/02/2024' could have the day or the month first"):
        time_of("01/02/2024")
    assert time_of("01/02/2024", "1/31/2024") == time_of("01/02/2024", dates="month-first") == datetime(2024, 1, 2)
    assert time_of("01/02/2024", "31/1/2024") == datetime(2024, 2, 1)


def test_a_date_and_a_time_of_day_are_joined(save):
    assert read(save("id,text,date,time\n1,x,2024-01-31,12:30\n")).documents["time"][0] == datetime(2024, 1, 31, 12, 30)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,text,time\n1,x,2024-02-30\n", "row 2, column 'time': '2024-02-30' is not a date"),
        ("id,text,time\n1,x,17\n", "'17' is not a date"),
        ("id,text\n1,x\n\n1,y\n", "row 4, column 'id': '1' is also the id of an earlier, different document"),
        ("id,text\n,x\n", "row 2, column 'id': an empty cell"),
        ("id,text\n1.44072E+18,x\n", "has lost digits"),
        ("id,text,authors\n1,a, b,ann\n", "row 2: 4 cells under a header of 3"),
        ('id,text\n1,"open\n2,x\n', "row 2: a quotation mark"),
        ("id,authors\n1,ann\n", "no column 'text'"),
        ("id,text\n", "no documents"),
        ("", "is empty"),
        ('{"id": 1, "text": "x"}\n{"id": 2,\n', "line 2: this is not valid JSON"),
    ],
)
def test_mistakes_name_the_file_row_and_cause(save, text, message):
    with pytest.raises(SwaymapError, match=message) as error:
        read(save(text, "mine.csv"))
    assert "mine.csv" in str(error.value)


@pytest.mark.parametrize(
    ("cell", "weight"), [("2,5", 2.5), ("1e1", 10), ("NaN", 1), ("", 1), ("-1", None), ("inf", None), ("1,234", None)]
)
def test_weights(save, cell, weight):
    paths = save("id;text\na;x\nb;y\n", "documents.csv"), save(f"source;target;weight\na;b;{cell}\n", "links.csv")
    if weight:
        assert read(*paths).links["weight"][0] == weight
    else:
        with pytest.raises(SwaymapError, match=r"links\.csv, row 2, column 'weight'"):
            read(*paths)


def test_long_numeric_ids_keep_every_digit(save):
    text = lines({"id": 2**63 + 1, "text": "a"}, {"id": 2**63 + 2, "text": "b", "reply_to": 2**63 + 1})
    assert read(save(text)).links.row(0)[:2] == (str(2**63 + 2), str(2**63 + 1))
    with pytest.raises(SwaymapError, match="lost digits"):
        from_frames(pl.DataFrame({"id": [1.4e18], "text": "x"}))


def test_ids_that_a_program_turned_into_numbers(save, tmp_path):
    assert read(save("id,text,parent\n100000,a,\n2,b,1e+05\n")).links.row(0)[:2] == ("2", "100000")
    for id_type, whole in ((pl.String, True), (pl.Int64, False)):
        pl.DataFrame({"id": [2**60], "text": "x"}).cast({"id": id_type}).write_excel(tmp_path / "ids.xlsx")
        with nullcontext() if whole else pytest.raises(SwaymapError, match="lost digits"):
            assert read(tmp_path / "ids.xlsx").documents["id"][0] == str(2**60)


@pytest.mark.parametrize("separator", [" ", ";"])
def test_tokens_in_a_cell_are_a_list_and_never_a_header(save, separator):
    tokens = ["a", "text", "from", "user", "by", "time", "and", "date"]
    path = save(f"id,tokens,tags\n1,{separator.join(tokens)},{separator.join('O' * 8)}\n")
    assert read_documents(path).select("tokens", "tags").row(0) == (tokens, ["O"] * 8)


def test_pandas_frames_with_their_floats_and_mixed_columns(save):
    documents = pd.DataFrame(
        {"text": ["a", np.nan], "authors": [["ann"], "bo; cy"], "parent": [np.nan, 1]}, pd.Index([1, 2], name="id")
    )
    network = from_frames(documents)
    assert network.documents.select("id", "text", "authors").rows() == [("1", "a", ["ann"]), ("2", "", ["bo", "cy"])]
    assert network.links.row(0)[:2] == ("2", "1")
    assert_same(network, read(save(documents.to_csv())))


def test_tables_round_trip_with_their_attributes(tmp_path):
    documents = pl.DataFrame(
        {"id": ["1.0", "b"], "text": [" x ", ""], "authors": [["A; B"], []], "tokens": [["x"], []], "pages": [3, None]}
    )
    users = pl.DataFrame({"user": ["A; B", "z"], "party": ["left", None], "owner": ["o", "o"]})
    network = from_frames(documents, pl.DataFrame({"source": ["b"], "target": ["1.0"], "weight": [2.5]}), users=users)
    assert network.users["party"].to_list() == ["left", None]
    assert_same(network, read(write_tables(network, tmp_path / "[out]")))
    assert read(write_tables(from_frames(documents), tmp_path / "[out]")).links.is_empty()


def test_writing_never_replaces_the_users_own_tables(save, tmp_path):
    pl.DataFrame({"id": ["a"], "text": ["x"]}).write_parquet(tmp_path / "documents.parquet")
    with pytest.raises(SwaymapError, match="which swaymap did not write"):
        write_tables(read(tmp_path), tmp_path)


def test_a_single_table_by_name(save):
    table = read_table(
        save("My labels\n\n Source ;TO;note\n1;2;x\n"), ["source", "target"], ["label"], {"target": ["to"]}
    )
    assert table.rows() == [("1", "2", None, 4)]
    with pytest.raises(SwaymapError, match="no column 'label'"):
        read_table(pl.DataFrame({"source": [1]}), ["label"])


def test_documents_to_predict_need_only_ids_or_only_text(save):
    assert read_documents(save("id\n7\n8\n"))["id"].to_list() == ["7", "8"]
    assert read_documents(save("text\nHello there\n")).select("id", "text").rows() == [("1", "Hello there")]
    assert read_documents(pl.DataFrame({"tokens": [["a", "b"]], "tags": ["O O"]})).select("text", "tags").row(0) == (
        "a b",
        ["O", "O"],
    )


def test_a_damaged_parquet_file_prints_no_panic(save, capfd):
    whole = io.BytesIO()
    pl.DataFrame({"id": range(5000), "text": "a"}).write_parquet(whole, compression="uncompressed")
    with pytest.raises(SwaymapError, match="damaged Parquet"):
        read(save(whole.getvalue()[:4] + whole.getvalue()[-2000:], "cut.parquet"))
    assert capfd.readouterr().err == ""


def authors_of(cells):
    network = from_frames(pl.DataFrame({"id": range(len(cells)), "text": "a", "authors": cells}))
    return network.documents["authors"].to_list(), network.notes


@pytest.mark.parametrize(
    ("joined", "names"),
    [
        ("Ann Aa, Bo Bb, Cy Cc", ["Ann Aa", "Bo Bb", "Cy Cc"]),
        ("Ann Aa, Bo Bb, and Cy Cc", ["Ann Aa", "Bo Bb", "Cy Cc"]),
        ("Ann Aa & Bo Bb", ["Ann Aa", "Bo Bb"]),
        ("Aa A., Bb B.C.", ["Aa A.", "Bb B.C."]),
        ("Aa, Ann and Bb, B.", ["Aa, Ann", "Bb, B."]),
        ("Aa, A., Bb, B. C., & Cc, C.-D.", ["Aa, A.", "Bb, B. C.", "Cc, C.-D."]),
        ("u1|u2", ["u1", "u2"]),
        ("Ann Aa\nBo Bb", ["Ann Aa", "Bo Bb"]),
    ],
)
def test_authors_are_parted_however_the_column_joins_them(joined, names):
    found, notes = authors_of([joined, names[0], None])
    assert found == [names, names[:1], []]
    assert list(notes.values()) == [1]


@pytest.mark.parametrize(
    "cells",
    [
        ["Aa, Ann", "Bb, Ann", "van Cc, Cy Dd", "van Cc, Cy Dd"],
        ["van Aa, A. B.", "de Bb, A. B."],
        ["Centre for Tea and Fine Biscuits", "Ann Aa"],
        ["Ann Aa, Jr.", "Ann Aa"],
        ["Smith, John", "Doe, Jane", "Roe, Al", "Smith", "John"],
        ["Smith, John, Jr", "Smith, Jane, PhD"],
        ["Tea & Biscuits", "Tea"],
        ["Ann | writer", "Bo | writer", *(f"user {n}" for n in range(20))],
    ],
)
def test_single_names_stay_whole(cells):
    assert authors_of(cells) == ([[cell] for cell in cells], {})


@pytest.mark.parametrize(
    "cells",
    [
        {"ann, bo": ["ann", "bo"], "ann": ["ann"], "bo": ["bo"]},
        {"@ann, @bo": ["@ann", "@bo"]},
        {"@ann @bo and @cy": ["@ann", "@bo", "@cy"], "Doe, Jane": ["Doe, Jane"], "Roe, Al": ["Roe, Al"]},
        {"ann@a.example,bo@b.example": ["ann@a.example", "bo@b.example"]},
        {"ann_a, bo42": ["ann_a", "bo42"]},
        {"Ann, Bo and Cy": ["Ann", "Bo", "Cy"], "Bo & Ann": ["Bo", "Ann"], "Cy, Di": ["Cy", "Di"]},
        {"Ann Aa, bo": ["Ann Aa", "bo"], "bo": ["bo"], "Ann Aa": ["Ann Aa"]},
        {"ann, bo, cy": ["ann", "bo", "cy"], "cy, ann": ["cy", "ann"], "smith, john": ["smith, john"]},
    ],
)
def test_handles_are_parted_where_the_column_shows_them_to_be_people(cells):
    assert authors_of([*cells, None])[0] == [*cells.values(), []]


@pytest.mark.parametrize(
    "cells",
    [
        ["ann, bo"],
        ["smith, john", "doe, jane"],
        ["Ann, Bo", "Ann"],
        ["Ann, Bo", "Bo, Cy", "Ann, Cy"],
        ["Ann Aa, Bo Bb"],
        ["Smith, John, Doe, Jane"],
    ],
)
def test_cells_that_may_be_lists_stay_whole_and_the_user_is_told(cells):
    frame = pl.DataFrame({"id": range(len(cells)), "text": "a", "authors": cells})
    network = from_frames(frame)
    assert network.documents["authors"].to_list() == [[cell] for cell in cells]
    assert list(network.notes.values()) == [sum("," in cell for cell in cells)]
    assert sum("semicolons" in advice for advice in health(network).advice) == 1
    with pytest.warns(UserWarning, match="such as '.*, .*one person.*semicolons"):
        read_documents(frame)


def test_semicolons_settle_how_authors_are_joined():
    assert authors_of(["Ann Aa & Bo Bb", "Ann Aa;Cy Cc"])[0] == [["Ann Aa & Bo Bb"], ["Ann Aa", "Cy Cc"]]


@pytest.mark.parametrize("first", ["Author 1", "Author"])
def test_a_column_for_each_author(save, first):
    path = save(f"id,text,{first},Author 2,Author 3\n1,a,x,y,\n2,b,,z,x\n3,c,,,\n")
    assert read(path, columns={"authors": first}).documents["authors"].to_list() == [["x"], [], []]
    documents = read(path).documents
    assert documents["authors"].to_list() == [["x", "y"], ["z", "x"], []]
    assert "Author 2" not in documents


def test_ids_that_differ_by_case_stay_apart_with_advice(save):
    network = read(save("id,text,author,reply_to\n1,a,ann,\n2,b,Ann,1\n"))
    assert len(network.users) == 2
    assert any("only by case" in advice for advice in health(network).advice)
