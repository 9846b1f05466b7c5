"""Influence on a named thing: a concept with everything under it, or any word or phrase."""

from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.errors import SwaymapError
from swaymap.influence.fitted import Fitted
from swaymap.influence.lookup import suggestion
from swaymap.influence.sources import once_per_fit, self_ties
from swaymap.knowledge.tree import Knowledge
from swaymap.text.phrases import PhraseFinder
from swaymap.text.split import batches, rows_of_items, spell, split_documents

_BATCH = 50_000  # entries whose topic rows are held at once


class Concept(NamedTuple):
    name: str  # the concept's path, or the phrase
    label: str
    uses: np.ndarray  # for each document: the expected number of times that it names the concept


def find_concept(fitted: Fitted, name: str) -> Concept:
    """The concept with this path, end of a path, or label; failing that, the word or phrase in the texts."""
    if "concepts" in fitted.extras:
        knowledge, uses = _tree(fitted)
        paths = "/" + knowledge.concepts["path"].str.to_lowercase().str.replace_all("_", " ")
        wanted = "/" + " ".join(name.lower().replace("_", " ").split()).strip("/")
        tests = (knowledge.concepts["path"] == name, paths == wanted, paths.str.ends_with(wanted))
        rows = next((test for test in tests if test.any()), tests[0]).arg_true()
        if len(rows) > 1:
            choices = ", ".join(map(repr, knowledge.concepts["path"].gather(rows[:8])))
            raise SwaymapError(f"{len(rows)} concepts are called {name!r}. Give more of the path: {choices}.")
        if len(rows):
            path, label, _ = knowledge.concepts.row(rows[0])
            if not (found := uses[:, [rows[0]]].toarray().ravel()).any():
                raise SwaymapError(f"No document uses a term of the concept {path!r}.")
            return Concept(path, label, found)
    found = _phrase_uses(fitted, name)
    if not found.any():
        labels = fitted.extras["concepts"]["label"].to_list() if "concepts" in fitted.extras else []
        hint = suggestion(name.lower(), list(dict.fromkeys([*labels, *fitted.vocabulary.words[:20_000]])))
        raise SwaymapError(f"No concept is called {name!r}, and no document holds those words.{hint}")
    return Concept(name, name, found)


def concepts(fitted: Fitted) -> pl.DataFrame:
    """The concepts in use, commonest first, each with all that lies under it. Empty if the fit had no tree.

    Columns: `concept`, `path`, the `documents` that more likely than not name it, their `users`, and `uses` in all.
    """
    if "concepts" not in fitted.extras:
        counts = {"documents": pl.Int64, "users": pl.Int64, "uses": pl.Float64}
        return pl.DataFrame(schema={"concept": pl.String, "path": pl.String, **counts})
    knowledge, uses = _tree(fitted)
    named = sp.csr_array((uses >= 0.5).T)
    return (
        knowledge.concepts.select(concept="label", path="path")
        .with_columns(
            documents=np.diff(named.indptr).astype(np.int64),
            users=np.diff((named @ fitted.network.authorship).indptr).astype(np.int64),
            uses=uses.sum(0).astype(np.float64),
        )
        .filter(pl.col("documents") > 0)
        .sort("documents", "path", descending=[True, False])
    )


@once_per_fit
def _tree(fitted: Fitted) -> tuple[Knowledge, sp.csc_array]:
    """The tree, and documents by concepts: expected uses, rolled up."""
    knowledge = Knowledge(fitted.extras["concepts"], fitted.extras["terms"])
    return knowledge, sp.csc_array(_direct_uses(fitted, len(knowledge.concepts)) @ knowledge.ancestry)


