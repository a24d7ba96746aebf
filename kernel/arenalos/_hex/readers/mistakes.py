"""What a valid arena file says that its author is unlikely to have meant."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arenalos._base.derived import lazy
from arenalos._base.toml import Mistake, entries, entry_name, some
from arenalos._hex.model import grid, labels, smoke, terrain, walls
from arenalos._hex.model.arena import HexArena, label_of, layout_of, locate_dry, plan_of
from arenalos._hex.model.layout import rows_of
from arenalos._hex.model.plan import Hex, Opening, Place, Point, Wall
from arenalos._hex.readers import values
from arenalos._hex.readers.building import Building
from arenalos._hex.readers.values import Entry

_FROM_ZERO = "Levels count from level 0, not from the ground: add the ground's level to both"


class Mistakes:
    """Finds the likely mistakes of one file. `whole` is its arena with no fixture destroyed."""

    def __init__(
        self, document: Entry, buildings: Sequence[Building], arena: HexArena, whole: HexArena
    ) -> None:
        self._document, self._arena, self._layout = document, arena, layout_of(whole)
        self._plan, self._size, self._land = plan_of(arena), arena.size, self._layout.terrain
        self._walls = self._named("wall", self._plan.walls, [each.walls for each in buildings])
        self._openings = self._named("window", self._plan.windows, [])
        self._openings += self._named("door", self._plan.doors, [each.doors for each in buildings])
        self._floors: list[tuple[str, Entry]] = [
            (entry_name("building", number), floor)
            for number, building in enumerate(buildings, 1)
            for floor in building.floors
        ]
        self._floors += entries(document, "floor")

    def by_kind(self) -> Iterator[Iterable[Mistake]]:
        """The mistakes of each kind. Those that may cause others come first."""
        yield self._buried([*self._walls, *self._openings])
        yield self._walls_twice()
        yield self._openings_off_walls()
        yield self._cramped_floors()
        yield self._stray_holes()
        yield self._overhangs()
        yield self._stops_in_the_air()
        yield self._ramps_under_floors()
        yield self._fires_in_the_air()

    def _named(
        self, kind: str, parts: Sequence[Any], of_buildings: list[Sequence[Any]]
    ) -> list[tuple[str, Any]]:
        """Each wall or opening, with the name of its entry. A plan lists buildings' parts last."""
        names = [name for name, _ in entries(self._document, kind)]
        for number, own in enumerate(of_buildings, 1):
            names += [entry_name("building", number)] * len(own)
        return list(zip(names, parts, strict=True))

    def _buried(self, parts: list[tuple[str, Wall | Opening]]) -> Iterator[Mistake]:
        highest = int(self._land.level.max()) if parts else 0
        for where, part in parts:
            if part.top <= highest and all(
                part.top <= terrain.bed(self._land, *spot)
                for spot in _beside(part.path)
                if grid.on_map(self._size, *spot)
            ):
                yield where, f"levels {part.bottom} to {part.top} are underground. {_FROM_ZERO}"

    def _walls_twice(self) -> Iterator[Mistake]:
        seen: dict[object, str] = {}
        for where, wall in self._walls:
            key = min(wall.path, wall.path[::-1]), wall.bottom, wall.top, wall.thickness
            if (first := seen.setdefault(key, where)) != where:
                yield where, f"it has the same wall as {first}. Move or remove one"

    def _openings_off_walls(self) -> Iterator[Mistake]:
        built = walls.Patches(self._plan.walls if self._openings else ())
        for where, (path, bottom, top) in self._openings:
            for index, (line, start, end) in enumerate(walls.legs(path)):
                if not walls.covered((start, end, bottom, top), built.along(line, start, end)):
                    a, b = (labels.point_label(self._size, at) for at in path[index : index + 2])
                    text = (
                        f"from {a} to {b} at levels {bottom} to {top}, only part of it lies on a "
                        "wall. Keep its path and its levels within the wall's, or extend the wall"
                    )
                    yield where, text

    @lazy
    def _cramped(self) -> set[int]:
        """The levels at which most of the floor has just one level of room under it."""
        column, row, _, level = (floors := self._layout.floors).T
        land, at = self._land, (column, row)
        under = land.level[at] + np.maximum(land.building[at], land.tank[at])
        stacked = np.flatnonzero((floors[1:, :3] == floors[:-1, :3]).all(axis=1)) + 1
        under[stacked] = np.maximum(under[stacked], level[stacked - 1])
        room = np.where(land.bridge[at] | land.ice[at], 0, level - under)  # A deck may be low.
        votes = np.bincount(level + grid.MAX_LEVEL, (room == 1) * 1.0 - (room > 1))
        return set((np.flatnonzero(votes > 0) - grid.MAX_LEVEL).tolist())

    def _cramped_floors(self) -> Iterator[Mistake]:
        for where, floor in self._floors:
            if floor["level"] > 0 and floor["level"] in self._cramped:
                text = (
                    f"the floor at level {floor['level']} leaves one level of room under it, and a "
                    "Mech needs two. Give levels, not storeys, such as 4 and 8; for a solid "
                    "platform, use [[terrain]]"
                )
                yield where, text

    def _blocks(self, floor: Entry, key: str) -> list[labels.Block]:
        return labels.blocks(self._size, floor.get(key, ""), allow="w")

    @lazy
    def _as_saved(self) -> bool:
        """Whether the file looks as `save` writes one: with rules, and no block over a column wide.

        `save` lists holes outside `hexes` and merges balconies into floors. In a typed file, those
        would be taken for stray holes and overhangs.
        """
        return "rules" in self._document and all(
            len(columns) == 1
            for _, floor in self._floors
            for columns, _, _ in self._blocks(floor, "hexes")
        )

    def _stray_holes(self) -> Iterator[Mistake]:
        for where, floor in self._floors:
            if not floor.get("holes") or self._as_saved:
                continue
            own = values.mask(self._size, self._blocks(floor, "hexes"))
            # A block may reach past the edge of an irregular floor.
            stray = [
                grid.hex_label(self._size, columns[0], rows[0])
                for columns, rows, _ in self._blocks(floor, "holes")
                if not own[columns[0], rows[0]]
                and not own[columns.start : columns.stop, rows.start : rows.stop].any()
            ]
            if stray:
                text = f"its hexes do not include the hole at {some(stray)}"
                yield where, f"{text}. Move the hole, or add its hex to hexes"

    def _overhangs(self) -> Iterator[Mistake]:
        if not self._walls or self._as_saved:
            return
        loops, inside = _closed(self._plan.walls), {}
        halved = bool(self._layout.split.any())
        for where, floor in entries(self._document, "floor"):
            level = floor["level"]
            named = [block for block in self._blocks(floor, "hexes") if not block[2]]
            if halved and (halves := self._halves_outside(named, level)):
                text = (
                    f"the floor overhangs its wall at {some(halves)}, as a split hex named whole "
                    "means both halves. Name the inner half, or each half for a balcony"
                )
                yield where, text
            if level not in inside:
                round_it = [loop for loop in loops if loop[0].bottom < level <= loop[0].top]
                inside[level] = values.mask(self._size, _enclosed(round_it)) if round_it else None
            if (enclosed := inside[level]) is not None and (
                hexes := self._hexes_outside(named, level, enclosed)
            ):
                text = (
                    f"the floor overhangs its walls at {some(hexes)}. Take those hexes out, or "
                    "give a balcony an entry of its own"
                )
                yield where, text

    def _has_floor(self, place: Place) -> bool:
        return place in self._plan.floors or place in self._plan.roofs

    def _halves_outside(self, named: list[labels.Block], level: int) -> list[str]:
        """The halves in which a floor overhangs a wall: it goes on only from the other half."""
        split, found = self._layout.split, []

        def goes_on(spot: Hex, half: int) -> bool:
            beside = (grid.neighbour(*spot, way) for way in _FACING[half])
            parts = (grid.WHOLE, _OTHER[half])
            return any(self._has_floor((*at, part, level)) for at in beside for part in parts)

        for columns, rows, _ in named:
            across, down = split[columns.start : columns.stop, rows.start : rows.stop].nonzero()
            for spot in ((columns[x], rows[y]) for x, y in zip(across, down, strict=True)):
                if any(wall.bottom < level <= wall.top for wall in self._splitting[spot]):
                    found += [
                        grid.hex_label(self._size, *spot, half)
                        for half in grid.halves(int(split[spot]))
                        if self._has_floor((*spot, half, level))
                        and goes_on(spot, _OTHER[half])
                        and not goes_on(spot, half)
                        and self._faces_the_map(spot, half)
                    ]
        return found

    def _faces_the_map(self, spot: Hex, half: int) -> bool:
        """Whether a half has a neighbour on the map. At the edge, its floor may go on unseen."""
        return any(grid.on_map(self._size, *grid.neighbour(*spot, way)) for way in _FACING[half])

    @lazy
    def _splitting(self) -> dict[Hex, list[Wall]]:
        """The walls that split each hex."""
        found = defaultdict(list)
        for wall in self._plan.walls:
            for column, row, _ in walls.centres(wall.path):
                found[column, row].append(wall)
        return found

    def _hexes_outside(
        self, named: list[labels.Block], level: int, inside: NDArray[np.bool_]
    ) -> list[str]:
        """The hexes in which a floor that is mostly `inside` closed walls sticks out of them."""
        count, outside = 0, set()
        for columns, rows, _ in named:
            block = inside[columns.start : columns.stop, rows.start : rows.stop]
            count += int(block.sum())
            outside |= {(columns[x], rows[y]) for x, y in np.argwhere(~block).tolist()}
        laid = sorted(spot for spot in outside if self._has_floor((*spot, grid.WHOLE, level)))
        return [
            grid.hex_label(self._size, *spot)
            for spot in (laid if len(laid) < count else ())
            if any(
                grid.on_map(self._size, *at) and inside[at]
                for at in (grid.neighbour(*spot, way) for way in range(1, 7))
            )
        ]

    def _levels_in(self, places: NDArray[np.int32], spot: Hex) -> list[int]:
        return places[rows_of(places, *spot), 3].tolist()

    def _stops_in_the_air(self) -> Iterator[Mistake]:
        for number, lift in enumerate(self._plan.lifts, 1):
            landings = {terrain.surface(self._land, *lift.hexes[0])}
            for door in lift.doors:
                landings.update(self._levels_in(self._layout.positions, walls.beyond(door)))
            if stops := [str(stop) for stop in lift.stops if stop not in landings]:
                text = (
                    f"no door opens on a floor at level {some(stops)}. Put a door on a side that "
                    "faces a floor, extend the floor to a door, or remove the stop"
                )
                yield entry_name("lift", number), text

    def _ramps_under_floors(self) -> Iterator[Mistake]:
        for number, ramp in enumerate(self._plan.ramps, 1):
            ceilings = defaultdict(set)
            for step in pairwise(ramp.path):
                low, high = sorted(step, key=lambda place: place[3])
                for level in range(low[3] + 1, high[3] + 1):
                    if self._has_floor((*low[:3], level)):
                        ceilings[level].add(grid.hex_label(self._size, *low[:3]))
            for level, hexes in ceilings.items():
                text = f"it runs into the floor at level {level}, so nothing can climb it"
                fix = f"Put {some(sorted(hexes))} among that floor's holes"
                yield entry_name("ramp", number), f"{text}. {fix}"

    def _fires_in_the_air(self) -> Iterator[Mistake]:
        arena = self._arena
        for where, entry in entries(self._document, "fire"):
            for label in labels.words(entry["at"]):
                place = locate_dry(arena, label)
                under = smoke.surface_under(layout_of(arena), place)
                stops = self._levels_in(layout_of(arena).positions, place[:2])  # of a lift, too
                if under[3] < place[3] and place[3] not in stops:
                    text = f"the fire at {label} is in mid-air. Put it on a surface, such as"
                    yield where, f"{text} {label_of(arena, under)}"


