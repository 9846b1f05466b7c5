"""Topics: their labels, words and typical documents, and finding one by what it is about."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.influence.arrays import largest_positive, pattern, ratio
from swaymap.influence.fitted import Fitted
from swaymap.influence.lookup import suggestion, titles, whole_number

Topic = int | str
COHERENCE_WORDS = 10
_LABEL_WORDS = 3
_LABEL_CHARACTERS = 40
_LABEL_CANDIDATES = 30
_LABEL_PHRASES = 4  # a phrase among this many candidates stands in for a word that it holds
_TYPICAL_CANDIDATES = 100
_TYPICAL_LENGTH = 20  # a document much shorter than this is pure by chance


def topics(fitted: Fitted, words: int = 10, documents: int = 3) -> pl.DataFrame:
    """One row for each topic, largest first.

    `size` is the topic's fraction of all words and `coherence` the NPMI of its ten commonest. `words` lists the
    commonest, and `documents` and `titles` the most typical documents.
    """
    typical = _typical_documents(fitted, documents)
    sizes = fitted.topic_words.sum(axis=1, dtype=np.float64)
    texts = pl.List(pl.String)
    return pl.DataFrame(
        {
            "topic": pl.Series(range(fitted.topic_count), dtype=pl.Int32),
            "label": labels(fitted),
            "size": ratio(sizes, sizes.sum()),
            "coherence": coherence(fitted.document_words, _commonest(fitted, COHERENCE_WORDS)),
            "words": pl.Series([fitted.vocabulary.words.gather(top) for top in _commonest(fitted, words)], dtype=texts),
            "documents": pl.Series([fitted.network.documents["id"].gather(rows) for rows in typical], dtype=texts),
            "titles": pl.Series([titles(fitted.network, rows) for rows in typical], dtype=texts),
        }
    )


def labels(fitted: Fitted) -> list[str]:
    """A short label for each topic, no two alike: its name if it has one, else words that are frequent and its own."""
    taken = {_label_key(name) for name in fitted.topic_names.values()}
    found = []
    for topic, telling in enumerate(_telling_words(fitted)):
        label = fitted.topic_names.get(topic)
        if label is None:
            best = largest_positive(telling, _LABEL_CANDIDATES)
            label = _label(fitted.vocabulary.words.gather(best).to_list(), taken) or f"topic {topic}"
            taken.add(_label_key(label))
        found.append(label)
    return found


def rename(fitted: Fitted, topic: Topic, name: str) -> None:
    """Give a topic a name, or with an empty name its own label back. `save` keeps it."""
    number, name = find_topic(fitted, topic), " ".join(name.split())
    if whole_number(name) is not None:
        raise SwaymapError(f'A topic cannot be called "{name}", which reads as a topic number.')
    for other, label in enumerate(labels(fitted)):
        if other != number and _label_key(label) == _label_key(name):
            raise SwaymapError(f'Topic {other} is already called "{label}".')
    if name:
        fitted.topic_names[number] = name
    else:
        fitted.topic_names.pop(number, None)


def find_topic(fitted: Fitted, topic: Topic) -> int:
    """The number of a topic, given that, its label, or words that it uses more than any other topic does."""
    if (number := whole_number(topic)) is not None:
        if not 0 <= number < fitted.topic_count:
            raise SwaymapError(f"There is no topic {number}. Topics are numbered from 0 to {fitted.topic_count - 1}.")
        return number
    keys, asked = [_label_key(label) for label in labels(fitted)], str(topic)
    if _label_key(asked) in keys:
        return keys.index(_label_key(asked))
    uses = _uses_of_words(fitted, asked)
    if uses:
        return int(np.argmax(sum(np.log(counts / counts.sum() + 1e-3) for counts in uses)))
    named = [number for number, name in fitted.topic_names.items() if asked.strip() and asked.lower() in name.lower()]
    if len(named) == 1:
        return named[0]
    choices = [*fitted.topic_names.values(), *fitted.vocabulary.words.head(20_000)]
    raise SwaymapError(f'No topic uses the words "{asked}".{suggestion(asked.lower(), choices)}')


def interests(fitted: Fitted) -> np.ndarray:
    """Users by topics: each user's output on each topic."""
    return (fitted.outputs.users.T @ fitted.document_topics[fitted.outputs.document]).toarray()


