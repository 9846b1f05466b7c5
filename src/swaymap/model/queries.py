"""Questions about topics, people and documents."""

from swaymap.influence.fitted import Fitted


class Queries(Fitted):
    pass
