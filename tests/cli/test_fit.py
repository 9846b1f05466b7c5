import signal
import subprocess
import sys

import pytest

import swaymap
from swaymap.cli.app import main
from swaymap.model.schedule import Schedule
from swaymap.readers.write import write_tables
from tests.model.fits import documents, small_network

SHORT = ["--topics", "3", "--sweeps", "40", "--threads", "1"]
KILLED_WHILE_WRITING = """
import os, signal, sys
from swaymap.cli.app import main
writes = iter(range(6))
os.fsync = lambda _: next(writes, None) is None and os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[1:])
"""


@pytest.fixture
def corpus(tmp_path):
    write_tables(small_network(), tmp_path / "corpus")
    return tmp_path / "corpus"


def fit(*arguments):
    main(["fit", *map(str, arguments)])


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        fit(*arguments)
    assert stop.value.code
    return capsys.readouterr().err


def test_fits_saves_and_sums_up(corpus, tmp_path, capsys):
    (stop_words := tmp_path / "stop.txt").write_text("# sky, orbit\nGalaxy # big\r\n\r\n#star, planet\n", "utf-16")
    swaymap.read(corpus).links[:2].with_columns(label=1).write_csv(marks := tmp_path / "marks.csv")
    fit(corpus, "-o", output := tmp_path / "new" / "a.sway", *SHORT, "--stop-words", stop_words, "--feedback", marks)
    printed, model = capsys.readouterr(), swaymap.load(output)
    assert "240 documents" in printed.err
    assert all(part in printed.out for part in ("Topics      3", "Sweeps      40", "%", "swaymap rank"))
    assert not {"galaxy", "star", "planet"} & set(model.vocabulary.words)
    assert model.settings["stop_words"] == ["#star", "Galaxy", "planet"]
    assert model.settings["marked_links"] == 2
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("corpus", "is not a file"),
        ("corpus/links.parquet", "is not a model"),
        ("corpus/links.parquet/a.sway", "Cannot write"),
        ("stop.sway", "is one of the inputs"),
    ],
)
def test_a_bad_output_is_refused_before_reading(corpus, name, message, tmp_path, capsys):
    (stop_words := tmp_path / "stop.sway").write_text("star")
    printed = refusal(capsys, corpus, "-o", tmp_path / name, "--stop-words", stop_words)
    assert message in printed
    assert "Read" not in printed


def test_documents_without_ties_are_refused(tmp_path, capsys):
    documents().write_parquet(path := tmp_path / "documents.parquet")
    assert "Error:" in refusal(capsys, path, "-o", tmp_path / "a.sway")
    assert list(tmp_path.iterdir()) == [path]


def test_an_interrupted_fit_leaves_the_old_file_whole(corpus, tmp_path, capsys, monkeypatch):
    fit(corpus, "-o", output := tmp_path / "a.sway", *SHORT)
    before = output.read_bytes()
    monkeypatch.setattr(Schedule, "diagnostics", lambda _: signal.raise_signal(signal.SIGINT))
    assert "Interrupted" in refusal(capsys, corpus, "-o", output, *SHORT, "--seed", 1)
    assert output.read_bytes() == before


def test_a_killed_fit_resumes_to_the_same_bytes_and_clears_up(corpus, tmp_path, capsys):
    fit(corpus, "-o", unbroken := tmp_path / "unbroken.sway", *SHORT)
    arguments = [corpus, "-o", output := tmp_path / "killed" / "a.sway", *SHORT, "--checkpoint-every", "0"]
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, "fit", *arguments], capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    fit(*arguments)
    assert "Resuming after sweep 24" in capsys.readouterr().err
    assert output.read_bytes() == unbroken.read_bytes()
    assert list(output.parent.iterdir()) == [output]


def test_a_fit_first_frees_the_room_that_a_killed_one_took(corpus, tmp_path, monkeypatch):
    output = tmp_path / "out" / "a[1].sway"
    output.parent.mkdir()
    for name in (".0123abcd.a[1].sway", ".0123abcd.a[1].sway.checkpoint", ".0123abcd.a1.sway"):
        output.with_name(name).write_bytes(b"half")
    found, run = [], Schedule.run
    monkeypatch.setattr(Schedule, "run", lambda *given: (found.extend(output.parent.iterdir()), run(*given)))
    fit(corpus, "-o", output, *SHORT)
    assert [path.name for path in found] == [".0123abcd.a1.sway"]
