"""`inspect` and `convert`, and the reading flags of every command that takes inputs."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from swaymap.cli.printing import note, progress, say, show_json
from swaymap.errors import SwaymapError
from swaymap.wording import agreeing, counted

if TYPE_CHECKING:
    from swaymap.network.health import Health
    from swaymap.network.network import Network
    from swaymap.readers.stored import Scan


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class Reading:
    """How to read the inputs.

    Parameters
    ----------
    column
        Which of your columns to read as one of ours, as in text=Body or links.source=Citing. May be repeated.
    aliases
        A table of names or ids that are one person: columns alias and user, or a VOSviewer thesaurus.
    dates
        How to read a date such as 01/02/2024, where its column leaves that open.
    """

    column: Annotated[tuple[str, ...], Parameter(name=["--column", "--columns"])] = ()
    aliases: Path | None = None
    dates: Literal["day-first", "month-first"] | None = None

    def options(self) -> dict[str, Any]:
        """The flags as arguments of `swaymap.read`."""
        if wrong := [choice for choice in self.column if "=" not in choice]:
            raise SwaymapError(f"--column takes OURS=YOURS, as in text=Body, not {wrong[0]!r}.")
        columns = dict(choice.split("=", 1) for choice in self.column)
        return {"columns": columns, "aliases": self.aliases, "dates": self.dates}

    def read(self, *inputs: Path) -> "Network":
        from swaymap.readers.read import read

        with progress() as report:
            return read(*inputs, **self.options(), progress=report)

    def scan(self, *inputs: Path) -> "Scan":
        from swaymap.readers.scan import scan

        with progress() as report:
            return scan(*inputs, **self.options(), progress=report)


DEFAULT_READING = Reading()


def print_health(network: "Network") -> None:
    """Say on standard error what was read, what is unusual in it, and what to change."""
    from swaymap.network.health import health

    note(_describe(health(network)))


def inspect(*inputs: Path, json: bool = False, reading: Reading = DEFAULT_READING) -> None:
    """Report what was read, merged, dropped and resolved, and what to change in the export.

    Parameters
    ----------
    inputs
        Exports, tables or folders of them, compressed or not.
    json
        Print one JSON object.
    """
    from swaymap.network.health import health

    report = health(reading.read(*inputs))
    if json:
        show_json(report.to_dict())
    else:
        say(_describe(report))


def convert(
    *inputs: Path, output: Annotated[Path, Parameter(name=["--output", "-o"])], reading: Reading = DEFAULT_READING
) -> None:
    """Write any input as a folder of Parquet tables, which every command reads quickly.

    Parameters
    ----------
    inputs
        Exports, tables or folders of them, compressed or not.
    output
        The folder to write to.
    """
    from swaymap.readers.write import check_folder, write_tables

    check_folder(output)
    network = reading.read(*inputs)
    print_health(network)
    note(f"Wrote the tables to {write_tables(network, output)}.")


def _describe(report: "Health") -> str:
    from swaymap.network.health import TRAITS

    sizes = ", ".join(counted(count, name) for name, count in report.counts.items() if count or name == "links")
    traits = {TRAITS[name]: count for name, count in report.traits.items() if count}
    lines = [f"{count:>12,}  {agreeing(count, phrase)}" for phrase, count in (traits | report.notes).items()]
    return "\n".join([f"Read {sizes}.", *lines, *(f"Advice: {advice}" for advice in report.advice)])
