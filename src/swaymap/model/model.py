"""A fitted model, with everything that can be asked of it."""

from swaymap.files import PathLike
from swaymap.model import file
from swaymap.model.forecasts import Forecasts
from swaymap.model.queries import Queries
from swaymap.model.reach import Reach
from swaymap.model.sharing import Sharing


class Model(Queries, Forecasts, Reach, Sharing):
    """The result of `swaymap.fit` or `swaymap.load`."""

    save = file.save

    def __repr__(self) -> str:
        return f"Model({self.topic_count} topics, {self.network!r})"


def load(path: PathLike) -> Model:
    """Open a model that `Model.save` or `swaymap fit` wrote."""
    return Model(**file.read_fields(path))
