"""Checked reading of the single values in a hex arena file."""

from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from arenalos._base.checks import NOT_TEXT
from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.toml import entries, located
from arenalos._hex.model import grid, labels
from arenalos._hex.model.plan import MAX_AMOUNT, Hex, Point, Size

Entry = Mapping[str, Any]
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
    """A level within the limits. Levels count from level 0, and not from the ground."""
    return whole_number(what, value, -grid.MAX_LEVEL, grid.MAX_LEVEL)


def span(entry: Entry) -> tuple[int, int]:
    """The bottom and the top that an entry gives as its `levels`."""
    value = entry["levels"]
    if isinstance(value, list) and len(value) == 2:
        bottom, top = (level("each of levels", end) for end in value)
        if bottom < top:
            return bottom, top
    raise ArenaError(f"levels must be a bottom and a higher top, such as [0, 4], not {value!r}")


def amount(entry: Entry, key: str) -> int | None:
    """An entry's positive whole number under `key`, or None if the key is left out."""
    return whole_number(key, entry[key], 1, MAX_AMOUNT) if key in entry else None


def text(what: str, value: object) -> str:
    """One line of text, without the spaces round it."""
    if not isinstance(value, str) or not value.strip() or NOT_TEXT.search(value):
        raise ArenaError(f"{what} must be one line of text in quotes, not {value!r}")
    return value.strip()


def mask(size: Size, blocks: Iterable[labels.Block]) -> NDArray[np.bool_]:
    """Whether each hex, as [column, row], is in any of the blocks."""
    found = np.zeros(size, np.bool_)
    for columns, rows, _ in blocks:
        found[columns.start : columns.stop, rows.start : rows.stop] = True
    return found


def hexes(size: Size, value: object) -> tuple[Hex, ...]:
    """The hexes that a fixture lists as labels and blocks, sorted. At most MAX_HEXES are taken."""
    blocks = set(labels.blocks(size, value))
    may_be_over = sum(len(columns) * len(rows) for columns, rows, _ in blocks) > MAX_HEXES
    if may_be_over and (count := np.count_nonzero(mask(size, blocks))) > MAX_HEXES:
        raise ArenaError(f"hexes must name from 1 to {MAX_HEXES} hexes, not {count}")
    return tuple(sorted({(x, y) for columns, rows, _ in blocks for x in columns for y in rows}))


def path(size: Size, value: object) -> tuple[Point, ...]:
    """The lattice points of a path: two or more, once any that repeats the last is dropped."""
    points = tuple(at for at, _ in groupby(labels.point(size, w) for w in labels.words(value)))
    if len(points) < 2:
        raise ArenaError(
            f'a path needs two different points, such as ["0101:12", "0101:6"], not {value!r}'
        )
    return points


def damage(entry: Entry, cf: int | None) -> dict[str, int]:
    """An entry's `damage`: the points that each labelled part has taken, which are under `cf`."""
    table = entry.get("damage", {})
    if not isinstance(table, dict):
        raise ArenaError(f'damage must be a table such as {{ "0101" = 10 }}, not {table!r}')
    if table and cf is None:
        raise ArenaError("damage needs a cf to count against")
    most = (cf or 1) - 1
    return {at: whole_number(f"the damage at {at}", n, 1, most) for at, n in table.items()}
