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
_DETAIL_WITH_EVERY_PERSON, _DETAIL_WITH_EVERY_MAP = 0.5, 0.125
_BYTES_PER_PAIR = 300  # roughly, with its share of ties, documents and people
_WANTED = pl.Schema({"influencer": pl.Int32, "influenced": pl.Int32, "topic": pl.Int32, "ties": pl.Int32})


def page_data(fitted: Fitted, title: str, pseudonyms: bool = False, concepts: Sequence[str] = ()) -> str:
    """JSON that is safe inside a script element, in as much detail as fits."""
    findings, detail = Findings(fitted, concepts), 1.0
    while detail > 1e-3:
        cut = Cut(findings, detail)
        if _BYTES_PER_PAIR * cut.wanted.n_unique(PAIR) <= MOST_BYTES:  # spares building what cannot fit
            text = _as_json(_content(findings, cut, pseudonyms) | {"title": title})
            if len(text) <= MOST_BYTES:
                return text.decode()
        detail /= 2
    raise SwaymapError(f"A report of {fitted.topic_count:,} topics does not fit in {MOST_BYTES / 1e6:.0f} MB.")


class Cut:
    """What a page keeps. As `detail` falls from 1, fewer people are featured, then fewer listed, then maps go."""

    def __init__(self, findings: Findings, detail: float) -> None:
        self.featured = findings.order[: int(MOST_FEATURED * detail)]
        self.listed = findings.order[: int(MOST_PEOPLE * min(1, detail / _DETAIL_WITH_EVERY_PERSON))]
        self.mapped = int(len(findings.topics) * min(1, detail / _DETAIL_WITH_EVERY_MAP))
        self.topics = [*findings.topics[: self.mapped], *map(without_map, findings.topics[self.mapped :])]
        self.boards: list[tuple[int | None, Json]] = [(None, findings.overall), *enumerate(self.topics)]
        self.wanted = self._wanted_pairs(findings)

    def _wanted_pairs(self, findings: Findings) -> pl.DataFrame:
        """Every pair of people that the page draws an arrow for or lists, as `evidence.pair_table` takes them."""
        maps = [(topic, made["users"]["map"]) for topic, made in self.boards]
        maps += [(None, concept["map"]) for concept in findings.concepts]
        arrows = [(*step, topic, TIES) for topic, drawn in maps for step in steps_in(drawn)]
        others = self.listed[len(self.featured) :]
        lists = [
            pl.DataFrame(arrows, _WANTED, orient="row"),
            strongest_pairs(findings.flow, self.featured, PAIRS).with_columns(topic=None, ties=TIES),
            strongest_pairs(findings.flow, others, FEWER_PAIRS).with_columns(topic=None, ties=FEWER_TIES),
            findings.topic_pairs.filter(pl.col("person").is_in(self.featured)).with_columns(ties=FEWER_TIES),
        ]
        return pl.concat(each.select(_WANTED.names()).cast(_WANTED) for each in lists)


def _content(findings: Findings, cut: Cut, pseudonyms: bool) -> Json:
    fitted, timescale = findings.fitted, findings.timescale
    dates = evidence.output_dates(fitted, timescale, pseudonyms)
    pairs = evidence.pair_table(findings.flow, cut.wanted)
    people = _people(findings, cut)
    ties = evidence.tie_table(fitted, _tie_rows(findings, cut, pairs), dates, with_words=not pseudonyms)
    documents = evidence.document_table(fitted, _document_rows(findings, cut, ties), dates, people["row"].to_numpy())
    words = ties["words"].explode().drop_nulls().value_counts().sort("count", "words", descending=True)["words"]
    kept = Kept(
        people=len(people),
        featured=len(cut.featured),
        documents=len(documents),
        ties=len(ties),
        mapped_topics=cut.mapped,
        concepts=len(findings.concepts),
        crowded_ties=int(findings.flow.crowded.sum()),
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
        "topics": cut.topics,
        "concepts": findings.concepts,
        "surprises": findings.surprises,
        "people": people,
        "pairs": pairs,
        "ties": ties.with_columns(pl.col("words").cast(pl.List(pl.Enum(words))).to_physical()),
        "words": words.to_list(),
        "documents": documents,
    }


def _people(findings: Findings, cut: Cut) -> pl.DataFrame:
    """Everyone whom the page names, in order. `pairs` is how far down a person's lists are known to be complete."""
    named = [rows_in(made["users"]) for _, made in cut.boards] + [concept["people"] for concept in findings.concepts]
    rows = _union(cut.listed, findings.surprises["shown"], *cut.wanted.select(PAIR), *named)
    rows = findings.order[np.isin(findings.order, rows)]
    table = people_table(findings.flow, findings.found, rows, findings.interests, findings.timescale)
    choices = findings.choices.filter(pl.col("row").is_in(cut.featured)).select("row", main_topics="topic")
    complete = np.select([np.isin(rows, cut.featured), np.isin(rows, cut.listed)], [PAIRS, FEWER_PAIRS], 0)
    return listed(table, choices).with_columns(pairs=complete)


def _tie_rows(findings: Findings, cut: Cut, pairs: pl.DataFrame) -> np.ndarray:
    steps = set().union(*(steps_in(made["documents"]["map"]) for _, made in cut.boards))
    arrows = (arrow for concept in findings.concepts for arrow in concept["map"]["direct"])
    steps |= {tuple(arrow["link"]) for arrow in arrows if arrow["link"]}
    return _union(pairs["ties"].explode().drop_nulls(), evidence.ties_between(findings.fitted, steps))


def _document_rows(findings: Findings, cut: Cut, ties: pl.DataFrame) -> np.ndarray:
    named = [rows_in(made["documents"]) for _, made in cut.boards] + [topic["typical"] for topic in cut.topics]
    first_uses = (entry["document"] for concept in findings.concepts for entry in concept["first"])
    return _union(ties["document"], ties["target"].drop_nulls(), first_uses, *named)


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
