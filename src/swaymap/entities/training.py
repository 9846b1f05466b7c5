"""Training a tagger, given the topics of its corpus."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from swaymap.entities.crf import Chain, train_chain
from swaymap.entities.features import Extractor
from swaymap.entities.hashing import ABSENT, KeyIndex
from swaymap.entities.lexicon import build_lexicon
from swaymap.entities.social import find_pointers, find_regulars, social_roles
from swaymap.entities.spans import find_spans, tags_of
from swaymap.entities.spelling import Spelling
from swaymap.entities.tagger import Labeller, Tagger, text_keys
from swaymap.entities.terms import Terms, list_meanings, meaning_chances, term_roles
from swaymap.entities.tokens import number_tokens, tokens_of
from swaymap.entities.topics import Topics
from swaymap.errors import SwaymapError
from swaymap.influence.fitted import Fitted
from swaymap.knowledge.tree import Knowledge
from swaymap.network.network import Network, rows_of
from swaymap.text.split import flatten

MOST_TYPES = 200
_CONFIDENT = 0.6
_LEXICON_DOCUMENT_BYTES = 30_000_000  # more text than this is sampled


def train(
    network: Network,
    labelled: np.ndarray,
    knowledge: Knowledge | None,
    fitted: Fitted | None,
    social: float | None,
    seed: int,
    progress: Callable[[str, int, int], None] | None = None,
) -> Tagger:
    """Learn from the `tags` of the `labelled` documents, and from the text and ties of all."""
    topics = Topics.of(fitted) if fitted else None
    terms, roles = None, pl.DataFrame(schema={"word": pl.String, "role": pl.String})
    if knowledge:
        meanings = list_meanings(knowledge)
        chances = meaning_chances(meanings, fitted) if fitted else np.ones((len(meanings), 1), np.float32)
        terms, roles = Terms(knowledge, meanings, chances), term_roles(knowledge, meanings)
    if not labelled.any():
        nothing = pl.DataFrame(schema={"word": pl.String})
        return Tagger(Extractor(nothing, nothing, np.zeros(0, np.uint64), topics, terms, social), None)

    examples = network.documents.filter(labelled)
    spans = find_spans(*flatten(examples["tags"]))
    names = _label_names(spans["label"])
    spelling, labels = Spelling(number_tokens(examples["tokens"])), _number_labels(examples["tags"], names)
    people = social_roles(network).filter(labelled)
    pointers = find_pointers(spelling.word, labels, people[spelling.documents])
    words = build_lexicon(Spelling(number_tokens(tokens_of(_sample(network.documents)))), roles, seed)
    extractor = Extractor(words, pointers, find_regulars(people), topics, terms, social)
    affinities, seen = _affinities(terms, spelling, spans), np.unique(text_keys(examples["tokens"]))
    had_links = social is not None and bool(labelled[network.link_rows[0]].any())

    def learn(rows: np.ndarray, tags: pl.Series, stage: str) -> Tagger:
        report = partial(progress, stage) if progress else None
        keys, features = _number_features(extractor, network, rows)
        allowed = np.array([[not to.startswith("I-") or to[2:] == at[2:] for to in names] for at in [*names, "O"]])
        chain = train_chain(features, _number_labels(tags, names), flatten(tags)[1], allowed, seed, report)
        useful = np.abs(chain.weights).max(1) > 1e-3
        chain = Chain(chain.weights[useful], chain.transitions)
        return Tagger(extractor, Labeller(names, keys[useful], chain, affinities, seen, had_links))

    tagger = learn(labelled, examples["tags"], "Training the tagger")
    guessed = _confident_guesses(tagger, network, labelled)
    if not len(guessed):
        return tagger
    both = pl.concat([examples.select("tags", row=np.flatnonzero(labelled)), guessed]).sort("row")
    return learn(
        np.isin(np.arange(len(labelled)), both["row"]), both["tags"], "Training it again, on unlabelled text too"
    )


def _confident_guesses(tagger: Tagger, network: Network, labelled: np.ndarray) -> pl.DataFrame:
    """The `tags` and `row` of unlabelled documents whose entities the tagger is sure of, to train on in a second round.

    It looks at no more text than is labelled, so that its guesses cannot outweigh the labels.
    """
    sizes = network.documents["text"].str.len_bytes().to_numpy().astype(np.int64) + 1
    candidates = np.random.default_rng(0).permutation(np.flatnonzero(~labelled))
    rows = np.sort(candidates[np.cumsum(sizes[candidates]) <= sizes[labelled].sum()])
    tagged = tagger.tag_rows(network, np.isin(np.arange(len(labelled)), rows))
    least_sure = pl.col("entities").list.eval(pl.element().struct.field("confidence")).list.min()
    return tagged.with_columns(row=rows).filter(least_sure > _CONFIDENT).select("tags", "row")


def _number_labels(tag_lists: pl.Series, names: list[str]) -> np.ndarray:
    tags, starts = flatten(tag_lists)
    return rows_of(tags_of(find_spans(tags, starts), len(tags)), pl.Series(names))


def _label_names(types: pl.Series) -> list[str]:
    types = types.unique().sort()
    if not len(types):
        raise SwaymapError("Every training tag is O, so there is no entity to learn from.")
    if len(types) > MOST_TYPES:
        raise SwaymapError(f"The tags name {len(types):,} types of entity; a tagger can learn {MOST_TYPES}.")
    return ["O", *(f"{mark}-{name}" for name in types for mark in "BI")]


def _sample(documents: pl.DataFrame) -> pl.DataFrame:
    return documents.gather_every(int(documents["text"].str.len_bytes().sum()) // _LEXICON_DOCUMENT_BYTES + 1)


def _number_features(extractor: Extractor, network: Network, labelled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and tokens by templates as positions among them."""
    tables = [np.stack(list(extractor.keys(batch)), 1) for batch in extractor.batches(network, labelled)]
    keys = pl.concat(pl.Series(table.ravel()).unique() for table in tables).unique().sort().to_numpy()
    keys = keys[keys != ABSENT]
    index = KeyIndex(keys)
    return keys, np.concatenate([index.find(table.ravel()).reshape(table.shape) for table in tables])


def _affinities(terms: Terms | None, spelling: Spelling, spans: pl.DataFrame) -> pl.DataFrame:
    """For each `label` and `top` concept: the share of the labelled terms under that concept that have the label."""
    if terms is None:
        return pl.DataFrame()
    readings = terms.span_readings(spelling, spans, None)
    weights = readings.group_by("label", "top").agg(weight=(pl.col("chance") ** 2).sum())
    pairs = spans.select("label").unique().join(terms.tops.unique().to_frame("top"), how="cross")
    weight = pl.col("weight").fill_null(0) + 0.2
    affinity = weight / weight.max().over("top")
    return pairs.join(weights, ["label", "top"], "left").select("label", "top", affinity=affinity).sort("label", "top")