def _direct_uses(fitted: Fitted, concept_count: int) -> sp.csr_array:
    """Documents by concepts. An ambiguous word is split between its meanings by the topics of its document."""
    senses = fitted.extras["senses"].with_columns(leaf=pl.struct("word", "concept").rank("dense").cast(pl.Int64) - 1)
    leaves = senses.unique("leaf").sort("leaf")
    word, concept = leaves["word"].to_numpy(), leaves["concept"].to_numpy()
    chances = np.zeros((len(leaves), fitted.topic_count), np.float32)
    chances[senses["leaf"], senses["topic"]] = senses["count"].to_numpy()
    chances /= np.maximum(fitted.topic_words.sum(1), 1)

    uses = sp.coo_array(fitted.document_words[:, word], dtype=np.float32)
    unsure = np.flatnonzero(np.bincount(word)[word][uses.col] > 1)
    weights = np.zeros(len(unsure))
    for start in range(0, len(unsure), _BATCH):
        part = unsure[start : start + _BATCH]
        topics = fitted.document_topics[uses.row[part]].toarray() + 1e-4
        weights[start : start + _BATCH] = np.einsum("ek,ek->e", topics, chances[uses.col[part]])
    mention = uses.row[unsure].astype(np.int64) * len(fitted.vocabulary) + word[uses.col[unsure]]
    mention = np.unique(mention, return_inverse=True)[1]
    uses.data[unsure] *= weights / np.bincount(mention, weights)[mention]
    kept = (concept[uses.col] >= 0) & (uses.data >= 0.1)  # a far-fetched reading is no use of a concept
    return sp.csr_array((uses.data[kept], (uses.row[kept], concept[uses.col[kept]])), (uses.shape[0], concept_count))


def _phrase_uses(fitted: Fitted, phrase: str) -> np.ndarray:
    """Counted in the texts, since the vocabulary may hold the phrase in pieces or inside longer ones."""
    documents, vocabulary = fitted.network.documents, fitted.vocabulary
    key = vocabulary.keys_of(spell(pl.Series([phrase])))
    uses = np.zeros(len(documents), np.float32)
    if not key[0]:
        return uses
    text = pl.col("text")
    if isinstance(documents.schema.get("tokens"), pl.List):
        text = pl.coalesce(pl.col("tokens").list.join(" "), text)
    stems = [word.removesuffix("y") for word in key[0].split() if word.isascii()]
    likely = documents.with_row_index("_row").filter(
        pl.Series(np.diff(fitted.document_words.indptr) > 0),
        *(text.str.contains_any([stem], ascii_case_insensitive=True) for stem in stems),
    )
    finder = PhraseFinder(key)
    for batch in batches(likely.select("_row", text.alias("text"))):
        forms = split_documents(batch)
        matches = finder.find(vocabulary.keys_of(forms.spellings), forms.numbers, forms.starts)
        uses[batch["_row"].to_numpy()] = np.bincount(rows_of_items(forms.starts)[matches.first], minlength=len(batch))
    return uses


def concept_shares(fitted: Fitted, concept: str | Concept) -> np.ndarray:
    """The fraction of each document's words that name the concept. A retweet has its original's."""
    uses = (find_concept(fitted, concept) if isinstance(concept, str) else concept).uses
    return _through_retweets(fitted, np.minimum(uses / np.maximum(fitted.document_words.sum(1), 1), 1))


def _through_retweets(fitted: Fitted, values: np.ndarray) -> np.ndarray:
    """Give each retweet that has no words of its own the value of its original."""
    source, target = fitted.network.link_rows
    passes = (fitted.network.is_retweet & (np.diff(fitted.document_words.indptr) == 0))[source]
    source, target, values = source[passes], target[passes], values.copy()
    while (behind := values[source] < values[target]).any():  # a retweet may be of a retweet
        np.maximum.at(values, source[behind], values[target[behind]])
    return values


