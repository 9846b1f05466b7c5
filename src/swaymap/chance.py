"""From a user's seed to random numbers."""

import numpy as np

from swaymap.errors import SwaymapError


def generator(seed: int) -> np.random.Generator:
    if seed < 0:
        raise SwaymapError(f"`seed` must be 0 or more, not {seed}.")
    return np.random.default_rng(seed)
