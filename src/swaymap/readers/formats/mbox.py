"""Mail in mbox files, including the text archives of Pipermail."""

import hashlib
import re
from collections.abc import Iterator
from datetime import UTC
from email import message_from_bytes
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime

import polars as pl

from swaymap.readers import limits, markup
from swaymap.readers.harvest import Format, Harvest, Person, Post, Withdrawal
from swaymap.readers.sources import Source

FORMAT = Format("mbox", markup.without_quoted_mail)
# A body line may start with "From " too, but has no date.
_SEPARATOR = re.compile(rb"From .{0,300}?\s([A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]?\d \d\d:\d\d(:\d\d)?( [-+\w]+)? \d{4})")
_LONGEST_HEADER = 10_000
_SUBJECT_PREFIXES = re.compile(r"(?i)^(\s*(\[[^\]]{1,40}\]|(re|aw|fwd?|sv|wg)(\[\d+\])?:))*\s*")


def is_text(opening: str) -> bool:
    return bool(_SEPARATOR.match(opening.lstrip().encode()))


def add_text(source: Source, harvest: Harvest) -> None:
    for line, date, content in _messages(source):
        try:
            _add(message_from_bytes(content), content, date, source, harvest)
        except RecursionError as error:
            raise source.error(line, f"the message nests deeper than the limit of {limits.NESTING} levels") from error


def _messages(source: Source) -> Iterator[tuple[int, str, bytes]]:
    """Each message's line, the date on its separator, and its bytes: every message has its own encoding."""
    start, date, content = 0, "", bytearray()
    for number, line in enumerate(source.byte_lines(), 1):
        if line.startswith(b"From ") and (separator := _SEPARATOR.match(line)):
            if start:
                yield start, date, bytes(content)
            start, date, content = number, separator[1].decode(), bytearray()
            continue
        content += line[1:] if line.startswith(b">From ") else line
        if len(content) > limits.RECORD_BYTES:
            raise source.error(start, limits.too_large("the message"))
    yield start, date, bytes(content)


def _add(message: Message, content: bytes, date: str, source: Source, harvest: Harvest) -> None:
    headers = {name.lower(): _decoded(value[:_LONGEST_HEADER], source) for name, value in message.raw_items()}
    own_id = _ids(headers.get("message-id", "")) or [hashlib.sha256(content).hexdigest()[:16]]
    parents = _ids(headers.get("in-reply-to", ""))[:1] or _ids(headers.get("references", ""))[-1:]
    address, name = _sender(headers)
    post = Post(own_id[0], _body(message, source), address, _time(headers.get("date"), date))
    post.reply = parents[0] if parents else None
    if not parents:  # a reply's subject is copied, not written
        post.title = _SUBJECT_PREFIXES.sub("", headers.get("subject", ""))
    harvest.add(post)
    harvest.add(Person(address, name or address.partition("@")[0]))
    if "D" in headers.get("x-status", "") or re.search(r"\b(Trash|Spam|Drafts?)\b", headers.get("x-gmail-labels", "")):
        harvest.add(Withdrawal(post.id))


def _decoded(header: str, source: Source) -> str:
    text = " ".join(_text(header.encode("ascii", "surrogateescape"), None, source).split())
    try:
        return str(make_header(decode_header(text))).encode(errors="replace").decode()
    except (MessageError, LookupError, ValueError):
        return text


def _text(content: bytes, charset: str | None, source: Source) -> str:
    """Archives that state no charset are read in the file's own."""
    try:
        return content.decode(charset or source.byte_encoding, "replace").encode(errors="replace").decode()
    except (LookupError, ValueError):
        return content.decode(errors="replace")


def _ids(header: str) -> list[str]:
    return re.findall(r"<([^<>]+)>", header) or [word for word in header.split() if "@" in word or word == header]


def _sender(headers: dict[str, str]) -> tuple[str, str]:
    sender = headers.get("from", "")
    if pipermail := re.fullmatch(r"([^<>(]+) \((.*)\)", sender):
        address, name = pipermail.groups()
    elif bracketed := re.fullmatch(r"(.*)<([^<>]+)>", sender):
        name, address = bracketed.groups()
    else:
        address, name = sender, ""
    name, via, _ = name.strip("\"' ").partition(" via ")
    if via:  # the list has put its own address in the sender's place
        original = parseaddr(headers.get("x-original-from") or headers.get("reply-to", ""))[1]
        address = original if original and original.lower() != address.lower() else name
    return address.strip().replace(" at ", "@").lower(), name.strip("\"' ")


def _time(*dates: str | None) -> str | None:
    for date in filter(None, dates):
        try:
            time = parsedate_to_datetime(date)
            return (time.astimezone(UTC) if time.tzinfo else time).isoformat()
        except (ValueError, OverflowError):
            continue
    return None


def _body(message: Message, source: Source) -> str:
    parts = [part for part in message.walk() if part.get_content_disposition() != "attachment"]
    for kind in ("text/plain", "text/html"):
        for part in parts:
            if part.get_content_type() == kind and isinstance(content := part.get_payload(decode=True), bytes):
                text = _text(content, part.get_content_charset(), source)
                return text if kind == "text/plain" else markup.without_html(pl.Series([text]))[0]
    return ""