def concept_strengths(fitted: Fitted, concept: str | Concept) -> np.ndarray:
    """The part of each tie's strength that concerns the concept.

    A document's uses of it are split between its sources and its authors by Bayes' rule: each by its strength, times
    its chance of yielding the concept. A source that never names the concept gets nothing. An act passes on the
    share that the concept has in its item.
    """
    shares = concept_shares(fitted, concept)
    output, target, user, strength = (fitted.ties[name].to_numpy() for name in ("output", "target", "user", "strength"))
    outputs, topics, authorship = fitted.outputs, fitted.document_topics, fitted.network.authorship
    on_topic = (shares @ topics) / np.maximum(topics.sum(0), 1e-9)
    of_user = np.append((shares @ authorship) / np.maximum(authorship.sum(0), 1e-9), 0)
    of_source = np.where(target >= 0, shares[target], of_user[user])

    # A source yields the concept through its topics or by being repeated, and the two are given equal weight.
    by_topics = fitted.tie_topics @ on_topic
    yields = (by_topics + strength * of_source) / 2
    count = len(outputs.document)
    own = np.maximum((topics @ on_topic)[outputs.document] - np.bincount(output, by_topics, count), 0)
    credit = yields / np.maximum(own + np.bincount(output, yields, count), 1e-30)[output] * (of_source > 0)
    parts = shares[outputs.document[output]] * np.where(outputs.is_act[output], strength, credit)
    return np.minimum(parts, strength).astype(np.float32)


def spread(fitted: Fitted, concept: str, top: int | None = None) -> pl.DataFrame:
    """Who used a concept, in order of first use, and through whom it reached them.

    Args:
        concept: A concept of the tree, by label or path, or any word or phrase.
        top: How many of the earliest users to list.

    Returns:
        `user`, `name`, and the `time` and `document` of their first use, which may be a share or a vote. `via`,
        `via_name` and `via_document` give the source with most credit for it, among other people's that are not
        dated later, and `strength` the fraction of that use credited to the source. They are null if there is none.
    """
    found = find_concept(fitted, concept)
    network, outputs = fitted.network, fitted.outputs
    is_use = _through_retweets(fitted, found.uses)[outputs.document] >= 0.5
    rows = np.flatnonzero(is_use)
    makers = outputs.users[rows].tocoo()
    output = rows[makers.row]
    firsts = (
        pl.DataFrame({"row": makers.col, "output": output.astype(np.int32), "time": outputs.time.gather(output)})
        .sort("time", "output", "row", nulls_last=True)
        .unique("row", keep="first", maintain_order=True)
    )
    firsts = firsts if top is None else firsts.head(top)
    firsts = firsts.join(_best_sources(fitted, found, firsts["output"]), "output", "left", maintain_order="left")
    users, ids = network.users, network.documents["id"]
    return pl.DataFrame(
        {
            "user": users["user"].gather(firsts["row"]),
            "name": users["name"].gather(firsts["row"]),
            "time": firsts["time"],
            "document": ids.gather(outputs.document[firsts["output"].to_numpy()]),
            "via": users["user"].gather(firsts["via"]),
            "via_name": users["name"].gather(firsts["via"]),
            "via_document": ids.gather(firsts["target"].replace(-1, None)),
            "strength": firsts["credit"],
        }
    )


def _best_sources(fitted: Fitted, concept: Concept, wanted: pl.Series) -> pl.DataFrame:
    """For each wanted `output`: the `target` of its best tie, that tie's first person, `via`, and its `credit`."""
    network, outputs = fitted.network, fitted.outputs
    ties = fitted.ties.with_row_index("tie").with_columns(part=concept_strengths(fitted, concept) * ~self_ties(fitted))
    ties = ties.filter(pl.col("part") > 0, pl.col("output").is_in(wanted.implode()))
    output = ties["output"].to_numpy()
    is_later = network.documents["time"].gather(ties["target"].replace(-1, None)) > outputs.time.gather(output)
    first_author = network.documents["authors"].gather(ties["target"].replace(-1, None)).list.first()
    via = np.where(ties["user"] >= 0, ties["user"], network.user_rows(first_author))
    credit = ties["part"].to_numpy() / concept_shares(fitted, concept)[outputs.document[output]]
    return (
        ties.with_columns(via=pl.Series(via).replace(-1, None), credit=credit.astype(np.float64))
        .filter(~is_later.fill_null(False))
        .sort("credit", "tie", descending=[True, False])
        .unique("output", keep="first")
        .select("output", "target", "via", "credit")
    )
