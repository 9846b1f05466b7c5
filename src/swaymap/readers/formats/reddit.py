"""Reddit comments and submissions, as in the Pushshift and Arctic Shift dumps."""

from typing import Any, TypedDict

from swaymap.readers import markup
from swaymap.readers.harvest import Format, Harvest, Post, Withdrawal

FORMAT = Format("Reddit", markup.without_markdown)
_GONE = ("[deleted]", "[removed]", "[ Removed by Reddit ]", "[deleted by user]")


class Shape(TypedDict, total=False):
    """The fields that are read. The decoder skips the rest."""

    id: Any
    author: Any
    body: Any
    title: Any
    selftext: Any
    created_utc: Any
    parent_id: Any
    crosspost_parent: Any
    subreddit: Any
    subreddit_type: Any
    permalink: Any
    removed_by_category: Any
    _meta: Any


def is_record(record: dict[str, Any]) -> bool:
    is_comment = "body" in record and str(record.get("parent_id")).startswith(("t1_", "t3_"))
    return is_comment or {"title", "selftext"} <= record.keys() or {"body", "link_id"} <= record.keys()


def add_record(record: dict[str, Any], harvest: Harvest) -> None:
    prefix, text = ("t3_", record.get("selftext")) if "title" in record else ("t1_", record.get("body"))
    name = prefix + str(record["id"]).removeprefix(prefix)
    if (
        text in _GONE
        or record.get("removed_by_category")
        or record.get("subreddit_type") == "private"
        or (record.get("_meta") or {}).get("was_deleted_later")
    ):
        harvest.add(Post(name))
        harvest.add(Withdrawal(name))
        return
    link = record.get("permalink")
    harvest.add(
        Post(
            id=name,
            text=text,
            author=record.get("author"),
            time=record.get("created_utc"),
            title=record.get("title"),
            url=link and f"https://www.reddit.com{link}",
            venue=record.get("subreddit"),
            reply=record.get("parent_id"),
            quote=record.get("crosspost_parent"),
        )
    )
