"""Influence maps: which nodes and arrows to draw, and where. The page and the figures draw the same maps."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from swaymap.influence.arrays import indicator, largest_positive, ratio
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import Flow
from swaymap.influence.lookup import titles
from swaymap.influence.propagation import Paths
from swaymap.report.layout import NARROW, WIDE, Canvas, Spot, arrange, label_lines, place, route, text_width
from swaymap.report.pairs import paired_credit
from swaymap.report.timescale import Timescale, credit_in

Json = dict[str, Any]
NODES = {"users": 30, "documents": 20}
NODES_ON_A_PHONE = {"users": 14, "documents": 9}
NO_MAP: Json = {"nodes": [], "direct": [], "indirect": []}
_SMALLEST_RADIUS, _LARGEST_RADIUS = 4.5, 25
_ARROWS_PER_NODE, _ARROWS_PER_SPAN = 1.5, 10
_GO_BETWEENS = 2
_NEGLIGIBLE = 0.08  # of the strongest arrows at both ends


def influence_map(flow: Flow, score: np.ndarray, timescale: Timescale) -> Json:
    """The leaders, overall and of each span, with the strongest direct and indirect influence among them."""
    span_credit = credit_in(timescale.by_span, flow)
    rows = _choose_nodes(flow, score, span_credit)
    if not len(rows):
        return NO_MAP
    taken = _taken_by_span(flow, rows, timescale)
    shape = len(rows), len(timescale.spans) + 1, len(rows)  # influenced, span, influencer
    onward = flow.transitions[:, rows]
    others = (flow.owners[rows][:, None] != flow.owners[rows])[:, None, :]
    direct = taken[:, rows].toarray().reshape(shape)
    indirect = Paths().damping * (taken @ onward).toarray().reshape(shape) * others
    phone = NODES_ON_A_PHONE[flow.of]
    drawn = {"direct": _arrows(direct, rows, phone), "indirect": _arrows(indirect, rows, phone)}
    _add_go_betweens(drawn["indirect"], flow.pairs[rows], onward.T.tocsr(), rows)
    spans = span_credit[:, rows].toarray()[:-1].T
    if flow.of == "users":
        curves = credit_in(timescale.by_period, flow)[:, rows].toarray()
        when = np.where(curves.any(axis=0), ratio(np.arange(len(curves)) @ curves, curves.sum(axis=0)), -1)
    else:
        when = timescale.period[rows]
    ordered = flow.of == "documents" and len(timescale.labels) > 1
    made = draw_map(flow.fitted, flow.of, rows, score[rows], drawn, when, timescale, ordered)
    for node, credit in zip(made["nodes"], rounded(spans), strict=True):
        node["spans"] = credit
    return made


def draw_map(
    fitted: Fitted,
    of: str,
    rows: np.ndarray,
    sizes: np.ndarray,
    arrows: dict[str, list[Json]],
    when: np.ndarray,
    timescale: Timescale,
    ordered: bool,
) -> Json:
    """Label, size and place nodes, most important first. If `ordered`, they run by `when`: their period, or -1."""
    names = fitted.network.users["name"].gather(rows) if of == "users" else titles(fitted.network, rows)
    labels = [label_lines(name, 1 if of == "users" else 2) for name in names]
    radii = (_SMALLEST_RADIUS + (_LARGEST_RADIUS - _SMALLEST_RADIUS) * ratio(sizes, sizes.max()) ** 0.7).round(1)
    number = {row: at for at, row in enumerate(rows.tolist())}
    every = arrows["direct"] + arrows["indirect"]
    ends = np.array([(number[arrow["from"]], number[arrow["to"]]) for arrow in every])
    edges = ends[[at for at, arrow in enumerate(arrows["direct"]) if arrow["main"]]]
    on_phone = np.unique(edges[(edges < NODES_ON_A_PHONE[of]).all(axis=1)])
    wide, narrow = (
        _spots(among, edges, radii, labels, when if ordered else None, canvas)
        for among, canvas in ((np.arange(len(rows)), WIDE), (on_phone, NARROW))
    )
    routes = route(wide, radii, labels, ends, WIDE), route(narrow, radii, labels, ends, NARROW)
    for arrow, *both in zip(every, *routes, strict=True):
        arrow["routes"] = both
    dated = when[when >= 0]
    first, last = (int(np.floor(dated.min())), int(np.ceil(dated.max()))) if len(dated) else (0, 0)
    nodes = [
        {
            "row": row,
            "label": labels[at],
            "width": round(text_width(labels[at])),
            "radius": radii[at],
            "time": round(float(when[at] - first) / (last - first), 2) if when[at] >= 0 and last > first else None,
            "wide": wide[at],
            "narrow": narrow[at],
        }
        for row, at in number.items()
    ]
    times = [timescale.labels[first], timescale.ends[last]] if last > first else None
    return {"nodes": nodes, **arrows, "times": times}


def rounded(values: np.ndarray, digits: int = 3) -> Any:
    """Nested lists with a few significant digits, which is all that a page shows."""
    values = np.asarray(values, np.float64)
    scale = 10.0 ** np.clip(digits - 1 - np.floor(np.log10(np.maximum(np.abs(values), 1e-12))), 0, None)
    return (np.round(values * scale) / scale).tolist()


def _spots(
    among: np.ndarray,
    edges: np.ndarray,
    radii: np.ndarray,
    labels: list[list[str]],
    order: np.ndarray | None,
    canvas: Canvas,
) -> list[Spot | None]:
    """A spot for each node that is `among` those to show on this canvas."""
    if not len(among):
        return [None] * len(radii)
    inner = np.searchsorted(among, edges[np.isin(edges, among).all(axis=1)])
    points = arrange(len(among), inner, None if order is None else order[among])
    placed = dict(zip(among, place(points, inner, radii[among], [labels[at] for at in among], canvas), strict=True))
    return [placed.get(at) for at in range(len(radii))]


def _choose_nodes(flow: Flow, score: np.ndarray, span_credit: sp.csr_array) -> np.ndarray:
    """A leader with no tie to another brings their strongest partner along, so that nobody stands alone."""
    count = NODES[flow.of]
    shown = np.ones(len(score), bool) if flow.of == "users" else ~flow.fitted.outputs.is_act
    leaders = largest_positive(score * shown, count)
    of_spans = [largest_positive(credit * shown, 1 + (flow.of == "users")) for credit in span_credit.toarray()]
    wanted = _in_order(np.concatenate([leaders[: count // 2], *of_spans, leaders]))[:count]
    both_ways = (flow.pairs[wanted] + flow.pairs[:, wanted].T).tocsr()
    chosen = []
    for at, row in enumerate(wanted):
        part = slice(*both_ways.indptr[at : at + 2])
        partners = both_ways.indices[part]
        strengths = both_ways.data[part] * shown[partners]
        if strengths.any():
            is_accompanied = np.isin(partners[strengths >= 0.2 * strengths.max()], wanted).any()
            chosen += [row] if is_accompanied else [row, partners[strengths.argmax()]]
    followers = largest_positive(both_ways.sum(axis=0) * shown, count)  # these fill any room that is left
    rows = _in_order(np.array([*chosen, *followers], np.int64))[:count]
    among = flow.pairs[rows][:, rows]
    return rows[among.sum(axis=0) + among.sum(axis=1) > 0]


def _in_order(rows: np.ndarray) -> np.ndarray:
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


def _taken_by_span(flow: Flow, rows: np.ndarray, timescale: Timescale) -> sp.csr_array:
    """`flow.pairs[rows]`, with each row split into one for every span."""
    parts, spans = flow.takers[:, rows].tocoo(), len(timescale.spans) + 1
    credit = paired_credit(flow)[parts.row]
    groups = indicator(parts.col * spans + timescale.span[parts.row], len(rows) * spans)
    return (groups.multiply(parts.data[:, None]).T @ credit).tocsr()


def _arrows(amounts: np.ndarray, rows: np.ndarray, phone: int) -> list[Json]:
    """The `main` arrows suit the whole period. The strongest of each span come too, for narrowed views."""
    total = amounts.sum(axis=1)
    main = _main_arrows(total)
    main[:phone, :phone] |= _main_arrows(total[:phone, :phone])
    kept = main.copy()
    for span in range(amounts.shape[1] - 1):
        kept.flat[largest_positive(amounts[:, span].ravel(), _ARROWS_PER_SPAN)] = True
    to, source = np.nonzero(kept)
    columns = (
        rows[source].tolist(),
        rows[to].tolist(),
        rounded(total[kept]),
        rounded(amounts[to, :-1, source], 2),
        main[kept].tolist(),
    )
    return [
        dict(zip(("from", "to", "amount", "spans", "main"), arrow, strict=True)) for arrow in zip(*columns, strict=True)
    ]


def _main_arrows(total: np.ndarray) -> np.ndarray:
    """Each node's strongest arrow, then as many of the strongest in and out of each node as stay readable."""
    into, out = total.max(axis=1, keepdims=True), total.max(axis=0, keepdims=True)
    strongest = np.maximum(into, out.T)
    floor = np.minimum(strongest, strongest.T)
    nodes = np.arange(len(total))
    is_best = (nodes == total.argmax(axis=1)[:, None]) | (nodes[:, None] == total.argmax(axis=0))
    priority = (total + total.max() * (total >= floor)) * is_best * (total > _NEGLIGIBLE * floor)
    main = np.zeros(total.shape, bool)
    main.flat[largest_positive(priority.ravel(), int(_ARROWS_PER_NODE * len(total)))] = True
    return main


def _add_go_betweens(arrows: list[Json], last_steps: sp.csr_array, first_steps: sp.csr_array, rows: np.ndarray) -> None:
    number = {row: at for at, row in enumerate(rows.tolist())}
    to, source = (np.array([number[arrow[end]] for arrow in arrows], np.int64) for end in ("to", "from"))
    paths = last_steps[to].multiply(first_steps[source]).tocsr()
    for arrow, start, stop in zip(arrows, paths.indptr, paths.indptr[1:], strict=False):
        through, amounts = paths.indices[start:stop], paths.data[start:stop]
        best = np.argsort(-amounts, kind="stable")[:_GO_BETWEENS]
        arrow["via"] = list(zip(through[best].tolist(), (amounts[best] / amounts.sum()).round(3).tolist(), strict=True))
