"""The look that all figures share, and saving them."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import matplotlib as mpl
from cycler import cycler
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from swaymap.errors import SwaymapError
from swaymap.files import PathLike, replacing
from swaymap.influence.fitted import Fitted
from swaymap.influence.topics import labels
from swaymap.report.tables import spelled_out

INK, GREY, BLUE, PALE_BLUE = "#1b2230", "#64748b", "#0b66ab", "#cfe2f2"
# Okabe and Ito's palette for colour-blind readers. Markers and dashes tell lines apart in greyscale too.
HUES = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000"]
TIME_COLOURS = LinearSegmentedColormap.from_list("time", ["#1f3b73", "#2a9d9a", "#f0c53a"])
_DASHES = ["-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1))]
_STYLE = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # titles and names may hold dollar signs
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=HUES * len(_DASHES), linestyle=_DASHES * len(HUES)),
    "grid.color": "#e4e6ea",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "swaymap",
}
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}  # one model, one file


class Drawing(Figure):
    """A Matplotlib figure that shows in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


@contextmanager
def drawing(path: PathLike | None) -> Iterator[Drawing]:
    """A figure to draw on, which is then saved to `path`, if there is one."""
    if path is not None:
        check_figure_path(path)
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Drawing()
        yield figure
        if path is not None:
            with replacing(path) as scratch:
                figure.savefig(scratch, dpi=300, metadata=_UNDATED[Path(path).suffix.lower()])


def check_figure_path(path: PathLike) -> None:
    """Refuse an unknown extension. Call this before long work whose result goes to `path`."""
    if Path(path).suffix.lower() not in _UNDATED:
        raise SwaymapError(f"Cannot tell a picture format from the name {path}. End it in {', '.join(_UNDATED)}.")


def caption(text: str, width: int = 60) -> str:
    """Users' text, fit to stand in a figure."""
    text = " ".join(spelled_out(text).split())
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def heading(fitted: Fitted, topic: int | None, scope: Mapping[str, object]) -> str:
    """What a figure covers: its topic, and any concept or period."""
    narrowed = (f"{name} {scope[name]}" for name in ("concept", "since", "until") if scope.get(name))
    return caption(
        ", ".join(["All topics" if topic is None else f"Topic {topic}: {labels(fitted)[topic]}", *narrowed]), 90
    )
