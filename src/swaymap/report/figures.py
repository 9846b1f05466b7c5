"""Figures for papers and talks, as SVG, PDF or PNG."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.influence.fitted import Fitted
from swaymap.influence.lookup import find_user
from swaymap.influence.propagation import Options
from swaymap.influence.ranking import rank
from swaymap.influence.selection import Scope
from swaymap.influence.timeline import timeline
from swaymap.influence.topics import labels
from swaymap.report.export import prepare
from swaymap.report.findings import topic_curves
from swaymap.report.map_figure import map_figure
from swaymap.report.method import unit
from swaymap.report.styling import BLUE, GREY, HUES, PALE_BLUE, caption, check_figure_path, drawing, heading
from swaymap.report.timescale import Timescale

__all__ = ["check_figure_path", "model_figure", "prediction_figure"]


def model_figure(fitted: Fitted, what: str, path: PathLike | None, pseudonyms: bool, options: dict[str, Any]) -> Figure:
    if what not in FIGURES:
        raise SwaymapError(f'There is no figure "{what}". Choose {", ".join(FIGURES)}.')
    with drawing(path) as figure:
        fitted, options = prepare(fitted, FIGURES[what], options, pseudonyms, f"The {what} figure")
        FIGURES[what](figure, fitted, **options)
    return figure


def prediction_figure(curves: pl.DataFrame, path: PathLike | None = None) -> Figure:
    """Draw the `curves` of `swaymap.evaluate`, a line for each method and a panel for each task, and save to `path`."""
    if curves.is_empty():
        raise SwaymapError("This evaluation has no curves to draw.")
    tasks = curves.partition_by("task", as_dict=True)
    methods = curves["method"].unique(maintain_order=True).to_list()
    with drawing(path) as figure:
        figure.set_size_inches(2.2 + 3.4 * len(tasks), 3.3)
        panels = figure.subplots(1, len(tasks), sharey=True, squeeze=False)[0]
        for axes, ((task,), lines) in zip(panels, tasks.items(), strict=True):
            for method in methods:  # every method in every panel, so that each keeps its colour
                line = lines.filter(method=method).sort("threshold")
                axes.plot(line["threshold"], line["precision"], label=caption(method), linewidth=1.5)
            axes.set(title=caption(task).capitalize(), xlabel="Threshold", xlim=(0, 1), ylim=(0, 1.02))
            axes.grid()
        panels[0].set_ylabel("True cases scored above the threshold")
        panels[0].yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _ranking(
    figure: Figure,
    fitted: Fitted,
    topic: int | None = None,
    *,
    of: str = "users",
    top: int = 20,
    **options: Unpack[Options],
) -> None:
    table = rank(fitted, topic, of=of, top=top, **options)
    names, places = table["name" if of == "users" else "title"], np.arange(len(table))
    figure.set_size_inches(6.5 if of == "users" else 8, 1.1 + 0.22 * min(len(table), 500))
    axes = figure.subplots()
    axes.barh(places, table["direct"], 0.62, color=PALE_BLUE, label="direct part")
    axes.hlines(places, table["low"], table["high"], color=BLUE, linewidth=1.4)
    axes.plot(table["score"], places, "o", color=BLUE, markersize=4.5, label="influence, 90% interval")
    axes.set_yticks(places, [caption(name) for name in names])
    axes.set(xlabel=f"Influence, in {unit(fitted)}’ worth", ylim=(len(table) - 0.4, -0.7), xlim=(0, None))
    axes.set_title(heading(fitted, topic, options))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    axes.legend(loc="lower right")


def _topics(figure: Figure, fitted: Fitted, *, top: int = 20) -> None:
    timescale = Timescale(fitted)
    if len(timescale.starts) < 2:
        raise SwaymapError("This network has too few dates to show topics over time.")
    if top < 1:
        raise SwaymapError(f"The number of topics to show must be at least 1, not {top}.")
    curves = topic_curves(fitted, timescale)[:top]
    columns = min(len(curves), 4)
    rows = -(-len(curves) // columns)
    figure.set_size_inches(0.6 + 2.3 * columns, 0.4 + 1.3 * rows)
    for number, (curve, label) in enumerate(zip(curves, labels(fitted), strict=False)):
        axes = figure.add_subplot(rows, columns, number + 1)
        axes.fill_between(timescale.starts.to_numpy(), curve, color=PALE_BLUE, linewidth=0)
        axes.plot(timescale.starts.to_numpy(), curve, color=BLUE, linewidth=1.2)
        axes.set_title(caption(f"{number} {label}", 32), fontsize=8)
        axes.set_ylim(0, 1.05 * curves.max())
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.tick_params(labelsize=7, labelleft=number % columns == 0)
        _date_axis(axes, 5)
    figure.supylabel("Share of each period’s output", fontsize=9)


def _timeline(
    figure: Figure,
    fitted: Fitted,
    topic: int | None = None,
    *,
    user: str | None = None,
    top: int = 6,
    **scope: Unpack[Scope],
) -> None:
    if user is None:
        raise SwaymapError("The timeline figure needs a user.")
    table, name = timeline(fitted, user, topic, **scope), fitted.network.users["name"][find_user(fitted, user)]
    if not table["score"].sum():
        raise SwaymapError(f"The model credits nothing dated to {name} here, so there is no curve to draw.")
    period = pl.col("period").rank("dense")
    table = table.filter(period + 1 >= period.filter(pl.col("score") > 0).min())  # from just before the first influence
    totals = table.group_by("label", maintain_order=True).agg(pl.col("score").sum())
    shown = totals.sort("score", descending=True)["label"].head(max(min(top, len(HUES) - 1), 1)).to_list()
    layers = table.with_columns(label=pl.when(pl.col("label").is_in(shown)).then("label"))
    layers = layers.group_by("label", "period").agg(pl.col("score").sum()).sort("period")
    figure.set_size_inches(8.5, 3.4)
    axes, floor = figure.subplots(), 0.0
    for label, colour in [*zip(shown, HUES, strict=False), (None, "#c9ced6")]:
        if len(layer := layers.filter(pl.col("label").eq_missing(label))):
            ceiling = floor + layer["score"].to_numpy()
            text = caption(label or "other topics", 40)
            axes.fill_between(
                layer["period"].to_numpy(),
                floor,
                ceiling,
                facecolor=colour,
                edgecolor="white",
                linewidth=0.5,
                label=text,
            )
            floor = ceiling
    axes.set(title=caption(name), ylabel=f"Direct influence, in {unit(fitted)}’ worth", ylim=(0, None))
    _date_axis(axes, 9)
    figure.legend(loc="outside right center", reverse=True)


def _lift(figure: Figure, fitted: Fitted, topic: int | None = None, *, degrees: int = 4) -> None:
    from swaymap.influence.lift import lift

    table = lift(fitted, topic, degrees=degrees).drop_nulls("lift")
    if table.is_empty():
        raise SwaymapError("No pairs of users could be compared, so there is no lift to draw.")
    degree = table["degree"].to_numpy()
    figure.set_size_inches(7.6, 3.2)
    both, gap = figure.subplots(1, 2)
    both.plot(degree, table["lift"], "o-", color=BLUE, markersize=8, label="observed")
    both.plot(degree, table["shuffled"], "s--", color=HUES[1], markersize=4, label="after shuffling")
    both.set(title=heading(fitted, topic, {}), ylabel="Lift in probability")
    both.legend()
    gap.vlines(degree, table["low"], table["high"], color=BLUE)
    gap.plot(degree, table["excess"], "o", color=BLUE)
    gap.set(title="Observed less shuffled, with 90% intervals", ylabel="Excess lift")
    for axes in (both, gap):
        axes.axhline(0, color=GREY, linewidth=0.6, linestyle="-")
        axes.set(xlabel="Degrees of separation", xticks=degree)
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def _date_axis(axes: Axes, most_ticks: int) -> None:
    locator = AutoDateLocator(minticks=2, maxticks=most_ticks)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    axes.margins(x=0)


FIGURES: dict[str, Callable[..., None]] = {
    "map": map_figure,
    "ranking": _ranking,
    "topics": _topics,
    "timeline": _timeline,
    "lift": _lift,
}
