"""`swaymap fetch`: download a network."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from swaymap.cli.data import print_health
from swaymap.cli.printing import note, progress

app = App(name="fetch", help="Download a citation network.")


@app.command
def openalex(
    query: str | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    author: str | None = None,
    venue: str | None = None,
    filter: str | None = None,
    works: int = 1000,
    cited: int = 1000,
    citing: int = 1000,
    max_cost: float = 1.0,
    base_url: str | None = None,
) -> None:
    """Make a network of the works of a search, author or venue, and of their neighbours by citation.

    The key is read from the environment variable OPENALEX_API_KEY. Run the same command again to resume.

    Parameters
    ----------
    query
        Words to search for, or an OpenAlex id, ORCID or ISSN.
    output
        The folder to write the tables to.
    author
        An author's name, OpenAlex id or ORCID.
    venue
        A journal's or conference's name, OpenAlex id or ISSN.
    filter
        More conditions in OpenAlex's own form, such as from_publication_date:2015-01-01.
    works
        The most hits to take.
    cited
        How many of the works that the hits cite most to add.
    citing
        How many works that cite the hits to add.
    max_cost
        Stop once the requests have cost so many dollars of the daily budget.
    base_url
        The address of the API, for a mirror or proxy. By default, the environment variable OPENALEX_BASE_URL if set.
    """
    from swaymap.readers.fetch import fetch_openalex

    with progress() as report:
        network = fetch_openalex(
            query,
            output,
            author=author,
            venue=venue,
            filter=filter,
            works=works,
            cited=cited,
            citing=citing,
            max_cost=max_cost,
            address=base_url,
            progress=report,
        )
    print_health(network)
    note(f"Wrote the tables to {output}.")
