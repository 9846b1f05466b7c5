"""Finding a concept tree's terms among tokens, and telling their meanings apart."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.entities.hashing import combine, keys_of
from swaymap.entities.spelling import Features, Spelling
from swaymap.entities.tokens import bare, split_raw
from swaymap.influence.fitted import Fitted
from swaymap.knowledge.tree import Knowledge
from swaymap.text.phrases import Matches, PhraseFinder
from swaymap.text.split import as_lists, flatten, spans, starts_of
from swaymap.text.stop_words import ENGLISH

_BORROWED_TOKENS = 2.0  # what a concept's other terms count for, beside a meaning's own tokens


def list_meanings(knowledge: Knowledge) -> pl.DataFrame:
    """One row for each `phrase` and `concept`, longest phrases first, with the plainest `term` that spells it."""
    words, starts = flatten(split_raw(knowledge.terms["term"]))
    phrases = as_lists(bare(words), starts)
    return (
        knowledge.terms.with_columns(phrase=phrases.list.join(" "), length=phrases.list.len())
        .sort("length", "phrase", "concept", "term", descending=[True, False, False, True])
        .unique(["phrase", "concept"], keep="first", maintain_order=True)
    )


def meaning_chances(meanings: pl.DataFrame, fitted: Fitted) -> np.ndarray:
    """Meanings by topics: each meaning's chance in each topic. Rare ones lean on the terms around them in the tree."""
    knowledge, senses = Knowledge(fitted.extras["concepts"], fitted.extras["terms"]), fitted.extras["senses"]
    sizes = fitted.topic_words.sum(1) + 1
    plain = senses.filter(pl.col("concept").n_unique().over("word") == 1, pl.col("concept") >= 0)
    profiles = knowledge.ancestry.T @ _by_topic(plain, "concept", len(knowledge.concepts), len(sizes))
    for concept, parent in enumerate(knowledge.parents):
        profiles[concept] += profiles[parent] if parent >= 0 else sizes / sizes.sum()
        profiles[concept] /= profiles[concept].sum()
    own = meanings.select("concept", word=fitted.vocabulary.find(meanings["term"])).with_row_index("meaning")
    counts = _by_topic(own.join(senses, ["word", "concept"]), "meaning", len(meanings), len(sizes))
    return ((counts + _BORROWED_TOKENS * profiles[meanings["concept"].to_numpy()]) / sizes).astype(np.float32)


def _by_topic(senses: pl.DataFrame, key: str, rows: int, topics: int) -> np.ndarray:
    entries = senses["count"].to_numpy(), (senses[key].to_numpy(), senses["topic"].to_numpy())
    return sp.coo_array(entries, shape=(rows, topics)).toarray()


def term_roles(knowledge: Knowledge, meanings: pl.DataFrame) -> pl.DataFrame:
    """Each `word`'s usual `role` in the terms, such as the first word of many people's names."""
    terms = meanings.select("length", top=_ancestors(knowledge, meanings, 1), words=pl.col("phrase").str.split(" "))
    is_long = pl.col("length") > 1
    places = [("whole", ~is_long, 0), ("first", is_long, 0), ("last", is_long, -1)]
    role = pl.concat_str("top", "place", pl.col("len").log(4).floor().clip(0, 2).cast(pl.Int32), separator=" ")
    return (
        pl.concat(
            terms.filter(kept).select("top", word=pl.col("words").list.get(index), place=pl.lit(place))
            for place, kept, index in places
        )
        .group_by("word", "top", "place")
        .len()
        .sort("len", "top", "place")
        .group_by("word")
        .agg(role=role.last())
    )


def _ancestors(knowledge: Knowledge, meanings: pl.DataFrame, depth: int) -> pl.Series:
    """The path of each meaning's concept, cut to `depth`."""
    return knowledge.concepts["path"].str.split("/").list.head(depth).list.join("/").gather(meanings["concept"])


