"""Generated documents and links, with known influence."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.chance import generator
from swaymap.errors import SwaymapError
from swaymap.network.build import build_network
from swaymap.network.lexicon import Lexicon, make_lexicon
from swaymap.network.planted import (
    DAYS,
    PARTNERS,
    ROLE_OF_SLOT,
    ROLES,
    People,
    Simulation,
    check_fractions,
    dates,
    draw_columns,
    make_people,
    numbered,
    vary,
)

WAVES, WAVE_TOKENS = 50, 2_000_000  # the fewest waves, and about the most tokens in one
HABIT = 4.0  # the Dirichlet concentration of a document's own mix around its author's interests


def simulate(
    users: int = 120,
    documents: int = 3000,
    topics: int = 6,
    words: int = 80,
    influence: float = 0.4,
    copying: float = 0.3,
    *,
    links: float = 4,
    vocabulary: int | None = None,
    coauthorship: float = 0.0,
    seed: int = 0,
) -> Simulation:
    """Generate a network in which counting links cannot find the influence, and likeness misleads.

    Each user links equally often to earlier documents of three real sources (one from their own field), three
    look-alikes, who share their interests but pass nothing on to them, and three strangers from other fields.

    Args:
        users: How many people write. The `field` attribute names each one's main topic.
        documents: How many documents they write in all, over four years.
        topics: How many topics there are. The first twelve have English words.
        words: The mean length of a document.
        influence: The part of a document that takes its topics from the real sources that it links to, if any.
            With 0 there is likeness only.
        copying: The part of those tokens that repeat a word of the source, not just a topic.
        links: The mean number of links that a document draws. A target drawn twice is linked once.
        vocabulary: About how many different words there are. By default, 40 for each topic and 20 shared ones.
        coauthorship: The part of documents with a second author, from the first one's field. The second author
            shares in credit given and taken, so a little can then pass along ties that are not real.
        seed: The same seed gives the same network.
    """
    check_fractions(influence=influence, copying=copying, coauthorship=coauthorship)
    if documents <= users or words < 1 or links < 0:
        raise SwaymapError("A simulation needs more documents than users, `words` of 1 or more, `links` of 0 or more.")
    rng = generator(seed)
    people, lexicon = make_people(users, topics, rng), make_lexicon(topics, vocabulary, rng)
    # Everyone writes in the first wave, so that every later link has something to point to.
    author = np.concatenate([rng.permutation(users), rng.choice(users, documents - users, p=people.activity)])
    count = max(WAVES, documents * max(words, topics) // WAVE_TOKENS)
    waves = np.unique(np.append(0, np.linspace(users, documents, count + 1).astype(np.int64)))
    drawn = _draw_links(people, author, waves, links, rng)
    writer = _Writer(lexicon, drawn, 1 + rng.poisson((words - 1) * rng.gamma(10, 0.1, documents)), rng)
    texts = pl.concat(writer.write(people.interests, author, waves, influence, copying))

    ids = numbered("d", documents)
    table = texts.with_columns(
        id=ids, authors=_bylines(people, author, coauthorship, rng), time=dates(np.linspace(0, DAYS, documents, False))
    )
    pairs = pl.DataFrame({"source": ids[drawn.source], "target": ids[drawn.target]})
    network = build_network(documents=table, links=pairs, users=people.table(lexicon.names))
    strength = writer.taken / writer.lengths[drawn.source]
    passed = sp.csr_array((strength, (drawn.source, drawn.target)), shape=(documents, documents))
    credit = sp.csr_array(network.authorship.T @ passed @ network.authorship)
    ties, leaders = people.truth(credit, network.authorship.sum(axis=0))
    true_links = pairs.with_columns(role=pl.Series(ROLES)[ROLE_OF_SLOT[drawn.slot]], strength=strength)
    return Simulation(network, ties, true_links, leaders, lexicon.table())


class _Links(NamedTuple):
    source: np.ndarray  # ascending
    target: np.ndarray
    slot: np.ndarray  # which of the author's partners wrote the target
    pull: np.ndarray  # how a document's influenced tokens divide between its links; 0 unless real


def _draw_links(people: People, author: np.ndarray, waves: np.ndarray, mean: float, rng: np.random.Generator) -> _Links:
    """Links from each wave to earlier waves, leaning to a partner's recent documents."""
    users, documents = len(people.ids), len(author)
    by_author = np.argsort(author, kind="stable")
    firsts = np.searchsorted(author[by_author], np.arange(users))
    written = np.ones(users, np.int64)
    parts = []
    for start, end in pairwise(waves[1:]):
        source = np.repeat(np.arange(start, end), rng.poisson(mean, end - start))
        slot = rng.integers(len(ROLE_OF_SLOT), size=len(source))
        partner = people.partners[author[source], slot]
        target = by_author[firsts[partner] + (written[partner] * np.sqrt(rng.random(len(source)))).astype(np.int64)]
        once = np.unique(source * documents + target, return_index=True)[1]
        parts.append(np.stack([source, target, slot])[:, once].astype(np.int32))
        written += np.bincount(author[start:end], minlength=users)
    source, target, slot = np.hstack(parts)
    closeness = rng.uniform(0.4, 1.6, people.partners.shape)
    return _Links(source, target, slot, np.where(slot < PARTNERS, closeness[author[source], slot], 0))


