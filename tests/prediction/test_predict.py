import tracemalloc
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import swaymap
from swaymap import SwaymapError
from swaymap.prediction.features import Describer
from swaymap.prediction.forecaster import METHODS
from swaymap.prediction.history import History
from swaymap.prediction.predict import questions
from swaymap.prediction.timeline import Timeline
from swaymap.readers.read import read_documents
from tests.prediction.worlds import START, fit, forum, new_posts, trained, untrained


def test_finds_the_planted_fan_and_says_why():
    model = trained()
    best = model.predict(new_posts(), top=1)
    assert (best["user"] == best["document"]).all()
    assert best["reason"].str.contains("responded|influence").all()
    answered = model.network.links.join(model.network.documents, left_on="source", right_on="id")
    replies = {(target, authors[0]) for target, authors in answered.select("target", "authors").iter_rows()}
    shown = model.predict(new_posts()).filter(pl.col("reason").str.contains("responded to"))
    assert len(shown) > 16
    assert set(shown.select("evidence", "user").iter_rows()) <= replies


def test_probabilities_are_the_planted_ones():
    posts = forum(seed=1)["documents"].filter(pl.col("id").str.starts_with("post")).head(60).drop("id", "time")
    best = trained().predict(posts, top=1)
    assert best["score"].mean() == pytest.approx(0.8, abs=0.12)
    assert best["probability"].mean() == pytest.approx(0.4, abs=0.12)


def test_sources_of_a_reply_is_the_writer_whom_its_author_follows():
    replies = pl.DataFrame({"text": "thanks", "authors": [[f"fan-{writer}-0"] for writer in range(8)]})
    assert trained().predict(replies, "sources", top=1)["user"].to_list() == [f"writer-{n}" for n in range(8)]


@pytest.mark.filterwarnings("ignore:.*no single user")
@pytest.mark.parametrize("method", METHODS)
def test_a_document_gets_the_same_answer_alone_as_in_a_batch(method):
    # Later documents are by the very people who should answer the earlier ones.
    late = {"id": "late", "text": "comet orbit", "authors": ["fan-0-0", "fan-1-1", "passer-1", "newcomer"]}
    batch = pl.concat([new_posts().head(3), pl.DataFrame([late])])
    batch = batch.with_columns(time=pl.Series([START + timedelta(days=500 + day) for day in range(4)]))
    model = trained()
    if method == "co-action":  # which needs two people to have answered one post
        tables = forum(100)
        model = fit(tables | {"links": tables["links"].with_columns(target=pl.lit("post-0"))})
    alone = pl.concat([model.predict(batch[row], method=method) for row in range(len(batch))])
    assert len(alone)
    assert_frame_equal(model.predict(batch, method=method), alone, check_exact=True)


def test_a_stored_ranker_answers_as_a_fresh_one_without_training(tmp_path):
    trained().save(tmp_path / "model.sway")
    labels = set()
    stored = swaymap.load(tmp_path / "model.sway").predict(new_posts(), progress=lambda label, *_: labels.add(label))
    assert labels == {"Predicting"}
    assert_frame_equal(stored, untrained().predict(new_posts().reverse()).sort("document", "rank"), check_exact=True)


def test_training_signals_do_not_see_past_their_cut():
    model = trained()
    network, cut = model.network, START + timedelta(days=200)
    later = (network.documents["time"] >= cut).to_numpy()
    moved = network.documents.with_columns(authors=pl.when(later).then(pl.lit(["writer-0"])).otherwise("authors"))
    links = network.links.with_columns(
        target=pl.when(later[network.link_rows[0]]).then(pl.lit("post-1")).otherwise("target")
    )
    factors = np.where(later, 3, 1).astype(np.float32)
    changed = replace(
        model,
        network=replace(network, documents=moved, links=links),
        document_words=model.document_words.multiply(factors[:, None]).tocsr(),
        ties=model.ties.with_columns(pl.col("strength") / factors[model.ties["output"]]),
        tie_topics=model.tie_topics.multiply(1 / factors[model.ties["output"], None]).tocsr(),
    )

    def tables(fitted, moment):
        history = History(fitted, Timeline(fitted.network), moment)
        describer = Describer(history, "audience")
        (asked,) = questions(history, read_documents(new_posts()))
        return np.vstack([candidates.table for candidates in describer.describe(asked)])

    moment = (cut - START.replace(year=1970)).total_seconds()
    assert np.array_equal(tables(model, moment), tables(changed, moment))
    assert not np.array_equal(tables(model, np.inf), tables(changed, np.inf))


