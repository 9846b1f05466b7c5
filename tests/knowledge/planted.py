"""Short posts in four fields. Most terms are rare, and two common words mean one thing or another by the field."""

import numpy as np
import polars as pl

from swaymap.network.build import build_network

FIELDS, GROUPS, SYNONYMS, USERS = 4, 6, 100, 400
AMBIGUOUS = ["jaguar", "jaguar", "python", "python"]
TREE = {
    f"field{field}/group{group}": [f"f{field}g{group}w{word}" for word in range(SYNONYMS)]
    + [AMBIGUOUS[field]] * (group == 0)
    for field in range(FIELDS)
    for group in range(GROUPS)
}


def planted(seed):
    """The network, and each post's field. Users write twice, in one field, and follow five others, mostly in it."""
    generator = np.random.default_rng(seed)
    fields = np.arange(2 * USERS) % FIELDS
    texts = []
    for field in fields:
        words = [f"f{field}g{generator.integers(GROUPS)}w{generator.integers(SYNONYMS)}" for _ in range(3)]
        texts.append(
            ", ".join([AMBIGUOUS[field], *words[: generator.integers(2)]] if generator.random() < 0.4 else words)
        )
    users = np.repeat(np.arange(USERS), 5)
    steps = FIELDS * generator.integers(1, USERS // FIELDS, len(users)) + (generator.random(len(users)) < 0.1)
    network = build_network(
        documents=pl.DataFrame(
            {"id": range(len(texts)), "text": texts, "authors": [[f"u{n % USERS}"] for n in range(len(texts))]}
        ),
        follows=pl.DataFrame({"user": [f"u{n}" for n in users], "friend": [f"u{n}" for n in (users + steps) % USERS]}),
    )
    return network, fields


def accuracy(model, fields):
    """How often an ambiguous post's topics point to the right one of its word's two fields.

    Topics are matched to fields by the other posts, so that a fit with no tree can be scored too.
    """
    is_ambiguous = model.network.documents["text"].str.contains("jaguar|python").to_numpy()
    mixes = model.document_topics.toarray()
    of_topic = mixes[~is_ambiguous].T @ np.eye(FIELDS)[fields[~is_ambiguous]] + 1e-9
    chances = mixes[is_ambiguous] @ (of_topic / of_topic.sum(1, keepdims=True))
    truth, rows = fields[is_ambiguous], np.arange(is_ambiguous.sum())
    return (chances[rows, truth] > chances[rows, truth ^ 1]).mean()
