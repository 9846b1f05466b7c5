import numpy as np
import polars as pl
import pytest
from pytest import approx

import swaymap
from swaymap import SwaymapError
from swaymap.evaluation import affinity
from swaymap.evaluation.link_baselines import simple_scores
from swaymap.evaluation.links import compare, document_aucs, read_labels
from tests.influence.handmade import handmade, paper, random_model


def random_labels(rng, documents=40):
    source = rng.integers(documents, size=6 * documents)
    return pl.DataFrame({"source": source, "label": rng.integers(1, 4, len(source))})


def test_auc_is_averaged_over_boundaries_and_counts_ties_as_halves():
    rng = np.random.default_rng(0)
    labelled = random_labels(rng)
    scores, expected = rng.integers(4, size=len(labelled)), []
    for _, rows in labelled.with_columns(score=scores).sort("source").group_by("source", maintain_order=True):
        label, score = rows["label"].to_numpy(), rows["score"].to_numpy()
        wins = [np.sign(score[label > b][:, None] - score[label <= b]).mean() for b in np.unique(label)[:-1]]
        expected += [(1 + np.mean(wins)) / 2] if wins else []
    assert document_aucs(labelled, scores) == approx(expected)


def test_intervals_of_differences_are_paired():
    rng = np.random.default_rng(0)
    labelled = random_labels(rng, 200)
    noise = rng.random(len(labelled))
    table = compare(labelled, {"noise": noise, "same": 2 * noise, "key": labelled["label"].to_numpy()})
    assert table["high"][1] - table["low"][1] == approx(3.29 * document_aucs(labelled, noise).std() / 14, rel=0.15)
    assert table["difference_low"][1] == table["difference_high"][1] == 0
    assert table["auc"][2] == 1
    assert table["difference_low"][2] > 0.4


@pytest.mark.parametrize("seed", range(3))
def test_simple_scores_equal_plain_loops(seed):
    model = random_model(seed)
    network, counts = model.network, model.document_words.toarray()
    vectors = np.where(counts > 0, 1 + np.log(counts.clip(1)), 0) * (1 + np.log(31 / (1 + (counts > 0).sum(axis=0))))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    links, authors = list(zip(*network.link_rows, strict=True)), network.documents["authors"].to_list()
    expected = []
    for source, target in links:
        linking = [{s for s, t in links if t == end} for end in (source, target)]
        cosine = vectors[source] @ vectors[target]
        others = [d for name in authors[source] for d in range(30) if name in authors[d] and d != source]
        habit = np.mean(vectors[others] @ vectors[target]) if others else 0
        weight = np.log(2 + len(linking[1])) * np.log(2 + len(linking[0] & linking[1]))
        expected.append([len(linking[1]), cosine, cosine * weight, cosine - habit])
    found = simple_scores(network, model.document_words, *network.link_rows)
    assert np.column_stack(list(found.values())) == approx(np.array(expected), abs=1e-5)


def test_affinity_propagation_equals_its_update_rules(monkeypatch):
    monkeypatch.setattr(affinity, "TOLERANCE", 0)
    rng, nodes = np.random.default_rng(0), range(8)
    w = {(i, j): rng.random() for i in nodes for j in rng.choice(8, 3, replace=False) if i != j}
    g = w | {(i, i): sum(value for (_, j), value in w.items() if j == i) + affinity.FLOOR for i in nodes}
    b = {(i, j): np.log(g[i, j] / sum(g[key] for key in g if key[0] == i)) for i, j in g}
    r, a = dict.fromkeys(g, 0), dict.fromkeys(g, 0)

    def availability(i, j):
        support = max((min(r[k, to], 0) for k, to in w if to == j and k != i), default=0)
        return support if i == j else min(max(r[j, j], 0), -min(r[j, j], 0) - support)

    for _ in range(affinity.ROUNDS):
        r = {(i, j): (r[i, j] + b[i, j] - max(b[k] + a[k] for k in g if k[0] == i and k[1] != j)) / 2 for i, j in g}
        a = {key: (a[key] + availability(*key)) / 2 for key in g}
    found = affinity.propagate(*np.array(list(w)).T, np.array(list(w.values())), 8)
    assert found == approx([1 / (1 + np.exp(-r[key] - a[key])) for key in w])


@pytest.fixture
def network():
    return handmade([paper(name, name) for name in "abcd"], [("a", t, None, [0, 0], 0) for t in "bcd"]).network


def test_labels_may_be_words_and_what_is_left_out_is_said(network, tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("Source;Target;Label\na;c;No\na;b;YES\na;b;yes\nb;a;no\n")
    with pytest.warns(UserWarning, match="no link of the network.*row 5"):
        assert read_labels(network, path).rows() == [("a", 1, 0), ("a", 0, 1)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,b,1\na,c,high", "row 3.*'high'"),
        ("a,b,1\na,c,0\na,b,2", "row 4.*differs from an earlier label"),
        ("b,a,1\nc,a,0", "0 of the 2 rows name a link"),
        ("a,b,1\na,c,1", "no document has two links with different labels"),
    ],
)
def test_bad_labels_are_refused(network, tmp_path, rows, cause):
    path = tmp_path / "labels.csv"
    path.write_text(f"source,target,label\n{rows}\n")
    with pytest.raises(SwaymapError, match=f"labels.csv.*{cause}"):
        read_labels(network, path)


def test_the_default_model_finds_planted_links_better_than_counting():
    simulation = swaymap.simulate(40, 800, 4, vocabulary=2000)
    labels = simulation.links.select("source", "target", label=pl.col("role") == "real")
    table = swaymap.evaluate_links(simulation.network, labels, topics=4, sweeps=40, threads=1)
    assert table["auc"].is_between(0, 1).to_list() == [True] * 9
    assert table["auc"][0] > 0.85
    assert table.filter(method="times linked to")["difference_high"][0] < 0


def test_a_path_is_not_a_network():
    with pytest.raises(SwaymapError, match="takes a Network"):
        swaymap.evaluate_links("corpus/", "labels.csv")
