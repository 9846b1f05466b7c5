"""The commands that ask a fitted model about topics, people and documents."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from swaymap.cli.printing import note, say, show, show_json

if TYPE_CHECKING:
    import polars as pl

    from swaymap.model.model import Model

Top = Annotated[int, Parameter(name=["--top", "-n"], help="How many rows to list; 0 lists all.")]
Json = Annotated[bool, Parameter(help="Print JSON, with every column.")]
ModelFile = Annotated[Path, Parameter(help="A model that `swaymap fit` wrote.")]
User = Annotated[str, Parameter(help="A user's id or name.")]
Of = Literal["users", "documents"]


@Parameter(name="*", group="Narrowing")
@dataclass(frozen=True, kw_only=True)
class ScopeFlags:
    """The flags that narrow a query.

    Args:
        topic: A topic's number, or words that describe it.
        concept: Only influence that concerns this concept, word or phrase.
        since: Only influence on what was done from this year, month or day on.
        until: Only influence on what was done up to the end of this year, month or day.
        include_self: Also count people's influence on what they wrote or co-wrote.
        restrict: Only users whose main topic is --topic.
    """

    topic: str | None = None
    concept: str | None = None
    since: str | None = None
    until: str | None = None
    include_self: bool = False
    restrict: bool = False


@Parameter(name="*", group="Indirect influence")
@dataclass(frozen=True, kw_only=True)
class PathFlags:
    """The flags that say how influence passes through others.

    Args:
        steps: The most links in a path; 1 is direct influence only.
        damping: Each further link multiplies a path's weight by this.
        along: How the links of a path combine.
        across: How paths of one length combine.
    """

    steps: int = 2
    damping: float = 0.5
    along: Literal["product", "minimum"] = "product"
    across: Literal["sum", "maximum"] = "sum"


_EVERYTHING, _USUAL_PATHS = ScopeFlags(), PathFlags()


def topics(model: ModelFile, /, *, words: int = 10, documents: int = 2, json: Json = False) -> None:
    """List the topics, with their labels, sizes, coherence, commonest words and typical documents.

    Args:
        words: How many words to list for each topic.
        documents: How many typical documents to list for each topic.
    """
    table = _load(model).topics(words, documents)
    if json:
        show_json(table)
        return
    for row in table.iter_rows(named=True):
        say(f"{row['topic']:>3}  {row['label']}  ({row['size']:.1%}, coherence {row['coherence']:.2f})")
        say(", ".join(row["words"]), indent=5)
        for title in row["titles"]:
            say(f"- {title}", indent=5)


def rename(model: ModelFile, topic: str, name: str, /) -> None:
    """Give a topic a name of your own, and save it in the model.

    Args:
        topic: The topic's number, or words that describe it.
        name: The new name. An empty one restores the automatic label.
    """
    from swaymap.influence.topics import labels

    fitted = _load(model)
    number = fitted.find_topic(topic)
    before = labels(fitted)[number]
    fitted.rename(number, name)
    fitted.save(model)
    note(f'Topic {number}, "{before}", is now "{labels(fitted)[number]}".')


def rank(
    model: ModelFile,
    /,
    *,
    of: Of = "users",
    documents: bool = False,
    by: str | None = None,
    adjust_age: bool = False,
    votes: Literal["output", "equal"] = "output",
    top: Top = 20,
    json: Json = False,
    scope: ScopeFlags = _EVERYTHING,
    paths: PathFlags = _USUAL_PATHS,
) -> None:
    """Rank by influence on everyone else. A score is the documents' worth of others' work that is credited.

    Args:
        of: What to rank.
        documents: Short for --of documents.
        by: Rank the groups that this attribute of users or documents makes.
        adjust_age: Measure each document against the others of its time.
        votes: Count each influenced user by their output, or all equally.
    """
    fitted, options = _prepare(model, scope, paths)
    of = "documents" if documents else of
    table = fitted.rank(of=of, by=by, top=top or None, adjust_age=adjust_age, votes=votes, **options)
    show(table if json else _for_people(table, "direct", "document", "time"), json)
    if fitted.network.users.is_empty() and of == "users" and by is None:
        note("This network names no people. Rank its documents with --documents.")


def influencers(
    model: ModelFile,
    user: User,
    /,
    *,
    top: Top = 20,
    json: Json = False,
    scope: ScopeFlags = _EVERYTHING,
    paths: PathFlags = _USUAL_PATHS,
) -> None:
    """List who influenced a user. Strength is the fraction of the user's work that is credited to each."""
    fitted, options = _prepare(model, scope, paths)
    _show_judged(fitted.influencers(user, top=top or None, **options), json)


