import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from swaymap.archive import read_archive, write_archive
from swaymap.cli.app import main
from swaymap.entities.tagger import FORMAT_VERSION, load_tagger
from swaymap.entities.tokens import split_raw
from swaymap.errors import SwaymapError
from swaymap.model.tagging import train_tagger
from swaymap.network.build import build_network

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PLACES = ["Oslo", "Lima", "New York", "Cape Town", "Georgia"]
DRUGS = ["aspirin", "insulin", "folic acid", "heparin"]
TREE = {"place/city": PLACES[:4], "place/country": ["Georgia", "US"], "drug": DRUGS, "font": ["Georgia", "Arial"]}


def labelled(count=120, seed=0):
    generator, rows = np.random.default_rng(seed), []
    for number in range(count):
        place, drug = (generator.choice(names).split() for names in (PLACES, DRUGS))
        parts = [(["A", "trial", "of"], None), (drug, "DRUG"), (["ran", "in"], None), (place, "LOC"), (["."], None)]
        tokens = [word for words, _ in parts for word in words]
        tags = [f"{'BI'[i > 0]}-{label}" if label else "O" for words, label in parts for i in range(len(words))]
        rows.append({"id": str(number), "authors": [f"u{number % 7}"], "tokens": tokens, "tags": tags})
    return pl.DataFrame(rows)


@pytest.fixture(scope="module")
def tagger():
    return train_tagger(labelled(), knowledge=TREE, topics=3, threads=1)


def test_raw_text_gets_offsets_confidence_and_concepts(tagger):
    text = "Å  trial of folic acid\nran in Georgia. A trial of warfarin ran in Quito."
    found = tagger.tag_texts(["", text])
    assert found.select("id", "text", "label", "concept").rows() == [
        ("2", "folic acid", "DRUG", "drug"),
        ("2", "Georgia", "LOC", "place/country"),
        ("2", "warfarin", "DRUG", None),
        ("2", "Quito", "LOC", None),
    ]
    assert [text[start:end] for start, end in found.select("start", "end").rows()] == found["text"].to_list()
    assert 0 < found["confidence"][2] < found["confidence"][0] <= 1


def test_each_own_token_gets_one_tag(tagger):
    tokens = [["trial", "of", "aspirin"], [], None, ["two words", "in", "Lima"]]
    tagged = tagger.tag(pl.DataFrame({"id": list("dcba"), "text": ["other", "", "in Oslo", ""], "tokens": tokens}))
    assert tagged["id"].to_list() == list("dcba")
    assert tagged["tags"].to_list() == [["O", "O", "B-DRUG"], [], ["O", "B-LOC"], ["O", "O", "B-LOC"]]
    assert tagged["entities"][0][0]["start"] is None
    assert tagger.tag_texts([]).is_empty()


def test_raw_tokens():
    tokens = split_raw(pl.Series(["@jo can't see O'Hare's 3.5% (U.S.) at http://a.org/b, #News…", "研究黑洞 हिन्दी"]))
    assert "|".join(tokens[0]) == "@jo|ca|n't|see|O'Hare|'s|3.5|%|(|U.S.|)|at|http://a.org/b|,|#News|…"
    assert tokens[1].to_list() == ["研究", "黑洞", "हिन्दी"]


def test_held_out_and_missing_labels_never_reach_the_tagger(tmp_path):
    documents = labelled(40).with_columns(split=pl.Series(["train", "Dev", "test", "validation"] * 10))
    is_training = pl.col("split") == "train"
    versions = [pl.col("tags"), pl.col("tags").list.eval(pl.element().str.replace("LOC", "LEAK")), pl.lit(None)]
    for number, held_out in enumerate(versions):
        changed = documents.with_columns(tags=pl.when(is_training).then("tags").otherwise(held_out))
        train_tagger(changed, topics=0).save(tmp_path / str(number))
    assert len({(tmp_path / str(number)).read_bytes() for number in range(3)}) == 1


def test_speakers_and_threads_resolve_pronouns():
    generator, people = np.random.default_rng(0), np.array(["U1", "U2", "U3", "U4"])
    pairs = np.array([generator.permutation(people)[:2] for _ in range(150)])
    documents = pl.DataFrame(
        {
            "id": [str(number) for number in range(300)],
            "authors": [[person] for person in pairs.ravel()],
            "tokens": [["I", "saw", "you"]] * 300,
            "tags": [[f"B-{a}", "O", f"B-{b}"] for a, b in zip(pairs.ravel(), pairs[:, ::-1].ravel(), strict=True)],
            "split": ["train"] * 240 + ["test"] * 60,
        }
    )
    links = pl.DataFrame({"source": documents["id"][1::2], "target": documents["id"][::2]})
    network = build_network(documents=documents, links=links)
    social = train_tagger(network)
    assert social.evaluate(network)["f1"][0] == 1
    assert train_tagger(network, topics=0, social=None).evaluate(network)["f1"][0] < 0.5
    with pytest.warns(UserWarning, match="trained with links"):
        social.tag(documents)


