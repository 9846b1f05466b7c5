"""Seeds beside greedy CELF, both judged by cynetdiff's simulation; lift on planted and real networks."""

import heapq
import time
from array import array
from pathlib import Path

import numpy as np
from cynetdiff.models import IndependentCascadeModel, LinearThresholdModel

import swaymap
from swaymap.cli.printing import show
from swaymap.influence.flow import transitions
from swaymap.network.simulate_votes import simulate_votes

SEEDS, TOPIC = 50, 0
CELF_TRIALS, JUDGING_TRIALS = 1000, 20_000
SIMULATIONS = 20


def speed(corpora: Path) -> None:
    model = swaymap.fit(swaymap.read(corpora / "hepth"))
    for spread in ("threshold", "cascade"):
        against_celf(model, TOPIC, spread)


def quality(corpora: Path) -> None:
    planted_lift()
    for name in ("vispubdata", "r-devel", "congress-2020", "lastfm-2k"):
        show(swaymap.fit(swaymap.read(corpora / name)).lift().drop("topic", "label"), title=f"\nLift on {name}")


def planted_lift() -> None:
    generators = {
        "documents, influence": lambda seed: swaymap.simulate(seed=seed),
        "documents, likeness only": lambda seed: swaymap.simulate(influence=0, seed=seed),
        "votes, contagion": lambda seed: simulate_votes(seed=seed),
        "votes, likeness only": lambda seed: simulate_votes(contagion=0, seed=seed),
    }
    for name, generate in generators.items():
        models = (swaymap.fit(generate(seed).network, topics=6, sweeps=60) for seed in range(SIMULATIONS))
        found = sum((model.lift()["verdict"] == "influence").to_numpy() for model in models)
        print(f"{name}: influence found at degrees 1 to 4 in {found.tolist()} of {SIMULATIONS} networks")


def against_celf(model, topic, spread: str, trials: int = CELF_TRIALS) -> None:
    model.seeds(topic, 1, spread=spread)  # compiles
    start = time.process_time()
    table = model.seeds(topic, SEEDS, spread=spread)
    our_time = time.process_time() - start
    simulator = _simulator(transitions(model, topic), spread)
    start = time.process_time()
    theirs = _celf(simulator, len(model.network.users), trials)
    their_time = time.process_time() - start
    ours = model.network.user_rows(table["user"]).tolist()
    our_reach, their_reach = (simulator.compute_marginal_gains(rows, [], JUDGING_TRIALS)[0] for rows in (ours, theirs))
    print(
        f"{spread}, topic {topic}, k = {SEEDS}: swaymap reaches {our_reach:.1f} in {our_time:.1f} s "
        f"(own estimate {table['reach'][-1]:.1f}, guarantee {table['guarantee'][0]:.2f}); "
        f"CELF with {trials:,} trials {their_reach:.1f} in {their_time:.1f} s. "
        f"Reach {our_reach / their_reach:.1%}, time {our_time / their_time:.2%}."
    )


def _simulator(weights, spread: str):
    forward = weights.T.tocsr()
    graph = array("I", forward.indptr[:-1]), array("I", forward.indices)
    values, rng = array("f", forward.data), np.random.default_rng(0)
    if spread == "threshold":
        return LinearThresholdModel(*graph, influence=values, rng=rng)
    return IndependentCascadeModel(*graph, activation_probs=values, rng=rng)


def _celf(simulator, users: int, trials: int) -> list[int]:
    """Lazy greedy choice: a gain is simulated again only when its stale value leads the queue."""
    chosen = []

    def entry(user):
        return -simulator.compute_marginal_gains(chosen, [user], trials)[1], user, len(chosen)

    queue = sorted(map(entry, range(users)))
    while len(chosen) < SEEDS:
        _, user, measured_at = heapq.heappop(queue)
        if measured_at == len(chosen):
            chosen.append(user)
        else:
            heapq.heappush(queue, entry(user))
    return chosen
