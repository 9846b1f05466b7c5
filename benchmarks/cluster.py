"""Two workers beside one machine: how far their results differ, what they hold, and what they exchange."""

import pickle
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
import scipy.sparse as sp

import swaymap
from swaymap.model.cluster import workers

TOPICS, SWEEPS = 48, 120
REFRESH = {"sum_interests", "set_habits", "set_sources", "log_likelihood", "credit_sources", "observe"}


def quality(corpora: Path, names: Sequence[str] = ("hepth", "congress-2020")) -> None:
    from distributed import Client

    with workers.local_cluster(2) as cluster, Client(cluster) as client:
        for name in names:
            network = swaymap.read(corpora / name)
            print(f"\n{name}, {TOPICS} topics, {SWEEPS} sweeps")
            fits = {"two workers": metered_fit(network, client, corpora / name)}
            fits |= {f"seed {seed}": swaymap.fit(network, topics=TOPICS, sweeps=SWEEPS, seed=seed) for seed in range(3)}
            reference = fits["seed 0"].ties["strength"].to_numpy()
            for label, model in fits.items():
                strength, trace = model.ties["strength"].to_numpy(), model.diagnostics["trace"]
                print(
                    f"{label:12} log likelihood {trace['log_likelihood'][-1]:.3f}, influenced "
                    f"{trace['influenced'][-1]:.3f}, strengths correlate with seed 0's at "
                    f"{np.corrcoef(strength, reference)[0, 1]:.4f}"
                )


def metered_fit(network: swaymap.Network, client: object, folder: Path) -> swaymap.Model:
    traffic, held, gather = Counter(), [], workers.Workers._gather

    async def metered(self: workers.Workers, function: object, calls: list[tuple]) -> list:
        replies = await gather(self, function, calls)
        if function is workers._serve:
            method, message = calls[0]
            method = pickle.loads(message)[0] if method == "relay" else method
            phase = "rounds" if method == "draw_round" else "refreshes" if method in REFRESH else method
            traffic[phase] += sum(len(message) for _, message in calls) + sum(map(len, replies))
        return replies

    def progress(label: str, done: int, _total: int) -> None:
        if (label, done) == ("Sampling", SWEEPS):
            held.extend(client.run(held_by_worker).values())

    with patch.object(workers.Workers, "_gather", metered):
        model = swaymap.fit(
            network, topics=TOPICS, sweeps=SWEEPS, cluster=client, shared_folder=folder, progress=progress
        )
    (documents, words), tokens = model.document_words.shape, int(model.document_words.data.sum())
    ties = int((~model.outputs.is_act)[model.ties["output"].to_numpy()].sum())
    print(f"{documents:,} documents, {tokens:,} tokens, {words:,} words, {ties:,} ties of written documents")
    print(
        "Held by each worker:",
        ", ".join(f"{count / tokens:.1%} of tokens, {size / 1e6:.0f} MB" for count, size in held),
    )
    print(f"Network {sum(table.estimated_size() for table in network.tables().values()) / 1e6:.0f} MB")
    print(f"Word counts of the documents {array_bytes(model.document_words) / 1e6:.0f} MB")
    print("MB exchanged in all:", ", ".join(f"{phase} {size / 1e6:.1f}" for phase, size in traffic.items()))
    return model


def held_by_worker() -> tuple[int, int]:
    (part,) = workers._parts.values()
    return len(part.tokens.words), array_bytes(part)


def array_bytes(root: object) -> int:
    """Of the distinct NumPy arrays that an object reaches."""
    sizes, waiting = {}, [root]
    while waiting:
        value = waiting.pop()
        if isinstance(value, np.ndarray):
            sizes[value.ctypes.data] = value.nbytes
        elif isinstance(value, tuple | list):
            waiting += value
        elif sp.issparse(value) or type(value).__module__.startswith("swaymap"):
            waiting += vars(value).values()
    return sum(sizes.values())
