"""Work shared between threads, with results that do not depend on how many there are."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 4  # more would wait for the interpreter, and each has its own working memory


def one_blas_thread() -> AbstractContextManager[object]:
    """The products are small, so threads within one would only wait on each other, and might round differently."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")


def in_order(
    job: Callable[[Item], Result], items: Iterable[Item], ahead: int = 0, threads: int | None = None
) -> Iterator[Result]:
    """`map`, by default on as many threads as Polars has. The caller's thread prepares `ahead` further items."""
    threads = threads or min(pl.thread_pool_size(), MOST_THREADS)
    pool = ThreadPoolExecutor(threads, "swaymap")
    started: deque[Future[Result]] = deque()
    with one_blas_thread():
        try:
            for item in items:
                started.append(pool.submit(job, item))
                if len(started) > threads + ahead:
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
