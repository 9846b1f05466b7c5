"""A concept tree's part in a fit."""

import warnings

import numpy as np
import polars as pl

from swaymap.knowledge.prior import tree_prior
from swaymap.knowledge.tree import Knowledge
from swaymap.sampler.tree import TreeWords
from swaymap.sampler.words import WORD_PRIOR
from swaymap.text.split import rows_of_items, spell
from swaymap.text.stop_words import ENGLISH
from swaymap.text.vocabulary import Vocabulary

MOST_SEEDED_TOPICS = 100
_LEAST_CONCEPT_SHARE = 0.1


def terms_to_keep(knowledge: Knowledge) -> pl.Series:
    """The terms for the tokeniser. Case is folded, so a term such as "IN" would claim every "in", and is left out."""
    terms = knowledge.terms["term"]
    spelled = spell(terms)
    return terms.filter(~spelled.is_in(list(ENGLISH)) & spelled.str.contains(r"^[^\s].|[^a-z0-9]"))


def seeded_topics(knowledge: Knowledge) -> int:
    """How many topics a flat list of headings asks for; 0 for a deeper tree, or a list too long to mean topics."""
    is_flat = (knowledge.parents < 0).all() and len(knowledge.concepts) <= MOST_SEEDED_TOPICS
    return len(knowledge.concepts) if is_flat else 0


def tree_words(knowledge: Knowledge, vocabulary: Vocabulary, word_uses: np.ndarray, topics: int) -> TreeWords:
    """The word model for the sampler. Says how many terms are of no use to it."""
    term_words = vocabulary.find(knowledge.terms["term"])
    if len(unused := knowledge.terms["term"].filter(term_words < 0).unique(maintain_order=True)):
        warnings.warn(
            f"{len(unused):,} of {knowledge.terms['term'].n_unique():,} terms never occur in the documents, or are "
            f"stop words: {', '.join(unused[:5])}{', ...' * (len(unused) > 5)}",
            stacklevel=2,
        )
    headings = seeded_topics(knowledge)
    if headings > topics:
        warnings.warn(f"{headings} headings cannot name {topics} topics, so they are only concepts.", stacklevel=2)
    return TreeWords(tree_prior(knowledge, term_words, word_uses, WORD_PRIOR, seeded=0 < headings <= topics), topics)


def topic_names(knowledge: Knowledge, words: TreeWords, order: np.ndarray) -> dict[int, str]:
    """The headings of seeded topics. Topic t of the result is the sampler's topic `order[t]`."""
    labels = knowledge.concepts["label"].gather(words.tree.concept[words.tree.seed_node]).to_list()
    return {number: labels[topic] for number, topic in enumerate(order.tolist()) if topic < len(labels)}


def knowledge_tables(
    knowledge: Knowledge, words: TreeWords, order: np.ndarray, topic_words: np.ndarray
) -> dict[str, pl.DataFrame]:
    """The extras of the model, given its final `topic_words`.

    `senses` splits the mean count of each of the tree's words on each topic between its concepts; concept -1 is
    the ordinary use of an ambiguous word.
    """
    tree = words.tree
    leaves = np.flatnonzero(words.is_sense | (tree.leaf_node > 0))
    leaf_words = rows_of_items(tree.leaf_starts.astype(np.int64))[leaves]
    counts = words.leaf_shares()[leaves][:, order] * topic_words.T[leaf_words]
    leaf, topic = np.nonzero(counts > 1e-3)
    senses = {
        "word": leaf_words[leaf],
        "concept": tree.concept[tree.leaf_node[leaves[leaf]]].astype(np.int32),
        "topic": topic.astype(np.int32),
        "count": counts[leaf, topic].astype(np.float32),
    }
    return {"concepts": knowledge.concepts, "terms": knowledge.terms, "senses": _favour_concepts(pl.DataFrame(senses))}


def _favour_concepts(senses: pl.DataFrame) -> pl.DataFrame:
    """Call a word ordinary only in topics that have almost no use for its concepts.

    Elsewhere the ordinary leaf holds the tokens by which a word outnumbers its fellow terms, and they mean the same.
    """
    count, is_concept = pl.col("count"), pl.col("concept") >= 0
    meant = (count * is_concept).sum().over("word", "topic") / count.sum().over("word", "topic")
    moved = pl.when(meant > _LEAST_CONCEPT_SHARE).then(count * is_concept / meant).otherwise(count)
    return senses.with_columns(count=moved.cast(pl.Float32)).filter(count > 0)
