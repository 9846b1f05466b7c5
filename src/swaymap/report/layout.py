"""Placing a small directed graph on a canvas so that no two labels touch. The page and the figures share this."""

import textwrap
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import floyd_warshall

FONT = 12.5  # all lengths are in canvas units, which are pixels at the page's usual size
LINE = 14.0
GAP = 7.0  # kept clear between neighbours
STEP = 12.0  # between the spots that a node may take
BENDS = (0.1, -0.1, 0.22, -0.22, 0.36, -0.36)


class Canvas(NamedTuple):
    width: int
    height: int


WIDE, NARROW = Canvas(860, 640), Canvas(350, 620)


class Spot(NamedTuple):
    """A circle's centre, and whether its label is above it or below."""

    x: int
    y: int
    above: bool


class Route(NamedTuple):
    """An arrow is a quadratic curve between two centres."""

    bend: float  # how far its control point lies to one side, as a fraction of its length
    stop: int  # how far short of the centre its head must end, if a label is in the way


def label_lines(text: str, lines: int, columns: int = 24) -> list[str]:
    return textwrap.wrap(text[:200], columns, max_lines=lines, placeholder="…") or [text[:columns]]


def text_width(lines: list[str]) -> float:
    """Room for a label in a common sans-serif font. The page squeezes text that comes out wider."""
    return FONT * max(sum(map(_ems, line)) for line in lines)