def test_a_known_document_needs_only_its_id_and_omits_who_is_there():
    model = trained()
    reply, post = model.network.links.row(0)[:2]
    there = model.network.documents.filter(pl.col("id").is_in([reply, post]))
    by_id = model.predict([post], method="blend")
    assert_frame_equal(by_id, model.predict(there.filter(id=post), method="blend"))
    assert set(model.network.users["user"]) - set(by_id["user"]) == set(there["authors"].explode())


def test_authors_match_surname_first_and_strangers_are_named():
    model, posts = trained(), new_posts().head(1)
    names = pl.col("user").replace({"writer-0": "Zoë Orr", "writer-1": "Bo Ek", "writer-2": "Bo Ek"})
    model = replace(model, network=replace(model.network, users=model.network.users.with_columns(name=names)))
    assert_frame_equal(model.predict(posts.with_columns(authors=pl.lit(["ORR, Zoe"]))), model.predict(posts))
    with pytest.warns(UserWarning, match='2 authors match no single user of the model, first "Ek, Bo"'):
        model.predict(posts.with_columns(authors=pl.lit(["Ek, Bo", "Zoë Orr", "Cy Lee"])))


def test_another_document_under_a_known_id_is_new():
    post = new_posts().head(1)
    with pytest.warns(match='Treated as new.*"reply-3"'):
        clashing = trained().predict(post.with_columns(id=pl.lit("reply-3")))
    assert_frame_equal(clashing.drop("document"), trained().predict(post).drop("document"))


def test_authors_are_matched_in_any_letter_case():
    shouted = new_posts().with_columns(pl.col("authors").list.eval(pl.element().str.to_uppercase()))
    assert_frame_equal(trained().predict(shouted), trained().predict(new_posts()))


def test_a_new_author_is_answered_from_the_text_and_an_unknown_id_is_noted():
    with pytest.warns(UserWarning, match="1 author matches no"):
        best = trained().predict(pl.DataFrame({"text": ["oven flour dough"], "authors": ["newcomer"]}), method="blend")
    assert best.filter(pl.col("user").str.starts_with("fan"))["user"][0].endswith("-1")
    with pytest.warns(match='general activity alone.*"nowhere"'):
        assert len(trained().predict(["nowhere"], top=5)) == 5


@pytest.mark.parametrize(("posts", "dated", "cause"), [(60, True, "Fewer than 50"), (200, False, "no dates")])
def test_falls_back_on_the_blend_and_says_so(posts, dated, cause):
    tables = forum(posts)
    model = fit(tables if dated else tables | {"documents": tables["documents"].drop("time")})
    with pytest.warns(match=f"{cause}.*fixed blend"):
        frame = model.predict(new_posts())
    assert_frame_equal(frame, model.predict(new_posts(), method="blend"))
    assert frame["probability"].null_count() == len(frame)


def test_a_crowded_paper_costs_its_authors_not_their_pairs():
    tables = forum(60)
    crowd = pl.lit([f"member-{number}" for number in range(3000)])
    crowded = pl.when(pl.int_range(pl.len()) < 10).then(crowd).otherwise("authors")
    model = fit(tables | {"documents": tables["documents"].with_columns(authors=crowded)})
    paper = pl.DataFrame({"text": ["comet"], "authors": ["member-1"]})
    tracemalloc.start()
    frame = model.predict(paper, method="blend")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(frame) == 100
    assert peak < 3000 * 3000 * 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "readers"}, '"audience" or "sources"'),
        ({"method": "oracle"}, "friend-vote"),
        ({"top": 0}, "at least 1"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(SwaymapError, match=message):
        trained().predict(new_posts(), **options)
