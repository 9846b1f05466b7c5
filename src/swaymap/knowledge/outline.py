"""Concept trees written as an outline: by indentation, or under headings."""

import re
from dataclasses import dataclass, field

from swaymap.errors import SwaymapError
from swaymap.knowledge.tree import MAX_DEPTH, Knowledge, TreeBuilder

_BULLET = re.compile(r"^(?:[-*+•]|\d+[.)])\s+")
_HASHES = re.compile(r"(#+)\s+(.*)")
_LABELLED = re.compile(r"\[(.+)\]()|([^:]*):(?:\s+(.*))?")
_SEPARATOR = re.compile("[,;，、]")


@dataclass
class _Entry:
    rank: tuple[int, int]  # indentation, below 0 for "#" headings; then 0 for "Heading:" and 1 for any other line
    text: str
    is_heading: bool
    terms: list[str] = field(default_factory=list)
    children: list["_Entry"] = field(default_factory=list)


def read_outline(text: str, source: str) -> Knowledge:
    """A heading, or a line with others under it, is a concept and one of its own terms. Other lines are terms."""
    entries = _nest(text, source)
    if len(entries) == 1 and entries[0].rank[0] < 0 and all(map(_is_concept, entries[0].children)):
        entries = entries[0].children or entries  # a lone heading above all concepts is a title
    builder = TreeBuilder(source)
    for entry in entries:
        _add(builder, entry, [])
    return builder.build()


def _is_concept(entry: _Entry) -> bool:
    return entry.is_heading or bool(entry.children)


def _add(builder: TreeBuilder, entry: _Entry, broader: list[int]) -> None:
    names = [entry.text] if entry.is_heading else _SEPARATOR.split(entry.text.strip(",;，、"))
    if broader and not _is_concept(entry):
        builder.add_terms(broader[0], names)
        return
    concept = builder.concept(names[0], broader)
    builder.add_terms(concept, names + entry.terms)
    for child in entry.children:
        _add(builder, child, [concept])


def _nest(text: str, source: str) -> list[_Entry]:
    open_entries = [_Entry((-MAX_DEPTH, 0), "", True)]
    for number, line in enumerate(text.expandtabs(4).splitlines(), 1):
        if not line.strip():
            continue
        entry, where = _parse(line), f"{source}, line {number}"
        if not entry.text.strip(",; "):
            raise SwaymapError(f"{where}: the concept has no name.")
        while open_entries[-1].rank >= entry.rank:
            open_entries.pop()
        siblings = open_entries[-1].children
        if siblings and 0 <= entry.rank[0] < siblings[-1].rank[0] and entry.rank[0] != open_entries[-1].rank[0]:
            raise SwaymapError(f"{where}: the indentation of {entry.text!r} matches no line above it.")
        if len(open_entries) == 1 and not entry.is_heading and re.match(r"\S\S+/\S\S+ ", entry.text):
            raise SwaymapError(f"{where}: expected a tab between the concept path and the term in {entry.text!r}.")
        if len(open_entries) > MAX_DEPTH:
            raise SwaymapError(f"{where}: the outline is more than {MAX_DEPTH} levels deep.")
        siblings.append(entry)
        open_entries.append(entry)
    return open_entries[0].children


def _parse(line: str) -> _Entry:
    indentation, text = len(line) - len(line.lstrip()), _BULLET.sub("", line.strip())
    if heading := _HASHES.fullmatch(text):
        return _Entry((min(len(heading[1]), 9) - 10, 0), heading[2].strip(" :#"), True)
    if labelled := _LABELLED.fullmatch(text):
        terms = _SEPARATOR.split(labelled[4].strip("[]")) if labelled[4] else []
        return _Entry((indentation, 0), (labelled[1] or labelled[3]).strip(), True, terms)
    return _Entry((indentation, 1), text, False)
