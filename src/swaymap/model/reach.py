"""How far influence spreads."""

from swaymap.influence import lift, seeds
from swaymap.influence.fitted import Fitted


class Reach(Fitted):
    lift = lift.lift
    seeds = seeds.seeds
