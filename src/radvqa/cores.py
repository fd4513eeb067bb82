"""How many cores this process may really use, which in a container or a cluster's job is not all of them."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_MEMBERSHIPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The lowest of the CPU affinity and any quota, with a fraction of a core rounded up."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return min([len(os.sched_getaffinity(0)), *map(math.ceil, _quotas())])


def _quotas() -> Iterator[float]:
    """In cores. A quota on any cgroup above ours binds too, and a container sees its own as the root."""
    memberships = []
    with suppress(OSError):
        memberships = os.fsdecode(_MEMBERSHIPS.read_bytes()).splitlines()
    for line in memberships:
        _, controllers, name = line.split(":", 2)
        # Version 2 names no controllers.
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        group = PurePosixPath(name.lstrip("/"))
        for folder in (_CGROUPS / controllers / level for level in (group, *group.parents)):
            # No quota is "max" in version 2, and -1 in version 1.
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
                if quota > 0:
                    yield quota / period
