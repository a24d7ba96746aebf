"""The limits that a container sets on memory and cores, through Linux's control groups.

psutil and `os` report the host's. A group's limit also binds the groups inside it, so every group
from this process's own up to the root is read. Where there are none, there is no limit.
"""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path

_ROOT = Path("/")
# For versions 2 and 1 of control groups: the files of the limit and the use, and the prefix of
# the statistics that count the groups inside too.
_MEMORY = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
_CPU = ("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")  # a quota, and then its period
_NO_LIMIT = 1 << 62  # version 1 writes a number above this, and version 2 writes "max"


def free_memory(root: Path = _ROOT) -> float:
    """The bytes left under the tightest limit, or infinity. Cached files count as free."""
    least = math.inf
    for group in _groups(root, "memory"):
        for limit_file, use_file, prefix in _MEMORY:
            with contextlib.suppress(OSError, ValueError):
                if (limit := int((group / limit_file).read_text())) < _NO_LIMIT:
                    used = int((group / use_file).read_text()) - _cached(group, prefix)
                    least = min(least, max(0, limit - used))
    return least


def cores(root: Path = _ROOT) -> float:
    """The cores that the tightest quota of processor time is worth, rounded up, or infinity."""
    least = math.inf
    for group in _groups(root, "cpu"):
        for files in _CPU:
            with contextlib.suppress(OSError, ValueError):
                quota, period = (int(n) for f in files for n in (group / f).read_text().split())
                if quota > 0:
                    least = min(least, math.ceil(quota / period))
    return least


def _cached(group: Path, prefix: str) -> int:
    """The bytes of files that a group has cached, which it gives up when it needs the room."""
    with contextlib.suppress(OSError):
        statistics = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
        return sum(int(statistics.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive"))
    return 0


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """The folders of the groups that hold this process. A container sees only some of them."""
    try:
        lines = (root / "proc/self/cgroup").read_text(errors="surrogateescape").splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount, own = root / "sys/fs/cgroup" / (controllers and controller), Path(name[1:])
            yield from (mount / group for group in (own, *own.parents))
