"""Text as the tagger sees it: every token, with its case and its punctuation."""

import numpy as np
import polars as pl

from swaymap.text.split import Forms, flatten, fold_case, number_values, with_spaces

_LETTER = r"[\p{L}\p{M}\p{N}_\x{200c}\x{200d}]"
_TOKEN = "|".join(
    [
        r"(?:https?://|www\.)[!-~]*[\w/]",
        r"[\w.+-]{1,64}@[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+",
        r"(?:[A-Z]\.){2,}|(?:Mrs?|Ms|Dr|Prof|St)\.",
        r"[A-Za-z](?:\+\+|#)",
        r"\d+(?:[.,:]\d+)+",
        r"n['’]t\b|['’](?:s|m|d|re|ve|ll)\b",
        rf"[@#]?(?:[OD]['’])?{_LETTER}+",
        r"\.{2,}|\S",
    ]
)


def split_raw(texts: pl.Series) -> pl.Series:
    """The tokens of each text. Each is a piece of the text, unchanged, and only white space lies between them."""
    texts = texts.fill_null("").str.replace_all(r"\B(n['’]t)\b", " $1")
    return with_spaces(texts).str.extract_all(_TOKEN).alias("tokens")


def tokens_of(documents: pl.DataFrame) -> pl.Series:
    """Each document's own `tokens`, or else those of its `text`."""
    if "tokens" not in documents:
        return split_raw(documents["text"])
    own = documents["tokens"]
    if not own.has_nulls():
        return own
    return own.zip_with(own.is_not_null(), split_raw(documents["text"].zip_with(own.is_null(), pl.Series([""]))))


def number_tokens(tokens: pl.Series) -> Forms:
    items, starts = flatten(tokens)
    return Forms(*number_values(items.fill_null("")), starts)


def bare(spellings: pl.Series) -> pl.Series:
    """Without case, the mark of a handle or a hashtag, and trailing punctuation."""
    return fold_case(spellings).str.replace(r"^[@#]?(.+?)[.,:;!?]*$", "$1")


def locate_spans(documents: pl.DataFrame, spans: pl.DataFrame, starts: np.ndarray) -> pl.DataFrame:
    """`start`, `end` and `text` of spans of tokens. Offsets are null where the tokens are not pieces of the text."""
    texts, tokens = documents["text"].to_list(), flatten(documents["tokens"])[0].fill_null("").to_list()
    rows, current, token, position = [], -1, 0, 0
    for document, first, stop in spans.select("document", "first", "stop").iter_rows():
        text = texts[document]
        if document != current:
            current, token, position = document, int(starts[document]), 0
        start = -1
        while token < stop and position >= 0:
            found = text.find(tokens[token], position)
            start = found if token == first else start
            position = found + len(tokens[token]) if found >= 0 else -1
            token += 1
        rows.append(
            (start, position, text[start:position]) if position >= 0 else (None, None, " ".join(tokens[first:stop]))
        )
    return pl.DataFrame(rows, {"start": pl.Int64, "end": pl.Int64, "text": pl.String}, orient="row")
