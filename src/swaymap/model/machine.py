"""The cores and memory that this process may use. A container or a batch job often has less than its machine."""

import math
import os
from pathlib import Path

GROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = _limits("", "cpu.max") + _limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min([cores, *(math.ceil(quota / period) for quota, period in quotas)])


def free_memory() -> int:
    """How many more bytes this process can take."""
    import psutil

    process = psutil.Process()
    held = process.memory_info()
    limits = _limits("", "memory.max") + _limits("memory", "memory.limit_in_bytes")
    room = [psutil.virtual_memory().available, *(limit - held.rss for (limit,) in limits)]
    if hasattr(psutil, "RLIMIT_AS") and (addresses := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(addresses - held.vms)
    return max(min(room), 0)


def _limits(controller: str, *files: str) -> list[list[int]]:
    """The numbers in `files` of each control group around this process. In version 2 the controller has no name."""
    found = []
    for _, controllers, group in (line.split(":", 2) for line in _text(MEMBERSHIP).splitlines()):
        if controller in controllers.split(","):
            inner = Path(group.lstrip("/"))
            for folder in (inner, *inner.parents):
                numbers = [word for name in files for word in _text(GROUPS / controller / folder / name).split()]
                if numbers and all(map(str.isdigit, numbers)):  # no limit is "max" or -1
                    found.append([int(number) for number in numbers])
    return found


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
