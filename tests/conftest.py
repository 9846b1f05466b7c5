import pytest

import swaymap


@pytest.fixture(scope="session")
def simulation():
    return swaymap.simulate(users=60, documents=1200, topics=4, words=50, coauthorship=0.2, seed=0)


@pytest.fixture(scope="session")
def model(simulation):
    return swaymap.fit(simulation.network, topics=4, sweeps=80, seed=0, threads=1)
