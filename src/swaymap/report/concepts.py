"""The page's view of a concept: who used it first, and through whom it spread."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.influence.concepts import Concept, concepts, find_concept, spread
from swaymap.influence.fitted import Fitted
from swaymap.report.maps import NO_MAP, NODES, Json, draw_map
from swaymap.report.timescale import Timescale

MOST_CONCEPTS = 48
_FIRST_USERS = 12
_CARRIERS = 8
_BRANCHES = 5  # drawn from one person, so that one carrier does not fill the map


def concept_views(fitted: Fitted, timescale: Timescale, asked: Sequence[str]) -> list[Json]:
    """The concepts or phrases that were `asked` for, or else the most used of the model's tree, if it has one."""
    if len(asked) > MOST_CONCEPTS:
        raise SwaymapError(f"A report shows at most {MOST_CONCEPTS} concepts, not {len(asked)}.")
    found = (find_concept(fitted, name) for name in asked or concepts(fitted)["path"].head(MOST_CONCEPTS))
    return list({concept.name: _view(fitted, timescale, concept) for concept in found}.values())


def _view(fitted: Fitted, timescale: Timescale, concept: Concept) -> Json:
    adoptions = _adoptions(fitted, timescale, concept.name)
    carriers = adoptions["via"].drop_nulls().value_counts().sort("count", "via", descending=[True, False])
    first = adoptions.head(_FIRST_USERS).select("user", "document", "via", "period")
    drawn = _spread_map(fitted, timescale, adoptions, carriers)
    people = [*first["user"], *first["via"].drop_nulls(), *carriers["via"].head(_CARRIERS)]
    return {
        "name": concept.label,
        "path": concept.name,
        "documents": int((concept.uses >= 0.5).sum()),
        "users": len(adoptions),
        "curve": np.bincount(adoptions["period"].drop_nulls(), minlength=len(timescale.labels)).cumsum().tolist(),
        "first": first.to_dicts(),
        "carriers": carriers.head(_CARRIERS).rows(),
        "map": drawn,
        "people": sorted({*people, *(node["row"] for node in drawn["nodes"])}),
    }


def _adoptions(fitted: Fitted, timescale: Timescale, path: str) -> pl.DataFrame:
    """`spread`, in rows. `link` gives the two documents, where the user wrote the one that drew on the other."""
    network, found = fitted.network, spread(fitted, path)
    rows = pl.DataFrame(
        {name: network.user_rows(found[name]) for name in ("user", "via")}
        | {name: network.document_rows(found[name]) for name in ("document", "via_document")}
    )
    wrote = network.documents["authors"].gather(rows["document"]).list.contains(found["user"])
    period = timescale.starts.search_sorted(found["time"], "right").cast(pl.Int32) - 1
    return rows.with_columns(
        pl.col("via").replace(-1, None),
        period=pl.when(found["time"].is_not_null()).then(period),
        link=pl.when(wrote, pl.col("via_document") >= 0).then(pl.concat_list("via_document", "document")),
    )


def _spread_map(fitted: Fitted, timescale: Timescale, adoptions: pl.DataFrame, carriers: pl.DataFrame) -> Json:
    """The main branches of the tree of first uses: arrows from the busiest carriers, to other carriers above all."""
    passed = dict(carriers.iter_rows())
    given, onward = (pl.col(end).replace_strict(passed, default=0, return_dtype=pl.Int64) for end in ("via", "user"))
    steps = adoptions.drop_nulls("via").sort(given, "via", onward, descending=True, maintain_order=True)
    rows: dict[int, None] = {}
    arrows = []
    for step in steps.filter(pl.int_range(pl.len()).over("via") < _BRANCHES).head(200).iter_rows(named=True):
        if len(grown := rows | dict.fromkeys((step["via"], step["user"]))) <= NODES["users"]:
            rows = grown
            amount = 1 + passed.get(step["user"], 0)
            arrows.append(
                {"from": step["via"], "to": step["user"], "amount": amount, "main": True, "link": step["link"]}
            )
    if not arrows:
        return NO_MAP
    periods = dict(adoptions.select("user", "period").drop_nulls().iter_rows())
    sizes, when = (np.array([known.get(row, none) for row in rows]) for known, none in ((passed, 0), (periods, -1)))
    return draw_map(
        fitted,
        "users",
        np.array(list(rows)),
        sizes,
        {"direct": arrows, "indirect": []},
        when,
        timescale,
        len(set(when)) > 1,
    )