class Terms:
    """A tree's terms, ready for matching. `chances` come from `meaning_chances`."""

    def __init__(self, knowledge: Knowledge, meanings: pl.DataFrame, chances: np.ndarray) -> None:
        self.knowledge, self.meanings, self.chances = knowledge, meanings, chances
        self.tops = _ancestors(knowledge, meanings, 1)
        self.phrases = (
            meanings.with_columns(top=self.tops)
            .group_by("phrase", maintain_order=True)
            .agg(
                pl.len(),
                tops=pl.col("top").unique().sort().str.join("|"),
                capital=pl.col("term").str.contains(r"^\p{Lu}").all(),
                acronym=pl.col("term").str.contains(r"^\p{Lu}{2,4}$").all(),
            )
        )
        self._starts = starts_of(self.phrases["len"].to_numpy())
        self._finder = PhraseFinder(self.phrases["phrase"])
        self._concept_keys = {depth: keys_of(_ancestors(knowledge, meanings, depth)) for depth in (1, 2, 4)}
        self._phrase_keys = {name: keys_of(self.phrases[name]) for name in ("tops", "capital")}

    def find(self, spelling: Spelling, overlapping: bool = False) -> Matches:
        """Terms in any case, and in the plural. Unless `overlapping`, the longest of rivals wins."""
        known, words = self._finder.parts.implode(), spelling.bare
        for ending in ("s", "es"):
            singular = spelling.bare.str.strip_suffix(ending)
            words = singular.zip_with(~words.is_in(known) & (singular.str.len_chars() > 2), words)
        find = self._finder.find_all if overlapping else self._finder.find
        return find(words, spelling.forms.numbers, spelling.forms.starts)

    def plausible(self, spelling: Spelling, matches: Matches) -> Matches:
        """Without "us" for the term "US", or "may" for "May"."""
        phrases = self.phrases[matches.phrase]
        is_common = (phrases["capital"] & phrases["phrase"].is_in(list(ENGLISH))).to_numpy()
        opens = matches.first == spelling.forms.starts[spelling.documents[matches.first]]
        fits = ~is_common | (spelling.matches(r"^\p{Lu}")[matches.first] & ~opens)
        fits = np.where(phrases["acronym"], spelling.matches(r"^[@#]?\p{Lu}{2}")[matches.first], fits)
        return matches.take(np.flatnonzero(fits))

    def readings(self, spelling: Spelling, matches: Matches, mixes: np.ndarray) -> pl.DataFrame:
        """Each `match` with each `meaning` of its phrase, that meaning's `concept` and `top` concept, and its `chance`.

        The evidence is the document's topics, and the unambiguous terms in it that are near the meaning in the tree.
        """
        counts = np.diff(self._starts)[matches.phrase]
        meaning, starts = spans(self._starts[matches.phrase], counts)
        match = np.repeat(np.arange(len(counts)), counts)
        document, concept = spelling.documents[matches.first][match], self.meanings["concept"].to_numpy()[meaning]
        weights, is_sure = np.ones(len(match)), counts[match] == 1
        if not is_sure.all():
            ancestry, unsure = self.knowledge.ancestry, ~is_sure
            entries = np.ones(is_sure.sum()), (document[is_sure], concept[is_sure])
            present = sp.csr_array(entries, shape=(len(mixes), ancestry.shape[0])) @ ancestry
            paths = ancestry[concept[unsure]].tocoo()
            shared = np.bincount(paths.row, present[document[unsure][paths.row], paths.col] > 0)
            topical = np.einsum("rk,rk->r", mixes[document[unsure]], self.chances[meaning[unsure]])
            weights[unsure] = (topical + 1e-30) * (1 + 2 * shared) ** 2
        chance = weights / np.add.reduceat(weights, starts[:-1])[match]
        columns = {"match": match, "meaning": meaning, "concept": concept, "top": self.tops.gather(meaning)}
        return pl.DataFrame({**columns, "chance": chance})

    def span_readings(self, spelling: Spelling, entities: pl.DataFrame, mixes: np.ndarray | None) -> pl.DataFrame:
        """The `readings` of those entities that are exactly a term, joined to the entities' own columns."""
        matches = self.find(spelling, overlapping=True)
        places = pl.DataFrame({"first": matches.first, "stop": matches.first + matches.length}).with_row_index("row")
        exact = places.join(entities, ["first", "stop"], maintain_order="left")
        if mixes is None:
            mixes = np.ones((len(spelling.forms.starts) - 1, self.chances.shape[1]), np.float32)
        readings = self.readings(spelling, matches.take(exact["row"].to_numpy()), mixes)
        return readings.hstack(exact.drop("row")[readings["match"]])

    def features(self, spelling: Spelling, mixes: np.ndarray) -> Features:
        matches = self.find(spelling)
        best = best_readings(self.readings(spelling, matches, mixes))
        covered, _ = spans(matches.first, matches.length)

        def by_token(keys: np.ndarray) -> np.ndarray:
            spread = np.zeros(len(spelling.word), np.uint64)
            spread[covered] = np.repeat(keys, matches.length)
            return spread

        place = by_token(1 + (matches.length > 1))
        place[matches.first] += np.uint64(2)
        fit = combine(combine(place, by_token(self._phrase_keys["capital"][matches.phrase])), spelling.case)
        yield "possible concepts", combine(by_token(self._phrase_keys["tops"][matches.phrase]), fit)
        for depth, keys in self._concept_keys.items():
            yield f"concept {depth}", combine(by_token(keys[best["meaning"].to_numpy()]), fit)
        sureness = by_token(1 + np.digitize(best["chance"], [0.6, 0.9, 0.9999]))
        top = by_token(self._concept_keys[1][best["meaning"].to_numpy()])
        yield "concept, sureness", combine(combine(top, sureness), spelling.case)


def best_readings(readings: pl.DataFrame) -> pl.DataFrame:
    ranked = readings.sort("match", "chance", "meaning", descending=[False, True, False])
    return ranked.unique("match", keep="first", maintain_order=True)
