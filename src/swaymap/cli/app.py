"""The `swaymap` command: which commands there are, and how a run ends."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Group, Parameter

from swaymap import __version__
from swaymap.cli.printing import note
from swaymap.errors import SwaymapError

# A command's module is imported only when it runs, so the summaries that `--help` lists stand here.
COMMANDS = {
    "Fit a model": {
        "demo": ("demo:demo", "Run the whole job on a simulated network."),
        "fetch": ("fetch:app", "Download a citation network."),
        "inspect": ("data:inspect", "Say what was read, dropped and resolved."),
        "convert": ("data:convert", "Write any input as plain tables."),
        "fit": ("fit:fit", "Learn topics and influence, and save the model."),
    },
    "Ask it": {
        "topics": ("queries:topics", "List the topics."),
        "rename": ("queries:rename", "Give a topic a name of your own."),
        "rank": ("queries:rank", "Rank users, documents or groups by influence."),
        "influencers": ("queries:influencers", "List who influenced a user."),
        "influenced": ("queries:influenced", "List whom a user influenced."),
        "explain": ("queries:explain", "Show the evidence for one user's influence on another."),
        "timeline": ("queries:timeline", "Trace a user's influence over time, by topic."),
        "groups": ("queries:groups", "List the influence between groups."),
        "concepts": ("concepts:concepts", "List the concepts in use."),
        "spread": ("concepts:spread", "List who used a concept first, and through whom it spread."),
        "predict": ("predict:predict", "Predict the audience or the sources of documents."),
        "lift": ("reach:lift", "Measure how far influence carries through the network."),
        "seeds": ("reach:seeds", "Choose whom to win over first."),
    },
    "Share it": {
        "report": ("report:report", "Write one offline HTML page."),
        "figure": ("report:figure", "Draw a figure."),
        "export": ("report:export", "Write tables and graphs."),
    },
    "More": {
        "evaluate": ("evaluate:evaluate", "Compare the model with simple methods on your data."),
        "entities": ("entities:app", "Train and run an entity tagger."),
    },
}


def build_app(chosen: Sequence[str] = ()) -> App:
    """The commands. A `chosen` one is described by its own docstring, and not by its summary."""
    app = App(
        name="swaymap",
        help="Who influences whom, on which topic.",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_none",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    for position, (title, commands) in enumerate(COMMANDS.items()):
        group = Group(title, sort_key=position)
        for order, (name, (home, summary)) in enumerate(commands.items()):
            described = None if name in chosen else summary
            app.command(f"swaymap.cli.{home}", name=name, help=described, group=group, sort_key=order)
    app["--help"].group = app["--version"].group = Group("Options", sort_key=len(COMMANDS))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command. A mistake ends in one message and a non-zero exit."""
    words = sys.argv[1:] if arguments is None else arguments
    if arguments is None:
        _tune_process()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: note(f"Note: {message}")
            build_app(words[:1])(words)
        sys.stdout.flush()
    except CycloptsError as error:
        error.verbose = False
        _fail(str(error), 2)
    except SwaymapError as error:
        _fail(str(error))
    except MemoryError:
        _fail("There is not enough memory for this.")
    except KeyboardInterrupt:
        note("Interrupted.")
        sys.exit(130)
    except BrokenPipeError:
        _drop_output()
        sys.exit(141)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")


def _tune_process() -> None:
    """Settings for a process that is ours alone, made before the libraries load."""
    gc.set_threshold(1_000_000)  # walking their objects would cost 0.3 s
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # idle threads spin for 2^20 cycles, and not for 0.1 s
    if sys.platform == "linux":  # else Polars keeps what it freed until it is next used, which may be after the fit
        os.environ.setdefault("_RJEM_MALLOC_CONF", "background_thread:true")


def _fail(message: str, status: int = 1) -> NoReturn:
    note(f"Error: {message}")
    sys.exit(status)


def _drop_output() -> None:
    """Python flushes standard output as it exits, which would report the broken pipe again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
