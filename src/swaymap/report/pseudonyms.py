"""A copy of a fit that names nobody, from which reports and exports for sharing are made."""

import hashlib
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.arrays import largest_positive, ratio
from swaymap.influence.fitted import Fitted
from swaymap.network.network import SCHEMAS, Network
from swaymap.text.vocabulary import Vocabulary

HIDDEN = "(hidden)"
_WORDS_TRIED = 100  # of each topic
_DOCUMENTS_READ = 40_000
_LOWER_CASE_SHARE = 0.3  # a word that is in lower case less often than this may be a name
_DIAGNOSTICS = ("converged", "sweeps", "trace", "learned")
_PART = r"[\p{L}\p{N}\p{M}]+"
_ENDINGS = ("", "s", "es")  # the vocabulary folds plurals, and with them names such as Williams


def pseudonym_key(fitted: Fitted) -> pl.DataFrame:
    """Who and what each pseudonym stands for. Keep this table to yourself."""
    network, (users, documents, _) = fitted.network, _shuffles(fitted)
    people = network.users[users].select(pseudonym=_numbered("Person"), id="user", name="name")
    return pl.concat(
        [people, network.documents[documents].select(pseudonym=_numbered("Document"), id="id", name="title")]
    )


def pseudonym_of(fitted: Fitted, user: int) -> str:
    return pseudonym_key(fitted)["pseudonym"][int(np.argsort(_shuffles(fitted)[0])[user])]


def pseudonymised(fitted: Fitted) -> Fitted:
    """The same estimates under pseudonyms, in shuffled order, with no text, title, address, attribute or name.

    Only what is listed here is carried over, so whatever else a model holds stays behind.
    """
    users, documents, actions = _shuffles(fitted)
    outputs = np.concatenate([documents, len(documents) + actions])
    ties = (
        fitted.ties.with_row_index()
        .with_columns(
            _renumbered(fitted.ties["output"], outputs),
            _renumbered(fitted.ties["target"], documents),
            _renumbered(fitted.ties["user"], users),
        )
        .sort("output", "target", "user")
    )
    name_parts, whole_names = _names(fitted.network)
    kept = _harmless_words(fitted, name_parts, whole_names)
    topic_words, document_words = _only_words(fitted, kept)
    given = pl.DataFrame(list(fitted.topic_names.items()), {"topic": pl.Int64, "name": pl.String}, orient="row")
    return Fitted(
        network=_network(fitted.network, users, documents, actions),
        vocabulary=Vocabulary(pl.Series([*fitted.vocabulary.words.gather(kept), HIDDEN])),
        topic_words=topic_words,
        document_words=document_words[documents],
        document_topics=fitted.document_topics[documents],
        ties=ties.drop("index"),
        tie_topics=fitted.tie_topics[ties["index"].to_numpy()],
        settings=_settings(fitted.settings),
        diagnostics={name: value for name, value in fitted.diagnostics.items() if name in _DIAGNOSTICS},
        topic_names=dict(given.filter(~_names_someone(pl.col("name"), name_parts, whole_names)).iter_rows()),
    )


def _shuffles(fitted: Fitted) -> list[np.ndarray]:
    """New orders for users, documents and actions: always the same for one model, and unknowable without it."""
    secret = hashlib.sha256(fitted.ties["strength"].to_numpy().tobytes() + fitted.topic_words.tobytes())
    generator, network = np.random.default_rng(list(secret.digest())), fitted.network
    return [generator.permutation(len(table)) for table in (network.users, network.documents, network.actions)]


def _numbered(noun: str) -> pl.Expr:
    return pl.format(noun + " {}", pl.int_range(1, pl.len() + 1))


def _renumbered(rows: pl.Series, order: np.ndarray) -> pl.Series:
    return pl.Series(rows.name, np.append(np.argsort(order), -1)[rows.to_numpy()], pl.Int32)


