"""Mastodon statuses: a list, one a line, or the context of a thread."""

from typing import Any
from urllib.parse import urlsplit

import polars as pl

from swaymap.readers import markup
from swaymap.readers.harvest import Format, Harvest, Person, Post, Withdrawal

_LISTS = ("ancestors", "descendants", "statuses")


def _clean(text: pl.Series) -> pl.Series:
    return markup.without_html(text.str.replace_all(r'(?s)<p class="quote-inline">.*?</p>', ""))


FORMAT = Format("Mastodon", _clean)


def is_record(record: dict[str, Any]) -> bool:
    if isinstance(found := record.get("statuses"), list) and found:
        return isinstance(found[0], dict) and is_record(found[0])
    return ("descendants" in record and "ancestors" in record) or (
        "content" in record and isinstance(record.get("account"), dict)
    )


def add_record(record: dict[str, Any], harvest: Harvest) -> None:
    statuses = [record] if "account" in record else [status for key in _LISTS for status in record.get(key) or ()]
    for status in statuses:
        _add(status, harvest)


def _uri(status: dict[str, Any]) -> Any:
    """`id` holds on one server only."""
    return status.get("uri") or status["id"]


def _add_person(account: dict[str, Any], harvest: Harvest) -> Any:
    user, name = account.get("url") or account.get("acct") or account.get("id"), account.get("acct")
    if name and "@" not in name and account.get("url"):
        name = f"{name}@{urlsplit(account['url']).hostname}"
    harvest.add(Person(user, name))
    return user


def _add(status: dict[str, Any], harvest: Harvest) -> None:
    post = Post(_uri(status), local_id=status.get("id"))
    if status.get("visibility") in ("private", "direct"):
        harvest.add(post)
        harvest.add(Withdrawal(post.id))
        return
    post.author = _add_person(status["account"], harvest)
    post.text, post.title = status.get("content"), status.get("spoiler_text")
    post.time, post.url, post.reply = status.get("created_at"), status.get("url"), status.get("in_reply_to_id")
    for account in status.get("mentions") or ():
        if post.reply and account.get("id") == status.get("in_reply_to_account_id"):
            post.reply_user = _add_person(account, harvest)
    original, quote = status.get("reblog"), status.get("quote") or {}
    quoted = quote if "account" in quote else quote.get("quoted_status")
    post.retweet = _uri(original) if original else None
    post.quote = _uri(quoted) if quoted else quote.get("quoted_status_id")
    harvest.add(post)
    for nested in filter(None, (original, quoted)):
        _add(nested, harvest)
