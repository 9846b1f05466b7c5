"""The number of topics that a default fit chooses, on planted and real networks."""

from pathlib import Path

import swaymap
from swaymap.model.corpus import Corpus
from swaymap.model.texts import local_texts
from swaymap.model.topic_count import choose_topics


def quality(corpora: Path) -> None:
    for planted in (3, 6, 12, 20, 30, 50):
        describe(f"{planted} planted", swaymap.simulate(users=300, documents=5000, topics=planted).network)
    for name in ("vispubdata", "hepth", "congress-2020", "r-devel", "lastfm-2k"):
        describe(name, swaymap.read(corpora / name))


def describe(name: str, network: swaymap.Network) -> None:
    texts = local_texts(Corpus.of(network).texts(), (), ())
    count = choose_topics(texts, None, 1, lambda *_: None)
    print(f"{name:15} {count.topics:3} topics, for the tokens of {count.sweeps:3} sweeps")
