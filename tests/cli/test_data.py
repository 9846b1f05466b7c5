import json

import pytest

from swaymap.cli.app import main
from tests.readers.samples import WOS


def inspect(capsys, *arguments):
    main(["inspect", *map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


def test_an_export_and_its_conversion_inspect_alike(tmp_path, capsys):
    (tmp_path / "savedrecs.txt").write_text(WOS)
    main(["convert", str(tmp_path / "saved*.txt"), "-o", str(tmp_path / "tables")])
    printed = capsys.readouterr()
    assert (printed.out, "Read 3 documents, 3 users, 3 links." in printed.err) == ("", True)
    before, after = inspect(capsys, tmp_path / "savedrecs.txt"), inspect(capsys, tmp_path / "tables")
    assert [before[name] for name in ("documents", "users", "links", "actions", "self_citations")] == [3, 3, 3, 0, 1]
    assert before | {"notes": {}} == after


def test_reading_flags(tmp_path, capsys):
    (tmp_path / "posts.csv").write_text("id,Said,Who,time\n1,Hello,ann,01/02/2024\n2,Hi,annie,\n")
    (tmp_path / "aliases.csv").write_text("alias,user\nannie,ann\n")
    flags = [
        "--column",
        "text=Said",
        "--column",
        "authors=Who",
        "--dates",
        "day-first",
        "--aliases",
        tmp_path / "aliases.csv",
    ]
    assert inspect(capsys, *flags, tmp_path / "posts.csv")["users"] == 1
    with pytest.raises(SystemExit):
        inspect(capsys, tmp_path / "posts.csv", "--column", "Said")
    assert "OURS=YOURS" in capsys.readouterr().err


def test_one_of_a_thing_is_singular_in_print_but_not_in_keys(tmp_path, capsys):
    (tmp_path / "posts.csv").write_text("id,text,author,reply_to\n1,Hello,ann,\n2,Hi,ann,1\n")
    main(["inspect", str(tmp_path / "posts.csv")])
    printed = capsys.readouterr().out
    assert "Read 2 documents, 1 user, 1 link." in printed
    assert "1  reference resolved by id" in printed
    assert inspect(capsys, tmp_path / "posts.csv")["notes"]["references resolved by id"] == 1
