import json

import polars as pl
from rich.cells import cell_len

from swaymap.cli import printing
from swaymap.cli.printing import note, progress, show


def test_users_text_stays_text(capsys):
    frame = pl.DataFrame({"name": ["\x1b[2J[bold]x\r\ny\u202e"]})
    show(frame)
    note("\x1b]0;title\x07")
    printed = capsys.readouterr()
    assert printed.out.splitlines()[-1] == "\ufffd[2J[bold]x y\ufffd"
    assert printed.err == "\ufffd]0;title\ufffd\n"
    show(frame, json=True)
    assert json.loads(capsys.readouterr().out) == frame.to_dicts()


def test_text_wraps_and_numbers_stay_whole(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    show(
        pl.DataFrame(
            {"title": ["word " * 30, "語" * 40], "score": [1234.5, 0.0123], "low": [1000.0, 0], "high": [1500.0, 0.5]}
        )
    )
    printed = capsys.readouterr().out
    assert max(map(cell_len, printed.splitlines())) == 60
    assert (printed.count("word"), printed.count("語")) == (30, 40)
    assert "1234     1000-1500" in printed
    assert "0.012       0-0.500" in printed


def test_progress_in_a_log_gives_the_time_left(capsys, monkeypatch):
    clock = iter([0, 1, 20])
    monkeypatch.setattr(printing.time, "monotonic", lambda: next(clock))
    with progress() as advance:
        for done in (0, 1, 20):
            advance("Sampling", done, 100)
    assert capsys.readouterr().err == "Sampling...\nSampling: 20 of 100, about 1:20 left\n"


def test_a_negative_interval_has_no_dash(capsys):
    show(pl.DataFrame({"gain_low": [-0.2], "gain_high": [-0.1]}))
    assert capsys.readouterr().out.splitlines()[::2] == ["        gain 90%", "-0.200 to -0.100"]


def test_what_rounds_to_zero_has_no_sign():
    assert [printing.as_text(value) for value in (-1e-7, -0.0, -1e-6)] == ["0.000000", "0", "-0.000001"]
