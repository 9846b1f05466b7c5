from itertools import combinations

import numpy as np
import pytest

from swaymap.report.layout import LINE, NARROW, WIDE, Spot, arrange, label_lines, place, route, text_width


def boxes(spots, radii, labels):
    """Left, top, right and bottom of each circle with its label."""
    for (x, y, above), radius, lines in zip(spots, radii, labels, strict=True):
        half, text = max(text_width(lines) / 2, radius), LINE * len(lines)
        yield x - half, y - radius - text * above, x + half, y + radius + text * (not above)


@pytest.mark.parametrize(("canvas", "count"), [(WIDE, 20), (NARROW, 7)])
@pytest.mark.parametrize("seed", range(5))
def test_nodes_stay_on_the_canvas_and_clear_of_each_other(canvas, count, seed):
    generator = np.random.default_rng(seed)
    edges = np.array([(generator.integers(node) * (seed % 2), node) for node in range(1, count)])  # a star or a tree
    radii = generator.uniform(4, 21, count)
    labels = [label_lines("name " * generator.integers(1, 9), 2) for _ in range(count)]
    found = list(boxes(place(arrange(count, edges), edges, radii, labels, canvas), radii, labels))
    assert all(
        left >= 0 and top >= 0 and right <= canvas.width and low <= canvas.height for left, top, right, low in found
    )
    assert not [
        (a, b) for a, b in combinations(found, 2) if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
    ]


def test_a_full_canvas_leaves_out_the_last_nodes():
    edges = np.array([(0, node) for node in range(1, 40)])
    spots = place(arrange(40, edges), edges, np.full(40, 20), [["W" * 20]] * 40, NARROW)
    assert spots[0] is not None
    assert spots[-1] is None


def test_two_cliques_lie_apart():
    edges = np.array([*combinations(range(5), 2), *combinations(range(5, 10), 2), (4, 5)])
    x = arrange(10, edges)[:, 0]
    assert x[:5].max() < x[5:].min()


def test_an_order_is_kept():
    edges, order = np.array([(0, 1), (1, 2), (2, 3), (3, 4)]), np.array([3, 0, 4, 1, 2])
    assert np.argsort(arrange(5, edges, order)[:, 0]).tolist() == np.argsort(order).tolist()


def test_an_arrow_goes_round_a_node_and_stops_before_a_label():
    spots = [Spot(50, 300, True), Spot(250, 285, True), Spot(450, 300, False), Spot(450, 600, False)]
    blocked, from_below = route(spots, np.full(4, 15.0), [["a long name"]] * 4, np.array([(0, 2), (3, 2)]), WIDE)
    assert abs(300 - 400 * blocked.bend / 2 - 285) > 15  # the middle of the curve misses the circle there
    assert blocked.stop == 0
    assert from_below.stop >= 15 + LINE


@pytest.mark.parametrize("edge", [(0, 2), (2, 0)])
def test_an_arrow_along_the_border_bends_inward(edge):
    spots = [Spot(x, WIDE.height - 20, True) for x in (50, 250, 450)]
    (arrow,) = route(spots, np.full(3, 15.0), [["a long name"]] * 3, np.array([edge]), WIDE)
    run = spots[edge[1]].x - spots[edge[0]].x
    assert run * arrow.bend > 0  # the middle of the curve lies above its ends
