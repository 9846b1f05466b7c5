"""`entities train`, `tag` and `evaluate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from swaymap.cli.data import DEFAULT_READING, Reading
from swaymap.cli.printing import note, progress, show
from swaymap.files import refuse_overwriting
from swaymap.wording import counted

app = App(name="entities", help="Train and run an entity tagger.")
Output = Parameter(name=["--output", "-o"])


@app.command
def train(
    *inputs: Path,
    output: Annotated[Path, Output],
    knowledge: Path | None = None,
    split: tuple[str, ...] = (),
    topics: int | None = None,
    social: float = 0.5,
    no_social: bool = False,
    seed: int = 0,
    threads: int | None = None,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Train a tagger on labelled tokens, on a concept tree, or on both.

    Parameters
    ----------
    inputs
        Tables with tokens and tags columns, CoNLL files, and any unlabelled documents.
    output
        The tagger's file.
    knowledge
        A concept tree: paths with terms, an outline, or SKOS.
    split
        A value of the split column to train on. May be repeated. By default, all but dev and test.
    topics
        How many topics to fit; 0 for none.
    social
        The weight of an author's neighbours in the author's topics.
    no_social
        Ignore authors and ties.
    seed
        The same seed gives the same tagger.
    threads
        How many threads fit the topics.
    """
    from swaymap.model.tagging import train_tagger

    refuse_overwriting(output, *inputs, knowledge, reading.aliases)
    with progress() as report:
        tagger = train_tagger(
            *inputs,
            knowledge=knowledge,
            split=split,
            topics=topics,
            social=None if no_social else social,
            seed=seed,
            threads=threads,
            progress=report,
            **reading.options(),
        )
    tagger.save(output)
    note(f"Wrote {output}, which tags {', '.join(tagger.labels[:20])}{', ...' * (len(tagger.labels) > 20)}.")


@app.command
def tag(
    tagger: Path,
    /,
    *inputs: Path,
    output: Annotated[Path | None, Output] = None,
    spans: bool = False,
    json: bool = False,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Find the entities in documents.

    Parameters
    ----------
    tagger
        A file from entities train.
    inputs
        Tables with text or tokens, CoNLL files, or a .txt file with a document on each line.
    output
        A table with each document's id, tokens, tags and entities. Without it, the entities are printed.
    spans
        Write one row for each entity instead.
    json
        Print JSON.
    """
    from swaymap.entities.tagger import load_tagger
    from swaymap.report.tables import check_table_path, write_table

    if output is None:
        show(load_tagger(tagger).entities(*inputs, **reading.options()), json)
        return
    check_table_path(output)
    refuse_overwriting(output, tagger, *inputs, reading.aliases)
    loaded = load_tagger(tagger)
    table = (loaded.entities if spans else loaded.tag)(*inputs, **reading.options())
    write_table(table, output)
    note(f"Wrote {counted(len(table), 'entities' if spans else 'documents')} to {output}.")


@app.command
def evaluate(
    tagger: Path, /, *inputs: Path, split: tuple[str, ...] = (), json: bool = False, reading: Reading = DEFAULT_READING
) -> None:
    """Score a tagger on labelled documents, by exact spans.

    Parameters
    ----------
    tagger
        A file from entities train.
    inputs
        Tables with tokens and tags columns, or CoNLL files.
    split
        A value of the split column to score. May be repeated. By default test, else dev, else every labelled row.
    json
        Print JSON.
    """
    from swaymap.entities.tagger import load_tagger

    show(load_tagger(tagger).evaluate(*inputs, split=split, **reading.options()), json)
