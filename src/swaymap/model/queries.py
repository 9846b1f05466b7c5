"""Questions about topics, people and documents."""

from swaymap.influence.concepts import concepts, spread
from swaymap.influence.direct import influence, links
from swaymap.influence.evidence import explain
from swaymap.influence.fitted import Fitted
from swaymap.influence.groups import groups
from swaymap.influence.neighbours import influenced, influencers
from swaymap.influence.ranking import rank
from swaymap.influence.timeline import timeline
from swaymap.influence.topics import find_topic, rename, topics


class Queries(Fitted):
    topics = topics
    find_topic = find_topic
    rename = rename
    links = links
    influence = influence
    rank = rank
    influencers = influencers
    influenced = influenced
    explain = explain
    timeline = timeline
    groups = groups
    concepts = concepts
    spread = spread
