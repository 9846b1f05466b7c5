"""Models whose ties are set by hand or at random, with no sampler, and plain loops that answer queries on them."""

from collections import defaultdict
from datetime import datetime

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.fitted import TIE_SCHEMA
from swaymap.model.model import Model
from swaymap.network.build import build_network
from swaymap.text.vocabulary import Vocabulary

WORDS = ["volume rendering", "voxel", "ray", "graph", "layout", "edge"]
TOPIC_WORDS = np.array([[50, 30, 20, 1, 0, 0], [0, 0, 1, 40, 25, 10]], np.float32)


def handmade(documents, ties, users=None, actions=None, model="sway"):
    """`documents` are dicts with `id` and `authors`. A tie is (output, target, user, topic strengths, error).

    A tie's output is a document's id or an action's position; its target or user may be None.
    """
    rows = {document["id"]: row for row, document in enumerate(documents)}
    rows |= {position: len(documents) + position for position in range(len(actions or []))}
    ties = sorted(ties, key=lambda tie: rows[tie[0]])
    links = [(output, target) for output, target, *_ in ties if isinstance(output, str) and target]
    tables = {
        "documents": pl.DataFrame([{k: v for k, v in d.items() if k not in ("topics", "words")} for d in documents]),
        "links": pl.DataFrame(links, {"source": pl.String, "target": pl.String}, orient="row"),
    }
    tables |= {name: pl.DataFrame(table) for name, table in (("users", users), ("actions", actions)) if table}
    network = build_network(**tables)
    people = {user: row for row, user in enumerate(network.users["user"])}
    tie_rows = [(rows[o], rows.get(t, -1), people.get(u, -1), float(sum(parts)), e) for o, t, u, parts, e in ties]
    return Model(
        network=network,
        vocabulary=Vocabulary(pl.Series("word", WORDS), {"phrases": ["volume rendering"]}),
        topic_words=TOPIC_WORDS,
        document_words=_sparse([document.get("words", [1] * 6) for document in documents], 6),
        document_topics=_sparse([document.get("topics", [0.5, 0.5]) for document in documents], 2),
        ties=pl.DataFrame(tie_rows, TIE_SCHEMA, orient="row"),
        tie_topics=_sparse([tie[3] for tie in ties], 2),
        settings={"model": model, "priors": {"gamma": 0.5}},
        diagnostics={},
    )


def paper(name, authors, year=2000, **more):
    return {"id": name, "authors": list(authors), "time": year and datetime(year, 1, 1), **more}


def random_model(seed, model="sway", people=9, papers=30):
    """Co-authors, authorless and undated papers, cycles, mentions, votes, and two accounts of one owner."""
    generator = np.random.default_rng(seed)
    names = [f"u{number}" for number in range(people)]
    users = [{"user": u, "owner": "both" if n < 2 else None, "team": f"t{n % 3}"} for n, u in enumerate(names)]
    documents, ties = [], []
    for number in range(papers):
        authors = generator.choice(names, generator.integers(0, 4), replace=False).tolist()
        mix, year = generator.dirichlet([1, 1]), int(generator.integers(2000, 2008))
        words = generator.integers(0, 4, 6).tolist()
        documents.append(paper(f"d{number}", authors, year, topics=mix, words=words, venue=f"v{number % 2}"))
        targets = [f"d{n}" for n in generator.choice(papers, generator.integers(0, 4), replace=False) if n != number]
        sources = [(target, None) for target in targets] + [(None, str(generator.choice(names)))] * (number % 4 == 0)
        parts = generator.dirichlet(np.ones(len(sources) + 1), 2).T * mix
        ties += [(f"d{number}", *source, parts[n], generator.uniform(0, 0.1)) for n, source in enumerate(sources)]
    actions = [{"user": names[n], "document": f"d{n}", "time": datetime(2007, 1, 1)} for n in range(4)]
    ties += [(n, None, names[n + 3], 0.6 * documents[n]["topics"], 0.1) for n in range(4)]
    return handmade(documents, ties, users, actions, model)


def credits(model, topic=None, years=range(10_000), include_self=False):
    """Yield (output, influenced, influencer, credit, variance), one tie and one pair of people at a time."""
    authors, users = model.network.documents["authors"].to_list(), model.network.users["user"].to_list()
    owner = {user: owner or user for user, owner in model.network.users.select("user", "owner").iter_rows()}
    makers = authors + [[user] for user in model.network.actions["user"]]
    for tie, parts in zip(model.ties.iter_rows(named=True), model.tie_topics.toarray(), strict=True):
        if model.outputs.time[tie["output"]].year not in years:
            continue
        strength = tie["strength"] if topic is None else float(parts[topic])
        takers, givers = makers[tie["output"]], [users[tie["user"]]] if tie["user"] >= 0 else authors[tie["target"]]
        for giver in givers:
            if include_self or owner[giver] not in {owner[taker] for taker in takers}:
                for taker in takers or [None]:
                    split = max(len(takers), 1) * len(givers)
                    variance = tie["error"] ** 2 * strength / tie["strength"] / split**2
                    yield tie["output"], taker, giver, strength / split, variance


def outputs(model, topic=None, years=range(10_000)):
    """Each user's fractional output."""
    network, mixes, total = model.network, model.document_topics.toarray(), defaultdict(float)
    ids = network.documents["id"].to_list()
    made = [*network.documents.select("id", "authors", "time").iter_rows()]
    made += [(document, [user], time) for user, document, time in network.actions.iter_rows()]
    for document, makers, time in made:
        for maker in makers if time.year in years else []:
            total[maker] += (1 if topic is None else float(mixes[ids.index(document), topic])) / len(makers)
    return total


def recursion(matrix, paths):
    """Eqs. 7 and 9 on a dense matrix, for paths of two links or more."""
    along = {"product": lambda a, b: a * b, "minimum": min}[paths.along]
    across = {"sum": sum, "maximum": max}[paths.across]
    nodes, reached, total = range(len(matrix)), matrix, np.zeros_like(matrix)
    for step in range(1, paths.steps):
        reached = np.array([[across(along(reached[v, w], matrix[w, u]) for w in nodes) for u in nodes] for v in nodes])
        total += paths.damping**step * reached
    return total


def _sparse(rows, width):
    return sp.csr_array(np.array(rows, np.float32).reshape(-1, width))
