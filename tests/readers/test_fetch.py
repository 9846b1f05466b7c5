"""`fetch openalex`, against a loopback server that follows the documented API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from swaymap import SwaymapError, fetch_openalex, read
from swaymap.cli.app import main
from swaymap.readers import openalex_api
from tests.readers.samples import work

KEY = "a-made-up-key"
# The hits cite only the classics, and only the followers cite the hits.
WORKS = (
    [work(n, f"Tides {n}", 2010, [(1 + n % 2, "Ann Alpha")], [1000, 1001 + n % 120, 9999]) for n in range(1, 251)]
    + [work(n, f"Classic {n}", 1990, [(3, "Bo Beta")]) for n in range(1000, 1121)]
    + [work(n, f"Follower {n}", 2020, [(4, "Cy Gamma")], [n - 1999]) for n in range(2000, 2030)]
)
AUTHORS = [
    {"id": f"https://openalex.org/A{n}", "display_name": name}
    for n, name in ((1, "Ann Alpha"), (2, "Ann Alpha"), (3, "Bo Beta"))
]
FILTERS = {
    "openalex": lambda work: [work["id"]],
    "cites": lambda work: work["referenced_works"],
    "authorships.author.id": lambda work: [authorship["author"]["id"] for authorship in work["authorships"]],
}


def answer(path, query):
    found = [
        item
        for item in (WORKS if path == "/works" else AUTHORS)
        if query.get("search", "") in item.get("title", item.get("display_name"))
    ]
    for condition in filter(None, query.get("filter", "").split(",")):
        name, values = condition.split(":")
        if name not in FILTERS or values.count("|") >= 100 or int(query["per_page"]) > 100:
            return 400, {}, {"error": "Invalid query", "message": f"Cannot filter by {name} with the key {KEY}"}
        wanted = {f"https://openalex.org/{value}" for value in values.split("|")}
        found = [item for item in found if wanted & {*FILTERS[name](item)}]
    start = int(query.get("cursor", "*").replace("*", "0"))
    page = [
        {name: item.get(name) for name in query["select"].split(",")}
        for item in found[start:][: int(query["per_page"])]
    ]
    meta = {"count": len(found), "next_cursor": str(start + len(page)) if page else None, "cost_usd": 0.001, "key": KEY}
    return 200, {}, {"meta": meta, "results": page}


@pytest.fixture
def api(monkeypatch):
    """`faults` maps a request's number to the status and headers that it gets."""
    state = SimpleNamespace(requests=[], faults={}, waits=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append((self.path, self.headers["Authorization"]))
            url = urlsplit(self.path)
            status, headers, body = answer(url.path, dict(parse_qsl(url.query)))
            status, headers = state.faults.get(len(state.requests), (status, headers))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(openalex_api, "time", SimpleNamespace(sleep=state.waits.append))
        monkeypatch.setenv("OPENALEX_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        server.shutdown()


def test_a_search_is_paged_and_expanded_both_ways(api, tmp_path, capsys):
    main(["fetch", "openalex", "Tides", "-o", str(tmp_path), "--base-url", api.address])
    network = read(tmp_path)
    assert (len(network.documents), len(network.links)) == (401, 530)
    assert {authorization for _, authorization in api.requests} == {f"Bearer {KEY}"}
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY not in f"{capsys.readouterr()} {[path for path, _ in api.requests]} {stored}"


def test_the_environment_names_a_mirror_for_the_command_and_for_python(api, tmp_path, monkeypatch):
    monkeypatch.setattr("swaymap.readers.fetch.ADDRESS", f"{api.address}/default")
    monkeypatch.setenv("OPENALEX_BASE_URL", api.address)
    main(["fetch", "openalex", "Classic", "--citing", "0", "-o", str(tmp_path / "command")])
    fetch_openalex("Classic", tmp_path / "python", citing=0)
    assert {urlsplit(path).path for path, _ in api.requests} == {"/works"}


def test_expansion_takes_the_most_cited_first(api, tmp_path):
    network = fetch_openalex("Tides", tmp_path, works=150, cited=1, citing=0, address=api.address)
    assert (len(network.documents), network.documents["title"][-1]) == (151, "Classic 1000")


def test_passing_faults_are_retried_with_growing_waits(api, tmp_path):
    api.faults = {1: (500, {}), 2: (503, {}), 3: (429, {"Retry-After": "9"})}
    assert len(fetch_openalex("Classic", tmp_path, citing=0, address=api.address).documents) == 121
    assert api.waits[1:4] == [1, 2, 9]


@pytest.mark.parametrize(
    "fault", [{3: (429, {"X-RateLimit-Remaining": "0"})}, {2: (200, {"X-RateLimit-Remaining": "0"})}]
)
def test_a_spent_budget_stops_the_run_and_the_next_one_resumes(api, tmp_path, fault):
    api.faults = fault
    with pytest.raises(SwaymapError, match=r"budget is spent.*200 works fetched so far"):
        fetch_openalex("Tides", tmp_path, address=api.address)
    assert (len(api.requests), len(read(tmp_path).documents)) == (max(fault), 200)
    assert len(fetch_openalex("Tides", tmp_path, address=api.address).documents) == 401
    assert sum(request in api.requests[:2] for request in api.requests) == 2


def test_the_users_own_cap_on_cost(api, tmp_path):
    with pytest.raises(SwaymapError, match="--max-cost"):
        fetch_openalex("Tides", tmp_path, max_cost=0.002, address=api.address)
    assert len(api.requests) == 2


def test_authors_by_id_or_by_a_name_that_is_only_theirs(api, tmp_path):
    options = {"cited": 0, "citing": 0, "address": api.address}
    assert len(fetch_openalex("https://openalex.org/A1", tmp_path, **options).documents) == 125
    assert len(fetch_openalex(None, tmp_path, author="Bo Beta", **options).documents) == 121
    with pytest.raises(SwaymapError, match=r"(?s)several authors.*A1.*A2"):
        fetch_openalex(None, tmp_path, author="Ann Alpha", **options)


def test_refusals_are_not_retried_or_followed_and_hide_the_key(api, tmp_path):
    with pytest.raises(SwaymapError, match=r"HTTP 400 Cannot filter by colour with the key \[key\]"):
        fetch_openalex("Tides", tmp_path, filter="colour:red", address=api.address)
    api.faults = {2: (302, {"Location": f"{api.address}/elsewhere"})}
    with pytest.raises(SwaymapError, match="HTTP 302"):
        fetch_openalex("Tides", tmp_path, address=api.address)
    assert len(api.requests) == 2
