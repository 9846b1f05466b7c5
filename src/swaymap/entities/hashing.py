"""Features as 64-bit keys. The keys are stored in tagger files, so these functions must never change."""

import numpy as np
import polars as pl

from swaymap.sampler.vectors import kernel

ABSENT = np.uint64(0)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def keys_of(values: pl.Series) -> np.ndarray:
    """The FNV-1a hash of each value as text, and `ABSENT` for null."""
    texts = values.cast(pl.String).fill_null("")
    data = np.frombuffer(texts.str.join("").item().encode(), np.uint8) if len(texts) else np.frombuffer(b"", np.uint8)
    return _hash(data, texts.str.len_bytes().to_numpy().astype(np.int64)) * values.is_not_null().to_numpy()


def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The key of a pair, which is absent if either part is."""
    mixed = first * _MULTIPLIER
    mixed = (mixed ^ (mixed >> np.uint64(29))) + second
    return mixed * ((first != ABSENT) & (second != ABSENT))


class KeyIndex:
    """An open-addressing table from distinct keys to their positions."""

    def __init__(self, keys: np.ndarray) -> None:
        self._bits = max(2 * len(keys), 2).bit_length()
        self._slots = np.zeros((2**self._bits, 2), np.uint64)
        _insert(keys, self._slots, np.uint64(64 - self._bits))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The position of each key, or -1."""
        return _find(keys, self._slots, np.uint64(64 - self._bits))


@kernel
def _hash(data: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    keys, position = np.empty(len(lengths), np.uint64), 0
    for row in range(len(lengths)):
        key = np.uint64(0xCBF29CE484222325)
        for byte in data[position : position + lengths[row]]:
            key = (key ^ np.uint64(byte)) * np.uint64(0x100000001B3)
        keys[row] = key
        position += lengths[row]
    return keys


@kernel
def _slot(key: np.uint64, slots: np.ndarray, shift: np.uint64) -> np.uint64:
    slot = key * _MULTIPLIER >> shift
    while slots[slot, 0] != key and slots[slot, 0] != ABSENT:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@kernel
def _insert(keys: np.ndarray, slots: np.ndarray, shift: np.uint64) -> None:
    for position in range(len(keys)):
        slot = _slot(keys[position], slots, shift)
        slots[slot, 0], slots[slot, 1] = keys[position], position + 1


@kernel
def _find(keys: np.ndarray, slots: np.ndarray, shift: np.uint64) -> np.ndarray:
    positions = np.empty(len(keys), np.int32)
    for row in range(len(keys)):
        positions[row] = np.int32(slots[_slot(keys[row], slots, shift), 1]) - 1
    return positions
