"""Networks with a planted answer, and a model that was trained once for all tests."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import polars as pl

import swaymap

START = datetime(2020, 1, 1)
SUBJECTS = ("comet orbit telescope nebula", "dough oven butter flour")
WRITERS = 8


def fan(writer, subject):
    return f"fan-{writer}-{subject}"


def forum(posts=400, seed=0):
    """Each writer has one fan for each subject. A post is answered by that fan, by a passer-by, or by nobody."""
    random, documents, links = np.random.default_rng(seed), [], []
    for number in range(posts):
        writer, subject, chance = random.integers(WRITERS), random.integers(2), random.random()
        text, time = " ".join(random.choice(SUBJECTS[subject].split(), 8)), START + timedelta(days=number)
        documents.append({"id": f"post-{number}", "text": text, "authors": [f"writer-{writer}"], "time": time})
        if chance < 0.5:
            user = fan(writer, subject) if chance < 0.4 else f"passer-{random.integers(10)}"
            documents.append({"id": f"reply-{number}", "text": "thanks", "authors": [user], "time": time})
            links.append({"source": f"reply-{number}", "target": f"post-{number}"})
    return {"documents": pl.DataFrame(documents), "links": pl.DataFrame(links)}


def new_posts():
    rows = [
        {"id": fan(writer, subject), "text": SUBJECTS[subject], "authors": [f"writer-{writer}"]}
        for writer in range(WRITERS)
        for subject in range(2)
    ]
    return pl.DataFrame(rows)


def fit(tables):
    return swaymap.fit(swaymap.from_frames(**tables), topics=3, sweeps=20, threads=1)


@cache
def _trained():
    model = fit(forum())
    model.predict(new_posts())
    return model


def trained():
    """A copy, with the ranker for new documents' audience."""
    return replace(_trained(), extras=dict(_trained().extras))


def untrained():
    return replace(_trained(), extras={})
