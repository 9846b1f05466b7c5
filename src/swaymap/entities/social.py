"""Features of who is speaking, and to whom."""

import numpy as np
import polars as pl

from swaymap.entities.hashing import ABSENT, KeyIndex, combine, keys_of
from swaymap.entities.spelling import EDGE, Features, Spelling, latest
from swaymap.network.network import Network

_REACH = 8  # how far along a thread to look for other voices
_REGULAR_SHARE = 0.02
_ROLES = ("author", "before", "second before", "after", "second after", "named")


def social_roles(network: Network) -> pl.DataFrame:
    """For each document, keys of its first author, the nearest other voices in its thread, and whom it names."""
    count = len(network.documents)
    author = np.append(keys_of(network.documents["authors"].list.first()), ABSENT)  # row -1 is no document
    source, target = network.link_rows
    roles = [author[:-1]]
    for here, there in ((source, target), (target, source)):
        step = np.full(count + 1, -1)
        linked, first_link = np.unique(here, return_index=True)
        step[linked] = there[first_link]
        nearest, second, at = np.zeros(count, np.uint64), np.zeros(count, np.uint64), np.arange(count)
        for _ in range(_REACH):
            at = step[at]
            voice = np.where(author[at] == author[:-1], ABSENT, author[at])
            second = np.where((second == ABSENT) & (nearest != ABSENT) & (voice != nearest), voice, second)
            nearest = np.where(nearest == ABSENT, voice, nearest)
        roles += [nearest, second]
    mentions, named = network.mentions.unique("document", keep="first"), np.zeros(count, np.uint64)
    named[network.document_rows(mentions["document"])] = keys_of(mentions["user"])
    return pl.DataFrame(dict(zip(_ROLES, [*roles, named], strict=True)))


def find_pointers(words: np.ndarray, labels: np.ndarray, roles: pl.DataFrame) -> pl.DataFrame:
    """Words whose label follows the author ("I", "my") or the other party ("you"), given labelled tokens.

    Each `word` gets a `kind`, so that what is learned about a person with one such word serves the others. The test
    is how much more often two uses of the word agree in label when they share that person.
    """
    tokens = roles.select("author", "before", "after").with_columns(word=words, label=labels).filter(labels > 0)
    by_chance = (pl.len().over("word", "label") - 1) / pl.len().over("word")
    gains = {
        role: (pl.len().over("word", role, "label") - 1 + 2 * by_chance) / (pl.len().over("word", role) + 1) - by_chance
        for role in ("author", "before", "after")
    }
    other = pl.max_horizontal("before", "after")
    kind = pl.when(pl.col("author") > 0.25).then(1).when(other > 0.12).then(2).when(other > 0.03).then(3)
    means = tokens.select("word", **gains).group_by("word").mean()
    return means.select("word", kind=kind.cast(pl.UInt64)).drop_nulls().sort("word")


def find_regulars(roles: pl.DataFrame) -> np.ndarray:
    """The authors of a good part of the documents. Everyone else is also seen as one and the same stranger."""
    authors, counts = np.unique(roles["author"].to_numpy(), return_counts=True)
    return authors[(counts > _REGULAR_SHARE * len(roles)) & (authors != ABSENT)]


def social_features(
    spelling: Spelling, roles: pl.DataFrame, pointers: pl.DataFrame, regulars: np.ndarray, is_name: np.ndarray
) -> Features:
    people = {role: roles[role].to_numpy() for role in _ROLES}
    people["between"] = combine(people["before"], people["after"])
    in_thread = (people["before"] != ABSENT) | (people["after"] != ABSENT)
    for role in _ROLES[:-1]:
        stranger_or_nobody = EDGE + (people[role] != ABSENT)
        regular = np.where(np.isin(people[role], regulars), people[role], stranger_or_nobody)
        people[f"regular {role}"] = regular * in_thread
    people["regular between"] = combine(people["regular before"], people["regular after"])
    others = (people["second before"] != ABSENT) + 2 * (people["second after"] != ABSENT)
    people["company"] = (1 + others + 4 * (people["before"] == people["after"])).astype(np.uint64) * in_thread
    people = {role: keys[spelling.documents] for role, keys in people.items()}

    kind = np.append(pointers["kind"].to_numpy(), ABSENT)[KeyIndex(pointers["word"].to_numpy()).find(spelling.word)]
    yield "pointer", kind
    for role, person in people.items():
        if role in _ROLES:
            yield role, person
        yield f"{role}, word", combine(person, spelling.word)
        yield f"{role}, pointer", combine(person, kind)
    for side in ("before", "after"):
        yield f"author and {side}, pointer", combine(combine(people["author"], people[side]), kind)
    yield "author, case", combine(people["author"], spelling.case)

    # "You" is often whoever the same document names.
    nearest = {"previous": latest(is_name), "next": len(is_name) - 1 - latest(is_name[::-1])[::-1]}
    for side, at in nearest.items():
        name = spelling.word[at] * (is_name[at] & ~is_name & (spelling.documents[at] == spelling.documents))
        yield f"{side} name, word", combine(name, spelling.word)
        yield f"{side} name, pointer", combine(name, kind)
