"""The evidence that a user will respond to a document, or be drawn on by it.

Both tasks read the same signals, and the ranker learns which matter. A signal is a walk from the document to
users. Signals come in families, each with one reason that a person can read.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from swaymap.prediction.history import EVER, JUST_NOW, LATELY, History
from swaymap.prediction.profiles import Sway
from swaymap.prediction.questions import Questions
from swaymap.prediction.timeline import Task
from swaymap.prediction.walks import Walk

# A walk keeps only its heaviest nodes before it steps on, which bounds the work that a hub can cause.
FEW, MANY = 50, 300


class Surroundings:
    """The starting points that several signals share."""

    def __init__(self, history: History, sway: Sway, questions: Questions, task: Task) -> None:
        self.history, self.sway, self.questions = history, sway, questions
        lately = history.fresh[LATELY]
        self.authors = questions.authors
        self.itself = questions.itself.top(1 if task == "audience" else 0)  # sources are told from words and authors
        self.actors = self.itself.to(history.responders[EVER]).top(MANY)
        self.recent_actors = self.itself.to(history.responders[LATELY]).top(FEW)

        similarity = questions.words.everywhere(history.containing)
        similarity[questions.itself.cells] = 0
        self.similar, matched = Walk.best(similarity, MANY).power(3), similarity > 0
        self.affinity = np.square(similarity, out=similarity)  # in place, since these tables are large
        self.affinity += np.float32(1e-3)
        timely = self.affinity * np.sqrt(lately)
        timely *= matched
        self.similar_lately = Walk.best(timely, MANY).power(2)

        self.own = self.authors.to(history.written).times(history.fresh[EVER]).top(10 * MANY)
        self.own_lately = self.authors.times(history.per_document_written).to(history.written).times(lately).top(MANY)
        self.own_alike = self.own_lately.times(self.affinity)
        self.coauthors = self.own_lately.times(history.per_author).to(history.authors).top(FEW)
        self.read = [self.authors.to(relation).top(2 * MANY) for relation in history.responded]
        self.read_alike = self.read[LATELY].times(self.affinity).top(MANY)
        self.likely_references = self.similar_lately.top(FEW).times(history.per_reference).to(history.references)


Signals = Callable[[History, Surroundings], list[Walk]]


class Family(NamedTuple):
    group: str  # what an ablation leaves out
    reason: str
    signals: Signals
    audience: float  # the family's share of the fixed blend, for each task
    sources: float


FAMILIES: list[Family] = []


def family(group: str, reason: str, audience: float, sources: float) -> Callable[[Signals], Signals]:
    def register(signals: Signals) -> Signals:
        FAMILIES.append(Family(group, reason, signals, audience, sources))
        return signals

    return register


@family("network", "has responded to its authors before", audience=3, sources=0.5)
def past_audience(history: History, near: Surroundings) -> list[Walk]:
    evenly = near.authors.times(history.per_response_received).to(history.written).top(3 * MANY)
    return [
        *(near.own.to(responders) for responders in history.responders),
        evenly.to(history.responders[LATELY]),
        near.own_lately.to(history.responders[LATELY]),
        near.own_alike.to(history.responders[LATELY]),
    ]


@family("network", "its authors have drawn on them before", audience=0.5, sources=3)
def past_sources(history: History, near: Surroundings) -> list[Walk]:
    alike = near.own_alike.top(FEW).to(history.references)
    return [
        *(read.to(history.authors) for read in near.read),
        near.own_lately.top(FEW).to(history.references).to(history.authors),
        alike.to(history.authors),
        alike.peak(history.authors),
        near.read_alike.to(history.authors),
    ]


@family("network", "has written with its authors", audience=1, sources=1)
def collaborators(history: History, near: Surroundings) -> list[Walk]:
    return [near.own.to(history.authors), near.coauthors, near.own_alike.to(history.authors)]


@family("network", "is tied to people whom its authors are tied to", audience=0.5, sources=0.5)
def second_degree(history: History, near: Surroundings) -> list[Walk]:
    theirs = near.coauthors.times(history.per_document_written).to(history.written)
    theirs = theirs.times(history.fresh[LATELY]).top(2 * FEW)
    audience = near.own_lately.to(history.responders[LATELY]).top(FEW // 2).times(history.per_response_made)
    return [
        theirs.to(history.authors),
        theirs.to(history.responders[LATELY]),
        theirs.to(history.references).to(history.authors),
        audience.to(history.responded[LATELY]).top(2 * FEW).to(history.authors),
    ]


@family("network", "responds to the same documents as its authors", audience=1, sources=0.3)
def fellow_readers(history: History, near: Surroundings) -> list[Walk]:
    return [
        near.read[LATELY].times(history.per_responder).top(2 * FEW).to(history.responders[LATELY]),
        near.read_alike.times(history.per_responder).top(FEW).to(history.responders[JUST_NOW]),
    ]


@family("network", "shares an owner with an author", audience=3, sources=1)
def same_owner(history: History, near: Surroundings) -> list[Walk]:
    owner, accounts = history.owner
    return [near.authors.to(owner).to(accounts)]


@family("network", "is in the same group as an author", audience=0.1, sources=0.1)
def same_group(history: History, near: Surroundings) -> list[Walk]:
    return [near.authors.to(group).to(members) for group, members in history.attributes]


@family("network", "has mentioned its authors, or been mentioned by them", audience=0.5, sources=1)
def mentions(history: History, near: Surroundings) -> list[Walk]:
    mentioning = near.authors.to(history.mentioning).times(history.fresh[LATELY]).top(MANY)
    return [near.own.to(history.mentioned), near.own_alike.to(history.mentioned), mentioning.to(history.authors)]


@family("network", "follows, or is followed by, people who wrote it or responded", audience=2, sources=0.5)
def friendship(history: History, near: Surroundings) -> list[Walk]:
    followers = near.actors.to(history.followers)
    return [
        near.authors.to(history.followers),
        near.authors.to(history.friends),
        followers,
        near.recent_actors.to(history.followers),
        followers.times(history.per_friend).top(FEW).to(history.followers).times(history.per_friend),
    ]


@family("network", "responds to the same documents as those who already responded", audience=3, sources=0)
def co_action(history: History, near: Surroundings) -> list[Walk]:
    shared = near.actors.times(history.per_response_made).to(history.responded[EVER]).times(history.per_responder)
    related = shared.top(2 * FEW).power(2)
    together = near.recent_actors.times(history.per_response_made).to(history.responded[LATELY])
    return [
        *(related.to(responders) for responders in history.responders),
        shared.top(MANY).times(history.per_responder).to(history.responders[EVER]).times(history.per_response_made),
        together.times(history.per_responder).top(2 * FEW).to(history.responders[LATELY]),
    ]


@family("network", "is tied to those who already responded", audience=1, sources=0)
def near_actors(history: History, near: Surroundings) -> list[Walk]:
    theirs = near.recent_actors.to(history.written).times(history.fresh[LATELY]).top(2 * FEW)
    return [theirs.to(history.authors), theirs.to(history.responders[LATELY])]


@family("network", "wrote or responded to what it links to", audience=1, sources=0)
def same_references(history: History, near: Surroundings) -> list[Walk]:
    references = near.itself.to(history.references)
    return [references.to(history.authors), references.times(history.per_responder).to(history.responders[LATELY])]


@family("text", "is named in it", audience=1, sources=1)
def named(history: History, near: Surroundings) -> list[Walk]:
    owner, accounts = history.owner
    return [near.questions.named, near.questions.named.to(owner).to(accounts)]


@family("text", "wrote similar documents", audience=2, sources=3)
def similar_authors(history: History, near: Surroundings) -> list[Walk]:
    return [
        near.similar.to(history.authors),
        near.similar.peak(history.authors),
        near.similar_lately.to(history.authors),
        near.similar_lately.times(history.fresh[JUST_NOW]).to(history.authors),
        near.similar.times(history.popularity[LATELY]).to(history.authors),
    ]


@family("text", "responded to similar documents", audience=3, sources=0.3)
def similar_audience(history: History, near: Surroundings) -> list[Walk]:
    closest = near.similar.top(3 * FEW)
    return [
        *(closest.to(responders) for responders in history.responders),
        near.similar_lately.to(history.responders[LATELY]),
        near.likely_references.times(history.per_responder).top(FEW).to(history.responders[JUST_NOW]),
    ]


@family("text", "similar documents drew on them", audience=0.5, sources=3)
def similar_sources(history: History, near: Surroundings) -> list[Walk]:
    return [
        near.similar.top(FEW).to(history.references).to(history.authors),
        near.likely_references.to(history.authors),
        near.likely_references.peak(history.authors),
        near.likely_references.times(near.affinity).to(history.authors),
        near.similar.to(history.mentioned),
    ]


@family("influence", "is influenced by its authors", audience=1, sources=0.2)
def influenced(history: History, near: Surroundings) -> list[Walk]:
    return _influence(near, near.sway.given, near.sway.influenced)


@family("influence", "influences its authors", audience=0.2, sources=1)
def influencers(history: History, near: Surroundings) -> list[Walk]:
    return _influence(near, near.sway.taken, near.sway.influencers)


def _influence(near: Surroundings, ties_of: Callable[[Walk], Walk], people: Callable[[Walk], Walk]) -> list[Walk]:
    """Direct influence, the same on the document's topics, and influence at two degrees."""
    sway, ties = near.sway, ties_of(near.authors)
    direct = people(ties.times(sway.recent).top(MANY))
    on_topic = people(ties.toward(sway.topics, near.questions.topics).top(MANY))
    return [direct, on_topic, people(ties_of(on_topic.top(3)).times(sway.recent).top(MANY))]


@family("influence", "is influenced by those who already responded", audience=0.2, sources=0)
def influenced_by_actors(history: History, near: Surroundings) -> list[Walk]:
    sway, ties = near.sway, near.sway.given(near.recent_actors)
    return [sway.influenced(ties.times(sway.recent)), sway.influenced(ties.toward(sway.topics, near.questions.topics))]


@family("influence", "influenced, or was influenced by, similar documents", audience=0.5, sources=0.5)
def similar_influence(history: History, near: Surroundings) -> list[Walk]:
    sway = near.sway
    return [
        sway.influenced(near.similar.top(FEW).to(sway.onto).times(sway.recent).top(MANY)),
        sway.influencers(near.similar_lately.top(FEW).to(sway.origins).times(sway.strength).top(MANY)),
    ]
