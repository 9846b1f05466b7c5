import json
import shlex

import pytest

import swaymap
from swaymap.cli.app import main


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("reach") / "small.sway"
    model.save(path)
    return str(path)


def test_lift_prints_the_frame_or_a_table_for_each_topic(saved, model, capsys):
    main(["lift", saved, "--degrees", "2", "--json"])
    assert [row["lift"] for row in json.loads(capsys.readouterr().out)] == pytest.approx(list(model.lift()["lift"][:2]))
    main(["lift", saved, "--by-topic", "--on", "friends", "--days", "30"])
    printed = capsys.readouterr()
    assert printed.out.count("shuffled") == 1 + model.topic_count
    assert "within 30 days" in printed.err


def test_seeds_prints_the_choice_and_its_guarantee(saved, model, capsys):
    chosen = model.seeds("galaxy", 3, spread="cascade")
    arguments = ["seeds", saved, "--topic", "galaxy", "-k", "3", "--spread", "cascade"]
    main([*arguments, "--json"])
    assert [row["user"] for row in json.loads(capsys.readouterr().out)] == chosen["user"].to_list()
    main(arguments)
    printed = capsys.readouterr()
    assert chosen["name"][0] in printed.out
    assert "of what any 3 can" in printed.err


def test_the_demo_recovers_what_it_planted_and_its_suggestions_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    main(["demo", "-o", "my demo"])
    lines = capsys.readouterr().out.splitlines()
    assert "simulated" in lines[0]
    assert (tmp_path / "my demo/demo.html").stat().st_size > 0
    assert swaymap.load("my demo/demo.sway").topic_count == 6
    aucs = next(line for line in lines if line.startswith("swaymap ")).split()[1:]
    assert min(map(float, aucs)) > 0.9
    suggestions = [shlex.split(line)[1:] for line in lines if line.startswith("  swaymap") and "demo.sway" in line]
    assert len(suggestions) >= 3
    for arguments in suggestions:
        main(arguments)
        assert capsys.readouterr().out
