"""The checked settings of a fit."""

import math
from dataclasses import dataclass
from numbers import Integral

from swaymap.errors import SwaymapError
from swaymap.sampler.chain import Shortcuts

MAX_TOPICS = 2000


@dataclass(frozen=True)
class Options:
    model: str
    topics: int | None
    sweeps: int | None
    seed: int
    threads: int
    social: float
    topical_choice: bool
    shortcuts: Shortcuts

    def __post_init__(self) -> None:
        if self.model not in ("sway", "paper"):
            raise SwaymapError(f'The model must be "sway" or "paper", not {self.model!r}.')
        limits = {"topics": (1, MAX_TOPICS), "sweeps": (1, 10**6), "seed": (0, 2**63), "threads": (1, 1024)}
        for name, (least, most) in limits.items():
            value = getattr(self, name)
            if value is None and name in ("topics", "sweeps"):
                continue
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise SwaymapError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
            object.__setattr__(self, name, int(value))
        if not 0 <= self.social < math.inf:
            raise SwaymapError(f"social must be 0 or more, not {self.social!r}.")
        if self.social and self.model == "paper":
            raise SwaymapError("Social smoothing is part of the default model, not of the paper's.")
