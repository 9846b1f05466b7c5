from datetime import datetime

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import swaymap
from swaymap import SwaymapError
from swaymap.evaluation.split import Split
from swaymap.network.simulate_votes import simulate_votes
from swaymap.prediction.forecaster import METHODS
from tests.prediction.worlds import forum, new_posts

QUICK = {"topics": 3, "sweeps": 20, "threads": 1}


def test_events_after_the_cut_change_no_prediction():
    tables, other, cut = forum(), forum(450, seed=1), datetime(2020, 12, 1)
    early = tables["documents"].filter(pl.col("time") < cut)
    late = other["documents"].filter(pl.col("time") >= cut).with_columns(pl.col("text") + " quasar")
    links = [
        part["links"].filter(pl.col("source").is_in(kept["id"].implode()))
        for part, kept in ((tables, early), (other, late))
    ]
    changed = {
        "documents": pl.concat([late, early]),
        "links": pl.concat([*links, pl.DataFrame({"source": "post-0", "target": "post-440"})]),
        "actions": pl.DataFrame({"user": "stranger", "document": "post-0", "time": cut}),
    }
    pasts = (Split(swaymap.from_frames(**each), "2020-12").past for each in (tables, changed))
    first, second = (swaymap.fit(past, **QUICK).predict(new_posts()) for past in pasts)
    assert first["probability"].null_count() == 0
    assert_frame_equal(first, second, check_exact=True)


def test_answers_are_known_people_who_were_not_there_yet():
    documents = [("old", ["a"], 2000), ("reply", ["b"], 2001), ("other", ["c"], 2001)]
    documents += [("new", ["a"], 2005), ("late", ["a", "b", "c", "newcomer"], 2006)]
    links = [("reply", "old"), ("new", "old"), ("new", "other"), ("late", "new"), ("late", "old")]
    network = swaymap.from_frames(
        documents=pl.DataFrame(
            [{"id": i, "text": "x", "authors": a, "time": datetime(y, 1, 1)} for i, a, y in documents]
        ),
        links=pl.DataFrame(links, ["source", "target"], orient="row"),
    )
    split = Split(network, "2005")

    def answers(task, kind):
        cases = split.cases(task, kind, 100, 0)
        users = [split.past.users["user"].filter(row > 0).to_list() for row in cases.answers.toarray()]
        return dict(zip(network.documents["id"][cases.documents], users, strict=True))

    assert answers("audience", "new") == {"new": ["b", "c"]}
    assert answers("audience", "known") == {"old": ["c"], "other": ["a"]}
    assert answers("sources", None) == {"new": ["c"]}


def test_the_ranker_beats_every_other_method_where_subject_and_author_both_matter():
    result = swaymap.evaluate(swaymap.from_frames(**forum(600)), "audience", **QUICK)
    precision = dict(result.measures.filter(measure="map").select("method", "value").iter_rows())
    assert list(precision) == list(METHODS)
    assert precision["ranker"] > 0.1 + max(precision[method] for method in METHODS[2:])
    # The area under a threshold curve is the mean score, which Table 3 gives.
    areas = result.curves.group_by("method", maintain_order=True).agg(pl.mean("precision"))["precision"]
    assert areas.to_numpy() == pytest.approx(result.probabilities["average"].to_numpy(), abs=0.03)
    assert np.average(result.calibration["predicted"], weights=result.calibration["predictions"]) == pytest.approx(
        np.average(result.calibration["observed"], weights=result.calibration["predictions"]), rel=0.2
    )


def test_votes_have_an_audience_and_no_sources():
    result = swaymap.evaluate(simulate_votes(users=200, items=400).network, queries=40, **QUICK)
    assert result.measures["task"].unique().to_list() == ["audience"]
    assert result.measures.filter(method="ranker", measure="auc")["low"].item() > 0.55


def test_data_that_cannot_be_split_is_refused():
    tables = forum(30)
    with pytest.raises(SwaymapError, match="no dates"):
        swaymap.evaluate(swaymap.from_frames(tables["documents"].drop("time"), links=tables["links"]))
    for cut, message in (("2019", "no past"), ("2021", "Nothing is dated")):
        with pytest.raises(SwaymapError, match=message):
            swaymap.evaluate(swaymap.from_frames(**tables), cut=cut)
