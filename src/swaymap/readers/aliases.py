"""The user's own word on who is who."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.readers.names import parse_names, shorter_keys
from swaymap.readers.single import is_path, read_table

_HEADERS = {"alias": ["label", "from", "variant", "old"], "user": ["replace by", "to", "canonical", "name", "new"]}
_USER_COLUMNS = {"mentions": ["user"], "actions": ["user"], "follows": ["user", "friend"], "users": ["user"]}


def read_aliases(aliases: Any) -> dict[str, str | None]:
    """Each alias with the label that it finally stands for, or None if that person is to be left out."""
    if aliases is None:
        return {}
    where = str(aliases) if is_path(aliases) else "The aliases"
    if isinstance(aliases, Mapping):
        rows = [(str(alias), str(user) if user else None, row) for row, (alias, user) in enumerate(aliases.items(), 1)]
    else:
        rows = read_table(aliases, ["alias", "user"], other_names=_HEADERS).rows()
    direct: dict[str, str | None] = {}
    for alias, user, row in rows:
        if alias is None or direct.setdefault(alias, user) != user:
            cause = f"{alias!r} was given another replacement before" if alias else "the alias is empty"
            raise SwaymapError(f"{where}, row {row:,}: {cause}.")
    return _final(direct, where)


def _final(direct: Mapping[str, str | None], where: str) -> dict[str, str | None]:
    final: dict[str, str | None] = {}
    for alias in direct:
        path: dict[str, None] = {}
        label: str | None = alias
        while label is not None and label not in final and direct.get(label, label) != label:
            if label in path:
                raise SwaymapError(f"{where}: the replacements of {label!r} go round in a circle.")
            path[label] = None
            label = direct[label]
        final |= dict.fromkeys(path or [alias], final.get(label, label) if label else None)
    return final


def apply_aliases(
    tables: dict[str, pl.DataFrame], aliases: Mapping[str, str | None], notes: Counter[str]
) -> dict[str, pl.DataFrame]:
    """A Network's tables with aliases replaced. A label is a user's id, or a name in any order and case."""
    matches = _matches({*aliases, *filter(None, aliases.values())}, tables["users"])
    changes: dict[str, str | None] = {}
    for alias, label in aliases.items():
        targets = matches.get(label or "", [label])
        if len(targets) > 1 and targets != matches.get(alias):
            raise SwaymapError(
                f"Several users are called {label!r}. In the aliases, give one of the ids {targets[:5]}."
            )
        changes |= dict.fromkeys(matches.get(alias, []), targets[0])
    changes = {user: final for user, final in _final(changes, "The aliases").items() if user != final}
    notes["aliases that match nobody"] += len(aliases.keys() - matches.keys())
    notes["users replaced or left out by an alias"] += len(changes)

    def replaced(user: pl.Expr) -> pl.Expr:
        return user.replace(
            pl.Series(list(changes), dtype=pl.String), pl.Series(list(changes.values()), dtype=pl.String)
        )

    # A replaced user lends the attributes that the other lacks, but never a name.
    is_alias = pl.col("user").is_in(list(changes))
    users = tables["users"].sort(is_alias, maintain_order=True).with_columns(name=pl.when(~is_alias).then("name"))
    changed = tables | {"users": users}
    for name, columns in _USER_COLUMNS.items():
        changed[name] = changed[name].with_columns(replaced(pl.col(columns))).drop_nulls(columns)
    authors = pl.col("authors").list.eval(replaced(pl.element())).list.drop_nulls()
    return changed | {"documents": tables["documents"].with_columns(authors)}


def _matches(labels: set[str], users: pl.DataFrame) -> dict[str, list[str]]:
    """The users that each label names: by id, else by name, else as the short form of just one name."""
    people = users.select("user", "name").join(parse_names(users["name"]), "name", maintain_order="left")
    short = people.select("user", key=shorter_keys()).explode("key").unique().unique("key", keep="none")
    wanted = parse_names(pl.Series(sorted(labels), dtype=pl.String)).select("key", label="name")
    matches: dict[str, list[str]] = {}
    for index in (short, people):
        found = index.filter(pl.col("key") != " ").join(wanted, "key", maintain_order="left")
        matches |= dict(found.group_by("label").agg("user").rows())
    return matches | {user: [user] for user in users["user"].filter(users["user"].is_in(list(labels)))}
