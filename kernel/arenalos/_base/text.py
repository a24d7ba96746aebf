"""Plain text for a terminal."""

from collections.abc import Iterable, Sequence

_FORMATS = {float: ".1%", int: ","}


def spelled(cell: str | float) -> str:
    """One cell of a table as text. A float is a share, and is shown as a percentage."""
    return format(cell, _FORMATS.get(type(cell), ""))


def aligned(rows: Iterable[Sequence[str | float]]) -> str:
    """A table as text, with its first column aligned left and the rest right. Floats are shares.

    >>> aligned([("zone", "hidden", "seen"), ("west", 1200, 0.25)]).splitlines()
    ['zone  hidden   seen', 'west   1,200  25.0%']
    """
    text = [list(map(spelled, row)) for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*text, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in text
    )
