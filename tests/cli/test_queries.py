import json
import subprocess
import sys

import pytest

import swaymap
from swaymap.cli.app import COMMANDS, main
from tests.influence.handmade import handmade, paper, random_model


@pytest.fixture
def path(tmp_path):
    random_model(0).save(tmp_path / "model.sway")
    return str(tmp_path / "model.sway")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("topics", "volume rendering, voxel, ray"),
        ("rank --topic graph", "pagerank"),
        ("rank --documents --adjust-age", "title"),
        ("rank --by team --since 2003", "t2"),
        ("influencers u6 --across maximum", "* too little evidence"),
        ("influenced u3 --topic 0 --include-self", "strength"),
        ("explain u3 u6", "Paths through others"),
        ("timeline u3 --by-topic", "graph, layout, edge"),
        ("groups --by venue", "v1"),
    ],
)
def test_commands_print_for_people_and_for_programs(path, capsys, monkeypatch, command, expected):
    monkeypatch.setenv("COLUMNS", "80")
    name, *arguments = command.split()
    main([name, path, *arguments])
    printed = capsys.readouterr().out
    assert expected in printed
    assert max(map(len, printed.splitlines())) <= 80
    main([name, path, *arguments, "--json"])
    assert json.loads(capsys.readouterr().out)


def test_json_is_what_the_api_gives(path, capsys):
    main(["rank", path, "--topic", "1", "--top", "0", "--damping", "0.2", "--json"])
    assert json.loads(capsys.readouterr().out) == swaymap.load(path).rank(1, damping=0.2).to_dicts()


def test_a_new_name_is_saved(path):
    main(["rename", path, "graph", "Networks"])
    assert swaymap.load(path).topics()["label"][1] == "Networks"


@pytest.mark.parametrize(
    "arguments", [["--topic", "9"], ["--top", "many"], ["--top=-1"], ["--tpoic", "1"], ["--restrict"]]
)
def test_a_mistake_is_one_message(path, capsys, arguments):
    with pytest.raises(SystemExit) as stop:
        main(["rank", path, *arguments])
    printed = capsys.readouterr()
    assert stop.value.code in (1, 2)
    assert (printed.out, printed.err.count("\n"), printed.err[:7]) == ("", 1, "Error: ")


def test_an_interrupt_leaves_no_traceback(path, capsys, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("swaymap.model.model.load", interrupt)
    with pytest.raises(SystemExit, match="130"):
        main(["rank", path])
    assert capsys.readouterr().err == "Interrupted.\n"


def test_a_closed_pipe_is_silent(path):
    command = [sys.executable, "-m", "swaymap", "rank", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "polars"}),
        (["explain", "MODEL", "u3", "u6", "--topic", "graph"], {"numba", "matplotlib", "networkx", "scipy.stats"}),
    ],
)
def test_quick_commands_import_nothing_heavy(path, arguments, unwanted):
    script = "import sys; from swaymap.cli.app import COMMANDS, main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, *(path if word == "MODEL" else word for word in arguments)]
    modules = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split())
    assert "cyclopts" in modules
    assert not unwanted & modules


def test_every_command_has_help_and_a_misspelled_one_gets_a_suggestion(capsys):
    for name in (name for group in COMMANDS.values() for name in group):
        main([name, "--help"])
        assert f"Usage: swaymap {name}" in capsys.readouterr().out
    with pytest.raises(SystemExit):
        main(["rnak"])
    assert 'Did you mean "rank"' in capsys.readouterr().err


def test_an_exported_ranking_takes_the_flags_of_rank(path, tmp_path, capsys):
    flags = ["--documents", "--adjust-age", "--votes", "equal", "--topic", "graph", "--top", "5"]
    main(["export", path, "ranking", *flags, "-o", str(tmp_path / "ranking.json")])
    assert "Topic 1: graph" in capsys.readouterr().err
    main(["rank", path, *flags, "--json"])
    assert json.loads(capsys.readouterr().out) == json.loads((tmp_path / "ranking.json").read_text())


def test_top_0_lists_every_user_of_a_word(model, path, capsys):
    model.save(path)
    word = model.topics()["words"][0][0]
    main(["spread", path, word, "-n", "0", "--json"])
    assert len(json.loads(capsys.readouterr().out)) == len(model.spread(word)) > 0


def test_an_empty_answer_says_what_to_ask_instead(path, capsys):
    main(["explain", path, "u3", "u3"])
    assert "--include-self" in capsys.readouterr().err
    handmade([paper("old", []), paper("new", [])], [("new", "old", None, [0.5, 0], 0.1)]).save(path)
    main(["rank", path])
    assert "--documents" in capsys.readouterr().err
    with pytest.raises(swaymap.SwaymapError, match="names no people"):
        swaymap.load(path).seeds(k=1)


def test_a_timeline_starts_at_the_first_influence(path, capsys):
    documents = [paper("early", "c", 1990), paper("old", "a", 2000), paper("new", "b", 2001)]
    handmade(documents, [("new", "old", None, [0.5, 0], 0.1)]).save(path)
    main(["timeline", path, "a"])
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[2:]] == ["2001"]


@pytest.mark.parametrize("command", [["train"], ["tag", "names.tagger"]])
def test_the_tagger_does_not_write_over_its_input(tmp_path, capsys, command):
    table, content = tmp_path / "posts.csv", "id,tokens,tags\n1,in Oslo,O B-place\n"
    table.write_text(content)
    with pytest.raises(SystemExit):
        main(["entities", *command, str(table), "-o", str(table)])
    assert "is one of the inputs" in capsys.readouterr().err
    assert table.read_text() == content
