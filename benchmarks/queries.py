"""How long each query takes, as a whole command and as a call on a loaded model, on a small and a large network."""

import statistics
import sys
import tempfile
from collections.abc import Callable
from operator import methodcaller
from pathlib import Path

import swaymap
from benchmarks.timing import run_swaymap, seconds

CORPORA = ("vispubdata", "hepth")
_RUNS = 5


def speed(corpora: Path) -> None:
    print(f"swaymap --help: {_command_seconds(['--help']):.2f} s")
    for name in CORPORA:
        with tempfile.TemporaryDirectory() as folder:
            swaymap.fit(swaymap.read(corpora / name)).save(path := Path(folder) / f"{name}.sway")
            measure(path)


def measure(path: Path) -> None:
    model = swaymap.load(path)
    giver = model.rank(top=1)["user"].item()
    taker = model.influenced(giver, top=1)["user"].item()
    words = model.topics(words=1)["words"][1].item()
    queries = [
        ("topics", [], {}),
        ("rank", [], {"top": 20}),
        ("rank", [], {"top": 20, "topic": words}),
        ("rank", [], {"top": 20, "concept": words}),
        ("rank", [], {"top": 20, "of": "documents"}),
        ("rank", [], {"top": 20, "steps": 3}),
        ("influencers", [taker], {"top": 20}),
        ("influenced", [giver], {"top": 20}),
        ("explain", [giver, taker], {}),
        ("timeline", [giver], {}),
        ("groups", [], {"by": "year", "top": 20}),
    ]
    print(f"\n{path.stem}, {path.stat().st_size / 1e6:.0f} MB; seconds, median of {_RUNS}\ncommand   call  query")
    for name, users, options in queries:
        flags = [f"--{option}={value}" for option, value in options.items()]
        call = _call_seconds(path, methodcaller(name, *users, **options))
        print(f"{_command_seconds([name, str(path), *users, *flags]):7.2f} {call:6.2f}  {name} {' '.join(flags)}")
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in {"links": [], "influence": [], "save": [Path(folder) / "copy.sway"]}.items():
            print(f"{'':7} {_call_seconds(path, methodcaller(name, *arguments)):6.2f}  {name}")


def _command_seconds(arguments: list[str]) -> float:
    return statistics.median(run_swaymap(*arguments).seconds for _ in range(_RUNS))


def _call_seconds(path: Path, call: Callable) -> float:
    """Each run gets a freshly loaded model, so that none profits from what an earlier one cached."""
    return statistics.median(seconds(call, swaymap.load(path)) for _ in range(_RUNS))


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
