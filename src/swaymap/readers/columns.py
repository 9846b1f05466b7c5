"""What people call the columns of each table, and which table a set of columns is."""

import re
from collections.abc import Mapping

from swaymap.errors import SwaymapError
from swaymap.readers.table import Table, column_key

_USER = "user user_id username screen_name account person member author author_id"
_DOCUMENT = "document document_id doc doc_id item item_id post post_id paper paper_id tweet_id story story_id"
_TIME = (
    "time datetime timestamp created_at created_utc date created creation_date published published_at posted "
    "posted_at sent publication_date date_published pub_date year publication_year pub_year"
)

# For each table and column, the names that it goes by. The first that a table has is used.
NAMES: dict[str, dict[str, str]] = {
    "documents": {
        "id": "id id_str document_id doc_id paper_id tweet_id comment_id message_id post_id status_id article_id "
        "work_id document doc key uri doi",
        "text": "text full_text body content message abstract selftext comment tweet post summary description",
        "authors": "authors author_ids author_id user_id author author(s) user username user_screen_name screen_name "
        "author_names author_name creator creators speaker sender from by handle",
        "time": _TIME,
        "title": "title subject headline",
        "url": "url link permalink",
        "kind": "kind type",
        "doi": "doi",
        "references": "references refs reference_ids referenced_works cited_references cited_ids cites",
        "reply_to": "reply_to reply_to_id replies_to in_reply_to in_reply_to_id in_reply_to_status_id_str "
        "in_reply_to_status_id in_reply_to_tweet_id reply_to_status_id referenced_tweets.replied_to.id parent_id "
        "parent",
        "retweet_of": "retweet_of repost_of retweeted_id retweeted_status_id retweeted_tweet_id retweet_status_id "
        "referenced_tweets.retweeted.id",
        "quote_of": "quote_of quoted_id quoted_status_id quoted_tweet_id referenced_tweets.quoted.id",
    },
    "links": {
        "source": "source source_id src from from_id citing citing_id citing_paper citing_paper_id",
        "target": "target target_id dst to to_id cited cited_id cited_paper cited_paper_id",
        "kind": "kind type",
        "weight": "weight",
    },
    "mentions": {"document": _DOCUMENT, "user": f"{_USER} mentioned", "kind": "kind type"},
    "actions": {"user": f"{_USER} voter voter_id", "document": _DOCUMENT, "time": _TIME},
    "follows": {"user": f"{_USER} follower follower_id", "friend": "friend friend_id followee followed following"},
    "users": {"user": f"user user_id id {_USER}", "name": "name display_name full_name label", "owner": "owner"},
}
REQUIRED = {
    "documents": ("id",),
    "links": ("source", "target"),
    "mentions": ("document", "user"),
    "actions": ("user", "document"),
    "follows": ("user", "friend"),
    "users": ("user",),
}
_OTHER_STEMS = {"edges": "links", "votes": "actions", "likes": "actions", "friends": "follows"}


class Columns:
    """Finds a table's columns, by the user's `chosen` names ({"text": "Body"}) before the usual ones."""

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        self.chosen = {ours.strip().casefold(): theirs.strip() for ours, theirs in (chosen or {}).items()}
        self.unused = dict(self.chosen)
        plain = dict.fromkeys(column for columns in NAMES.values() for column in columns)
        valid = {*plain, *(f"{role}.{column}" for role, columns in NAMES.items() for column in columns)}
        if wrong := [ours for ours in self.chosen if ours not in valid]:
            raise SwaymapError(
                f"{wrong[0]!r} is not a column that swaymap reads. Write ours first, as in text=Body. "
                f"Ours are: {', '.join(plain)}."
            )

    @property
    def keys(self) -> set[str]:
        usual = (name for columns in NAMES.values() for names in columns.values() for name in names.split())
        return {column_key(name) for name in (*usual, "tokens", "tags", *self.chosen.values())}

    def match(self, table: Table, role: str) -> dict[str, str]:
        """The table's name for each of our columns that it has."""
        found = {}
        for column in NAMES[role]:
            choice = next((ours for ours in (f"{role}.{column}", column) if ours in self.chosen), None)
            if choice and (name := table.find(self.chosen[choice])):
                found[column] = name
                self.unused.pop(choice, None)
        taken = set(found.values())
        for column, names in NAMES[role].items():
            free = (name for name in table.find_all(names.split()) if name not in taken or column == "doi")
            if column not in found and (name := next(free, None)):
                found[column] = name
        return found

    def suffice(self, table: Table, role: str) -> bool:
        return self.match(table, role).keys() >= {*REQUIRED[role]}

    def role_by_columns(self, table: Table) -> str | None:
        """Which table this is. Mentions and users are known only by name: their columns could be anything's."""
        documents = self.match(table, "documents")
        has_text = "text" in documents or "title" in documents or table.find("tokens")
        if has_text and "id" in documents:
            return "documents"
        roles = (role for role in ("links", "follows", "actions") if self.suffice(table, role))
        return next(roles, "documents" if has_text or {"id", "authors"} <= {*documents} else None)

    def check_all_used(self) -> None:
        for ours, theirs in self.unused.items():
            raise SwaymapError(f"No table has a column {theirs!r} to read as {ours}.")


def role_by_name(stem: str) -> str | None:
    """The table that a file or sheet called `links`, `Links 2024` or `my_edges` says it is."""
    words = (_OTHER_STEMS.get(word, word) for word in re.findall(r"[a-z]+", stem))
    roles = {word for word in words if word in NAMES}
    return roles.pop() if len(roles) == 1 else None