def influenced(
    model: ModelFile,
    user: User,
    /,
    *,
    top: Top = 20,
    json: Json = False,
    scope: ScopeFlags = _EVERYTHING,
    paths: PathFlags = _USUAL_PATHS,
) -> None:
    """List whom a user influenced. Strength is the fraction of each one's work that is credited to the user."""
    fitted, options = _prepare(model, scope, paths)
    _show_judged(fitted.influenced(user, top=top or None, **options), json)


def explain(
    model: ModelFile,
    influencer: User,
    influenced: User,
    /,
    *,
    top: Top = 5,
    json: Json = False,
    scope: ScopeFlags = _EVERYTHING,
    paths: PathFlags = _USUAL_PATHS,
) -> None:
    """Show the topics, documents, words and paths behind the first user's influence on the second."""
    from swaymap.cli.explanation import print_explanation

    fitted, options = _prepare(model, scope, paths)
    explanation = fitted.explain(influencer, influenced, top=top or None, **options)
    if json:
        show_json(
            {**explanation.summary.row(0, named=True), **{k: v for k, v in vars(explanation).items() if k != "summary"}}
        )
        return
    print_explanation(explanation)
    if not scope.include_self and _owner(fitted, influencer) == _owner(fitted, influenced):
        note("Influence on oneself is left out. --include-self counts it.")


def timeline(
    model: ModelFile,
    user: User,
    /,
    *,
    by_topic: bool = False,
    every: Literal["year", "month", "week", "day", "hour"] | None = None,
    json: Json = False,
    scope: ScopeFlags = _EVERYTHING,
) -> None:
    """Trace a user's direct influence over time, in documents' worth for each period.

    Args:
        by_topic: Give a curve for each topic.
        every: The length of a period. By default it suits the network's span.
    """
    fitted, options = _prepare(model, scope)
    table = fitted.timeline(user, by_topic=by_topic, every=every, **options)
    if not json:
        table = table.filter(table["score"] > 0) if by_topic else table.drop("topic", "label")
        table = table.filter(table["score"].cum_sum() > 0)  # from the first period with any influence
    show(table, json)


def groups(
    model: ModelFile,
    /,
    *,
    by: str,
    of: Of = "users",
    top: Top = 20,
    json: Json = False,
    scope: ScopeFlags = _EVERYTHING,
) -> None:
    """List the direct influence between groups, such as institutions, venues or parties.

    Args:
        by: The attribute of users or documents that makes the groups.
        of: Whose attribute it is, where both have it.
    """
    fitted, options = _prepare(model, scope)
    _show_judged(fitted.groups(by, of=of, top=top or None, **options), json)


def announce_topic(fitted: Model, topic: str | None) -> int | None:
    """Find a topic, and say which one the user's words were taken to mean."""
    from swaymap.influence.topics import labels

    if topic is None:
        return None
    number = fitted.find_topic(topic)
    note(f"Topic {number}: {labels(fitted)[number]}")
    return number


def _load(path: Path) -> Model:
    from swaymap.model.model import load

    return load(path)


def _prepare(path: Path, scope: ScopeFlags, paths: PathFlags | None = None) -> tuple[Model, dict[str, Any]]:
    """The model, and the flags as options of its methods."""
    fitted, options = _load(path), asdict(scope) | (asdict(paths) if paths else {})
    return fitted, options | {"topic": announce_topic(fitted, scope.topic)}


def _owner(fitted: Model, user: str) -> int:
    from swaymap.influence.lookup import find_user

    return int(fitted.network.owners[find_user(fitted, user)])


def _for_people(table: pl.DataFrame, *hidden: str) -> pl.DataFrame:
    """Leave out what would not fit a terminal. An id is shown only beside a name that several listed users have."""
    if "name" in table:
        shared = table["name"].is_duplicated()
        table = table.with_columns((table["name"] + " (" + table["user"] + ")").zip_with(shared, table["name"]))
    return table.drop("user", *hidden, strict=False)


def _show_judged(table: pl.DataFrame, json: bool) -> None:
    if json:
        show_json(table)
        return
    doubtful = table["evidence"] != "real"
    shown = _for_people(table, "evidence", "indirect_low", "indirect_high")
    if doubtful.any():
        show(shown.with_columns(doubtful.replace_strict({True: "*", False: ""}).alias(" ")))
        say("* too little evidence of direct influence")
    else:
        show(shown)
