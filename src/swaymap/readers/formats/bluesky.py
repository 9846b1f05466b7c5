"""Bluesky: feeds, threads and search results from the API, and events from Jetstream."""

from datetime import UTC, datetime, timedelta
from typing import Any

from swaymap.readers.harvest import Action, Follow, Format, Harvest, Person, Post, Withdrawal

FORMAT = Format("Bluesky", clean=lambda text: text)
_POST = "app.bsky.feed.post"
_CLOCK_SLACK = timedelta(minutes=5)
_LAUNCH = datetime(2022, 1, 1, tzinfo=UTC)


def is_record(record: dict[str, Any]) -> bool:
    if {"did", "time_us", "kind"} <= record.keys():
        return True
    if "feed" in record and not record["feed"]:
        return True
    inner = record.get("feed") or record.get("posts") or record.get("thread") or record.get("post")
    if isinstance(inner := inner[0] if inner and isinstance(inner, list) else inner, dict):
        return is_record(inner)
    return str(record.get("uri")).startswith("at://") and "record" in record


def add_record(record: dict[str, Any], harvest: Harvest) -> None:
    if "time_us" in record:
        _add_event(record, harvest)
        return
    waiting = [record]
    while waiting:  # pages, feed items and threads all wrap views of posts
        item = waiting.pop()
        if "uri" in item:
            waiting += _add_view(item, harvest)
            continue
        reason = item.get("reason") or {}
        if "by" in reason:
            harvest.add(Action(_add_person(reason["by"], harvest), item["post"]["uri"], reason.get("indexedAt")))
        for key in ("replies", "reply", "root", "parent", "post", "thread", "posts", "feed"):
            inner = item.get(key) or []
            waiting += inner[::-1] if isinstance(inner, list) else [inner]


def _add_person(profile: dict[str, Any], harvest: Harvest) -> str:
    harvest.add(Person(profile["did"], profile.get("handle")))
    return profile["did"]


def _add_view(view: dict[str, Any], harvest: Harvest) -> list[dict[str, Any]]:
    """Add a post, unless it is a stub for one that is gone or blocked. Gives the views of the posts that it quotes."""
    content = view.get("record") or view.get("value")
    if not content or f"/{_POST}/" not in view["uri"]:
        return []
    _add_person(view["author"], harvest)
    harvest.add(_post(view["uri"], view["author"]["did"], content, _moment(view.get("indexedAt"))))
    return [quoted for embed in view.get("embeds") or [view.get("embed")] if (quoted := _quoted(embed))]


def _quoted(embed: dict[str, Any] | None) -> dict[str, Any]:
    record = (embed or {}).get("record") or {}
    return record if "uri" in record else record.get("record") or {}  # one level deeper beside an image


def _author_of(uri: str | None) -> str | None:
    return uri.split("/")[2] if uri else None


def _post(uri: str, author: str, content: dict[str, Any], seen: datetime | None) -> Post:
    reply = ((content.get("reply") or {}).get("parent") or {}).get("uri")
    quote = _quoted(content.get("embed")).get("uri")
    quote = quote if quote and f"/{_POST}/" in quote else None
    post = Post(uri, content.get("text"), author, _time(content, seen), reply=reply, quote=quote)
    post.url = f"https://bsky.app/profile/{author}/post/{uri.rpartition('/')[2]}"
    post.reply_user, post.quote_user = _author_of(reply), _author_of(quote)
    return post


def _moment(text: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text or "")
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _time(content: dict[str, Any], seen: datetime | None) -> str | None:
    """The author's device states the time. Where that cannot be right, the server's stands in."""
    stated = _moment(content.get("createdAt"))
    time = seen if not stated or (seen and not _LAUNCH <= stated <= seen + _CLOCK_SLACK) else stated
    return time.isoformat() if time else None


def _add_event(event: dict[str, Any], harvest: Harvest) -> None:
    user, commit = event["did"], event.get("commit")
    if not commit:
        if (event.get("account") or {}).get("status") in ("deleted", "takendown", "deactivated"):
            harvest.add(Withdrawal(user=user))
        if handle := (event.get("identity") or {}).get("handle"):
            harvest.add(Person(user, handle))
        return
    collection, content = commit["collection"], commit.get("record") or {}
    uri = f"at://{user}/{collection}/{commit['rkey']}"
    seen = datetime.fromtimestamp(event["time_us"] / 1e6, UTC)
    if commit.get("operation") == "delete":
        harvest.add(Withdrawal(uri))
    elif collection == _POST:
        harvest.add(_post(uri, user, content, seen))
    elif collection == "app.bsky.feed.repost":
        harvest.add(Post(uri, None, user, _time(content, seen), retweet=content["subject"]["uri"]))
    elif collection == "app.bsky.feed.like":
        harvest.add(Action(user, content["subject"]["uri"], _time(content, seen), uri))
    elif collection == "app.bsky.graph.follow":
        harvest.add(Follow(user, content["subject"], uri))
    else:
        harvest.notes["lines that hold no post"] += 1
