"""Posts from X (Twitter): API v1.1, and v2 as pages or flattened."""

import re
from typing import Any

from swaymap.readers.harvest import Format, Harvest, Person, Post, Withdrawal

FORMAT = Format("Twitter")
_V2_FIELDS = {"referenced_tweets", "edit_history_tweet_ids", "public_metrics", "reply_settings", "__twarc"}
_KINDS = {"replied_to": "reply", "quoted": "quote", "retweeted": "retweet"}
_RETWEET_PREFIX = re.compile(r"^RT @\w+: ")


def is_record(record: dict[str, Any]) -> bool:
    if page := record.get("data") or record.get("statuses"):
        first = page[0] if isinstance(page, list) else page
        return isinstance(first, dict) and (is_record(first) or {"id", "text", "author_id"} <= first.keys())
    has_text = "text" in record or "full_text" in record
    is_v1 = isinstance(user := record.get("user"), dict) and ("screen_name" in user or "id_str" in user)
    return has_text and "authors" not in record and (is_v1 or not _V2_FIELDS.isdisjoint(record))


def add_record(record: dict[str, Any], harvest: Harvest) -> None:
    if "delete" in record:
        harvest.add(Withdrawal(_id(record["delete"].get("status") or {}, "id")))
    elif "statuses" in record or "user" in record:
        for tweet in record.get("statuses", [record]):
            _add_v1(tweet, harvest)
    elif "data" in record:
        included, page = record.get("includes") or {}, record["data"] or []
        for user in included.get("users") or ():
            _add_user(user, harvest)
        for tweet in [*(page if isinstance(page, list) else [page]), *(included.get("tweets") or ())]:
            _add_v2(tweet, harvest)
    elif "text" in record:
        _add_v2(record, harvest)
    else:
        harvest.notes["lines that hold no post"] += 1


def _id(record: dict[str, Any], name: str) -> Any:
    return record.get(f"{name}_str") or record.get(name)


def _add_user(user: dict[str, Any], harvest: Harvest) -> None:
    harvest.add(Person(_id(user, "id"), user.get("screen_name") or user.get("username")))
    if user.get("protected"):
        harvest.add(Withdrawal(user=_id(user, "id")))


def _post(tweet: dict[str, Any], text: str | None, author: Any) -> Post:
    url = f"https://x.com/i/status/{_id(tweet, 'id')}"
    return Post(_id(tweet, "id"), _RETWEET_PREFIX.sub("", text or ""), author, tweet.get("created_at"), url=url)


def _add_v1(tweet: dict[str, Any], harvest: Harvest) -> None:
    user, original, quoted = tweet.get("user") or {}, tweet.get("retweeted_status"), tweet.get("quoted_status")
    text = (tweet.get("extended_tweet") or {}).get("full_text") or tweet.get("full_text") or tweet.get("text")
    post = _post(tweet, text, _id(user, "id"))
    if original:  # a retweet also repeats what the original quotes, which is the original's tie
        post.retweet = _id(original, "id")
    else:
        post.reply, post.quote = (
            _id(tweet, "in_reply_to_status_id"),
            _id(tweet, "quoted_status_id") or _id(quoted or {}, "id"),
        )
        if post.reply and (answered := _id(tweet, "in_reply_to_user_id")):
            post.reply_user = answered
            harvest.add(Person(answered, tweet.get("in_reply_to_screen_name")))
    harvest.add(post)
    _add_user(user, harvest)
    for nested in filter(None, (original, quoted)):
        _add_v1(nested, harvest)


def _add_v2(tweet: dict[str, Any], harvest: Harvest) -> None:
    author = tweet.get("author") or {}
    post = _post(tweet, (tweet.get("note_tweet") or tweet).get("text"), tweet.get("author_id") or author.get("id"))
    references = {_KINDS[other["type"]]: other for other in tweet.get("referenced_tweets") or ()}
    mentioned = (tweet.get("entities") or {}).get("mentions") or []
    if "retweet" in references:
        post.retweet = references["retweet"]["id"]
        post.retweet_user = mentioned[0].get("id") if mentioned else None
    else:
        post.quote = references.get("quote", {}).get("id")
        post.reply = references.get("reply", {}).get("id")
        post.reply_user = post.reply and tweet.get("in_reply_to_user_id")
    harvest.add(post)
    for user in filter(None, (author, *mentioned[:1])):
        _add_user(user, harvest)
    for nested in references.values():
        if "text" in nested:
            _add_v2(nested, harvest)
