import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from swaymap.text.vocabulary import Vocabulary
from tests.influence.handmade import handmade, paper, random_model

SECRET = re.compile(r"secret|quillon|zarnik|vexmoor|thornwick|brontide|17 Mar|03-17", re.IGNORECASE)


@pytest.fixture(scope="module")
def private():
    """A name in every place that can hold one. Of the six words, only "voxel" is nobody's."""
    text = "voxel, quillons and zarnikfan saw @vexmoor with Thornwick at #brontide"
    documents = [
        paper(f"secret-doc{n}", [f"secret-id{n % 3}"], title="Secret title", text=text, kind="secret", venue="secret")
        | {"url": "https://secret.example/a", "time": datetime(2000 + n, 3, 17)}
        for n in range(8)
    ]
    names = ["Quíllons Secret", "Zarnik", "Secret Name"]
    users = [{"user": f"secret-id{n}", "name": names[n], "owner": f"Secret {n}", "mail": "secret"} for n in range(3)]
    model = handmade(
        documents, [(f"secret-doc{n}", f"secret-doc{n - 1}", None, [0.3, 0.2], 0.01) for n in range(1, 8)], users
    )
    words = ["quillon", "zarnikfan", "voxel", "vexmoor", "thornwick", "#brontide"]
    return replace(
        model,
        network=replace(model.network, notes={"rows of secret.csv": 1}),
        vocabulary=Vocabulary(pl.Series("word", words), {"stop_words": ["secret"]}),
        settings=model.settings | {"knowledge": "/home/secret/tree.tsv"},
        topic_names={0: "Zarnik's school"},
    )


WRITERS = {
    "report.html": lambda model, path, **options: model.report(path, **options),
    "links.csv": lambda model, path, **options: model.export("links", path, **options),
    "influence.csv": lambda model, path, **options: model.export("influence", path, **options),
    "ranking.jsonl": lambda model, path, **options: model.export("ranking", path, of="documents", **options),
    "topics.csv": lambda model, path, **options: model.export("topics", path, **options),
    "people.gexf": lambda model, path, **options: model.export("graph", path, **options),
    "documents.graphml": lambda model, path, **options: model.export("links", path, **options),
    "documents.json": lambda model, path, **options: model.export("graph", path, of="documents", **options),
    "timeline.svg": lambda model, path, **options: model.figure("timeline", path, user="Zarnik", **options),
}


@pytest.mark.parametrize("name", WRITERS)
def test_no_name_reaches_a_file_made_under_pseudonyms(private, tmp_path, name):
    WRITERS[name](private, tmp_path / name)
    assert SECRET.search((tmp_path / name).read_text("utf-8"))
    WRITERS[name](private, tmp_path / name, pseudonyms=True)
    assert SECRET.findall((tmp_path / name).read_text("utf-8")) == []


def test_topics_keep_their_sizes_and_their_ordinary_words(private, tmp_path):
    table = pl.read_parquet(private.export("topics", tmp_path / "topics.parquet", pseudonyms=True))
    assert table["words"].to_list() == [["voxel"], ["voxel"]]
    assert table["size"].to_list() == pytest.approx(private.topics()["size"].to_list())


@pytest.mark.parametrize("kind", ["sway", "paper"])
@pytest.mark.parametrize(
    ("what", "ids", "value"),
    [
        ("links", ["source", "target"], "strength"),
        ("influence", ["influencer", "influenced"], "share"),
        ("ranking", ["user"], "score"),
    ],
)
def test_the_key_turns_a_shared_table_back_into_the_real_one(tmp_path, kind, what, ids, value):
    model = random_model(2, kind)

    def exported(what, **options):
        return pl.read_parquet(model.export(what, tmp_path / "out.parquet", **options))

    key = dict(exported("pseudonyms").select("pseudonym", "id").rows())
    restored = exported(what, topic=1, pseudonyms=True).with_columns(pl.col(ids).replace_strict(key))
    real = exported(what, topic=1)
    assert_frame_equal(restored.select(*ids, value).sort(ids), real.select(*ids, value).sort(ids))


def test_pseudonyms_do_not_follow_the_order_of_the_names(tmp_path):
    model = random_model(3, people=100, papers=10)
    key = pl.read_csv(model.export("pseudonyms", tmp_path / "key.csv")).head(100)
    assert abs(np.corrcoef(np.arange(100), model.network.user_rows(key["id"]))[0, 1]) < 0.35
