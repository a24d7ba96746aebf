"""Checked reading of the single values in a hex arena file."""

from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import NOT_TEXT
from arenalos._base.errors import ArenaError, unknown, whole_number
from arenalos._base.toml import entries, located
from arenalos._hex.model import grid, labels
from arenalos._hex.model.plan import Hex, Point, Size

Entry = Mapping[str, Any]
MAX_AMOUNT = 1_000_000  # tons, and points of damage
MAX_HEXES = 1000  # of one lift, bridge or tank

_TOP_LEVEL = frozenset(("board", "rules", "interiors", "wind", "starts", "unpriced"))

_Value = TypeVar("_Value")


def each(document: Entry, key: str, read: Callable[[Entry], _Value]) -> tuple[_Value, ...]:
    """What `read` makes of each `[[key]]` entry. Its errors name the entry."""
    found: list[_Value] = []
    for where, entry in entries(document, key):
        with located(where):
            for late in _TOP_LEVEL.intersection(entry):
                raise ArenaError(f"{late!r} is a top-level key: move it above the first [[entry]]")
            found.append(read(entry))
    return tuple(found)


def level(what: str, value: object) -> int:
    """A level, counted from level 0."""
    return whole_number(what, value, -grid.MAX_LEVEL, grid.MAX_LEVEL)


def span(entry: Entry) -> tuple[int, int]:
    """The entry's `levels`, from bottom to top."""
    value = entry["levels"]
    if isinstance(value, list) and len(value) == 2:
        bottom, top = (level("each of levels", end) for end in value)
        if bottom < top:
            return bottom, top
    raise ArenaError(f"levels must be a bottom and a higher top, such as [0, 4], not {value!r}")


def amount(entry: Entry, key: str) -> int | None:
    """A positive whole number that may be left out."""
    return whole_number(key, entry[key], 1, MAX_AMOUNT) if key in entry else None


def text(what: str, value: object) -> str:
    """One line of text."""
    if not isinstance(value, str) or not value.strip() or NOT_TEXT.search(value):
        raise ArenaError(f"{what} must be one line of text in quotes, not {value!r}")
    return value.strip()


def choice(what: str, value: object, known: Mapping[str, int]) -> int:
    """The number of a word, in any letter case."""
    if not isinstance(value, str) or value.strip().lower() not in known:
        raise unknown(what, value, known)
    return known[value.strip().lower()]


def mask(size: Size, blocks: Iterable[labels.Block]) -> NDArray[np.bool_]:
    """Whether each hex, as [column, row], is in any of the blocks."""
    found = np.zeros(size, np.bool_)
    for columns, rows, _ in blocks:
        found[columns.start : columns.stop, rows.start : rows.stop] = True
    return found


def hexes(size: Size, value: object) -> tuple[Hex, ...]:
    """Some of a fixture's hexes, sorted, from a list of labels and blocks."""
    blocks = set(labels.blocks(size, value))
    may_be_over = sum(len(columns) * len(rows) for columns, rows, _ in blocks) > MAX_HEXES
    if may_be_over and (count := np.count_nonzero(mask(size, blocks))) > MAX_HEXES:
        raise ArenaError(f"hexes must name from 1 to {MAX_HEXES} hexes, not {count}")
    return tuple(sorted({(x, y) for columns, rows, _ in blocks for x in columns for y in rows}))


def path(size: Size, value: object) -> tuple[Point, ...]:
    """Two or more points. One that repeats the last, by any name, is dropped."""
    points = tuple(at for at, _ in groupby(labels.point(size, w) for w in labels.words(value)))
    if len(points) < 2:
        raise ArenaError(
            f'a path needs two different points, such as ["0101:12", "0101:6"], not {value!r}'
        )
    return points


def damage(entry: Entry, cf: int | None) -> dict[str, int]:
    """The entry's table of labels and the points that each has taken, short of destroying it."""
    table = entry.get("damage", {})
    if not isinstance(table, dict):
        raise ArenaError(f'damage must be a table such as {{ "0101" = 10 }}, not {table!r}')
    if table and cf is None:
        raise ArenaError("damage needs a cf to count against")
    most = (cf or 1) - 1
    return {at: whole_number(f"the damage at {at}", n, 1, most) for at, n in table.items()}
