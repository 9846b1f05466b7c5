"""One document for each post that is public and still stands."""

from collections import Counter

import polars as pl

from swaymap.errors import SwaymapError
from swaymap.network.build import is_placeholder, keep
from swaymap.readers.harvest import Harvest

WITHDRAWN = "private or deleted posts left out"


def settle_posts(posts: pl.DataFrame, harvest: Harvest) -> pl.DataFrame:
    """The documents. The harvest is left with the pointers, actions and follows that concern them."""
    notes, pointers = harvest.notes, harvest.take("pointers")
    assert pointers is not None  # every batch of posts adds some
    withdrawals = harvest.take("withdrawals")
    if withdrawals is None:
        withdrawals = pl.DataFrame(schema={"id": pl.String, "user": pl.String})
    ids, users = (withdrawals[name].drop_nulls().implode() for name in ("id", "user"))
    posts = _distinct(posts, notes)
    retweets = pointers.filter(kind="retweet").unique("source", keep="first")
    gone = pl.concat([ids.explode(), posts["id"].filter(posts["author"].is_in(users))])
    gone = pl.concat(
        [gone, retweets["source"].filter(retweets["target"].is_in(gone.implode()))]
    )  # they repeat its text
    posts = keep(posts, ~pl.col("id").is_in(gone.implode()), notes, WITHDRAWN)
    posts = _with_original_text(posts, retweets, notes)
    pointers = pointers.filter(pl.col("source").is_in(posts["id"].implode()))
    harvest.frames["pointers"].append(pointers.unique(maintain_order=True))

    stands = ~(pl.col("id").is_in(ids).fill_null(False) | pl.col("user").is_in(users))
    active = [posts["author"]]
    if (likes := harvest.take("likes")) is not None:
        harvest.frames["actions"].append(
            keep(likes, stands, notes, "likes and follows that were taken back").drop("id")
        )
        active.append(likes["user"].filter(likes["document"].is_in(posts["id"].implode())))
    if (follows := harvest.take("followings")) is not None:
        follows = keep(follows, stands, notes, "likes and follows that were taken back")
        both_active = pl.all_horizontal(pl.col("user", "friend").is_in(pl.concat(active).implode()))
        follows = keep(follows, both_active, notes, "follows of people who did nothing in the input dropped")
        harvest.frames["follows"].append(follows.drop("id"))
    return posts.with_columns(authors=pl.concat_list("author").list.drop_nulls()).drop("author")


def _distinct(posts: pl.DataFrame, notes: Counter[str]) -> pl.DataFrame:
    """Pages overlap, and nested posts repeat. The copy with the most text stays."""
    repeated = posts["id"].is_duplicated()
    if not repeated.any():
        return posts
    posts = posts.with_row_index()
    copies = posts.filter(repeated).with_columns(pl.when(~is_placeholder(pl.col("author"))).then("author"))
    differ = (pl.col("author").drop_nulls().n_unique() > 1) & (pl.col("time").drop_nulls().n_unique() > 1)
    if len(clashes := copies.filter(differ.over("id"))):
        raise SwaymapError(f"Different posts have the id {clashes['id'][0]!r}. Read each site by itself.")
    copies = copies.sort(pl.col("text").str.len_bytes(), "index", descending=True, nulls_last=True)
    merged = copies.group_by("id").agg(pl.col("index").min(), pl.exclude("index").drop_nulls().first())
    notes["repeated records merged by id"] += len(copies) - len(merged)
    return pl.concat([posts.filter(~repeated), merged.select(posts.columns)]).sort("index").drop("index")


def _with_original_text(posts: pl.DataFrame, retweets: pl.DataFrame, notes: Counter[str]) -> pl.DataFrame:
    """A retweet's own text is cut short or absent."""
    if retweets.is_empty():
        return posts
    originals = retweets.join(posts.select(target="id", original="text"), "target").select("original", id="source")
    posts = posts.join(originals, "id", "left", maintain_order="left")
    says_something = (pl.col("kind") != "retweet") | pl.col("original").is_not_null() | (pl.col("text") != "")
    posts = keep(posts, says_something, notes, "reposts with no text, of a post outside the input, dropped")
    return posts.with_columns(text=pl.coalesce("original", "text")).drop("original")
