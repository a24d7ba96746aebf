"""Refusing work that would not fit in memory, before it is allocated."""

import numbers
import re

from arenalos._base import container
from arenalos._base.errors import ArenaError

ALWAYS_FITS = 64 << 20
_SIZE = re.compile(r"\s*(\d{1,18}(?:\.\d*)?|\.\d+)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)


def require(size: int, what: str, advice: str) -> None:
    """Raise unless `size` bytes are free. The error says `what` needs them, and gives `advice`."""
    if size >= ALWAYS_FITS and size > (free := available()):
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
    """The bytes that the machine, or the container, can still give without swapping."""
    import psutil  # here, as most runs never ask

    return int(min(psutil.virtual_memory().available, container.free_memory()))


def resident() -> int:
    """The bytes that this process holds now."""
    import psutil

    return psutil.Process().memory_info().rss
