"""Keeping a chain's state on disk, so that a fit that was cut short goes on from there."""

import hashlib
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from swaymap import __version__
from swaymap.archive import read_members, write_archive
from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.model.schedule import Schedule
from swaymap.model.texts import Texts
from swaymap.model.topic_count import TopicCount
from swaymap.sampler.chain import Chain

FORMAT_VERSION = 1
_ELSEWHERE = "workers/"
_HASHED_AT_ONCE = 50_000  # rows; hashing copies them, at a time when memory is fullest
_WORK_PER_WRITE = 20  # however large the state, sampling gets this many times as long as writing it took


class Checkpoints:
    """The checkpoint at `path`, if there is one, of the fit that `inputs` and `settings` decide.

    A fit on a cluster goes on with the `shards` that it began with, however many workers there are now.
    """

    def __init__(
        self, path: PathLike | None, every: float, inputs: Callable[[], list[pl.DataFrame]], settings: Any, shards: int
    ) -> None:
        self.path, self.every = None if path is None else Path(path), every
        self._inputs, self._settings = inputs, (settings, shards > 0)
        self._due, self._has_failed = time.monotonic() + every, False
        self._found = self._read(self.path) if self.path and self.path.exists() else {}
        self.shards: int = self._found.get("shards", shards)
        if self.shards < shards:
            warnings.warn(
                f"The fit began with fewer workers, and keeps to {self.shards}. "
                f"Delete {path} to start afresh on all {shards} workers.",
                stacklevel=2,
            )

    @cached_property
    def fingerprint(self) -> str:
        frames = self._inputs()
        digest = hashlib.sha256(repr((__version__, self._settings, [frame.shape for frame in frames])).encode())
        for frame in frames:
            for rows in frame.iter_slices(_HASHED_AT_ONCE):
                digest.update(rows.hash_rows().to_numpy().tobytes())
        return digest.hexdigest()

    def topic_count(self) -> TopicCount | None:
        """The choice that the interrupted fit made."""
        return TopicCount(*self._found["topic_count"]) if self._found else None

    def resume(self, chain: Chain, texts: Texts) -> Schedule | None:
        """Put a new chain in the saved state, and return its schedule as it stood. None if nothing was saved."""
        found, self._found = self._found, {}
        if not found:
            return None
        for name, array in chain.state().items():
            array[...] = found[f"state/{name}"]
        pieces = ((name, piece) for name, piece in self._members() if name.startswith(_ELSEWHERE))
        texts.restore((name.removeprefix(_ELSEWHERE), piece) for name, piece in pieces)
        warnings.warn(f"Resuming after sweep {chain.sweeps:,}, from {self.path}.", stacklevel=2)
        return Schedule(**found["schedule"])

    def write_if_due(self, chain: Chain, texts: Texts, schedule: Schedule, count: TopicCount) -> None:
        """A write that fails leaves the earlier checkpoint whole, and the fit goes on."""
        if self.path is None or (began := time.monotonic()) < self._due:
            return
        members = {
            "fingerprint": self.fingerprint,
            "shards": self.shards,
            "topic_count": count,
            "schedule": asdict(schedule),
        }
        state = {f"state/{name}": array for name, array in chain.state().items()}
        elsewhere = {f"{_ELSEWHERE}{name}": piece for name, piece in texts.state_elsewhere().items()}
        try:
            write_archive(self.path, "checkpoint", FORMAT_VERSION, members | state | elsewhere)
        except SwaymapError as error:
            if not self._has_failed:
                warnings.warn(f"{error} The fit goes on, and will try again.", stacklevel=2)
            self._has_failed = True
        now = time.monotonic()
        self._due = now + (self.every and max(self.every, _WORK_PER_WRITE * (now - began)))

    def _members(self) -> Iterator[tuple[str, Any]]:
        return read_members(str(self.path), "checkpoint", FORMAT_VERSION)

    def _read(self, path: Path) -> dict[str, Any]:
        """The workers' state is only checked for now, and read again when they are ready for it."""
        try:
            found = {name: value for name, value in self._members() if not name.startswith(_ELSEWHERE)}
        except SwaymapError as error:
            warnings.warn(f"{error} The fit starts afresh.", stacklevel=2)
            return {}
        if found["fingerprint"] == self.fingerprint:
            return found
        warnings.warn(f"{path} is from a fit with other input or options, so this one starts afresh.", stacklevel=2)
        return {}
