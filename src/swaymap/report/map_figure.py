"""The page's influence map as a figure."""

from typing import Unpack

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.patheffects import withStroke

from swaymap.errors import SwaymapError
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.ranking import scores
from swaymap.influence.selection import Scope, select
from swaymap.report.layout import FONT, WIDE, Route
from swaymap.report.maps import Json, influence_map
from swaymap.report.styling import BLUE, GREY, TIME_COLOURS, caption, heading
from swaymap.report.timescale import Timescale

_POINTS = 0.72  # in a canvas unit, at 100 units to the inch
_HEADER = 44  # canvas units above the map


def map_figure(
    figure: Figure,
    fitted: Fitted,
    topic: int | None = None,
    *,
    of: str = "users",
    indirect: bool = False,
    **scope: Unpack[Scope],
) -> None:
    flow = Flow(fitted, select(fitted, topic, **scope), of)
    drawn = influence_map(flow, scores(flow).score, Timescale(fitted))
    nodes = {node["row"]: node for node in drawn["nodes"] if node["wide"]}
    arrows = [
        a for a in drawn["indirect" if indirect else "direct"] if a["main"] and {a["from"], a["to"]} <= set(nodes)
    ]
    if not arrows:
        raise SwaymapError(f"The model found no such influence between {of} here, so there is no map to draw.")
    figure.set_layout_engine("none")
    figure.set_size_inches(WIDE.width / 100, (WIDE.height + _HEADER) / 100)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDE.width), ylim=(WIDE.height, -_HEADER))
    axes.set_axis_off()
    title = f"{heading(fitted, topic, scope)} ({'indirect' if indirect else 'direct'} influence)"
    axes.text(8, -_HEADER / 2, title, fontsize=10, fontweight="bold", va="center")
    most = max(arrow["amount"] for arrow in arrows)
    for arrow in arrows:
        _draw_arrow(axes, nodes[arrow["from"]], nodes[arrow["to"]], (arrow["amount"] / most) ** 0.4, arrow["routes"][0])
    for node in nodes.values():
        _draw_node(axes, node)
    if drawn["times"]:
        key = figure.colorbar(
            ScalarMappable(cmap=TIME_COLOURS), axes.inset_axes((0.83, 0.962, 0.12, 0.01)), orientation="horizontal"
        )
        key.set_ticks([0, 1], labels=drawn["times"], fontsize=7)
        key.ax.set_title("When influence was felt" if of == "users" else "Date", fontsize=7, loc="center", pad=3)
        key.ax.set_frame_on(False)


def _draw_arrow(axes: Axes, source: Json, to: Json, size: float, route: Route) -> None:
    arrow = FancyArrowPatch(
        source["wide"][:2],
        to["wide"][:2],
        arrowstyle="-|>",
        connectionstyle=f"arc3,rad={-route.bend}",
        shrinkA=source["radius"] * _POINTS,
        shrinkB=max(to["radius"] + 2, route.stop) * _POINTS,
        mutation_scale=10 + 6 * size,
        linewidth=(0.6 + 3.6 * size**1.5) * _POINTS,
        color=_faded(0.38 + 0.5 * size),
        zorder=size,
    )
    axes.add_patch(arrow)


def _draw_node(axes: Axes, node: Json) -> None:
    x, y, above = node["wide"]
    colour = BLUE if node["time"] is None else TIME_COLOURS(node["time"])
    axes.add_patch(Circle((x, y), node["radius"], facecolor=colour, edgecolor="white", zorder=2))
    axes.text(
        x,
        y + (node["radius"] + 3) * (-1 if above else 1),
        "\n".join(map(caption, node["label"])),
        ha="center",
        va="bottom" if above else "top",
        fontsize=FONT * _POINTS * 0.9,  # Matplotlib's own font runs wider than a browser's
        path_effects=[withStroke(linewidth=2.2, foreground="white")],
    )


def _faded(weight: float) -> tuple[float, ...]:
    """Grey mixed with white. True transparency would show where a head overlaps its shaft."""
    return tuple(1 - weight * (1 - part) for part in to_rgb(GREY))
