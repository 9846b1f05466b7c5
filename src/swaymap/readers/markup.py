"""Taking out of a text what its author did not write: left in, copied words would pass for influence."""

import html

import polars as pl

from swaymap.readers.cells import patched

_BLOCK_TAG = r"(?i)</?(p|br|div|li|ul|ol|h\d|tr|td|th|hr|(jats:)?(p|title|sec))\b[^<>]*>"
_TAG = r"(?s)<!--.*?-->|</?[a-zA-Z][\w:-]*(\s+[\w:-]+\s*=[^<>]*)?\s*/?>"
_DEEPEST_QUOTE = 6
_SENTENCE = r"(?:^|[.!?\]\)\"”]\s+)"
_COPYRIGHT = (
    r"(?:©|\((?:c|C)\)\s*(?:(?:19|20)\d\d\b|The [A-Z]|Copyright)"
    r"|(?:Crown )?Copyright:?\s+(?:©|\((?:c|C)\)|(?:19|20)\d\d\b))"
)
_NOTICE_START = (
    r"(?:Copyright (?:is )?held by|Published (?:by|under) [A-Z(l]|All [Rr]ights [Rr]eserved"
    r"|Author\(s\) retain copyright"
    r"|This article is protected by copyright|This is an open.access article|\(PsycI(?:NFO|nfo) Database Record)"
)
_NOTICE_WORDS = ["©", "(c)", "(C)", "opyright", "Published ", "eserved", "access article", "(PsycI"]  # a quick sieve
_ATTRIBUTION = (
    r"(?mi)^(?:(?:on|am|le|el|il) [^\n]{0,200}\d[^\n]{0,200}\n)?[^\n]{0,200}"
    r"(?:\b(?:wrote|writes|said|schrieb[^\n:]{0,100}|a écrit|escribió"
    r"|ha scritto|escreveu|schreef[^\n:]{0,100})|写道) ?[:：][ \t]*\n"
    r"(?:\s*\[\.\.\.\])?\s*\w{0,12}>"
)
_END_OF_MESSAGE = (
    r"(?msi)^(?:-- *$|_{20,}\s*$|-+ ?(?:original message|forwarded message|next part|ursprüngliche nachricht)"
    r"|-----BEGIN PGP SIGNATURE|begin forwarded message|sent from my \w+|from: [^\n]+\n(?:sent|date|to): ).*"
)


def unescape(text: pl.Series) -> pl.Series:
    """Text with `&amp;` and its like as letters."""
    escaped = text.str.contains(r"&#?\w{1,10};").arg_true()
    return patched(text, escaped, pl.Series(map(html.unescape, text.gather(escaped)))) if len(escaped) else text


def without_html(text: pl.Series) -> pl.Series:
    """The words of HTML, without block quotations, code listings and scripts."""
    if text.str.contains("<", literal=True).any():
        aside = r"(blockquote|pre|script|style)"
        text = text.str.replace_all(rf"(?i)<{aside}\b[^<>]*>", "\x02").str.replace_all(rf"(?i)</{aside}>", "\x03")
        for _ in range(_DEEPEST_QUOTE):  # innermost first
            text = text.str.replace_all("\x02[^\x02\x03]*\x03", "\n")
        text = text.str.replace_all(_BLOCK_TAG + "|[\x02\x03]", "\n").str.replace_all(_TAG, "")
    return unescape(text).str.strip_chars()


def without_notices(abstracts: pl.Series) -> pl.Series:
    """Abstracts without their publisher's notice, and null for a placeholder."""
    marked = (abstracts.str.contains_any(_NOTICE_WORDS) | abstracts.str.contains(r"(?i)^\W?(no )?abstract")).arg_true()
    if marked.is_empty():
        return abstracts
    text = (
        abstracts.gather(marked)
        .str.replace(r"(?i)^\W*no abstract( is)?( available)?\W*$", "")
        .str.replace(r"^(Abstract|ABSTRACT)(:|\.|\s*\n|\s+([A-Z]))\s*", "$3")
        # Some exports put the notice first, with no space between it and the abstract.
        .str.replace(rf"(?s)^{_COPYRIGHT}.{{0,200}}?(?:[Rr]eserved\.\s*|[a-zA-Z)]\.([A-Z][a-z ]))(.{{100}})", "$1$2")
        .str.replace(rf"(?s)^{_COPYRIGHT}.{{0,200}}?[a-zA-Z)]\.\s+(.{{300}})", "$1")
        .str.replace(rf"(?s)({_SENTENCE})(?:{_COPYRIGHT}|{_NOTICE_START}).{{0,600}}$", "$1")
        .str.replace(r"(?s)\s(?:©|\(C\))\s*(?:19|20)\d\d.{0,200}$", "")
        .str.strip_chars()
    )
    return patched(abstracts, marked, text)


def without_markdown(text: pl.Series) -> pl.Series:
    """The words of a Reddit post, without the lines that quote another."""
    text = unescape(text).str.replace_all(r"(?m)^[ \t]*>(?:[^!\n].*)?$\n?", "")  # >! starts a spoiler
    text = text.str.replace_all(r"\[([^\[\]\n]*)\]\([^()\s]*(?:\([^()\s]*\))?\)", "$1")
    return text.str.replace_all(r"\*{2,}|~~|>!|!<|&#x200B;", "").str.strip_chars()


def without_quoted_mail(text: pl.Series) -> pl.Series:
    """A message's own lines: no quotations, no "X wrote:", no signature and no list footer."""
    text = text.str.replace_all("\r", "").str.replace(_END_OF_MESSAGE, "").str.replace_all(_ATTRIBUTION, ">")
    text = text.str.replace_all(
        r"(?m)^(?:[ \t]*(?:>|\[\[alternative HTML)|[ \t]*[A-Z][A-Za-z]{1,11}>(?: |$)|\| ).*\n?", ""
    )
    return text.str.replace_all(r"\n\s*\n", "\n\n").str.strip_chars()
