"""Posts.xml from a Stack Exchange dump, with Users.xml for names and Comments.xml if they are given."""

import re
from functools import partial
from html import escape
from xml.parsers import expat

from swaymap.readers import limits, markup
from swaymap.readers.harvest import Format, Harvest, Person, Post, Withdrawal
from swaymap.readers.sources import Source

FORMAT = Format("Stack Exchange", markup.without_html)


def is_text(opening: str) -> bool:
    return bool(re.match(r"\s*<", opening) and re.search(r"<(posts|users|comments)>\s*(<row |</)", opening))


def add_text(source: Source, harvest: Harvest) -> None:
    parser = expat.ParserCreate()
    depth = since_element = 0

    def start(name: str, row: dict[str, str]) -> None:
        nonlocal depth, since_element
        depth, since_element = depth + 1, 0
        if depth > limits.NESTING:
            raise source.error(
                parser.CurrentLineNumber, f"the XML nests deeper than the limit of {limits.NESTING} levels"
            )
        if name == "row":
            _add_row(row, harvest)

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse_doctype(*_: object) -> None:
        raise source.error(parser.CurrentLineNumber, "a dump has no DOCTYPE, and entities could expand without end")

    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, refuse_doctype
    try:
        with source.text() as stream:
            for chunk in iter(partial(stream.read, 8 * limits.MEGABYTE), ""):
                if (since_element := since_element + len(chunk)) > limits.RECORD_BYTES:
                    raise source.error(parser.CurrentLineNumber, limits.too_large("the row"))
                parser.Parse(chunk)
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise source.error(
            error.lineno, f"the XML is damaged or cut short ({expat.ErrorString(error.code)})"
        ) from error


def _add_row(row: dict[str, str], harvest: Harvest) -> None:
    time = row.get("CreationDate")
    if "DisplayName" in row:
        harvest.add(Person(row.get("Id"), row["DisplayName"]))
    elif "PostId" in row:
        harvest.add(
            Post(f"comment-{row.get('Id')}", escape(row.get("Text", "")), row.get("UserId"), time, reply=row["PostId"])
        )
    elif row.get("PostTypeId") in ("1", "2"):
        post = Post(row.get("Id"), row.get("Body"), row.get("OwnerUserId"), time, row.get("Title"))
        post.reply = row.get("ParentId")
        harvest.add(post)
        if "DeletionDate" in row:
            harvest.add(Withdrawal(post.id))
    else:
        harvest.notes["posts that are neither question nor answer left out"] += 1
