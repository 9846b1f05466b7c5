import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import swaymap
from swaymap.cli.app import main
from tests.prediction.worlds import forum, new_posts, trained, untrained


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    untrained().save("model.sway")
    new_posts().with_columns(pl.col("authors").list.join(";")).write_csv("new.csv")


def test_the_ranker_is_stored_once(capsys):
    main(["predict", "model.sway", "new.csv", "--task", "audience", "-o", "first.parquet"])
    assert "Stored the trained ranker" in capsys.readouterr().err
    assert swaymap.load("model.sway").extras.keys() == trained().extras.keys()
    assert_frame_equal(pl.read_parquet("first.parquet"), trained().predict(new_posts()))
    main(["predict", "model.sway", "new.csv"])
    printed = capsys.readouterr()
    assert "ranker" not in printed.err
    assert "fan-7-1" in printed.out


def test_a_read_only_model_is_left_alone(tmp_path, capsys):
    path = tmp_path / "model.sway"
    path.chmod(0o444)
    before = path.read_bytes()
    main(["predict", "model.sway", "new.csv", "--json", "--top", "3"])
    printed = capsys.readouterr()
    assert "read-only" in printed.err
    assert path.read_bytes() == before
    assert [row["user"] for row in json.loads(printed.out)] == trained().predict(new_posts(), top=3)["user"].to_list()


def test_the_documents_are_not_overwritten(tmp_path):
    before = (tmp_path / "new.csv").read_bytes()
    with pytest.raises(SystemExit):
        main(["predict", "model.sway", "new.csv", "-o", "new.csv"])
    assert (tmp_path / "new.csv").read_bytes() == before


def test_evaluate_prints_tables_and_draws_curves(tmp_path, capsys):
    (tmp_path / "corpus").mkdir()
    for name, table in forum(100).items():
        table.write_parquet(tmp_path / "corpus" / f"{name}.parquet")
    command = ["evaluate", "corpus", "--topics", "3", "--sweeps", "10", "--threads", "1"]
    main([*command, "--figure", "curves.svg"])
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("(audience)", "(sources)", "recall@10", "Table 3", "friend-vote"))
    assert "<svg" in (tmp_path / "curves.svg").read_text()
    main([*command, "--task", "sources", "--json"])
    assert {row["task"] for row in json.loads(capsys.readouterr().out)["measures"]} == {"sources"}
