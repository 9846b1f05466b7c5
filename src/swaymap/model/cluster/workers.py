"""Reaching the workers of a Dask cluster, and noticing when one is gone.

Calls go through `Client.run` and not through tasks. They change a shard in place, so the scheduler must never repeat
one, or move it to another worker.
"""

import asyncio
import logging
import pickle
import tempfile
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from swaymap import __version__
from swaymap.errors import SwaymapError
from swaymap.model.cluster.part import Part

MOST_LOSSES = 10
WAIT_FOR_FIRST, WAIT_FOR_REST = 60.0, 10.0  # seconds, for workers to join or come back
_LOOPBACK = "127.0.0.1"
# Ctrl-C reaches every process of a terminal. The coordinator alone should answer it, by closing the workers.
_IGNORE_INTERRUPTS = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
_parts: dict[tuple[str, str, int], Part] = {}  # on a worker: by client, attempt and shard

Result = TypeVar("Result")


class WorkerLostError(Exception):
    """A shard is gone, with the worker that held it."""


class Workers:
    """The number of `shards` is that of the workers when the fit began, so that a loss changes no result."""

    def __init__(self, client: Any) -> None:
        self.client, self.addresses, self._attempt = client, list[str](), ""
        self.shards = len(self._wait_for(1))

    def persist(self, work: Callable[[], Result]) -> Result:
        """Do `work`, again if it loses a worker."""
        for _ in range(MOST_LOSSES):
            try:
                return work()
            except WorkerLostError:
                warnings.warn("A worker was lost. The fit goes on from its last checkpoint.", stacklevel=2)
        raise SwaymapError(
            f"The fit lost a worker {MOST_LOSSES} times. If they run out of memory, give them more, or add workers."
        )

    def open(self, count: int) -> None:
        """Give each of `count` shards a worker and an empty `Part`, in place of any from before."""
        threads = self._wait_for(self.shards)
        self.addresses, self._attempt = (sorted(threads) * count)[:count], uuid.uuid4().hex
        clients = self.client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.clients))
        calls = {shard: (__version__, threads[address], clients) for shard, address in enumerate(self.addresses)}
        try:
            self.client.sync(self._gather, _open, calls)
        except ImportError as error:
            raise SwaymapError(f"Install swaymap {__version__} on every worker: {error}.") from error

    def close(self) -> None:
        with suppress(Exception):  # an error here would hide the fit's own, and a later fit clears up anyway
            self.client.run(_close, self.client.id, on_error="ignore", callback_timeout=WAIT_FOR_REST)

    def each(self, method: str, arguments: Iterable[tuple]) -> list[Any]:
        """Call a method of every `Part` at once, each with its own arguments."""
        return self._call(method, {shard: pickle.dumps(own, 5) for shard, own in enumerate(arguments)})

    def all(self, method: str, *arguments: Any) -> list[Any]:
        """The same, with the same arguments for all."""
        return self._call(method, dict.fromkeys(range(len(self.addresses)), pickle.dumps(arguments, 5)))

    def one(self, shard: int, method: str, *arguments: Any) -> Any:
        """The same, for one `Part`. Whatever grows with the text travels this way, a piece at a time."""
        return self._call(method, {shard: pickle.dumps(arguments, 5)})[0]

    def _call(self, method: str, messages: dict[int, bytes]) -> list[Any]:
        replies = self.client.sync(self._gather, _serve, {shard: (method, sent) for shard, sent in messages.items()})
        return [pickle.loads(replies.pop(0)) for _ in messages]

    async def _gather(self, function: Callable[..., Any], calls: dict[int, tuple]) -> list[Any]:
        async def call(shard: int) -> Any:
            name, address = (self.client.id, self._attempt, shard), self.addresses[shard]
            return (await self.client.run(function, name, *calls[shard], workers=[address]))[address]

        tasks = [asyncio.create_task(call(shard)) for shard in calls]
        replies = asyncio.gather(*tasks)
        try:
            # A worker that went silent would be waited for until its connection timed out.
            while not (await asyncio.wait([replies], timeout=1))[0]:
                if not set(self.addresses) <= set(await self.client.nthreads()):
                    raise WorkerLostError
            return replies.result()
        except OSError as error:
            raise WorkerLostError from error
        finally:
            replies.add_done_callback(lambda done: done.cancelled() or done.exception())
            for task in tasks:
                task.cancel()

    def _wait_for(self, wanted: int) -> dict[str, int]:
        """The threads of each worker, once there are `wanted` or waiting has gone on too long."""
        began = time.monotonic()
        while True:
            try:
                threads = self.client.nthreads()
            except (OSError, RuntimeError) as error:
                raise SwaymapError("The cluster's scheduler is gone. Run the fit again when it is back.") from error
            waited = time.monotonic() - began
            if len(threads) >= wanted or (threads and waited > WAIT_FOR_REST):
                return threads
            if waited > WAIT_FOR_FIRST:
                raise SwaymapError("The cluster has no workers. Start some with `dask worker ADDRESS`.")
            time.sleep(0.2)


@contextmanager
def connect(cluster: Any, processes: int) -> Iterator[Workers]:
    """`cluster` is a scheduler's address, a Dask client or cluster, or "local" for so many new `processes`."""
    try:
        from distributed import Client
    except ImportError as error:
        raise SwaymapError("Fitting on a cluster needs Dask: pip install 'swaymap[cluster]'.") from error
    with ExitStack() as stack:
        if cluster == "":  # an unset variable in a script
            raise SwaymapError('Give the cluster as the address of a Dask scheduler, or as "local".')
        if cluster == "local":
            cluster = stack.enter_context(local_cluster(processes))
        if not isinstance(cluster, Client):
            try:
                cluster = stack.enter_context(Client(cluster, set_as_default=False))
            except (OSError, ValueError, TypeError) as error:
                raise SwaymapError(f"Cannot reach a Dask scheduler at {cluster}: {error}") from error
        workers = Workers(cluster)
        stack.callback(workers.close)
        yield workers


@contextmanager
def local_cluster(processes: int) -> Iterator[Any]:
    """Worker processes that listen on loopback alone, with no dashboard."""
    import dask
    from distributed import LocalCluster

    with (
        # Dask's default hands freed memory straight back, and every round would fault its buffers in again.
        dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}),
        tempfile.TemporaryDirectory(prefix="swaymap-") as folder,
        LocalCluster(
            n_workers=processes,
            threads_per_worker=1,
            processes=True,
            host=_LOOPBACK,
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,  # a shard cannot be spilled to disk, so Dask's limit could only pause or kill it
            silence_logs=logging.CRITICAL,
            local_directory=folder,
            preload=[_IGNORE_INTERRUPTS],
        ) as cluster,
    ):
        yield cluster


def _open(name: tuple[str, str, int], version: str, threads: int, clients: list[str]) -> None:
    if version != __version__:
        raise ImportError(f"one has {__version__}")
    client, attempt, shard = name
    for old in list(_parts):  # of this fit's last attempt, or of a coordinator that was killed
        if old[0] not in clients or (old[0] == client and old[1] != attempt):
            del _parts[old]
    _parts[name] = Part(shard, threads)


def _close(client: str) -> None:
    for name in [name for name in _parts if name[0] == client]:
        del _parts[name]


async def _serve(name: tuple[str, str, int], method: str, message: bytes) -> bytes:
    """Works on another thread, so that the worker keeps answering the scheduler."""
    if name not in _parts:
        raise WorkerLostError
    part = _parts[name]
    return await asyncio.to_thread(lambda: pickle.dumps(getattr(part, method)(*pickle.loads(message)), 5))
