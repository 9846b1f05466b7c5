"""Everything that the page shows, as JSON of a bounded size."""

import json
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
import polars.selectors as cs

from swaymap import __version__
from swaymap.errors import SwaymapError
from swaymap.influence.fitted import Fitted
from swaymap.report import evidence
from swaymap.report.boards import rows_in, steps_in, without_map
from swaymap.report.findings import MOST_FEATURED, PAIRS_ON_A_TOPIC, Findings, strongest_pairs
from swaymap.report.layout import NARROW, WIDE
from swaymap.report.maps import Json
from swaymap.report.method import Kept, corpus, method, omissions, unit
from swaymap.report.pairs import PAIR, listed
from swaymap.report.people import people_table
from swaymap.report.tables import CONTROLS

MOST_BYTES = 14_500_000
MOST_PEOPLE = 10_000
PAIRS, FEWER_PAIRS = 8, 3  # in each of a featured person's lists, and in another's
TIES, FEWER_TIES = 3, 1
_DETAIL_WITH_EVERY_PERSON, _DETAIL_WITH_EVERY_MAP = 0.5, 0.1
_WANTED = pl.Schema({"influencer": pl.Int32, "influenced": pl.Int32, "topic": pl.Int32, "ties": pl.Int32})


def page_data(fitted: Fitted, title: str, pseudonyms: bool = False, concepts: Sequence[str] = ()) -> str:
    """JSON that is safe inside a script element. While it is too large, fewer people and then fewer maps are kept."""
    findings, detail = Findings(fitted, concepts), 1.0
    while len(text := _as_json(_content(findings, detail, pseudonyms) | {"title": title})) > MOST_BYTES:
        if detail < 1e-3:
            raise SwaymapError(f"A report of {fitted.topic_count:,} topics does not fit in {MOST_BYTES / 1e6:.0f} MB.")
        detail *= min(0.5, (MOST_BYTES / len(text)) ** 2)
    return text.decode()


def _content(findings: Findings, detail: float, pseudonyms: bool) -> Json:
    fitted, timescale = findings.fitted, findings.timescale
    mapped = int(fitted.topic_count * min(1, detail / _DETAIL_WITH_EVERY_MAP))
    topics = [topic if number < mapped else without_map(topic) for number, topic in enumerate(findings.topics)]
    boards: dict[int | None, Json] = dict([(None, findings.overall), *enumerate(topics)])
    featured = findings.order[: int(MOST_FEATURED * detail)]
    searched = findings.order[: int(MOST_PEOPLE * min(1, detail / _DETAIL_WITH_EVERY_PERSON))]

    pairs = evidence.pair_table(findings.flow, _wanted_pairs(findings, boards, featured, searched))
    named = [rows_in(made["users"]) for made in boards.values()] + [concept["people"] for concept in findings.concepts]
    rows = _union(searched, findings.surprises["shown"], *pairs.select(PAIR), *named)
    rows = findings.order[np.isin(findings.order, rows)]
    people = people_table(findings.flow, findings.found, rows, findings.interests, timescale)
    choices = findings.choices.filter(pl.col("row").is_in(featured)).select("row", main_topics="topic")
    listed_pairs = np.select([np.isin(rows, featured), np.isin(rows, searched)], [PAIRS, FEWER_PAIRS], 0)

    steps = set().union(*(steps_in(made["documents"]["map"]) for made in boards.values()))
    steps |= {tuple(a["link"]) for concept in findings.concepts for a in concept["map"]["direct"] if a["link"]}
    tie_rows = _union(pairs["ties"].explode().drop_nulls(), evidence.ties_between(fitted, steps))
    dates = evidence.output_dates(fitted, timescale, pseudonyms)
    ties = evidence.tie_table(fitted, tie_rows, dates, with_words=not pseudonyms)
    words = ties["words"].explode().drop_nulls().value_counts().sort("count", "words", descending=True)["words"]
    named = [rows_in(made["documents"]) for made in boards.values()] + [topic["typical"] for topic in topics]
    named += [[entry["document"] for entry in concept["first"]] for concept in findings.concepts]
    documents = evidence.document_table(
        fitted, _union(ties["document"], ties["target"].drop_nulls(), *named), dates, rows
    )

    kept = Kept(
        len(people),
        len(featured),
        len(documents),
        len(ties),
        mapped,
        len(findings.concepts),
        int(findings.flow.crowded.sum()),
    )
    return {
        "version": __version__,
        "pseudonymous": pseudonyms,
        "unit": unit(fitted),
        "canvas": {"wide": WIDE, "narrow": NARROW},
        "limits": {"topic_pairs": PAIRS_ON_A_TOPIC},
        "periods": timescale.labels,
        "spans": [(timescale.labels[first], timescale.ends[last]) for first, last in timescale.spans],
        "corpus": corpus(fitted, timescale, pseudonyms),
        "method": method(fitted),
        "omitted": omissions(fitted, kept, pseudonyms),
        "overall": findings.overall,
        "topics": topics,
        "concepts": findings.concepts,
        "surprises": findings.surprises,
        "people": listed(people, choices).with_columns(pairs=listed_pairs),
        "pairs": pairs,
        "ties": ties.with_columns(pl.col("words").cast(pl.List(pl.Enum(words))).to_physical()),
        "words": words.to_list(),
        "documents": documents,
    }


def _wanted_pairs(
    findings: Findings, boards: dict[int | None, Json], featured: np.ndarray, searched: np.ndarray
) -> pl.DataFrame:
    """Every pair of people that the page draws an arrow for or lists, as `evidence.pair_table` takes them."""
    maps = [(topic, made["users"]["map"]) for topic, made in boards.items()]
    maps += [(None, concept["map"]) for concept in findings.concepts]
    arrows = [(*step, topic, TIES) for topic, drawn in maps for step in steps_in(drawn)]
    lists = [
        strongest_pairs(findings.flow, featured, PAIRS).with_columns(topic=None, ties=TIES),
        strongest_pairs(findings.flow, searched[len(featured) :], FEWER_PAIRS).with_columns(
            topic=None, ties=FEWER_TIES
        ),
        findings.topic_pairs.filter(pl.col("person").is_in(featured)).with_columns(ties=FEWER_TIES),
    ]
    return pl.concat(
        [pl.DataFrame(arrows, _WANTED, orient="row"), *(each.select(_WANTED.names()).cast(_WANTED) for each in lists)]
    )


def _union(*rows: Iterable[int]) -> np.ndarray:
    return np.unique(np.concatenate([np.fromiter(each, np.int32) for each in rows]))


def _as_json(content: Json) -> bytes:
    members = []
    for name, value in content.items():
        if isinstance(value, pl.DataFrame):
            text = _short_numbers(value).select(pl.all().implode()).write_ndjson()
        else:
            text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        members.append(f'"{name}":{text}')
    # With no "<" left, no text can end the script element or open a comment in it.
    escapes = {character: f"\\u{ord(character):04x}" for character in ("<", *CONTROLS)}
    return pl.Series(["{" + ",".join(members) + "}"]).str.replace_many(escapes).item().encode()


def _short_numbers(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(
        cs.float().cast(pl.Float64).round_sig_figs(3).cast(pl.Float32),
        cs.list(cs.float()).list.eval(pl.element().cast(pl.Float64).round_sig_figs(3).cast(pl.Float32)),
    )
