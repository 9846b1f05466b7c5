"""Running a chain: burn-in, the test for convergence, and averaging."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from swaymap.sampler.chain import Chain

Progress = Callable[[str, int, int], None]

WINDOW = 20  # sweeps
LEAST_BURN_IN, MOST_BURN_IN, AVERAGED = 120, 1000, 120
SETTLED = {"log_likelihood": 0.004, "influenced": 0.004}  # the largest drift from one window to the next


@dataclass
class Schedule:
    """Burn-in takes half of the given `sweeps` or, with none given, lasts until the traces stop drifting."""

    sweeps: int | None
    burn_in: int | None = None
    trace: dict[str, list[float]] = field(default_factory=dict)
    stops_itself: bool = False

    def __post_init__(self) -> None:
        if self.sweeps is None:
            self.stops_itself = True
        elif self.burn_in is None:
            self.burn_in = self.sweeps // 2

    def run(self, chain: Chain, progress: Progress, between_steps: Callable[[], None]) -> None:
        """`between_steps` is not called after the last step, since `Chain.finish` reads more of it than the state."""
        while self.sweeps is None or chain.sweeps < self.sweeps:
            if chain.sweeps:
                between_steps()
            total = self.sweeps or max(chain.sweeps + WINDOW, LEAST_BURN_IN) + AVERAGED
            progress("Sampling", chain.sweeps, total)
            step = min(chain.shortcuts.refresh_every, total - chain.sweeps)
            measures = chain.advance(step, observe=self.burn_in is not None and chain.sweeps + step > self.burn_in)
            for name, value in {"sweep": chain.sweeps, **measures}.items():
                self.trace.setdefault(name, []).append(round(value, 5))
            may_stop = self.burn_in is None and chain.sweeps >= LEAST_BURN_IN
            if may_stop and (self.has_settled() or chain.sweeps >= MOST_BURN_IN):
                self.burn_in, self.sweeps = chain.sweeps, chain.sweeps + AVERAGED
        progress("Sampling", chain.sweeps, chain.sweeps)

    def drift(self) -> dict[str, float]:
        """Each trace's mean over the last window less that over the one before; empty if the chain is too short."""
        age = self.trace["sweep"][-1] - np.array(self.trace["sweep"])
        if age[0] < 2 * WINDOW:
            return {}
        last, before = age // WINDOW == 0, age // WINDOW == 1
        traces = {name: np.array(self.trace[name]) for name in SETTLED}
        return {name: round(float(trace[last].mean() - trace[before].mean()), 5) for name, trace in traces.items()}

    def has_settled(self) -> bool:
        drift = self.drift()
        return bool(drift) and all(abs(drift[name]) <= limit for name, limit in SETTLED.items())

    def diagnostics(self) -> dict[str, Any]:
        # A chain that settled stays converged: on a small corpus, noise alone can pass the limit in a later window.
        stopped_itself = self.burn_in is not None and self.stops_itself and self.burn_in < MOST_BURN_IN
        converged = stopped_itself or self.has_settled()
        return {"converged": converged, "burn_in": self.burn_in, "drift": self.drift(), "trace": self.trace}
