"""Reports, figures and exports."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from swaymap.files import PathLike
from swaymap.influence.fitted import Fitted
from swaymap.report.export import export
from swaymap.report.graphs import to_networkx

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Sharing(Fitted):
    export = export
    to_networkx = to_networkx

    def report(
        self, path: PathLike, *, title: str | None = None, concepts: Sequence[str] = (), pseudonyms: bool = False
    ) -> Path:
        """Write one HTML page that opens offline, and return its path.

        Args:
            concepts: Concepts, words or phrases whose spread to show. By default, the most used of the model's tree.
            pseudonyms: Replace names and ids, and leave out texts, titles, addresses and attributes.
        """
        from swaymap.report.writing import write_report

        return write_report(self, path, title, pseudonyms, [concepts] if isinstance(concepts, str) else list(concepts))

    def figure(self, what: str, path: PathLike | None = None, *, pseudonyms: bool = False, **options: Any) -> "Figure":
        """Draw a Matplotlib figure, and save it if `path` is given, as .svg, .pdf or .png.

        Args:
            what: "map" (options `topic`, `of`, `indirect`), "ranking" (`topic`, `of`, `top`), "topics" (`top`),
                "timeline" (`user`, `topic`, `top`) or "lift" (`topic`, `degrees`).
            pseudonyms: Replace names and titles, as in `report`.
            options: Those above. A map, ranking or timeline also takes `since`, `until` and `concept`.
        """
        from swaymap.report.figures import model_figure

        return model_figure(self, what, path, pseudonyms, options)

    def _repr_html_(self) -> str:
        from swaymap.report.notebook import summary

        return summary(self)
