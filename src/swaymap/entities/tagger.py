"""A trained tagger, and its file."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from swaymap.archive import read_archive, write_archive
from swaymap.entities.crf import Chain, add_scores, decode
from swaymap.entities.features import Batch, Extractor
from swaymap.entities.hashing import KeyIndex, keys_of
from swaymap.entities.read import read_labelled, read_texts, test_rows
from swaymap.entities.spans import find_spans, score_tags, tags_of
from swaymap.entities.terms import Terms, best_readings
from swaymap.entities.tokens import locate_spans
from swaymap.entities.topics import Topics
from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.knowledge.tree import Knowledge
from swaymap.network.build import build_network
from swaymap.network.network import Network
from swaymap.text.split import as_lists, spans, starts_of
from swaymap.text.vocabulary import Vocabulary
from swaymap.wording import counted

FORMAT_VERSION = 1
_LEAST_AFFINITY = 0.15  # below this, a concept is the wrong kind of thing for the label


@dataclass(frozen=True, eq=False)
class Labeller:
    """What a tagger learned from labels. Row i of the chain's weights belongs to `keys[i]`."""

    names: list[str]
    keys: np.ndarray
    chain: Chain
    affinities: pl.DataFrame
    seen: np.ndarray  # keys of the texts that it was trained on
    had_links: bool

    @cached_property
    def index(self) -> KeyIndex:
        return KeyIndex(self.keys)


@dataclass(frozen=True, eq=False, repr=False)
class Tagger:
    """The result of `swaymap.train_tagger` or `swaymap.load_tagger`.

    Its methods take what `swaymap.read` takes, CoNLL files, a Network or a frame of documents. Authors and ties in the
    input are used as context.
    """

    extractor: Extractor
    labeller: Labeller | None  # None if the tree alone does the tagging

    @property
    def labels(self) -> list[str]:
        """The types of entity that it finds."""
        if self.labeller:
            return [name[2:] for name in self.labeller.names[1::2]]
        return _as_labels(self._terms.tops).unique().sort().to_list()

    def tag(self, *inputs: Any, **reading: Any) -> pl.DataFrame:
        """One row for each document, in order: `id`, `tokens`, one BIO tag for each in `tags`, and `entities`.

        An entity has `start` and `end`, character offsets into the document's text; `text`; `label`; `confidence`,
        the probability of its least certain tag; and `concept`, the path of what it means, if it is a term of the tree.
        """
        return self.tag_rows(read_texts(*inputs, **reading))

    def entities(self, *inputs: Any, **reading: Any) -> pl.DataFrame:
        """One row for each entity: the document's `id`, and the fields that `tag` describes."""
        found = self.tag(*inputs, **reading).select("id", "entities")
        return found.explode("entities", empty_as_null=False).unnest("entities")

    def tag_texts(self, texts: str | Sequence[str]) -> pl.DataFrame:
        """`entities` for plain strings, whose ids count from 1."""
        documents = pl.DataFrame({"text": [texts] if isinstance(texts, str) else texts}, {"text": pl.String})
        return self.entities(build_network(documents=documents.with_row_index("id", 1)))

    def evaluate(self, *inputs: Any, split: Sequence[str] | str | None = None, **reading: Any) -> pl.DataFrame:
        """Exact-span precision, recall and F1, with F1's 90% bootstrap interval, overall and for each label.

        Args:
            split: Which values of the `split` column to score. By default the test rows, or failing those the dev
                rows, or failing those every labelled row.
        """
        network = read_labelled(*inputs, **reading)
        wanted = test_rows(network.documents, split)
        truth = network.documents.filter(wanted)
        if self.labeller and (seen := np.isin(text_keys(truth["tokens"]), self.labeller.seen)).mean() > 0.5:
            warnings.warn(
                f"{counted(seen.sum(), 'texts were')} trained on, of {len(seen):,}, so scores are too high.",
                stacklevel=2,
            )
        return score_tags(truth["tags"], self.tag_rows(network, wanted)["tags"])

    def save(self, path: PathLike) -> None:
        """Write the tagger to one file. If writing fails, an older file stays whole."""
        write_archive(path, "tagger", FORMAT_VERSION, dict(_members(self.extractor, self.labeller)))

    def __repr__(self) -> str:
        return f"Tagger({', '.join(self.labels)})"

    @property
    def _terms(self) -> Terms:
        assert self.extractor.terms
        return self.extractor.terms

    def tag_rows(self, network: Network, wanted: np.ndarray | None = None) -> pl.DataFrame:
        """`tag` for the documents that the mask `wanted` picks, with the whole network as their context."""
        if self.labeller and self.labeller.had_links and not len(network.links):
            warnings.warn("The tagger was trained with links, and does better if the input has them too.", stacklevel=3)
        return pl.concat(self._tag_batch(batch) for batch in self.extractor.batches(network, wanted))

    def _tag_batch(self, batch: Batch) -> pl.DataFrame:
        documents, starts = batch.documents, batch.spelling.forms.starts
        found = self._label_spans(batch, self.labeller) if self.labeller else self._term_spans(batch)
        paths = self._terms.knowledge.concepts["path"] if self.extractor.terms else pl.Series(dtype=pl.String)
        entities = locate_spans(documents, found, starts).with_columns(
            found["label"], found["confidence"].cast(pl.Float64).round(4), concept=paths.gather(found["concept"])
        )
        counts = np.bincount(found["document"].to_numpy(), minlength=len(documents))
        return documents.select("id", "tokens").with_columns(
            as_lists(tags_of(found, int(starts[-1])), starts),
            as_lists(entities.to_struct("entities"), starts_of(counts)),
        )

    def _label_spans(self, batch: Batch, labeller: Labeller) -> pl.DataFrame:
        starts = batch.spelling.forms.starts
        scores = np.zeros((starts[-1], len(labeller.names)))
        for keys in self.extractor.keys(batch):
            add_scores(scores, labeller.index.find(keys)[:, None], labeller.chain.weights)
        labels, chances = decode(scores, starts, labeller.chain.transitions)
        found = find_spans(pl.Series(labeller.names).gather(labels), starts)
        covered, bounds = spans(found["first"].to_numpy(), (found["stop"] - found["first"]).to_numpy())
        found = found.with_columns(confidence=np.minimum.reduceat(chances[covered], bounds[:-1]))
        if not self.extractor.terms:
            return found.with_columns(concept=pl.lit(None, pl.Int32))
        readings = self._terms.span_readings(batch.spelling, found, batch.mixes)
        readings = readings.join(labeller.affinities, ["label", "top"]).filter(pl.col("affinity") >= _LEAST_AFFINITY)
        best = best_readings(readings.with_columns(pl.col("chance") * pl.col("affinity")))
        return found.join(best.select("first", "concept"), "first", "left", maintain_order="left")

    def _term_spans(self, batch: Batch) -> pl.DataFrame:
        terms, spelling = self._terms, batch.spelling
        matches = terms.plausible(spelling, terms.find(spelling))
        best = best_readings(terms.readings(spelling, matches, batch.mixes))
        return best.select("concept", label=_as_labels(best["top"]), confidence="chance").with_columns(
            document=spelling.documents[matches.first], first=matches.first, stop=matches.first + matches.length
        )


