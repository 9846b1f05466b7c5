"""How far influence spreads."""

from swaymap.influence.fitted import Fitted


class Reach(Fitted):
    pass
