"""What the readers of all formats gather, kept in columns so that a million records fit in memory."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
import polars as pl

from swaymap.network.health import RECORDS_READ
from swaymap.readers import markup
from swaymap.readers.cells import tidy, whole_number
from swaymap.readers.frames import stack
from swaymap.readers.references import plain_doi
from swaymap.readers.tables import titled
from swaymap.readers.times import DateOrder, parse_times

Progress = Callable[[str, int, int], None]
Text = str | int | float | None  # exports are careless about numbers; each becomes text
_BATCH_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Format:
    """`clean` takes markup and quotations out of a column of texts."""

    name: str
    clean: Callable[[pl.Series], pl.Series] = markup.unescape


class Paper(msgspec.Struct, omit_defaults=True, gc=False):
    """A scholarly record. The three lists of its authors run in step, with null for what is unknown."""

    id: Text
    title: Text = None
    abstract: Text = None
    keywords: Text = None
    time: Text = None
    kind: Text = None
    url: Text = None
    doi: Text = None
    venue: Text = None
    volume: Text = None
    page: Text = None
    author_ids: list[Text] | None = None
    author_names: list[Text] | None = None
    institutions: list[Text] | None = None
    cites: list[Text] | None = None


class Post(msgspec.Struct, omit_defaults=True, gc=False):
    """A message. Each `_user` is the author of the post pointed at, who gets the tie if that post is not read."""

    id: Text
    text: Text = None
    author: Text = None
    time: Text = None
    title: Text = None
    url: Text = None
    venue: Text = None
    local_id: Text = None  # another id by which replies may name it
    reply: Text = None
    reply_user: Text = None
    quote: Text = None
    quote_user: Text = None
    retweet: Text = None
    retweet_user: Text = None


class Person(msgspec.Struct, gc=False):
    user: Text
    name: Text


class Action(msgspec.Struct, gc=False):
    user: Text
    document: Text
    time: Text
    id: Text = None


class Follow(msgspec.Struct, gc=False):
    user: Text
    friend: Text
    id: Text = None


class Citation(msgspec.Struct, gc=False):
    """A link that is stated by the cited paper."""

    source: Text
    target: Text


class Withdrawal(msgspec.Struct, gc=False):
    """A post, action or follow that is private or deleted, or a `user` whose account is."""

    id: Text = None
    user: Text = None


Record = Paper | Post | Person | Action | Follow | Citation | Withdrawal
_FRAME_NAMES: dict[type, str] = {Person: "people", Action: "likes", Follow: "followings", Withdrawal: "withdrawals"}
_LISTS = ("author_ids", "author_names", "institutions", "cites")
_POINTERS = ("reply", "quote", "retweet")


class Harvest:
    """Frames by name, a batch at a time. A reader sets `format`, then adds records or frames of papers.

    Beside the tables of a Network there are `papers` with their `authorships`, `posts` with their `people`, and three
    kinds of tie that are yet to be resolved: `cites` (hashed ids), `pointers` (ids) and `references` (free text).
    """

    def __init__(self, notes: Counter[str], dates: DateOrder | None = None, progress: Progress | None = None) -> None:
        self.notes, self.dates, self.progress = notes, dates, progress
        self.format = Format("tables")
        self.frames: defaultdict[str, list[pl.DataFrame]] = defaultdict(list)
        self._papers = self._records = 0
        self._pending: defaultdict[type, bytearray] = defaultdict(bytearray)
        self._encode = msgspec.json.Encoder().encode_into

    def add(self, record: Record) -> None:
        # JSON Lines is the quickest way from Python objects to Polars lists.
        pending = self._pending[type(record)]
        self._encode(record, pending, -1)
        pending += b"\n"
        if len(pending) > _BATCH_BYTES:
            self.flush()
            if self.progress:
                self.progress("Reading records", self._records, 0)

    def flush(self) -> None:
        while self._pending:
            kind, lines = self._pending.popitem()
            frame = pl.read_ndjson(bytes(lines), schema=_schema(kind))
            if kind is Paper:
                self.add_papers(frame)
            elif kind is Post:
                self._add_posts(frame)
            elif kind is Citation:
                self.frames["cites"].append(frame.select(pl.all().hash()))
            else:
                name = _FRAME_NAMES[kind]
                self.frames[name].append(self._timed(frame) if kind is Action else frame.unique(maintain_order=True))

    def take(self, name: str) -> pl.DataFrame | None:
        """Hand over a table, and forget it, so that its memory goes when the caller is done."""
        frames = self.frames.pop(name, None)
        return stack(frames) if frames else None

    def add_papers(self, papers: pl.DataFrame) -> None:
        """Add a frame with any of the columns of `Paper`, and optionally `references`, a list of free texts."""
        absent = (pl.lit(None, dtype).alias(name) for name, dtype in _schema(Paper).items() if name not in papers)
        papers = self._identified(papers.with_columns(absent))
        if "references" in papers:
            self.frames["references"].append(papers.select(source="id", text="references").explode("text").drop_nulls())
        cites = papers.select(source=pl.col("id").hash(), target="cites").explode("target", keep_nulls=False)
        self.frames["cites"].append(cites.with_columns(pl.col("target").hash()))
        title = tidy(markup.without_html(papers["title"]).str.replace_all(r"\s+", " "))
        abstract = tidy(markup.without_notices(markup.without_html(papers["abstract"])))
        text = pl.concat_str(
            titled(pl.lit(title), pl.lit(abstract)).replace("", None), "keywords", separator="\n\n", ignore_nulls=True
        )
        papers = self._timed(papers).with_columns(
            pl.col("venue", "kind", "url").replace("", None),
            *(whole_number(pl.col(name).replace("", None)).alias(name) for name in ("volume", "page")),
            title=title,
            text=text,
            doi=plain_doi(pl.col("doi")),
            institution=pl.col("institutions").list.filter(pl.element() != "").list.first(),
        )
        self.add_typed_papers(papers.drop("abstract", "keywords", "cites", "references", strict=False))

    def add_typed_papers(self, papers: pl.DataFrame) -> None:
        papers = papers.with_row_index("_record", self._papers).with_columns(_format=pl.lit(self.format.name))
        self._papers += len(papers)
        self.frames["authorships"].append(_authorships(papers))
        self.frames["papers"].append(papers.drop(_LISTS, strict=False))

    def _add_posts(self, posts: pl.DataFrame) -> None:
        posts = self._timed(self._identified(posts))
        for kind in _POINTERS:
            pointers = posts.select(source="id", target=kind, kind=pl.lit(kind), user=f"{kind}_user")
            self.frames["pointers"].append(
                pointers.filter(pl.col("target").is_not_null() | pl.col("user").is_not_null())
            )
        title = tidy(markup.unescape(posts["title"]))
        kinds = (
            pl.when(pl.coalesce(kind, f"{kind}_user").is_not_null()).then(pl.lit(kind)) for kind in _POINTERS[::-1]
        )
        self.frames["posts"].append(
            posts.select(
                "id", "author", "time", "url", "venue", "local_id",
                text=titled(pl.lit(title), pl.lit(tidy(self.format.clean(posts["text"])))),
                title=title,
                kind=pl.coalesce(*kinds, pl.lit("post")),
            )
        )  # fmt: skip

    def _identified(self, records: pl.DataFrame) -> pl.DataFrame:
        self._records += len(records)
        self.notes[RECORDS_READ.format(self.format.name)] += len(records)
        named = records.filter(pl.col("id") != "")
        self.notes["records with no id dropped"] += len(records) - len(named)
        return named

    def _timed(self, records: pl.DataFrame) -> pl.DataFrame:
        if records["time"].dtype != pl.String:
            return records
        times = parse_times(records["time"], self.dates)
        self.notes["unreadable dates left empty"] += int((times.is_null() & (records["time"] != "")).sum())
        return records.with_columns(time=times)


def _schema(kind: type) -> dict[str, pl.DataType]:
    return {name: pl.List(pl.String) if name in _LISTS else pl.String() for name in kind.__struct_fields__}  # type: ignore[attr-defined]


def _authorships(papers: pl.DataFrame) -> pl.DataFrame:
    """A row for each author of each paper. Lists of unequal length cannot be paired, and then ids go unnamed."""
    lists = {"user": "author_ids", "name": "author_names", "institution": "institutions"}
    size = pl.coalesce(pl.col("author_ids").list.len().replace(0, None), pl.col("author_names").list.len(), 0)
    blank = pl.lit(None, pl.String).repeat_by(size)
    paired = {
        name: pl.when(pl.col(column).list.len() == size).then(column).otherwise(blank) for name, column in lists.items()
    }
    authorships = papers.select("_record", **paired).explode(*lists)
    return authorships.with_columns(tidy(authorships[name]) for name in lists)
