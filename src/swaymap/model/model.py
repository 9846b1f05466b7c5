"""A fitted model, with everything that can be asked of it."""

from swaymap.model.forecasts import Forecasts
from swaymap.model.queries import Queries
from swaymap.model.reach import Reach
from swaymap.model.sharing import Sharing


class Model(Queries, Forecasts, Reach, Sharing):
    """The result of `swaymap.fit` or `swaymap.load`."""
