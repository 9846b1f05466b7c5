"""What a fit asks of a concept tree. Only a fit that has one imports this."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
import polars as pl

from swaymap.influence.fitted import Fitted
from swaymap.knowledge.read import read_knowledge
from swaymap.model import knowledge
from swaymap.model.texts import Texts
from swaymap.sampler.tree import TreeWords
from swaymap.sampler.words import PlainWords

FREE_TOPICS = 2  # beside the seeded ones, for what no heading covers


class Guide:
    def __init__(self, source: Any) -> None:
        self.tree = read_knowledge(source)

    def terms(self) -> Iterable[str]:
        return knowledge.terms_to_keep(self.tree)

    def inputs(self) -> list[pl.DataFrame]:
        return [self.tree.concepts, self.tree.terms]

    def least_topics(self) -> int:
        return knowledge.seeded_topics(self.tree) + FREE_TOPICS

    def word_model(self, texts: Texts, topics: int) -> PlainWords:
        return knowledge.tree_words(self.tree, texts.vocabulary, texts.word_uses(), topics)

    def annotate(self, fitted: Fitted, words: PlainWords, order: np.ndarray) -> None:
        """Give the model the tree's names and tables. Its topic t is the sampler's topic `order[t]`."""
        words = cast(TreeWords, words)
        fitted.settings["concepts"] = len(self.tree.concepts)
        fitted.topic_names = knowledge.topic_names(self.tree, words, order)
        fitted.extras |= knowledge.knowledge_tables(self.tree, words, order, fitted.topic_words)
