"""What every Network promises, checked the slow way."""

from swaymap.network.health import health
from swaymap.network.network import SCHEMAS


def assert_keeps_promises(network):
    for name, table in network.tables().items():
        assert list(table.schema.items())[: len(SCHEMAS[name])] == list(SCHEMAS[name].items())
    ids, users = network.documents["id"].to_list(), network.users["user"].to_list()
    assert len({*ids, None}) == len(ids) + 1
    assert len({*users, None}) == len(users) + 1
    assert None not in [*network.documents["text"], *network.users["name"]]
    for authors in network.documents["authors"].to_list():
        assert len(set(authors)) == len(authors)
        assert set(authors) <= set(users)
    ends = {"links": (ids, ids), "mentions": (ids, users), "actions": (users, ids), "follows": (users, users)}
    for name, (firsts, seconds) in ends.items():
        pairs = [row[:2] for row in network.tables()[name].rows()]
        assert len(set(pairs)) == len(pairs)
        assert all(first in firsts and second in seconds for first, second in pairs)
    assert all(source != target and 0 < weight < float("inf") for source, target, _, weight in network.links.rows())
    assert all(count > 0 for count in health(network).notes.values())
