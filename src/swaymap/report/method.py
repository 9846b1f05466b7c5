"""What the page says in words: the corpus, the method, and what was left out."""

from typing import Any, NamedTuple

import numpy as np

from swaymap import __version__
from swaymap.influence.concepts import concepts
from swaymap.influence.fitted import Fitted
from swaymap.influence.flow import MOST_AUTHORS
from swaymap.influence.propagation import Paths
from swaymap.network.health import TRAITS, health
from swaymap.report.maps import Json, rounded
from swaymap.report.timescale import Timescale
from swaymap.wording import agreeing, counted

_PAPER = "Liu, Tang, Han, Jiang and Yang (CIKM 2010)"
_COUNTED = {
    "documents": "documents",
    "users": "people",
    "links": "links",
    "mentions": "mentions",
    "actions": "actions",
    "follows": "follows",
}
_PHRASES = {
    "log_likelihood": "Log likelihood per word",
    "influenced": "Borrowed share of the documents that have sources",
    "topic_prior": "Pull of the corpus's topics on a document, in words",
    "loyalty": "Pull of its authors' usual topics, in words",
    "repeat_share": "Share of borrowing that repeats a source's words",
}
_TRACE_POINTS = 200


class Kept(NamedTuple):
    """How much of the model a page holds."""

    people: int
    featured: int
    documents: int
    ties: int
    mapped_topics: int
    concepts: int
    crowded_ties: int


def unit(fitted: Fitted) -> str:
    """What influence is measured in: whatever people mostly did."""
    return "actions" if len(fitted.network.actions) > len(fitted.network.documents) else "documents"


def corpus(fitted: Fitted, timescale: Timescale, pseudonyms: bool) -> Json:
    found = health(fitted.network)
    traits = {TRAITS[name]: count for name, count in found.traits.items() if not (pseudonyms and name == "empty_text")}
    return {
        "counts": [(agreeing(size, label), size) for name, label in _COUNTED.items() if (size := found.counts[name])],
        "people": found.counts["users"],
        "influenced": round(fitted.influenced_share(), 3),
        "activity": timescale.by_period.sum(axis=1).tolist(),
        "health": [(label[:1].upper() + label[1:], count) for label, count in (traits | found.notes).items() if count],
    }


def method(fitted: Fitted) -> Json:
    diagnostics = fitted.diagnostics
    trace = diagnostics.get("trace", {})
    every = 1 + len(trace.get("sweep", ())) // _TRACE_POINTS
    traces = {name: values[::every] for name, values in trace.items() if len(values) > 1 and np.isfinite(values).all()}
    return {
        "paragraph": paragraph(fitted),
        "glossary": _glossary(unit(fitted)),
        "settings": _readable(fitted.settings),
        "learned": _readable(diagnostics.get("learned", {})),
        "convergence": f"The sampler {_run(fitted)}.",
        "sweeps": traces.pop("sweep", []),
        "traces": [(_phrase(name), rounded(np.array(values), 5)) for name, values in traces.items()],
    }


def paragraph(fitted: Fitted) -> str:
    """The method in a few sentences, for a paper."""
    tables, paths = fitted.network.tables(), Paths()
    *most, last = (counted(len(tables[name]), label) for name, label in _COUNTED.items() if len(tables[name]))
    if fitted.settings.get("model") == "paper":
        model = (
            f"the topic-level influence model of {_PAPER}, in which each word is either its author's own or drawn "
            "from the topics of an author whom the document links to"
        )
    else:
        model = (
            f"an extension of the topic-level influence model of {_PAPER}. In it each word of a document comes either "
            "from its authors' standing interests or from a linked source, by topic or by repetition"
        )
    acts = " A repost or action counts as one output, credited to its author or to those who acted earlier." * bool(
        fitted.outputs.is_act.any()
    )
    return (
        f"We analysed {', '.join(most)} and {last} with swaymap {__version__}, which fits {model}.{acts} "
        f"The model had {counted(fitted.topic_count, 'topics')} and was fitted by Gibbs sampling with seed "
        f"{fitted.settings.get('seed', 0)}; the sampler {_run(fitted)}. It credited "
        f"{fitted.influenced_share():.0%} of all "
        "output to a source. A person's influence is the amount of other people's output credited to them, directly "
        f"or over paths of up to {paths.steps} links with damping {paths.damping}; credit is split equally between "
        "co-authors, and influence on oneself is left out. Intervals are 90% intervals. These estimates are "
        "attributions under a model of observational data, and do not establish cause."
    )