def test_the_tree_alone_tells_meanings_apart_by_context(tmp_path):
    generator = np.random.default_rng(0)
    fields = [
        ["forest", "prey", "hunts", "river", "leopard", "puma"],
        ["engine", "road", "wheel", "fuel", "volvo", "fiat"],
    ]
    texts = [" ".join([*generator.choice(fields[n % 2], 8), *["jaguar"] * (n % 3 == 0)]) for n in range(200)]
    tree = {"big cat": ["jaguar", "leopard", "puma"], "car": ["Jaguar", "Volvo", "Fiat"], "country": ["US"]}
    tagger = train_tagger(pl.DataFrame({"text": texts}), knowledge=tree, topics=4, threads=1)
    found = tagger.tag_texts(["A jaguar hunts prey by the river", "Fuel for us and the engines of US Jaguars"])
    assert found.select("text", "label").rows() == [("jaguar", "big_cat"), ("US", "country"), ("Jaguars", "car")]
    assert found["confidence"].min() > 0.6
    tagger.save(tmp_path / "a")
    assert load_tagger(tmp_path / "a").tag_texts(texts).equals(tagger.tag_texts(texts))


def test_the_file_gives_the_same_tags(tagger, tmp_path):
    tagger.save(tmp_path / "a")
    assert load_tagger(tmp_path / "a").tag(labelled(9, 1)).equals(tagger.tag(labelled(9, 1)))


def test_a_file_of_the_first_format_still_tags_as_it_did():
    folder = Path(__file__).parent
    expected = json.loads((folder / "format-1.json").read_text())
    found = load_tagger(folder / "format-1.tagger").entities(pl.DataFrame(expected["documents"]))
    assert found.select("text", "label", "concept").rows() == [tuple(row) for row in expected["entities"]]
    assert found["confidence"].to_list() == pytest.approx(expected["confidence"], abs=2e-4)


def test_a_damaged_file_is_refused(tagger, tmp_path):
    tagger.save(path := tmp_path / "a")
    members = read_archive(path, "tagger", FORMAT_VERSION)
    write_archive(path, "tagger", FORMAT_VERSION, members | {"weights": members["weights"][:5]})
    with pytest.raises(SwaymapError, match="damaged"):
        load_tagger(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tags": pl.col("tags").list.head(2)}, "document '0': it has .* tokens and 2 tags"),
        ({"tags": pl.col("tags").list.eval(pl.element().str.strip_prefix("B-"))}, "'DRUG' is not a BIO tag"),
        ({"tags": pl.col("tags").list.eval(pl.element().str.replace(".+", "O"))}, "no entity to learn"),
        ({"tags": pl.lit(None)}, "nothing to learn from"),
        ({"split": pl.lit("test")}, "Every labelled row is in a dev or test split"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(SwaymapError, match=message):
        train_tagger(labelled(5).with_columns(**change), topics=0)


def conll(documents):
    rows = documents.select("tokens", "tags").rows()
    return "-DOCSTART- -X- O\n\n" + "\n".join(
        "".join(f"{w} NN {t}\n" for w, t in zip(*row, strict=True)) for row in rows
    )


def test_commands_on_conll_files_and_plain_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("corpus").mkdir()
    Path("corpus/train.txt").write_text(conll(labelled(40)))
    Path("corpus/test.txt").write_text(conll(labelled(6, 1)))
    Path("notes.txt").write_text("Nothing here.\n\nA trial of insulin ran in Oslo.\n")
    main(["entities", "train", "corpus", "-o", "a.tagger", "--threads", "1"])
    main(["entities", "evaluate", "a.tagger", "corpus", "--json"])
    assert json.loads(capsys.readouterr().out)[0].items() >= {"label": "all", "entities": 12, "f1": 1}.items()
    main(["entities", "tag", "a.tagger", "notes.txt", "-o", "out.csv", "--spans"])
    assert pl.read_csv("out.csv").select("id", "start", "text").rows() == [(3, 11, "insulin"), (3, 26, "Oslo")]


def test_a_bad_conll_line_is_named(tmp_path):
    (tmp_path / "a.conll").write_text("In O\nOslo B-LOC\n\nLima LOC\n")
    with pytest.raises(SwaymapError, match=r"a\.conll, line 4: expected a token and then a tag"):
        train_tagger(tmp_path / "a.conll")