def text_keys(tokens: pl.Series) -> np.ndarray:
    return keys_of(tokens.list.join(" "))


def _as_labels(tops: pl.Series) -> pl.Series:
    return tops.str.replace_all(r"\s", "_")


def _members(extractor: Extractor, labeller: Labeller | None) -> Iterator[tuple[str, Any]]:
    yield from ((name, getattr(extractor, name)) for name in ("words", "pointers", "regulars", "social"))
    if topics := extractor.topics:
        yield "topics/vocabulary", topics.vocabulary.words.to_frame("word")
        yield "topics/rules", topics.vocabulary.rules
        yield "topics/words", topics.topic_words
        yield "topics/users", topics.users.to_frame("user")
        yield "topics/interests", topics.interests
    if terms := extractor.terms:
        yield "terms/concepts", terms.knowledge.concepts
        yield "terms/meanings", terms.meanings
        yield "terms/chances", terms.chances
    if labeller:
        yield from labeller.chain._asdict().items()
        yield from ((name, getattr(labeller, name)) for name in ("names", "keys", "affinities", "seen", "had_links"))


def load_tagger(path: PathLike) -> Tagger:
    """Open a file that `Tagger.save` wrote. It holds no code, so opening one runs none."""
    members = read_archive(path, "tagger", FORMAT_VERSION)
    try:
        return _assemble(members)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, pl.exceptions.PolarsError) as error:
        raise SwaymapError(f"{path} is damaged: its parts do not fit together.") from error


def _assemble(members: dict[str, Any]) -> Tagger:
    topics = terms = labeller = None
    shapes: list[tuple[tuple, tuple]] = []  # the kernels trust these
    if "topics/words" in members:
        vocabulary = Vocabulary(members["topics/vocabulary"]["word"], members["topics/rules"])
        topics = Topics(
            vocabulary, members["topics/words"], members["topics/users"]["user"], members["topics/interests"]
        )
        shapes.append((topics.topic_words.shape[1:], (len(vocabulary),)))
    if "terms/meanings" in members:
        meanings = members["terms/meanings"]
        knowledge = Knowledge(members["terms/concepts"], meanings.select("concept", "term"))
        terms = Terms(knowledge, meanings, members["terms/chances"])
    if "names" in members or not terms:
        names, keys, chain = members["names"], members["keys"], Chain(members["weights"], members["transitions"])
        labeller = Labeller(names, keys, chain, members["affinities"], members["seen"], members["had_links"])
        shapes += [
            (chain.weights.shape, (len(keys), len(names))),
            (chain.transitions.shape, (len(names) + 1, len(names))),
        ]
    if any(found != wanted for found, wanted in shapes):
        raise ValueError("wrong shape")
    extractor = Extractor(members["words"], members["pointers"], members["regulars"], topics, terms, members["social"])
    return Tagger(extractor, labeller)
