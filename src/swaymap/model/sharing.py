"""Reports, figures and exports."""

from swaymap.influence.fitted import Fitted


class Sharing(Fitted):
    pass
