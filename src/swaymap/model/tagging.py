"""Training an entity tagger, which starts with a fit of its corpus."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from swaymap.entities.read import read_labelled, training_rows
from swaymap.entities.tagger import Tagger
from swaymap.entities.training import train
from swaymap.errors import SwaymapError
from swaymap.knowledge.read import read_knowledge
from swaymap.model.fit import fit
from swaymap.network.network import Network
from swaymap.text.tokenize import tokenize
from swaymap.wording import counted

SOCIAL = 0.5


def train_tagger(
    *inputs: Any,
    knowledge: Any = None,
    split: Sequence[str] | str | None = None,
    topics: int | None = None,
    social: float | None = SOCIAL,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[str, int, int], None] | None = None,
    **reading: Any,
) -> Tagger:
    """Train a tagger on `tokens` and BIO `tags`, or with no labels make one that finds the terms of `knowledge`.

    Rows without tags, and rows that `split` holds out, still inform the topics and what is known of each word.

    Args:
        inputs: What `swaymap.read` takes, CoNLL files, a Network or a frame of documents.
        knowledge: A concept tree, or anything that `swaymap.read_knowledge` takes.
        split: Which values of the `split` column to train on. By default all but dev, validation and test.
        topics: How many topics to fit; 0 does without them.
        social: The weight γ of an author's neighbours in the author's topics. None ignores authors and ties.
        reading: Options of `swaymap.read`.
    """
    if social is not None and not 0 <= social < math.inf:
        raise SwaymapError(f"social must be 0 or more, not {social!r}.")
    tree = None if knowledge is None else read_knowledge(knowledge)
    network = read_labelled(*inputs, **reading)
    labelled = training_rows(network.documents, split)
    if not labelled.any() and tree is None:
        raise SwaymapError("There is nothing to learn from. Give `tokens` and `tags` columns, a CoNLL file or a tree.")
    if held_out := int(network.documents["tags"].count() - labelled.sum()):
        warnings.warn(
            f"Training on {counted(labelled.sum(), 'labelled documents')}, with {held_out:,} held out.", stacklevel=2
        )
    fitted = None
    if topics != 0 and _has_words(network):
        fitted = fit(
            network, topics=topics, knowledge=tree, social=social or 0, seed=seed, threads=threads, progress=progress
        )
    return train(network, labelled, tree, fitted, social, seed, progress)


def _has_words(network: Network) -> bool:
    """Pronouns and numbers can be tagged, but give no topics."""
    documents = network.documents
    return any(len(tokenize(part, phrases=False)[0]) for part in (documents.head(1000), documents))
