from xml.etree import ElementTree

import polars as pl
import pytest

from swaymap import SwaymapError
from swaymap.cli.app import main
from swaymap.report.figures import prediction_figure
from tests.report.hostile import HOSTILE


@pytest.mark.parametrize(("extension", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_the_extension_picks_the_format(tangled, tmp_path, extension, start):
    tangled.save(tmp_path / "model.sway")
    main(["figure", str(tmp_path / "model.sway"), "ranking", "-n", "3", "-o", str(tmp_path / f"out.{extension}")])
    assert (tmp_path / f"out.{extension}").read_bytes().startswith(start)


def test_a_ranking_shows_the_scores_beside_the_names(tangled):
    axes, expected = tangled.figure("ranking", topic="graph", top=5).axes[0], tangled.rank(1, top=5)
    assert [label.get_text() for label in axes.get_yticklabels()] == expected["name"].to_list()
    assert list(axes.lines[0].get_xdata()) == expected["score"].to_list()


def test_a_map_points_from_the_influencer(voters):
    axes = voters.figure("map").axes[0]
    across = {text.get_text(): text.get_position()[0] for text in axes.texts}
    arrows = [patch.get_path().vertices for patch in axes.patches if hasattr(patch, "get_arrowstyle")]
    ends = {tuple(min("abc", key=lambda name: abs(across[name] - x)) for x in arrow[[0, -2], 0]) for arrow in arrows}
    assert ends == {("a", "b"), ("b", "c")}


def test_the_layers_of_a_timeline_add_up(tangled):
    layers = tangled.figure("timeline", user="u3").axes[0].collections
    peak = tangled.timeline("u3", by_topic=False)["score"].max()
    assert layers[-1].get_paths()[0].vertices[:, 1].max() == pytest.approx(peak)


def test_topic_shares_add_up(tangled):
    assert sum(axes.lines[0].get_ydata() for axes in tangled.figure("topics").axes) == pytest.approx(1)


def test_lift_is_drawn_beside_its_shuffled_twin(model):
    observed, shuffled, _ = model.figure("lift").axes[0].lines
    expected = model.lift().drop_nulls("lift")
    assert list(observed.get_ydata()) == expected["lift"].to_list()
    assert list(shuffled.get_ydata()) == expected["shuffled"].to_list()


def test_each_method_keeps_its_colour_in_every_panel():
    lines = [("audience", "model"), ("audience", "count"), ("sources", "count")]
    curves = pl.DataFrame(
        [{"task": t, "method": m, "threshold": x, "precision": 1 - x} for t, m in lines for x in (1.0, 0.0)]
    )
    audience, sources = prediction_figure(curves).axes
    assert sources.lines[1].get_xydata().tolist() == [[0, 1], [1, 0]]
    assert sources.lines[1].get_color() == audience.lines[1].get_color() != audience.lines[0].get_color()


@pytest.mark.parametrize("what", ["map", "ranking"])
def test_hostile_text_stays_text_in_a_picture(hostile, tmp_path, what):
    hostile.figure(what, tmp_path / "out.svg")
    assert not [each for each in ElementTree.parse(tmp_path / "out.svg").iter() if each.tag.endswith(("script", "img"))]


@pytest.mark.parametrize(
    ("what", "name", "options", "message"),
    [
        ("pie", "out.svg", {}, "Choose map"),
        ("map", "out.gif", {}, "End it in"),
        ("timeline", "out.svg", {}, "needs a user"),
        ("lift", "out.svg", {"since": 2003}, "takes no option since"),
        ("map", "out.svg", {"of": "documents"}, "no map to draw"),
    ],
)
def test_a_figure_that_cannot_be_drawn_says_why(voters, tmp_path, what, name, options, message):
    with pytest.raises(SwaymapError, match=message):
        voters.figure(what, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


def test_models_and_figures_show_in_a_notebook(hostile):
    summary = ElementTree.fromstring(f"<div>{hostile._repr_html_()}</div>")
    assert HOSTILE[0] in [cell.text for cell in summary.iter("td")]
    assert hostile.figure("topics")._repr_png_().startswith(b"\x89PNG")


def test_a_map_says_what_its_colours_mean(tangled):
    assert tangled.figure("map").axes[0].child_axes[0].get_title() == "When influence was felt"
