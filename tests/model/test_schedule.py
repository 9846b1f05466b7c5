import pytest

from swaymap.model.schedule import AVERAGED, LEAST_BURN_IN, MOST_BURN_IN, Schedule
from swaymap.sampler.chain import Shortcuts


class ScriptedChain:
    """Its log likelihood rises steadily until sweep `settles`."""

    shortcuts = Shortcuts()

    def __init__(self, settles):
        self.settles, self.sweeps, self.observed, self.pauses = settles, 0, [], []

    def advance(self, sweeps, observe):
        self.sweeps += sweeps
        self.observed += [self.sweeps] * observe
        return {"log_likelihood": 0.01 * min(self.sweeps, self.settles), "influenced": 0.3}


def run(settles, sweeps=None):
    chain, schedule = ScriptedChain(settles), Schedule(sweeps)
    schedule.run(chain, lambda *_: None, lambda: chain.pauses.append(chain.sweeps))
    return chain, schedule.diagnostics()


@pytest.mark.parametrize("settles", [0, 300])
def test_averaging_begins_once_the_trace_is_level(settles):
    chain, diagnostics = run(settles)
    assert diagnostics["converged"]
    assert max(settles, LEAST_BURN_IN) <= diagnostics["burn_in"] <= max(settles + 40, LEAST_BURN_IN)
    assert diagnostics["burn_in"] < chain.observed[0]
    assert chain.sweeps == diagnostics["burn_in"] + AVERAGED


def test_a_chain_that_never_settles_stops_and_says_so():
    chain, diagnostics = run(10**6)
    assert (chain.sweeps, diagnostics["converged"]) == (MOST_BURN_IN + AVERAGED, False)


@pytest.mark.parametrize(("settles", "converged"), [(20, True), (500, False)])
def test_given_sweeps_are_exact_and_their_second_half_is_averaged(settles, converged):
    chain, diagnostics = run(settles, 201)
    assert (chain.sweeps, diagnostics["converged"]) == (201, converged)
    assert 100 < chain.observed[0] <= 100 + chain.shortcuts.refresh_every
    assert 201 not in chain.pauses  # the last step's evidence is not in a checkpoint
