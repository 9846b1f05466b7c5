"""Predictions of who acts next."""

from swaymap.influence.fitted import Fitted


class Forecasts(Fitted):
    pass
