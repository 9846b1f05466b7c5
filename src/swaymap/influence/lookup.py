"""From what a person types to rows of the network, and back."""

import difflib
import operator

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError
from swaymap.influence.fitted import Fitted
from swaymap.network.network import Network

_MOST_LISTED = 8
_TITLE_CHARACTERS = 90


def find_user(fitted: Fitted, user: str | int) -> int:
    """The row of the user with this id or name. Case, accents, punctuation and word order matter only to break ties."""
    users, asked = fitted.network.users, str(user)
    for spelling in (pl.Expr.alias, _folded, _name_key):
        for field in ("user", "name"):
            wanted = pl.select(spelling(pl.lit(asked), "key")).item()
            found = np.flatnonzero(users.select(spelling(pl.col(field), "key") == wanted).to_series().to_numpy())
            if len(found) == 1 and wanted:
                return int(found[0])
            if len(found) > 1 and wanted:
                raise SwaymapError(f'{len(found)} users are called "{asked}". Give an id: {_listed(users[found])}.')
    near = _near_users(users, asked)
    raise SwaymapError(f'There is no user "{asked}".' + (f" Did you mean {_listed(near)}?" if len(near) else ""))


def titles(network: Network, rows: np.ndarray | None = None) -> pl.Series:
    """What to call each document, or those in `rows`: its title, else the start of its text, else its id."""
    documents = network.documents.select("id", "title", "text")
    opening = pl.col("text").str.head(_TITLE_CHARACTERS)
    cut = pl.when(pl.col("text").str.len_bytes() > opening.str.len_bytes()).then(opening + "...").otherwise(opening)
    tidy = (text.str.replace_all(r"\s+", " ").str.strip_chars().replace("", None) for text in (pl.col("title"), cut))
    return (documents if rows is None else documents[rows]).select(title=pl.coalesce(*tidy, "id")).to_series()


def people(network: Network, rows: np.ndarray) -> dict[str, pl.Series]:
    """The columns that name users."""
    return {name: network.users[name].gather(rows) for name in ("user", "name")}


def suggestion(asked: str, choices: list[str]) -> str:
    """A question to append to an error, if some choices are close to what was asked."""
    spellings = {choice.casefold(): choice for choice in reversed(choices)}
    near = [spellings[key] for key in difflib.get_close_matches(asked.casefold(), spellings, cutoff=0.7)]
    return " Did you mean " + " or ".join(f'"{choice}"' for choice in near) + "?" if near else ""


def whole_number(value: object) -> int | None:
    """The integer that `value` is or spells, if any."""
    try:
        return int(value) if isinstance(value, str) else operator.index(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None


def _folded(text: pl.Expr, name: str) -> pl.Expr:
    plain = text.str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f]", "").str.to_lowercase()
    return plain.str.replace_all(r"[\p{P}\s]+", " ").str.strip_chars().alias(name)


def _name_key(text: pl.Expr, name: str) -> pl.Expr:
    return _folded(text, name).str.split(" ").list.sort().list.join(" ")


def _near_users(users: pl.DataFrame, asked: str) -> pl.DataFrame:
    """Users whose name or id is spelled much like `asked`, or holds one of its words."""
    wanted = pl.select(_folded(pl.lit(asked), "key")).item()
    triples = list({f" {wanted} "[start : start + 3] for start in range(min(len(wanted), 100))})
    if not triples:
        return users.clear()
    keyed = users.select("user", "name", _folded(pl.col("name"), "name_key"), _folded(pl.col("user"), "id_key"))
    shared = pl.format(" {} {} ", "name_key", "id_key").str.extract_many(triples, overlapping=True).list.n_unique()
    shortlist = keyed.sort(shared, descending=True, maintain_order=True).head(200)
    keys = shortlist.select("name_key", "id_key").iter_rows()
    likeness = np.array([max(_likeness(wanted, key) for key in pair) for pair in keys])
    best = np.argsort(-likeness, kind="stable")[:5]
    return shortlist[best[likeness[best] >= max(0.7, likeness.max(initial=0) - 0.15)]]


def _likeness(wanted: str, key: str) -> float:
    """How alike two names are, whole or by their last words, which are mostly surnames."""
    whole = difflib.SequenceMatcher(None, wanted, key).ratio()
    surnames = difflib.SequenceMatcher(None, wanted.rpartition(" ")[2], key.rpartition(" ")[2]).ratio()
    return max(whole, 0.7 * surnames + 0.3 * whole, 0.75 * (wanted in key))


def _listed(users: pl.DataFrame) -> str:
    rows = users.select("user", "name").head(_MOST_LISTED).iter_rows()
    text = ", ".join(f'"{user}"' if name == user else f'"{user}" ({name})' for user, name in rows)
    return text + (f" and {len(users) - _MOST_LISTED} more" if len(users) > _MOST_LISTED else "")