def coherence(document_words: sp.csr_array, word_lists: Sequence[Sequence[int] | np.ndarray]) -> np.ndarray:
    """For each list of word numbers, the mean NPMI of its pairs of words, by the documents that they share.

    It runs from -1, for words that never meet, through 0, for chance, to 1, for words that only occur together.
    """
    documents = max(np.count_nonzero(np.diff(document_words.indptr)), 1)
    holders = document_words.T.tocsr()
    means = []
    for words in word_lists:
        present = pattern(holders[np.asarray(words, np.int64)])
        together = (present @ present.T).toarray() / documents
        first, second = np.triu_indices(len(together), 1)
        joint, alone = together[first, second], together.diagonal()
        with np.errstate(divide="ignore", invalid="ignore"):
            npmi = np.log(joint / (alone[first] * alone[second])) / -np.log(joint)
        means.append(np.select([joint == 0, joint == 1], [-1, 1], npmi).mean() if len(joint) else 0.0)
    return np.array(means)


def _commonest(fitted: Fitted, count: int) -> list[np.ndarray]:
    return [largest_positive(counts, count) for counts in fitted.topic_words]


def _typical_documents(fitted: Fitted, count: int) -> list[np.ndarray]:
    """Of the documents most purely on each topic, those that also use the topic's own words."""
    lengths, by_topic = fitted.document_words.sum(axis=1), fitted.document_topics.T.tocsr()
    rows, shares = (np.split(part, by_topic.indptr[1:-1]) for part in (by_topic.indices, by_topic.data))
    typical = []
    for among, share, telling in zip(rows, shares, _telling_words(fitted), strict=True):
        purity = share * lengths[among] / (lengths[among] + _TYPICAL_LENGTH)
        purest = largest_positive(purity, max(count, _TYPICAL_CANDIDATES))
        used = pattern(fitted.document_words[among[purest]])
        likeness = used @ np.sqrt(telling) / np.sqrt(used.sum(axis=1))
        typical.append(among[purest[largest_positive(purity[purest] * likeness, count)]])
    return typical


def _telling_words(fitted: Fitted) -> Iterator[np.ndarray]:
    """For each topic, each word's count there times the topic's part of all its uses."""
    totals = np.maximum(fitted.topic_words.sum(axis=0), 1e-9)
    return (counts * counts / totals for counts in fitted.topic_words)


def _label(candidates: list[str], taken: set[frozenset[str]]) -> str:
    """The first few candidates that do not repeat each other, and more of them if that label is taken."""
    phrases = [word for word in candidates[:_LABEL_PHRASES] if " " in word]
    chosen: list[str] = []
    for word in candidates:
        unused = (term for term in [*phrases, word] if not _stems(term) & _stems(" ".join(chosen)))
        term = next((term for term in unused if term == word or word in term.split()), None)
        if term is None:
            continue
        too_long = len(chosen) >= 2 and len(", ".join([*chosen, term])) > _LABEL_CHARACTERS
        if (len(chosen) >= _LABEL_WORDS or too_long) and _label_key(", ".join(chosen)) not in taken:
            break
        chosen.append(term)
    return "" if _label_key(", ".join(chosen)) in taken else ", ".join(chosen)


def _stems(phrase: str) -> set[str]:
    """Rough stems, so that a label does not spend two places on "render" and "rendering". Numbers stay whole."""
    return {word[:5] if word.isalpha() else word for word in re.split("[ -]", phrase)}


def _label_key(label: str) -> frozenset[str]:
    return frozenset(part.strip() for part in label.casefold().split(","))


def _uses_of_words(fitted: Fitted, text: str) -> list[np.ndarray]:
    """For each word or phrase of `text` that the model knows, its count in each topic, within phrases too."""
    words = fitted.vocabulary.words
    terms = words.gather(fitted.vocabulary.count(pl.DataFrame({"text": [text]})).indices).to_list()
    padded = " " + words + " "
    holders = (padded.str.contains(f" {term} ", literal=True).to_numpy() for term in terms or text.lower().split())
    return [counts for among in holders if (counts := fitted.topic_words[:, among].sum(axis=1)).any()]
