"""Refusing work that would not fit in memory, before it is allocated."""

from __future__ import annotations

import contextlib
import numbers
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from arenalos._base.errors import ArenaError

_ALWAYS_FITS = 64 << 20
_SIZE = re.compile(r"\s*(\d{1,18}(?:\.\d*)?|\.\d+)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)
# A control group's folder, limit, use and reclaimable cache, in version 2 and in version 1.
_GROUP_V2 = ("sys/fs/cgroup", "memory.max", "memory.current", "")
_GROUP_V1 = ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_")


def require(size: int, what: str, advice: str) -> None:
    """Raise unless `size` bytes can be had. `what` needs them; `advice` is the way round."""
    if size >= _ALWAYS_FITS and size > (free := available()):
        needs = f"needs {spell_bytes(size)} of memory, but {spell_bytes(free)} is free"
        raise ArenaError(f"{what} {needs}. {advice}")


def spell_bytes(size: int) -> str:
    """A size for people, in powers of 1,000.

    >>> spell_bytes(739_840_000), spell_bytes(25_600_000_000)
    ('740 MB', '25.6 GB')
    """
    for power, unit in enumerate(("bytes", "kB", "MB", "GB")):
        if size < 999.5 * 1000**power:
            return f"{size / 1000**power:.3g} {unit}"
    return f"{size / 10**12:,.1f} TB" if size < 10**24 else "over a trillion TB"


def parse_bytes(what: str, size: object) -> int:
    """A number of bytes, from a whole number or from text.

    >>> parse_bytes("max_memory", "500MB"), parse_bytes("max_memory", "1.5 GiB")
    (500000000, 1610612736)
    """
    count = 0
    if isinstance(size, str) and (match := _SIZE.fullmatch(size)):
        power = " kmgt".index((match[2] or " ").lower())
        count = int(float(match[1]) * (1024 if match[3] else 1000) ** power)
    elif isinstance(size, float):
        count = int(size) if size.is_integer() else 0  # 500e6 is a whole number too
    elif isinstance(size, numbers.Integral) and not isinstance(size, bool):
        count = int(size)
    if count <= 0:
        raise ArenaError(f"{what} must be a size such as 500MB or 2GiB, not {size!r}")
    return count


def available() -> int:
    """The bytes that this process can still take without swapping or being killed."""
    if sys.platform == "win32":
        return _windows_memory()[0]
    if free := list(linux_limits(Path("/"))):
        return max(0, min(free))
    try:
        # macOS compresses and evicts on demand, so its count of free pages says little.
        return max(0, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") - resident())
    except (ValueError, OSError):
        return sys.maxsize


def resident() -> int:
    """The bytes that this process holds now; on macOS and the BSDs, the most it has held."""
    if sys.platform == "win32":
        return _windows_memory()[1]
    with contextlib.suppress(OSError, KeyError):
        return _counters(Path("/proc/self/status"))["VmRSS"] * 1024
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def linux_limits(root: Path) -> Iterator[int]:
    """The room left on the machine, under `ulimit -v` and in each control group around us."""
    unknown = contextlib.suppress(OSError, KeyError, ValueError)  # also "max" and "unlimited"
    with unknown:
        yield _counters(root / "proc/meminfo")["MemAvailable"] * 1024
    with unknown:
        limit = (root / "proc/self/limits").read_text().partition("Max address space")[2][:29]
        yield int(limit) - _counters(root / "proc/self/status")["VmSize"] * 1024
    groups = []
    with unknown:
        groups = (root / "proc/self/cgroup").read_text().splitlines()
    for line in groups:
        controllers, _, name = line.partition(":")[2].partition(":")
        if controllers and "memory" not in controllers.split(","):
            continue
        top, most, used, total = _GROUP_V1 if controllers else _GROUP_V2
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            folder = root / top / group
            with unknown:
                room = int((folder / most).read_text()) - int((folder / used).read_text())
                with unknown:
                    counters = _counters(folder / "memory.stat")
                    room += counters[f"{total}inactive_file"] + counters[f"{total}active_file"]
                yield room


def _counters(path: Path) -> dict[str, int]:
    lines = re.findall(r"^(\w+):?[ \t]+(\d+)", path.read_text("latin-1"), re.MULTILINE)
    return {name: int(number) for name, number in lines}


if sys.platform == "win32":
    import ctypes

    def _windows_memory() -> tuple[int, int]:
        """The machine's available memory, and this process's working set."""
        # Both structures open with two 32-bit fields, one of them the structure's size.
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        counters = (ctypes.c_uint64 * 9)(72)  # PROCESS_MEMORY_COUNTERS
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(ctypes.c_void_p(-1), counters, 72)
        return status[2], counters[2]
