"""Reading a `[[building]]`: shorthand for the walls, floors, roof and doors of a set of hexes."""

import re
from typing import NamedTuple

import numpy as np

from arenalos._base.checks import flag
from arenalos._base.errors import ArenaError
from arenalos._base.toml import check_keys
from arenalos._hex.model import labels, terrain, walls
from arenalos._hex.model.plan import Opening, Point, Site, Size, Wall
from arenalos._hex.readers import structure, values
from arenalos._hex.readers.values import Entry


class Building(NamedTuple):
    """The walls, doors and floors that a `[[building]]` entry stands for."""

    walls: tuple[Wall, ...]
    doors: tuple[Opening, ...]
    floors: tuple[Entry, ...]  # as `[[floor]]` entries, the roof last


def read_building(size: Size, entry: Entry) -> Building:
    """Read a `[[building]]` entry."""
    optional = ["floors", "holes", "roof", "doors", "thickness", "cf", "storey"]
    check_keys(entry, ["hexes", "levels"], optional)
    bottom, top = values.span(entry)
    sides = _outer_sides(size, entry["hexes"])
    if not sides:
        raise ArenaError("hexes must name at least one hex")
    levels = _floor_levels(entry.get("floors", []), bottom, top)
    if "holes" in entry and not levels:
        raise ArenaError("holes are cut in floors, and it has none: add floors = [4], or the like")
    holes = [split_hole(word) for word in labels.words(entry.get("holes", ""))]
    for hexes, level in holes:
        if level is not None and level not in levels:
            raise ArenaError(f"the hole {hexes}@{level} is in none of its floors, {levels}")
    floors = [
        {
            "level": z,
            "hexes": entry["hexes"],
            "holes": [at for at, own in holes if own in (None, z)],
        }
        for z in levels
    ]
    if flag("roof", entry.get("roof", True)) and top not in levels:
        floors.append({"level": top, "hexes": entry["hexes"], "standable": False})
    return Building(
        tuple(structure.wall_along(path, entry) for path in _loops(sides)),
        _doors(size, entry.get("doors", ""), sides, sorted({bottom, *levels, top})),
        tuple(floors),
    )


def split_hole(word: str) -> tuple[str, int | None]:
    """A building's hole as its hexes, and the level after any `@`: that of its only floor."""
    hexes, at, level = word.partition("@")
    if at and not re.fullmatch("[-+]?[0-9]{1,9}", level):
        raise ArenaError(f"write the hole {word!r} with one level at its end: 0504-0505@4")
    return hexes, int(level) if at else None


def _floor_levels(given: object, bottom: int, top: int) -> list[int]:
    if not isinstance(given, list):
        raise ArenaError(f"floors must be a list of levels, such as [4, 8], not {given!r}")
    levels = sorted({values.level("each of floors", level) for level in given})
    for level in levels:
        if not bottom <= level <= top:
            raise ArenaError(f"the floor at level {level} is outside its levels, {bottom} to {top}")
    return levels


def _outer_sides(size: Size, hexes: object) -> list[Site]:
    """The sides between these hexes and any other: by column and row, and clockwise from north."""
    blocks = labels.blocks(size, hexes)
    inside = values.mask(size, blocks)
    if not blocks:
        return []
    # Searching only its own columns keeps a small building cheap on a large map.
    west, east = min(block[0].start for block in blocks), max(block[0].stop for block in blocks)
    columns, rows = np.divmod(np.flatnonzero(inside[west:east]) + west * size[1], size[1])
    there, on_map = terrain.neighbours(columns[:, None], rows[:, None], size)
    found, ways = (~(on_map & inside[there])).nonzero()
    hours = (2 * ways - 1) % 12 + 1
    return list(zip(columns[found].tolist(), rows[found].tolist(), hours.tolist(), strict=True))


def _loops(sides: list[Site]) -> list[tuple[Point, ...]]:
    """The sides joined end to end: a closed path round each group of hexes, and each courtyard.

    Only three sides meet at a corner, so at most one outer side leads on from it.
    """
    onward = dict(map(walls.side_path, sides))
    loops = []
    for start in list(onward):
        path = [start]
        while path[-1] in onward:
            path.append(onward.pop(path[-1]))
        if len(path) > 1:
            loops.append(tuple(path))
    return loops


def _doors(size: Size, given: object, sides: list[Site], levels: list[int]) -> tuple[Opening, ...]:
    """A building's doors, each from its level (by default the lowest) to the next of `levels`."""
    outer = {walls.canonical(size, side): side for side in sides} if given else {}
    doors = []
    for label in labels.words(given):
        column, row, _, hour, level = labels.parse(size, label, allow=":@")
        side = hour and not hour % 2 and outer.get(walls.canonical(size, (column, row, hour)))
        if not side:
            own = [side for side in sides if side[:2] == (column, row)] or sides[:3]
            offer = " or ".join(labels.site_label(size, side) for side in own)
            raise ArenaError(f"the door {label!r} is not an outer side of it, such as {offer}")
        level = levels[0] if level is None else level
        if not levels[0] <= level < levels[-1]:
            raise ArenaError(
                f"the door {label!r} is outside its levels, {levels[0]} to {levels[-1]}"
            )
        doors.append(Opening(walls.side_path(side), level, min(z for z in levels if z > level)))
    return tuple(doors)