@cache
def _ems(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MW@…mw":
        return 1.0
    return 0.34 if letter in " .,:;'|iljtfrI" else 0.72 if letter.isupper() else 0.61


def arrange(count: int, edges: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """Points in the unit square, near one another as the graph has them, with arrows tending towards larger x.

    `edges` has a row (from, to) for each arrow. If `order` is given, x follows it.
    """
    distance = _distances(count, edges)
    squared = distance**2
    centred = squared - squared.mean(0) - squared.mean(1)[:, None] + squared.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    points = vectors[:, [-1, -2]] * np.sqrt(np.abs(values[[-1, -2]]))
    points += np.random.default_rng(0).normal(0, 0.05, points.shape)  # parts nodes with the same neighbours
    if order is not None:
        points = np.column_stack([_ranks(order) * distance.max(), points[:, 0]])
    weight = 1 / np.where(distance > 0, squared, np.inf)
    plane = points[:, 0] + 1j * points[:, 1]
    for _ in range(60):  # stress majorisation: each node moves to where the others would have it
        apart = plane[:, None] - plane
        moved = (weight * (plane + apart * (distance / (np.abs(apart) + 1e-9)))).sum(1) / weight.sum(1)
        plane = moved if order is None else plane.real + 1j * moved.imag
    points = np.column_stack([plane.real, plane.imag])
    if order is None and (points[edges[:, 1], 0] - points[edges[:, 0], 0]).sum() < 0:
        points[:, 0] *= -1
    even = np.column_stack([_ranks(axis) for axis in points.T])
    if order is None:
        even = _spread_out((even + _unit_square(points)) / 2)
    return even


def place(
    points: np.ndarray, edges: np.ndarray, radii: np.ndarray, labels: list[list[str]], canvas: Canvas
) -> list[Spot | None]:
    """Give each node in turn the free spot nearest to its point, or None if the canvas is full."""
    if canvas.height > canvas.width:
        points = points[:, ::-1]
    above = _labels_above(points, edges)
    text_heights = LINE * np.array([len(lines) for lines in labels]) + 3
    half_widths = np.maximum([text_width(lines) / 2 for lines in labels], radii) + GAP / 2
    half_heights = radii + text_heights / 2 + GAP / 2
    xs, ys = np.arange(0, canvas.width, STEP), np.arange(0, canvas.height, STEP)
    boxes = np.empty((0, 4))
    spots: list[Spot | None] = []
    for node, (half_width, half_height) in enumerate(zip(half_widths, half_heights, strict=True)):
        across = np.abs(xs[:, None] - boxes[:, 0]) < boxes[:, 2] + half_width
        down = np.abs(ys[:, None] - boxes[:, 1]) < boxes[:, 3] + half_height
        cost = np.add.outer(
            _cost(xs, points[node, 0], half_width, canvas.width), _cost(ys, points[node, 1], half_height, canvas.height)
        )
        cost[across.astype(np.float32) @ down.T.astype(np.float32) > 0] = np.inf
        column, row = divmod(int(cost.argmin()), len(ys))
        if np.isinf(cost[column, row]):
            spots.append(None)
            continue
        boxes = np.vstack([boxes, [xs[column], ys[row], half_width, half_height]])
        shift = text_heights[node] / 2 * (1 if above[node] else -1)
        spots.append(Spot(int(xs[column]), round(ys[row] + shift), bool(above[node])))
    return spots


def route(
    spots: list[Spot | None], radii: np.ndarray, labels: list[list[str]], edges: np.ndarray, canvas: Canvas
) -> list[Route]:
    """Bend each arrow to stay on the canvas and cross the fewest circles and labels. Keep its head off its label."""
    x, y, above = np.array([spot or (-1e3, -1e3, False) for spot in spots], np.float32).T
    half_heights = LINE / 2 * np.array([len(lines) for lines in labels], np.float32)
    half_widths = np.array([text_width(lines) / 2 for lines in labels], np.float32)
    label_drops = ((radii + half_heights + 2) * (1 - 2 * above)).astype(np.float32)
    start, end = ((x + 1j * y)[nodes] for nodes in edges.T)

    t, choices = np.linspace(0.06, 0.94, 14), np.array(BENDS)
    curves = start[:, None, None] + np.multiply.outer(end - start, t - 2j * t * (1 - t) * choices[:, None])
    across = np.abs(curves.real.astype(np.float32)[..., None] - x)  # arrows, bends, points, nodes
    down = curves.imag.astype(np.float32)[..., None] - y
    on_circle = (across < radii + 5) & (np.abs(down) < radii + 5)
    on_label = (across < half_widths) & (np.abs(down - label_drops) < half_heights)
    others = (edges[:, :, None] != np.arange(len(x))).all(axis=1)
    cost = 3 * (on_circle.any(axis=2) & others[:, None]).sum(axis=2) + on_label.sum(axis=(2, 3)) / 2
    outside = (curves.real < 0) | (curves.real > canvas.width) | (curves.imag < 0) | (curves.imag > canvas.height)
    cost += 4 * outside.sum(axis=2)
    # Two arrows between the same nodes keep apart only if both bend the same way.
    is_mutual = (edges[:, None] == edges[:, ::-1]).all(axis=2).any(axis=1)
    bend = choices[(cost + 3 * np.abs(choices) + 99 * np.outer(is_mutual, choices < 0)).argmin(axis=1)]

    to, reach = edges[:, 1, None], np.arange(0, 64, 2)
    approach = np.outer(np.exp(1j * np.angle((start - end) * (0.5 + 1j * bend))), reach)
    hidden = (np.abs(approach.real) < half_widths[to]) & (np.abs(approach.imag - label_drops[to]) < half_heights[to])
    head_is_hidden = (hidden & (reach < radii[to] + 10)).any(axis=1)
    stop = np.minimum((hidden * (reach + 2)).max(axis=1), np.abs(end - start) / 2) * head_is_hidden
    return list(map(Route, bend.tolist(), stop.astype(int).tolist()))


def _spread_out(points: np.ndarray) -> np.ndarray:
    """Lloyd's relaxation: each point moves to the middle of the area that is nearest to it, which opens up crowds."""
    side = np.linspace(0, 1, 24)
    area = np.add.outer(side, 1j * side).ravel()
    plane = points[:, 0] + 1j * points[:, 1]
    for _ in range(10):
        nearest = np.abs(area[:, None] - plane).argmin(axis=1)
        totals = plane.copy()
        np.add.at(totals, nearest, area)
        plane = totals / (1 + np.bincount(nearest, minlength=len(plane)))
    return _unit_square(np.column_stack([plane.real, plane.imag]))


def _unit_square(points: np.ndarray) -> np.ndarray:
    return (points - points.min(0)) / (np.ptp(points, axis=0) + 1e-9)


def _cost(spots: np.ndarray, wish: float, half: float, length: int) -> np.ndarray:
    inside = (spots >= half) & (spots <= length - half)
    return np.where(inside, (spots - (half + wish * (length - 2 * half))) ** 2, np.inf)


def _labels_above(points: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Put each label on the side that fewer arrows use. A hidden head matters more than a hidden tail."""
    falling = np.sign(points[edges[:, 1], 1] - points[edges[:, 0], 1])
    count = len(points)
    return np.bincount(edges[:, 0], falling, count) - 3 * np.bincount(edges[:, 1], falling, count) > 0


def _distances(count: int, edges: np.ndarray) -> np.ndarray:
    adjacent = np.zeros((count, count))
    adjacent[edges[:, 0], edges[:, 1]] = 1
    distance = floyd_warshall(adjacent, directed=False)
    reachable = np.isfinite(distance)
    return np.where(reachable, distance, distance[reachable].max() + 1)


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(values, kind="stable")) / max(len(values) - 1, 1)
