"""`report`, `figure` and `export`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from swaymap.cli.printing import note
from swaymap.cli.queries import ModelFile, Of, PathFlags, ScopeFlags, announce_topic
from swaymap.files import refuse_overwriting

if TYPE_CHECKING:
    from swaymap.model.model import Model

Output = Annotated[Path, Parameter(name=["--output", "-o"], help="The file to write.")]
Pseudonyms = Annotated[bool, Parameter(help="For sharing: replace names and ids, and leave out texts and attributes.")]
_EVERYTHING, _USUAL_PATHS = ScopeFlags(), PathFlags()


def report(
    model: ModelFile,
    /,
    *,
    output: Output,
    title: str | None = None,
    concept: tuple[str, ...] = (),
    pseudonyms: Pseudonyms = False,
) -> None:
    """Write one HTML page that opens offline: topics, people, maps and the evidence behind every arrow.

    Args:
        title: The page's heading. By default it is the model file's name, except under pseudonyms.
        concept: Show how this concept, word or phrase spread. May be repeated.
    """
    heading = title or (None if pseudonyms else model.stem)
    _done(_load(model, output).report(output, title=heading, concepts=concept, pseudonyms=pseudonyms))


def figure(
    model: ModelFile,
    what: Literal["map", "ranking", "topics", "timeline", "lift"],
    /,
    *,
    output: Output,
    of: Of | None = None,
    top: Annotated[int | None, Parameter(name=["--top", "-n"])] = None,
    user: str | None = None,
    indirect: bool = False,
    pseudonyms: Pseudonyms = False,
    scope: ScopeFlags = _EVERYTHING,
) -> None:
    """Draw a figure for a paper, as .svg, .pdf or .png.

    Args:
        what: The figure to draw.
        of: Whether a map or ranking shows users, as by default, or documents.
        top: How many rows of a ranking, or how many topics, to show.
        user: Whose timeline to draw.
        indirect: Draw a map's indirect influence instead of the direct.
    """
    options = _given(of=of, top=top, user=user, indirect=indirect, **asdict(scope))
    fitted = _load(model, output)
    announce_topic(fitted, scope.topic)
    fitted.figure(what, output, pseudonyms=pseudonyms, **options)
    _done(output)


def export(
    model: ModelFile,
    what: Literal["links", "influence", "ranking", "topics", "graph", "pseudonyms"],
    /,
    *,
    output: Output,
    of: Of | None = None,
    documents: bool = False,
    by: str | None = None,
    adjust_age: bool = False,
    votes: Literal["output", "equal"] | None = None,
    top: Annotated[int | None, Parameter(name=["--top", "-n"])] = None,
    sum_topics: bool = False,
    pseudonyms: Pseudonyms = False,
    scope: ScopeFlags = _EVERYTHING,
    paths: PathFlags = _USUAL_PATHS,
) -> None:
    """Write a table (.csv, .tsv, .parquet, .xlsx, .jsonl, .json) or a graph (.graphml, .gexf, VOSviewer's .json).

    Args:
        what: The table or graph to write; "pseudonyms" is the key that says who each pseudonym is.
        of: Whether a ranking or graph is of users, as by default, or documents.
        documents: Short for --of documents.
        by: Rank the groups that this attribute makes.
        adjust_age: In a ranking, measure each document against the others of its time.
        votes: In a ranking, count each influenced user by their output, as by default, or all equally.
        top: Keep only this many of the most influential in a ranking or graph.
        sum_topics: One row of influence for each pair of users, instead of one for each pair and topic.
    """
    of = "documents" if documents else of
    options = _given(of=of, by=by, adjust_age=adjust_age, votes=votes, top=top or None, **asdict(scope))
    if paths != _USUAL_PATHS:
        options |= asdict(paths)
    if sum_topics:
        options["by_topic"] = False
    fitted = _load(model, output)
    announce_topic(fitted, scope.topic)
    _done(fitted.export(what, output, pseudonyms=pseudonyms, **options))


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value is not False}


def _load(model: Path, output: Path) -> "Model":
    from swaymap.model.model import load

    refuse_overwriting(output, model)
    return load(model)


def _done(path: Path) -> None:
    note(f"Wrote {path}")
