"""Time and peak memory of a command, and time of a call."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

THREADS = 2

# On Linux a child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.processor_seconds:.1f} s of CPU), {self.gigabytes:.2f} GB"


def run_python(*arguments: object, **environment: str) -> Cost:
    command = [sys.executable, *map(str, arguments)]
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    done = subprocess.run(launch, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    wall, processor, peak = map(float, figures.split())
    return Cost(wall, processor, peak * (1 if sys.platform == "darwin" else 1024) / 1e9, output.strip())


def run_swaymap(*arguments: object, **environment: str) -> Cost:
    return run_python("-m", "swaymap", *arguments, **environment)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start
