"""Sharing rows of work between threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")


def even_spans(work_before: np.ndarray, parts: int, first: int = 0, stop: int | None = None) -> list[tuple[int, int]]:
    """Cut rows `first` to `stop` into at most `parts` spans of about equal work, given the work before each row."""
    stop = len(work_before) - 1 if stop is None else stop
    goals = np.linspace(work_before[first], work_before[stop], parts + 1)[1:-1].astype(work_before.dtype)
    cuts = np.clip(np.searchsorted(work_before, goals), first, stop)
    return list(pairwise(sorted({first, *cuts.tolist(), stop})))


class Team:
    """The calling thread and its helpers. Kernels release the GIL, and no result depends on who ran what."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._helpers = ThreadPoolExecutor(max(threads - 1, 1), "swaymap")

    def run(self, job: Callable[[int, int], Result], spans: list[tuple[int, int]]) -> list[Result]:
        """Call `job(first, stop)` on each span and return the results in order."""
        results: dict[int, Result] = {}
        waiting = enumerate(spans)

        def work() -> None:
            for index, span in waiting:
                results[index] = job(*span)

        helpers = [self._helpers.submit(work) for _ in range(min(self.threads, len(spans)) - 1)]
        try:
            work()
        finally:  # no job outlives the call, but a helper that is busy with other work is not waited for
            started = wait([helper for helper in helpers if not helper.cancel()]).done
        for helper in started:
            helper.result()
        return [results[index] for index in range(len(spans))]

    def share(self, kernel: Callable[..., None], spans: list[tuple[int, int]], *arguments: object) -> None:
        """Call `kernel(first, stop, *arguments)` on each span."""
        self.run(lambda first, stop: kernel(first, stop, *arguments), spans)

    def together(self, *jobs: Callable[[], Any]) -> list[Any]:
        """Run jobs that do not depend on each other, and return their results in order."""
        return self.run(lambda index, _: jobs[index](), list(pairwise(range(len(jobs) + 1))))
