"""Joining hex arenas into one map, as players lay boards edge to edge."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from arenalos._base.errors import ArenaError, whole_number
from arenalos._base.toml import located
from arenalos._core.rules.hexes import Rules
from arenalos._hex.model import grid, terrain, walls
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.plan import Plan, Size
from arenalos._hex.readers import values
from arenalos._hex.readers.turn import half_turned

_SETS = ("floors", "roofs", "holes", "smoke", "pipes", "rubble", "fires")
_NAMED = ("lifts", "ramps", "bridges", "tanks")


def join(
    arenas: Sequence[HexArena] | Sequence[Sequence[HexArena]],
    *,
    rules: str | Rules | None = None,
    name: str | None = None,
    turned: Collection[int] = (),
) -> HexArena:
    """One arena from a row of arenas, west to east, or from a list of rows, north to south.

    Only the last of a row may have an odd number of columns. Buildings that meet at a seam stay
    separate, roads and bridges keep the exits that they had, and a fixture whose name is taken gets
    a number: `small`, `small-2`.

    Args:
        arenas: Loaded boards or hex arenas.
        rules: The new arena's rules. Needed only if those of the parts differ.
        name: Its name.
        turned: The arenas to give a half turn first, counted from 0, row by row. Each needs an
            even number of columns.

    >>> import arenalos
    >>> depot = arenalos.load("depot")
    >>> join([depot, depot]).size, join([[depot], [depot]]).size
    ((24, 10), (12, 20))
    """
    rows = _turned(_rows(arenas), turned)
    parts = [arena for row in rows for arena in row]
    size, corners = _lay_out(rows)
    if rules is None:
        if len(names := {part.rules.name for part in parts}) > 1:
            raise ArenaError(f"the arenas' rules differ ({', '.join(sorted(names))}): give rules")
        rules = parts[0].rules
    planes = np.empty((len(terrain.FIELDS) + 1, *size), np.int16)  # The last holds the splits.
    content: dict[str, list[Any]] = {}
    for part, (column, row) in zip(parts, corners, strict=True):
        block = np.s_[:, column : column + part.size[0], row : row + part.size[1]]
        planes[block] = (*plan_of(part).terrain, layout_of(part).split)
        for key, found in _shifted(plan_of(part), size, column, row).items():
            content.setdefault(key, []).extend(found)
    fields: dict[str, Any] = {
        key: frozenset(found) if key in _SETS else tuple(found) for key, found in content.items()
    }
    fields.update((key, _renamed(fields[key])) for key in _NAMED)
    with located("the arenas cannot be joined"):
        for column, row in np.argwhere(walls.splits(size, fields["walls"]) != planes[-1]).tolist():
            label = grid.hex_label(size, column, row)
            raise ArenaError(f"a wall on the edge of one would split hex {label} of the next")
    plan = Plan(
        terrain.frozen(planes[:-1]),
        rules if isinstance(rules, Rules) else Rules.named(rules),
        interiors=any(plan_of(part).interiors for part in parts),
        wind=plan_of(next((part for part in parts if plan_of(part).fires), parts[0])).wind,
        unpriced=frozenset().union(*(plan_of(part).unpriced for part in parts)),
        **fields,
    )
    name = "+".join(part.name for part in parts) if name is None else values.text("name", name)
    return HexArena(name, plan)


def _rows(arenas: Any) -> list[Sequence[HexArena]]:
    """The `arenas` argument, checked, as a list of rows."""
    listed = isinstance(arenas, list | tuple)
    nested = listed and arenas and all(isinstance(row, list | tuple) for row in arenas)
    rows = list(arenas) if nested else [arenas]
    if not listed or not all(rows):
        raise ArenaError("join takes a row of arenas, [a, b], or several rows, [[a, b], [c, d]]")
    for arena in (arena for row in rows for arena in row):
        if not isinstance(arena, HexArena):
            raise ArenaError(f"only hex arenas can be joined, once loaded, and not {arena!r}")
    return rows


def _turned(rows: list[Sequence[HexArena]], turned: object) -> list[Sequence[HexArena]]:
    """The rows, with a half turn given to the arenas that `turned` numbers."""
    listed = turned.tolist() if isinstance(turned, np.ndarray) else turned
    if not isinstance(listed, list | tuple | set | frozenset | range):
        raise ArenaError(f"turned must list arenas by number, such as [0, 3], not {turned!r:.80}")
    last = sum(map(len, rows)) - 1
    chosen = {whole_number("each of turned", number, 0, last) for number in listed}
    numbers = itertools.count()
    return [[half_turned(one) if next(numbers) in chosen else one for one in row] for row in rows]


def _lay_out(rows: list[Sequence[HexArena]]) -> tuple[Size, list[tuple[int, int]]]:
    """The size of the whole, and the first hex of each part."""
    width = sum(arena.size[0] for arena in rows[0])
    corners = []
    top = 0
    for number, row in enumerate(rows, 1):
        left = 0
        for index, arena in enumerate(row):
            if left % 2:
                before = row[index - 1]
                raise ArenaError(
                    f"{before.name} has an odd number of columns ({before.size[0]}), so the hexes "
                    f"of {arena.name} do not fit against its east edge. Put it last in its row"
                )
            if arena.size[1] != row[0].size[1]:
                raise ArenaError(
                    f"{row[0].name} has {row[0].size[1]} rows and {arena.name} has "
                    f"{arena.size[1]}: arenas side by side must have the same number"
                )
            corners.append((left, top))
            left += arena.size[0]
        if left != width:
            raise ArenaError(f"row {number} is {left} columns wide, but the first is {width}")
        top += row[0].size[1]
    return terrain.checked_size((width, top)), corners


def _shifted(plan: Plan, size: Size, columns: int, rows: int) -> dict[str, list[Any]]:
    """A plan's fields that hold places, moved east and south on to a map of `size`.

    `columns` must be even. A fixture that is named after its first hex gets the new label.
    """

    def one(at: tuple[int, ...]) -> Any:
        return (at[0] + columns, at[1] + rows, *at[2:])

    def moved(fixture: Any, *keys: str, **changes: Any) -> Any:
        new = fixture._replace(**{k: tuple(map(one, getattr(fixture, k))) for k in keys}, **changes)
        first = getattr(fixture, keys[0])[0][:2]
        unnamed = fixture.name == grid.hex_label(plan.size, *first)
        return new._replace(name=grid.hex_label(size, *one(first))) if unnamed else new

    def along(part: Any) -> Any:
        return part._replace(path=tuple((x + 6 * columns, y + 4 * rows) for x, y in part.path))

    def sections(found: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(sorted((walls.canonical(size, one(site)), *rest) for site, *rest in found))

    return {
        **{key: list(map(one, getattr(plan, key))) for key in (*_SETS, "starts")},
        "walls": [
            along(wall)._replace(damage=sections(wall.damage), destroyed=sections(wall.destroyed))
            for wall in plan.walls
        ],
        "windows": list(map(along, plan.windows)),
        "doors": list(map(along, plan.doors)),
        "lifts": [moved(lift, "hexes", "doors") for lift in plan.lifts],
        "ramps": [moved(ramp, "path") for ramp in plan.ramps],
        "bridges": [
            moved(span, "hexes", "destroyed", damage=tuple((one(at), n) for at, n in span.damage))
            for span in plan.bridges
        ],
        "tanks": [moved(tank, "hexes") for tank in plan.tanks],
    }


def _renamed(fixtures: tuple[Any, ...]) -> tuple[Any, ...]:
    """The fixtures, with a number added to each name that an earlier one has."""
    found: dict[str, Any] = {}
    for fixture in fixtures:
        name, number = fixture.name, 1
        while name.lower() in found:
            number += 1
            name = f"{fixture.name}-{number}"
        found[name.lower()] = fixture._replace(name=name)
    return tuple(found.values())
