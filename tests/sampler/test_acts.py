import numpy as np
import pytest
import scipy.sparse as sp

from swaymap.sampler.acts import ActTies, credit_acts, feed_chance, own_chances


@pytest.mark.parametrize("length", [1, 7, 1000])
def test_a_feeds_chances_fall_from_the_top_and_sum_to_one(length):
    chances = feed_chance(np.arange(length), np.full(length, length))
    assert chances.sum() == pytest.approx(1)
    assert (np.diff(chances) < 0).all()


def test_own_chances_leave_out_the_act():
    rng = np.random.default_rng(0)
    actor, item = rng.integers(5, size=40), rng.integers(12, size=40)
    item_topics, written = rng.dirichlet(np.ones(3), 12), rng.random((5, 3))
    chances = own_chances(actor, item, sp.csr_array(item_topics), sp.csr_array(written))

    topic_mass = item_topics[item].sum(0) + 0.5 * item_topics.sum(0)
    for act, chance in enumerate(chances):
        others = np.arange(40) != act
        taste = written[actor[act]] + item_topics[item[others & (actor == actor[act])]].sum(0)
        taste += 2 * topic_mass / topic_mass.sum()
        popularity = np.count_nonzero(item[others] == item[act]) + 0.5
        assert chance == pytest.approx(taste / taste.sum() @ (item_topics[item[act]] * popularity / topic_mass))


def test_act_credit_approaches_the_posterior_under_the_planted_weights():
    """Each user picks items by their own taste or from one of three sources, which each offer a tenth of the items."""
    rng, users, acts_each, items = np.random.default_rng(0), 6, 3000, 200
    weights = rng.dirichlet([6, 2, 1, 0.2], users)
    offers = np.vstack([np.ones(items), rng.random((3, items)) < 0.1])
    offers /= offers.sum(1, keepdims=True)
    actor = np.repeat(np.arange(users), acts_each)
    item = np.concatenate([rng.choice(items, acts_each, p=each @ offers) for each in weights])
    posterior = weights[actor] * offers.T[item]
    posterior /= posterior.sum(1, keepdims=True)

    act, source = np.nonzero(offers.T[item, 1:])
    ties = ActTies(act, 3 * actor[act] + source, offers[1 + source, item[act]], np.full(len(act), 1 / 3))
    credit = credit_acts(actor, offers[0, item], ties)
    assert np.abs(credit - posterior[act, 1 + source]).mean() < 0.03
    assert np.bincount(act, credit).max() < 1
