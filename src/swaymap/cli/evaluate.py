"""`evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from swaymap.cli.data import DEFAULT_READING, Reading
from swaymap.cli.printing import note, progress, say, show, show_json
from swaymap.errors import SwaymapError
from swaymap.wording import counted

if TYPE_CHECKING:
    from swaymap.evaluation.forecast import Evaluation

_QUESTIONS = {"audience": "Who responds to a document", "sources": "Whom a document draws on"}


def evaluate(
    *inputs: Path,
    task: Literal["audience", "sources"] | None = None,
    cut: str | None = None,
    documents: Literal["new", "known", "all"] | None = None,
    queries: int = 1000,
    figure: Path | None = None,
    labels: Path | None = None,
    topics: int | None = None,
    sweeps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    model: Literal["sway", "paper"] = "sway",
    json: bool = False,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Fit the earlier part of your data, and test the model and simpler methods on the rest.

    Parameters
    ----------
    inputs
        Exports, tables or folders of them.
    task
        What to predict. By default, each task that the data has answers for.
    cut
        The year, month, day or moment at which the test begins. By default, 85% of the way through the record.
    documents
        Whose audience to predict. By default new documents, or all where the data has no links.
    queries
        The most documents to test on for each task.
    figure
        Draw the paper's threshold curves to this SVG, PDF or PNG file.
    labels
        Instead of predictions, test link strengths against this table of source, target and label.
    topics
        The number of topics to fit.
    sweeps
        Passes over the tokens. By default, until the fit converges.
    seed
        For the fit, the choice of documents and the intervals.
    threads
        For the fit.
    model
        The model to fit.
    json
        Print JSON.
    """
    import swaymap

    options: dict[str, Any] = {"topics": topics, "sweeps": sweeps, "seed": seed, "threads": threads}
    if labels and (task or cut or documents or figure or model != "sway"):
        raise SwaymapError(
            "--labels tests links on all the data, and takes no --task, --cut, --documents, --figure or --model."
        )
    if figure:
        from swaymap.report.figures import check_figure_path, prediction_figure

        check_figure_path(figure)
    network = reading.read(*inputs)
    if labels:
        with progress() as report:
            compared = swaymap.evaluate_links(network, labels, progress=report, **options)
        show(compared, json=json)
        return
    with progress() as report:
        result = swaymap.evaluate(
            network, task, cut=cut, documents=documents, queries=queries, progress=report, model=model, **options
        )
    if json:
        show_json(result._asdict())
    else:
        _describe(result)
    if figure:
        prediction_figure(result.curves, figure)
        note(f"Drew the threshold curves to {figure}.")


def _describe(result: "Evaluation") -> None:
    import polars as pl

    from swaymap.evaluation.measures import MEASURES
    from swaymap.prediction.forecaster import BASELINES

    for (task,), measures in result.measures.group_by("task", maintain_order=True):
        wide = measures.filter(measure="map").select("method", pl.col("value").alias("MAP"), "low", "high")
        wide = wide.with_columns(measures.filter(measure=name)["value"].alias(name) for name in MEASURES[1:])
        count = measures["documents"][0]
        tested = f"{counted(count, 'documents')}, tested from {result.cut:%Y-%m-%d} on"
        show(wide, title=f"{_QUESTIONS[task]} ({task}): {tested}")
        best = measures.filter(pl.col("method").is_in(list(BASELINES)), measure="map").sort("value").row(-1, named=True)
        if count > 1:
            say(
                f"The ranker's MAP differs from that of the best baseline, {best['method']}, by "
                f"{-best['difference']:+.3f} ({-best['difference_high']:+.3f} to {-best['difference_low']:+.3f})."
            )
        for frame, title in (
            (result.probabilities, "Scores of the true cases (the paper's Table 3)"),
            (result.calibration, "The ranker's scores, and how often they came true"),
        ):
            if len(part := frame.filter(task=task).drop("task")):
                show(part, title=f"\n{title}")
        say()
