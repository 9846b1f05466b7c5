"""The checked settings of a fit."""

import math
from dataclasses import dataclass, field
from numbers import Integral, Real

from swaymap.errors import SwaymapError
from swaymap.sampler.chain import Shortcuts

MAX_TOPICS = 2000
CHECKPOINT_SECONDS = 30.0
_WHOLE_NUMBERS = {"topics": (1, MAX_TOPICS), "sweeps": (1, 10**6), "seed": (0, 2**63), "threads": (1, 1024)}


@dataclass(frozen=True)
class Options:
    """See `fit`. Two fits of one input whose options have the same `repr` give the same model."""

    model: str = "sway"
    topics: int | None = None
    sweeps: int | None = None
    seed: int = 0
    threads: int = field(default=1, repr=False)
    social: float = 0.0
    topical_choice: bool = True
    shortcuts: Shortcuts = field(default_factory=Shortcuts)
    checkpoint_every: float = field(default=CHECKPOINT_SECONDS, repr=False)

    def __post_init__(self) -> None:
        if self.model not in ("sway", "paper"):
            raise SwaymapError(f'The model must be "sway" or "paper", not {self.model!r}.')
        for name, (least, most) in _WHOLE_NUMBERS.items():
            value = getattr(self, name)
            if value is None and name in ("topics", "sweeps"):
                continue
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise SwaymapError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
            object.__setattr__(self, name, int(value))
        for name in ("social", "checkpoint_every"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
                raise SwaymapError(f"{name} must be 0 or more, not {value!r}.")
            object.__setattr__(self, name, float(value))
        if self.social and self.model == "paper":
            raise SwaymapError("Social smoothing is part of the default model, not of the paper's.")
        if not self.topical_choice and self.model == "sway":
            raise SwaymapError("topical_choice is an option of the paper's model, not of the default one.")
