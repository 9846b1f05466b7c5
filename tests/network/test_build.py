import random
from collections import Counter
from datetime import datetime

import polars as pl
import pytest

from swaymap import SwaymapError
from swaymap.network.build import build_network
from swaymap.network.health import _self_citations, health, require_ties
from tests.network.promises import assert_keeps_promises

PEOPLE = ["ann", "bo", "cy", "di", "[deleted]", "", None]
TWO = pl.DataFrame({"id": ["a", "b"], "text": ["x", "y"]})


def messy_tables(seed):
    rng = random.Random(seed)
    times = [None, *(datetime(2020, 1, day) for day in (1, 2, 3))]

    def table(rows, **choices):
        return pl.DataFrame({name: rng.choices(values, k=rows) for name, values in choices.items()})

    authors = [None, [], *([rng.choice(PEOPLE) for _ in range(3)] for _ in range(6))]
    ids = [*"abcdefg", None]
    documents = table(5, text=["x", " ", None], authors=authors, time=times).with_columns(id=pl.Series(ids[:5]))
    return {
        "documents": pl.concat([documents, documents.head(seed % 3)]),
        "links": table(30, source=ids, target=ids, weight=[0.0, 2.0, float("nan"), None]),
        "mentions": table(9, document=ids, user=PEOPLE),
        "actions": table(30, user=PEOPLE, document=ids, time=times),
        "follows": table(9, user=PEOPLE, friend=PEOPLE),
        "users": table(4, user=PEOPLE, name=["A name", None]),
    }


@pytest.mark.parametrize("seed", range(20))
def test_messy_tables_against_a_plain_count(seed):
    tables = messy_tables(seed)
    network = build_network(**tables)
    assert_keeps_promises(network)
    for name in ("links", "mentions", "actions", "follows"):
        counted = sum(count for note, count in network.notes.items() if name in note)
        assert len(network.tables()[name]) + counted == len(tables[name])

    weights = Counter()
    for source, target, weight in tables["links"].rows():
        if source != target and {source, target} <= set("abcde") and weight != 0:
            weights[source, target] += 2 if weight == 2 else 1
    assert {(source, target): weight for source, target, _, weight in network.links.rows()} == weights
    for user, document, time in network.actions.rows():
        times = [t for u, d, t in tables["actions"].rows() if (u, d) == (user, document) and t]
        assert time == min(times, default=None)

    row = {document["id"]: document for document in network.documents.to_dicts()}
    ends = [(row[source], row[target]) for source, target in weights]
    traits = health(network).traits
    assert traits["self_citations"] == sum(bool({*a["authors"]} & {*b["authors"]}) for a, b in ends)
    assert traits["self_citations"] == _self_citations(network, authorships_at_once=2)
    assert traits["links_to_later"] == sum(bool(a["time"] and b["time"] and b["time"] > a["time"]) for a, b in ends)
    assert traits["empty_text"] == sum(not document["text"].strip() for document in row.values())


def test_an_author_is_listed_once_however_the_list_was_made():
    authors = pl.Series([None, None], dtype=pl.String).scatter([0, 1], ["A rather long name"] * 2).implode()
    network = build_network(documents=pl.DataFrame({"id": ["a"], "authors": authors}))
    assert network.documents["authors"].to_list() == [["A rather long name"]]


def test_every_sort_of_repost_is_a_retweet():
    documents = pl.DataFrame({"id": ["a", "b", "c"], "kind": ["Post", " Reblog", None]})
    network = build_network(
        documents=documents, links=pl.DataFrame({"source": ["c"], "target": ["a"], "kind": ["REPOST"]})
    )
    assert network.documents["kind"].to_list() == ["post", "retweet", "retweet"]


def test_what_cannot_be_mended_is_refused():
    with pytest.raises(SwaymapError, match="Different documents have the id 'a'"):
        build_network(documents=TWO.with_columns(id=pl.lit("a")))
    with pytest.raises(SwaymapError, match="has weight -1"):
        build_network(documents=TWO, links=pl.DataFrame({"source": ["a"], "target": ["b"], "weight": [-1]}))


def test_no_ties_is_an_error_that_says_why():
    require_ties(build_network(documents=TWO, mentions=pl.DataFrame({"document": ["a"], "user": ["ann"]})))
    with pytest.raises(SwaymapError, match="Add a links table"):
        require_ties(build_network(documents=TWO))
    with pytest.raises(SwaymapError, match="Spell ids alike"):
        require_ties(build_network(documents=TWO, links=pl.DataFrame({"source": ["A"], "target": ["B"]})))


def test_links_the_wrong_way_round_are_pointed_out():
    documents = TWO.with_columns(time=pl.Series([datetime(2000, 1, 1), datetime(2001, 1, 1)]))
    for source, target, swapped in (("a", "b", True), ("b", "a", False)):
        network = build_network(documents=documents, links=pl.DataFrame({"source": [source], "target": [target]}))
        assert any("swapped" in advice for advice in health(network).advice) == swapped


def test_undated_votes_among_friends_are_pointed_out():
    follows = pl.DataFrame({"user": ["x"], "friend": ["y"]})
    for time, pointed_out in ((None, True), (datetime(2000, 1, 1), False)):
        actions = pl.DataFrame({"user": ["x", "y"], "document": "a", "time": time})
        network = build_network(documents=TWO, actions=actions, follows=follows)
        assert any("acted first" in advice for advice in health(network).advice) == pointed_out