_OTHER = {
    grid.WEST: grid.EAST,
    grid.EAST: grid.WEST,
    grid.NORTH: grid.SOUTH,
    grid.SOUTH: grid.NORTH,
}
# The directions of the neighbours that lie on each half's own side of the wall.
_FACING = {grid.WEST: (5, 6), grid.EAST: (2, 3), grid.NORTH: (6, 1, 2), grid.SOUTH: (3, 4, 5)}


def _beside(path: tuple[Point, ...]) -> Iterator[Hex]:
    """The hexes that a path crosses or runs along, from a sample every half hex or so."""
    for (x, y), (far_x, far_y) in pairwise(path):
        count = math.ceil(max(abs(far_x - x) / 4, abs(far_y - y) / 2))
        for share in ((step + 0.5) / count for step in range(count)):
            spot = x + share * (far_x - x), y + share * (far_y - y)
            west, north = int(spot[0] // 6), int(spot[1] // 4)
            gaps = {
                (column, row): grid.squared_length(spot, grid.centre(column, row))
                for column in (west, west + 1)
                for row in (north - 1, north, north + 1)
            }
            nearest = min(gaps.values())
            yield from (at for at, gap in gaps.items() if gap < nearest + 1e-9)


def _closed(built: Iterable[Wall]) -> list[list[Wall]]:
    """Each wall that ends where it began, and each ring of walls with the same levels."""
    loops = []
    ends = defaultdict(list)
    for wall in built:
        if wall.path[0] == wall.path[-1]:
            loops.append([wall])
        else:
            for end in wall.path[0], wall.path[-1]:
                ends[end, wall.bottom, wall.top].append(wall)
    while ends:
        (start, *levels), (wall, *others) = ends.popitem()
        loop, at = [wall], start
        while len(others) == 1:
            at = wall.path[-1] if at == wall.path[0] else wall.path[0]
            if at == start:
                loops.append(loop)
                break
            others = [each for each in ends.pop((at, levels[0], levels[1]), ()) if each is not wall]
            if others:
                loop.append(wall := others[0])
    return loops


def _enclosed(loops: Iterable[list[Wall]]) -> Iterator[labels.Block]:
    """The hexes whose centres are within a loop, by the even-odd rule down each column."""
    for loop in loops:
        crossings = defaultdict(list)
        for (x, y), (far_x, far_y) in (sorted(leg) for wall in loop for leg in pairwise(wall.path)):
            for column in range(math.ceil(x / 6), math.ceil(far_x / 6)):
                down = y + (far_y - y) * (6 * column - x) / (far_x - x)
                crossings[column].append(max(math.ceil((down - 2 * (column % 2)) / 4), 0))
        for column, rows in crossings.items():
            rows.sort()
            for north, south in zip(rows[::2], rows[1::2], strict=True):
                yield range(column, column + 1), range(north, south), grid.WHOLE
