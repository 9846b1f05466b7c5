"""`fit`."""

import re
import shlex
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from swaymap.cli.data import DEFAULT_READING, Reading, print_health
from swaymap.cli.printing import progress, say
from swaymap.errors import SwaymapError
from swaymap.files import refuse_overwriting, remove_half_written

if TYPE_CHECKING:
    from swaymap.model.fit import Summary


def fit(
    *inputs: Path,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    topics: int | None = None,
    sweeps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    model: Literal["sway", "paper"] = "sway",
    knowledge: Path | None = None,
    feedback: Path | None = None,
    stop_words: Path | None = None,
    social: float = 0.0,
    cluster: str | None = None,
    checkpoint_every: float = 30.0,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Learn topics and influence, and save the model. An interrupted fit resumes when you run it again.

    Parameters
    ----------
    inputs
        Exports, tables or folders of them, compressed or not.
    output
        The model file to write, such as field.sway.
    topics
        The number of topics. By default, chosen from the data.
    sweeps
        Passes over all tokens, in total. By default, until the fit converges.
    seed
        The same input, options and seed give the same model.
    threads
        By default, one for each core that this process may use.
    model
        The default model, or that of Liu et al. (2010).
    knowledge
        A concept tree or a list of headings and terms, to guide the topics.
    feedback
        A table of links that you judge influential or not: source, target, and label (yes or no).
    stop_words
        A file of further words or phrases to leave out, one on each line.
    social
        How much the interests of those whom an author links to add to the author's own; 0 for not at all.
    cluster
        The address of a Dask scheduler, or "local" to start worker processes on this machine.
    checkpoint_every
        The least number of seconds between checkpoints, which are kept beside the model file until it is saved.
    """
    from swaymap.model.fit import fit_to_file
    from swaymap.model.options import Options
    from swaymap.network.health import require_ties
    from swaymap.readers.stored import Scan
    from swaymap.sampler.randomness import start_numba

    Options(model, topics, sweeps, seed, 1 if threads is None else threads, social)  # a bad number shows before reading
    _check_output(output, [*inputs, knowledge, feedback, stop_words, reading.aliases])
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    remove_half_written(output)
    remove_half_written(checkpoint)
    unwanted = _read_stop_words(stop_words) if stop_words else None
    start_numba()
    found = Scan(reading.read(*inputs)) if cluster is None else reading.scan(*inputs)
    print_health(found.outline)
    require_ties(found.outline)
    with progress() as report:
        fitted = fit_to_file(
            found,
            output,
            topics=topics,
            sweeps=sweeps,
            seed=seed,
            threads=threads,
            model=model,
            knowledge=knowledge,
            feedback=feedback,
            stop_words=unwanted,
            social=social,
            cluster=cluster,
            checkpoint=checkpoint,
            checkpoint_every=checkpoint_every,
            progress=report,
        )
    checkpoint.unlink(missing_ok=True)
    say(_summary(fitted, output))


def _check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse now what saving would refuse after the fit, and anything that would cost the user a file of data."""
    if output.exists():
        if not output.is_file():
            raise SwaymapError(f"{output} is not a file. Name the model file to write, as in -o field.sway.")
        refuse_overwriting(output, *inputs)
        with output.open("rb") as file:
            start = file.read(64)
        # This also guards the files that a folder or a pattern brings in.
        if start and b"swaymap.json" not in start and output.suffix != ".sway":
            raise SwaymapError(f"{output} exists and is not a model, so it is left alone. Give the model another name.")
    try:
        tempfile.TemporaryFile(dir=next(folder for folder in output.resolve().parents if folder.exists())).close()
    except OSError as error:
        raise SwaymapError(f"Cannot write {output}: {error.strerror}.") from error


def _read_stop_words(path: Path) -> list[str]:
    from swaymap.readers.sources import Source

    with Source(path).text() as file:
        listed = re.sub(r"(?m)(?:^|\s)#+[ \t].*", "", file.read())  # a comment, which a hashtag is not
    return [word for entry in re.split(r"[\r\n\t,;]", listed) if (word := entry.strip())]


def _summary(fitted: "Summary", output: Path) -> str:
    diagnostics, path = fitted.diagnostics, shlex.quote(str(output))
    chosen = ", chosen from the data" if "ladder" in diagnostics else ""
    convergence = "converged" if diagnostics["converged"] else "not shown to have converged; more --sweeps may help"
    return (
        f"Saved {output}.\n"
        f"  Topics      {fitted.settings['topics']:,}{chosen}\n"
        f"  Sweeps      {diagnostics['sweeps']:,}, {convergence}\n"
        f"  Influenced  {fitted.influenced_share:.0%} of what people wrote or did is credited to a source\n"
        "Next:\n"
        f"  swaymap topics {path}\n"
        f"  swaymap rank {path}\n"
        f"  swaymap report {path} -o {shlex.quote(str(output.with_suffix('.html')))}"
    )
