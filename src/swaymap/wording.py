"""Counts in messages, whose words are written once, in the plural."""

import re
import warnings
from collections.abc import Collection
from typing import SupportsFloat

_NOUN = r"(?:people|[a-z]{2,}[a-rt-z]s)\b"
_VERB = r"(?:are|have|were|count|differ|fit|hold|match|name|repeat|test)\b"
_SUBJECT = re.compile(rf"\b({_NOUN})(?: (?:and|or) ({_NOUN}))?(?:( (?:that |who )?)({_VERB}))?")
_SINGULAR_NOUNS = {"aliases": "alias", "entities": "entity", "people": "person", "replies": "reply"}
_SINGULAR_VERBS = {"are": "is", "have": "has", "match": "matches", "were": "was"}


def counted(count: SupportsFloat, phrase: str) -> str:
    """`counted(n, "rows have no label")` is "1 row has no label" or "1,200 rows have no label"."""
    return f"{count:,} {agreeing(count, phrase)}"


def agreeing(count: SupportsFloat, phrase: str) -> str:
    """The phrase as it follows the count. After 1, its first plural noun changes, and a verb right after that."""
    return _SUBJECT.sub(_singular, phrase, count=1) if count == 1 else phrase


def warn_of_left_out(table: str, rows: Collection[int], fault: str) -> None:
    """Say how many rows, if any, were left out because they `fault`, such as "have no label", and which came first."""
    if len(rows):
        left_out = counted(len(rows), f"rows that {fault}")
        warnings.warn(f"{table}: left out {left_out}, from row {min(rows)}.", stacklevel=3)


def _singular(subject: re.Match[str]) -> str:
    *nouns, joint, verb = subject.groups()
    words = " or ".join(_SINGULAR_NOUNS.get(noun, noun[:-1]) for noun in nouns if noun)
    return words + joint + _SINGULAR_VERBS.get(verb, f"{verb}s") if verb else words
