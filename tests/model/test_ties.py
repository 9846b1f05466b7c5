from collections import Counter
from datetime import datetime, timedelta
from itertools import product

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp

from swaymap.model.corpus import Corpus
from swaymap.model.priors import lead_authors, pair_pool
from swaymap.model.ties import MAX_EARLIER_FRIENDS
from swaymap.model.triangles import credit_originals, sum_triangles
from swaymap.network.build import build_network


def day(number):
    return None if number is None else datetime(2020, 1, 1) + timedelta(int(number))


def documents(ids, **columns):
    return pl.DataFrame({"id": ids, "text": "words", **columns})


def vote_network(votes, follows):
    """`votes` maps (user, item) to a day."""
    actions = pl.DataFrame(
        [(*key, day(when)) for key, when in votes.items()], ["user", "document", "time"], orient="row"
    )
    return build_network(
        documents=documents(sorted({item for _, item in votes})),
        actions=actions,
        follows=pl.DataFrame(sorted(follows), ["user", "friend"], orient="row"),
    )


def friend_ties(network):
    """(user, item, friend) for each tie, having checked that it names the friend's own act on that item."""
    corpus = Corpus.of(network)
    users, ids, outputs = network.users["user"], network.documents["id"], corpus.outputs
    found = []
    for output, friend, earlier in corpus.ties.filter(kind="friend").select("output", "user", "earlier").rows():
        item = corpus.original[outputs.document[output]]
        assert outputs.users[[earlier]].indices.tolist() == [friend]
        assert corpus.original[outputs.document[earlier]] == item
        found.append((users[outputs.users[[output]].indices.item()], ids[int(item)], users[friend]))
    return sorted(found)


@pytest.mark.parametrize(("seed", "voting", "following"), [(0, 0.8, 0.15), (1, 0.2, 0.8), (2, 0.5, 0.5)])
def test_earlier_friends_are_those_who_acted_strictly_before(seed, voting, following):
    rng, users = np.random.default_rng(seed), [f"u{number}" for number in range(20)]
    votes = {key: rng.choice([0, 1, 2, 3, None]) for key in product(users, "abcdef") if rng.random() < voting}
    follows = {(user, friend) for user, friend in product(users, users) if user != friend and rng.random() < following}
    dated = {key: when for key, when in votes.items() if when is not None}
    expected = [
        (user, item, friend)
        for (user, item), friend in product(dated, users)
        if (user, friend) in follows and dated.get((friend, item), np.inf) < dated[user, item]
    ]
    assert len(expected) > 10
    assert friend_ties(vote_network(votes, follows)) == sorted(expected)


def test_past_the_limit_the_latest_friends_are_kept():
    days = np.random.default_rng(0).permutation(MAX_EARLIER_FRIENDS + 30)
    votes = {(f"u{number}", "a"): when for number, when in enumerate(days)}
    network = vote_network(votes | {("last", "a"): 999}, {("last", friend) for friend, _ in votes})
    assert friend_ties(network) == sorted(("last", "a", friend) for (friend, _), when in votes.items() if when >= 30)


def retweet_network(links, **tables):
    ids = sorted({each for link in links for each in link[:2]})
    return build_network(
        documents=documents(ids, authors=[[f"by {each}"] for each in ids], time=[day(n) for n in range(len(ids))]),
        links=pl.DataFrame(links, ["source", "target", "kind"], orient="row"),
        **tables,
    )


def test_a_chain_of_retweets_carries_the_first_documents_words():
    links = [
        ("b", "a", "retweet"),
        ("c", "b", "retweet"),
        ("d", "c", "retweet"),
        ("d", "e", "quote"),
        ("f", "d", "reply"),
    ]
    assert retweet_network(links).originals.tolist() == [0, 0, 0, 0, 4, 5]


@pytest.mark.parametrize("ring", ["ab", "abc"])
def test_a_ring_of_retweets_has_no_original(ring):
    links = [(source, target, "retweet") for source, target in zip(ring, ring[1:] + ring[0], strict=True)]
    assert retweet_network(links).originals.tolist() == list(range(len(ring)))


def test_a_retweet_is_tied_to_friends_who_retweeted_first():
    follows = pl.DataFrame({"user": ["by c", "by b"], "friend": ["by b", "by c"]})
    network = retweet_network([("b", "a", "retweet"), ("c", "a", "retweet")], follows=follows)
    assert friend_ties(network) == [("by c", "a", "by b")]


def test_triangles_are_shared_references_and_common_citers():
    rng = np.random.default_rng(0)
    cites = (rng.random((25, 25)) < 0.25) & ~np.eye(25, dtype=bool)
    names_person = rng.random((25, 1)) < 0.5
    document, target = np.nonzero(np.hstack([names_person, cites]))
    target = target.astype(np.int32) - 1
    starts = np.searchsorted(document, np.arange(26))
    shared_references, cocited, _ = sum_triangles(starts, target, np.ones(len(target), np.float32))
    for tie, (a, b) in enumerate(zip(document, target, strict=True)):
        assert shared_references[tie] == (b >= 0) * np.count_nonzero(cites[a] & cites[b])
        assert cocited[tie] == (b >= 0) * np.count_nonzero(cites[:, a] & cites[:, b])


def test_credit_moves_to_an_original_only_if_it_is_cited_too():
    # 1 took half of itself from 0. 2 cites both of them, and 3 cites only 1.
    starts, target = np.array([0, 0, 1, 3, 4]), np.array([0, 0, 1, 1], np.int32)
    moved = credit_originals(starts, target, np.array([0.5, 0.1, 0.4, 0.4], np.float32))
    np.testing.assert_allclose(moved, [0.5, 0.3, 0.2, 0.4], rtol=1e-6)


def test_lead_authors_are_the_first_ones_and_the_last():
    bylines = [["f", "e", "a", "c", "b", "d"], [], ["b", "a"]]
    network = build_network(documents=documents(["x", "y", "z"], authors=bylines))
    parts = lead_authors(network.authorship, 3).toarray()
    named = [{user: part for user, part in zip(network.users["user"], row, strict=True) if part} for row in parts]
    assert named == [pytest.approx(dict.fromkeys("fed", 1 / 3)), {}, {"a": 0.5, "b": 0.5}]


def test_pools_join_the_ties_between_one_pair_of_users():
    takers, givers = np.random.default_rng(0).random((2, 40, 9)) < 0.17
    pairs = [list(product(np.flatnonzero(a), np.flatnonzero(b))) for a, b in zip(takers, givers, strict=True)]
    repeated = [pair for pair, ties in Counter(pair for each in pairs for pair in each).items() if ties > 1]
    expected = np.array([[(pair in each) / max(len(each), 1) for each in pairs] for pair in repeated])
    pool = pair_pool(*(sp.csr_array(side, dtype="f") for side in (takers, givers)))
    np.testing.assert_allclose(sorted(pool.T.toarray().tolist()), sorted(expected.tolist()), rtol=1e-6)