def _network(network: Network, users: np.ndarray, documents: np.ndarray, actions: np.ndarray) -> Network:
    people = network.users[users].with_columns(pseudonym=_numbered("Person"))
    papers = network.documents[documents].with_columns(pseudonym=_numbered("Document"))

    def person(column: pl.Expr) -> pl.Expr:
        return column.replace_strict(people["user"], people["pseudonym"], return_dtype=pl.String)

    def paper(column: pl.Expr) -> pl.Expr:
        return column.replace_strict(papers["id"], papers["pseudonym"], return_dtype=pl.String)

    owner = pl.when(pl.col("owner").is_not_null()).then(pl.col("pseudonym").first().over("owner"))
    tables = {
        "documents": papers.select(
            "time",
            id="pseudonym",
            text=pl.lit(""),
            authors=pl.col("authors").list.eval(person(pl.element())),
            kind=pl.when(pl.col("kind") == "retweet").then("kind"),
        ),
        "links": network.links.select(paper(pl.col("source", "target")), "weight").sort("source", "target"),
        "mentions": network.mentions.select(paper(pl.col("document")), person(pl.col("user"))).sort(pl.all()),
        "actions": network.actions[actions].select(person(pl.col("user")), paper(pl.col("document")), "time"),
        "follows": network.follows.select(person(pl.col("user", "friend"))).sort(pl.all()),
        "users": people.select(user="pseudonym", name="pseudonym", owner=owner),
    }
    return Network(
        **{name: pl.concat([SCHEMAS[name].to_frame(), table], how="diagonal") for name, table in tables.items()},
        notes={},
    )


def _settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Paths and word lists may hold names; numbers do not."""
    return {
        name: value for name, value in settings.items() if name in ("model", "priors") or isinstance(value, int | float)
    }


def _parts(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f]", "").str.to_lowercase().str.extract_all(_PART)


def _names(network: Network) -> tuple[pl.Series, pl.Series]:
    """Every part of an id, name or owner, and the longer ones whole, without their spaces."""
    spelled = pl.concat(network.users[field] for field in SCHEMAS["users"]).drop_nulls().unique()
    parts = pl.select(_parts(pl.lit(spelled))).to_series()
    whole = parts.list.join("")
    return pl.concat([parts.explode().drop_nulls(), whole]).unique(), whole.filter(whole.str.len_bytes() >= 6)


def _names_someone(text: pl.Expr, name_parts: pl.Series, whole_names: pl.Series) -> pl.Expr:
    is_name = pl.any_horizontal((pl.element() + ending).is_in(name_parts.implode()) for ending in _ENDINGS)
    holds_name = _parts(text).list.join("").str.contains_any(whole_names.to_list()) if len(whole_names) else False
    return _parts(text).list.eval(is_name).list.any() | holds_name


def _harmless_words(fitted: Fitted, name_parts: pl.Series, whole_names: pl.Series) -> np.ndarray:
    """The topics' main words, less those that are part of a user's name or look like anybody's."""
    tried = np.unique(np.concatenate([largest_positive(counts, _WORDS_TRIED) for counts in fitted.topic_words]))
    word, ordinary = pl.col("word"), _ordinary_parts(fitted.network.documents["text"]).implode()
    is_ordinary = pl.any_horizontal((pl.element() + ending).is_in(ordinary) for ending in _ENDINGS)
    harmless = (
        _parts(word).list.eval(is_ordinary).list.all()
        & ~word.str.contains("[@#]")
        & ~_names_someone(word, name_parts, whole_names)
    )
    return tried[fitted.vocabulary.words.gather(tried).to_frame("word").select(harmless).to_series().to_numpy()]


def _ordinary_parts(texts: pl.Series) -> pl.Series:
    """Words that the texts often write in lower case, outside handles, hashtags and addresses."""
    sample = texts.gather_every(1 + len(texts) // _DOCUMENTS_READ).str.head(3000)
    pieces = sample.str.extract_all(r"\S+").explode().drop_nulls().alias("piece").value_counts()
    piece = pl.col("piece")
    plain = (piece == piece.str.to_lowercase()) & ~piece.str.contains(r"[@#_/~]|\w\.\w")
    uses = pieces.select("count", plain=plain, part=_parts(piece)).explode("part").drop_nulls()
    shares = uses.group_by("part").agg(share=pl.col("count").filter("plain").sum() / pl.col("count").sum())
    return shares.filter(pl.col("share") >= _LOWER_CASE_SHARE)["part"]


def _only_words(fitted: Fitted, kept: np.ndarray) -> tuple[np.ndarray, sp.csr_array]:
    """Both count tables with only the `kept` words and `HIDDEN`. Topics and documents keep their sizes."""
    sizes, shown = fitted.topic_words.sum(axis=1), fitted.topic_words[:, kept]
    scaled = shown * ratio(sizes, shown.sum(axis=1))[:, None]
    words = fitted.document_words[:, kept]
    rest = sp.csr_array((fitted.document_words.sum(axis=1) - words.sum(axis=1))[:, None])
    return np.column_stack([scaled, sizes * ~shown.any(axis=1)]), sp.hstack([words, rest], "csr")
