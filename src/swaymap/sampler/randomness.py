"""Random numbers that depend on the seed, the sweep and the token, and so not on threads, shards or restarts."""

from threading import Thread

import numpy as np

from swaymap.sampler.vectors import kernel


def stream_key(seed: int, *path: int) -> np.uint64:
    """The key of an independent stream, such as that of one sweep."""
    return np.random.SeedSequence(seed, spawn_key=path).generate_state(1, np.uint64)[0]


def start_numba() -> None:
    """Numba takes a fifth of a second to load its first kernel. Let it do so while this thread does other work."""
    Thread(target=uniform_pair, args=(np.uint64(0), 0)).start()


@kernel
def uniform_pair(key: np.uint64, position: int) -> tuple[np.float32, np.float32]:
    """Two numbers in [0, 1) from the given position of a stream."""
    bits = _random_bits(key, position)
    return _fraction(bits, 40, 24), _fraction(bits, 0, 24)


@kernel
def uniform_triple(key: np.uint64, position: int) -> tuple[np.float32, np.float32, np.float32]:
    bits = _random_bits(key, position)
    return _fraction(bits, 42, 22), _fraction(bits, 21, 21), _fraction(bits, 0, 21)


@kernel
def _random_bits(key: np.uint64, position: int) -> np.uint64:
    """SplitMix64."""
    bits = key + np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _fraction(bits: np.uint64, lowest: int, count: int) -> np.float32:
    return np.float32(np.int32(bits >> np.uint64(lowest) & np.uint64((1 << count) - 1))) * np.float32(1 / (1 << count))