class _Writer:
    """Writes the documents a wave at a time, so that each one's sources are finished before it."""

    def __init__(self, lexicon: Lexicon, links: _Links, lengths: np.ndarray, rng: np.random.Generator) -> None:
        self.lexicon, self.links, self.lengths, self.rng = lexicon, links, lengths, rng
        self.starts = np.append(0, np.cumsum(lengths))
        self.topics = np.empty(self.starts[-1], np.min_scalar_type(len(lexicon.names)))
        self.words = np.empty(self.starts[-1], np.min_scalar_type(len(lexicon.words)))
        self.taken = np.zeros(len(links.source))  # tokens that came along each link
        self.real = np.flatnonzero(links.pull)
        self.real_starts = np.searchsorted(links.source[self.real], np.arange(len(lengths) + 1))
        self.ladder = np.append(0, np.cumsum(links.pull[self.real]))

    def write(
        self, interests: np.ndarray, author: np.ndarray, waves: np.ndarray, influence: float, copying: float
    ) -> Iterator[pl.DataFrame]:
        rng = self.rng
        for start, end in pairwise(waves):
            document = np.repeat(np.arange(start, end), self.lengths[start:end])
            topics = draw_columns(vary(interests[author[start:end]], HABIT, rng), document - start, rng)
            has_source = self.real_starts[document + 1] > self.real_starts[document]
            swayed = np.flatnonzero(has_source & (rng.random(len(document)) < influence))
            origin = self._source_tokens(document[swayed])
            topics[swayed] = self.topics[origin]
            words = self.lexicon.draw(topics, rng)
            copied = rng.random(len(swayed)) < copying
            words[swayed[copied]] = self.words[origin[copied]]
            span = slice(self.starts[start], self.starts[end])
            self.topics[span], self.words[span] = topics, words
            yield self.lexicon.texts(words, self.lengths[start:end])

    def _source_tokens(self, document: np.ndarray) -> np.ndarray:
        """For each document, a random token of one of its real sources, whose link is credited."""
        first, end = self.real_starts[document], self.real_starts[document + 1]
        rung = np.searchsorted(self.ladder, self.rng.uniform(self.ladder[first], self.ladder[end])) - 1
        link = self.real[np.clip(rung, first, end - 1)]
        np.add.at(self.taken, link, 1.0)
        target = self.links.target[link]
        return self.starts[target] + self.rng.integers(self.lengths[target])


def _bylines(people: People, author: np.ndarray, coauthorship: float, rng: np.random.Generator) -> pl.Series:
    topics = people.interests.shape[1]
    field = people.field[author]
    size = np.bincount(people.field)[field]
    # Users are dealt to fields in turn, so colleagues are a multiple of `topics` apart.
    colleague = field + topics * ((author // topics + rng.integers(1, size)) % size)
    names = pl.DataFrame(
        {"first": people.ids[author], "second": people.ids[colleague], "joint": rng.random(len(author)) < coauthorship}
    )
    return names.select(pl.concat_list("first", pl.when("joint").then("second")).list.drop_nulls()).to_series()
