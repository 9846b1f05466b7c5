import numpy as np
import polars as pl
import pytest

from swaymap.errors import SwaymapError
from swaymap.network.simulate import simulate
from swaymap.network.simulate_votes import simulate_votes


def overlap_by_role(simulation):
    """The mean part of a document's words that its target also has."""
    words = dict(simulation.network.documents.select("id", pl.col("text").str.split(" ")).iter_rows())
    parts = [np.isin(words[s], words[t]).mean() for s, t in simulation.links.select("source", "target").iter_rows()]
    return dict(simulation.links.with_columns(part=np.array(parts)).group_by("role").agg(pl.mean("part")).iter_rows())


def test_links_point_back_in_time_and_equally_often_to_each_role():
    simulation = simulate()
    network = simulation.network
    source, target = network.link_rows
    assert (network.documents["time"][source] > network.documents["time"][target]).all()
    assert simulation.links["role"].value_counts(normalize=True)["proportion"].to_list() == pytest.approx(
        [1 / 3] * 3, abs=0.02
    )
    assert not simulation.ties.select("influenced", "influencer").is_duplicated().any()
    assert (simulation.ties["influenced"] != simulation.ties["influencer"]).all()


def test_only_real_sources_pass_anything_on():
    simulation = simulate(influence=0.5)
    for truth in (simulation.ties, simulation.links):
        assert truth.filter(pl.col("role") != "real")["strength"].sum() == 0
    swayed = simulation.links.filter(role="real").group_by("source").agg(pl.sum("strength"))
    assert swayed["strength"].mean() == pytest.approx(0.5, abs=0.01)
    assert simulation.leaders["score"].sum() == pytest.approx(simulation.links["strength"].sum())
    assert simulation.leaders["score"][0] > 5 * simulation.leaders["score"].median()
    assert simulate(influence=0).ties["strength"].sum() == 0


def test_tie_strength_is_a_fraction_of_output_shared_between_coauthors():
    simulation = simulate(users=20, documents=200, topics=2, coauthorship=0.4)
    authors = dict(simulation.network.documents.select("id", "authors").iter_rows())
    assert {len(names) for names in authors.values()} == {1, 2}
    for influenced, influencer, strength in simulation.ties.select("influenced", "influencer", "strength").rows()[:30]:
        output = sum(1 / len(names) for names in authors.values() if influenced in names)
        credit = sum(
            part / len(authors[source]) / len(authors[target])
            for source, target, _, part in simulation.links.iter_rows()
            if influenced in authors[source] and influencer in authors[target]
        )
        assert strength == pytest.approx(credit / output, abs=1e-6)


def test_copying_shows_in_the_text_and_likeness_misleads_without_it():
    size = {"users": 30, "documents": 400, "vocabulary": 20_000}
    copied, alike = overlap_by_role(simulate(**size, copying=1)), overlap_by_role(simulate(**size, influence=0))
    assert copied["real"] > 1.5 * copied["look-alike"]
    assert alike["look-alike"] > alike["real"] > alike["stranger"]


def test_topics_beyond_the_readable_ones_have_words_of_their_own():
    words = simulate(users=100, documents=200, topics=20, vocabulary=3000).topic_words
    assert words["word"].n_unique() == 3000
    assert words["name"].n_unique() == 20
    assert words.group_by("topic").agg(pl.sum("probability"))["probability"].to_list() == pytest.approx([1] * 20)


@pytest.mark.parametrize("generate", [simulate, simulate_votes])
def test_the_seed_decides_everything(generate):
    first, again, other = (generate(seed=seed) for seed in (1, 1, 2))
    assert all(table.equals(again.network.tables()[name]) for name, table in first.network.tables().items())
    assert first.ties.equals(again.ties)
    assert not first.ties.equals(other.ties)


def test_votes_follow_real_sources_only_under_contagion():
    def followed(simulation):
        votes = simulation.network.actions
        pairs = simulation.ties.join(votes, left_on="influenced", right_on="user").join(
            votes, left_on=["influencer", "document"], right_on=["user", "document"]
        )
        return pairs.filter(role="real").select((pl.col("time") > pl.col("time_right")).mean()).item()

    assert followed(simulate_votes()) > 0.8
    assert followed(simulate_votes(contagion=0)) == pytest.approx(0.5, abs=0.08)
    assert simulate_votes(contagion=0).ties["strength"].sum() == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"users": 10}, "5 users for each"),
        ({"documents": 50}, "more documents than users"),
        ({"influence": 2}, "between 0 and 1"),
        ({"vocabulary": 30}, "at least 80 words"),
    ],
)
def test_impossible_requests_are_refused(options, cause):
    with pytest.raises(SwaymapError, match=cause):
        simulate(**options)