def omissions(fitted: Fitted, kept: Kept, pseudonyms: bool) -> list[str]:
    network = fitted.network
    sentences = [
        f"It holds {kept.people:,} of the {counted(len(network.users), 'people')}, starting with the most influential, "
        f"and names {kept.documents:,} of the {counted(len(network.documents), 'documents')}.",
        f"Maps and lists show only the strongest influence. Their evidence is {kept.ties:,} of the "
        f"{counted(len(fitted.ties), 'ties')}.",
    ]
    if kept.featured < len(network.users):
        sentences.append(
            f"Beyond the {kept.featured:,} most influential people, lists are shorter and not split by topic."
        )
    if kept.mapped_topics < fitted.topic_count:
        sentences.append(f"Only the {kept.mapped_topics:,} largest topics have maps and rankings by period.")
    if kept.concepts < (in_use := len(concepts(fitted))):
        sentences.append(f"It shows {counted(kept.concepts, 'concepts')}, of the tree's {in_use:,} in use.")
    if kept.crowded_ties:
        sentences.append(
            f"Ties of documents with over {MOST_AUTHORS} authors count in rankings, but make no arrows: "
            f"{counted(kept.crowded_ties, 'ties')} here."
        )
    if undated := fitted.outputs.time.null_count():
        sentences.append(f"{counted(undated, 'undated documents or actions are')} in no period.")
    if pseudonyms:
        sentences.append(
            "People and documents have pseudonyms. Texts, titles, addresses, attributes, exact dates, concepts "
            "and words that may be names are left out."
        )
    return sentences


def _run(fitted: Fitted) -> str:
    sweeps = counted(fitted.diagnostics.get("sweeps", 0), "sweeps")
    if pilots := fitted.diagnostics.get("pilot_sweeps"):
        sweeps += f" ({pilots:,} of them spent on choosing the number of topics)"
    return (
        f"converged, and stopped after {sweeps}"
        if fitted.diagnostics.get("converged")
        else f"ran for {sweeps} without meeting its test of convergence"
    )


def _glossary(units: str) -> list[tuple[str, str]]:
    return [
        (
            f"{units.capitalize()}’ worth",
            "The unit of influence. Being credited with a tenth of each of twenty documents or actions is worth two.",
        ),
        ("Direct", "What the model credits to a source that was cited, answered, reposted or followed."),
        ("Indirect", f"What reached someone through one go-between, counted at {Paths().damping:.0%} of its strength."),
        (
            "Intervals",
            "90% intervals. Those of rankings allow for the model's doubt about each tie and for chance in who "
            "happened to draw on a source.",
        ),
        (
            "Periods",
            "Influence is dated by what was influenced, not by its source. A narrowed ranking counts direct "
            "influence only.",
        ),
        ("Links", "Every tie to a person from someone else counts as one link, whatever it passed on."),
        ("Cause", "Observational data cannot prove it. People who are alike can look influenced by one another."),
    ]


def _phrase(name: str) -> str:
    return _PHRASES.get(name, name.replace("_", " ").capitalize())


def _readable(values: dict[str, Any], prefix: str = "") -> list[tuple[str, str]]:
    """Nested settings as labels and short texts."""
    rows = []
    for name, value in values.items():
        if isinstance(value, dict):
            rows += _readable(value, f"{prefix}{name}: ")
        elif value is not None and value != []:
            rows.append((_phrase(prefix + name), _short(value)))
    return rows


def _short(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_short, value)) if len(value) <= 4 else f"{len(value):,} values"
    return f"{value:.3g}" if isinstance(value, float) else str(value)[:80]
