"""The tracer's notes, put into words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import pair as p
from arenalos._hex.kernel.tally import BLOCKING_FIELDS, BLOCKING_INDUSTRY, BLOCKING_INSIDE
from arenalos._hex.model import grid
from arenalos._hex.sight.compiled import Compiled
from arenalos._matrix.cell import COVER
from arenalos._rules.hexes import Rules

_APART = {
    p.NOTE_WATER: "Blocked: one unit is under water and the other is dry.",
    p.NOTE_PLUME: "Blocked: an eye is in the plume of a geyser.",
    p.NOTE_STOREYS: "Blocked: the units are in one hex, on different storeys.",
}
_OBSTACLES = {
    p.NOTE_SOLID: "solid",
    p.NOTE_WALL: "wall",
    p.NOTE_FLOOR: "floor",
    p.NOTE_DEAD_ZONE: "dead zone",
}
_COVER = {
    p.COVER_GROUND: "the ground or building in {}",
    p.COVER_FLOOR: "the floor in {}",
    p.COVER_WALL: "a wall on a side of the target's hex",
    p.COVER_ROOF: "the roof of the target's building",
}


class Note(NamedTuple):
    kind: int
    address: int
    first: int
    second: int


class Step(NamedTuple):
    """A hex on the line. It may be just off the map."""

    column: int
    row: int
    half: int  # the first that the line passes
    entered: int | None  # the voxels by which the line comes and goes; None once it has ended
    left: int | None
    points: int


class Obstacle(NamedTuple):
    """What ended the line."""

    kind: str  # "solid", "wall", "floor" or "dead zone"
    step: int
    level: int  # the voxel met, the floor's level, or the top that casts the dead zone


def _sides(notes: list[Note]) -> list[list[Note]]:
    """The notes of each version of the line. A dead zone goes to the one that holds its hex."""
    sides: list[list[Note]] = []
    for note in notes:
        if note.kind == p.NOTE_SIDE or not sides:
            sides.append([])
        if note.kind == p.NOTE_DEAD_ZONE:
            hexes = [[each.address for each in side if each.kind == p.NOTE_HEX] for side in sides]
            return [[*sides[note.address not in hexes[0]], note]]
        sides[-1].append(note)
    return sides or [[]]


class Story:
    """What happened on the side of the line that was played."""

    def __init__(
        self, compiled: Compiled, rules: Rules, notes: list[Note], cell: int, target_is_higher: bool
    ) -> None:
        self._compiled, self._rules, self._cell = compiled, rules, cell
        self._upward = target_is_higher
        sides = _sides(notes)
        results = [
            note.first if target_is_higher else note.second
            for side in sides
            for note in side
            if note.kind == p.NOTE_RESULT
        ]
        played = results.index(cell) if cell in results else 0
        self._notes = sides[played]
        self._side = ("right", "left")[played != target_is_higher] if len(set(results)) > 1 else ""

        self._line = self._all(p.NOTE_HEX)
        self._order = {note.address: n for n, note in enumerate(self._line)}
        route = {note.address: note for note in self._all(p.NOTE_ROUTE)}
        points = {note.address: note.first for note in self._all(p.NOTE_POINTS)}
        self.steps = tuple(
            Step(
                *compiled.hex_at(at),
                half=half,
                entered=route[at].first if at in route else None,
                left=route[at].second if at in route else None,
                points=points.get(at, 0),
            )
            for _, at, _, half in self._line
        )
        stops = [note for note in self._notes if note.kind in _OBSTACLES]
        self.obstacle = None
        if stops and not cell and not self._all(p.NOTE_TOO_MANY):
            kind, address, first, second = stops[-1]
            level = second if kind == p.NOTE_WALL else first
            self.obstacle = Obstacle(_OBSTACLES[kind], self._order[address], level)

    def reasons(self) -> Iterator[str]:
        yield from (_APART[note.kind] for note in self._notes if note.kind in _APART)
        if self._side:
            picker = self._rules.divided
            yield f"The line runs along hexsides, and the {picker} picks its {self._side} side."
        if between := self._from_attacker(self._line[1:-1]):
            yield f"Hexes between: {' '.join(self._name(note.address) for note in between)}."
        if self.obstacle is not None:
            yield from self._blocked(self.obstacle)
            return
        yield from self._rises()
        yield from self._counted()
        for _, address, higher, cause in self._all(p.NOTE_COVER):
            if self._cell & COVER and higher == self._upward:
                yield f"Partial cover from {_COVER[cause].format(self._name(address))}."

    def _all(self, kind: int) -> list[Note]:
        return [note for note in self._notes if note.kind == kind]

    def _from_attacker(self, notes: list[Note]) -> list[Note]:
        return sorted(notes, key=lambda note: self._order[note.address], reverse=not self._upward)

    def _name(self, address: int) -> str:
        column, row = self._compiled.hex_at(address)
        if not 0 <= row < self._compiled.size[1]:
            return "(off the map)"
        return grid.hex_label(self._compiled.size, column, row)

    def _names(self, notes: list[Note]) -> str:
        return " ".join({self._name(note.address): None for note in self._from_attacker(notes)})

    def _rises(self) -> Iterator[str]:
        voxels = self._compiled.voxels
        if self._rules.intervening != "adjacent" or not len(voxels.floors) + len(voxels.walls):
            return
        first_floor = voxels.links[:, a.FIRST_FLOOR]
        storeys = {
            level
            for at in self._order
            for level in voxels.floors[first_floor[at] : first_floor[at + 1], a.LEVEL].tolist()
        }
        for at, (*_, entered, left, _) in zip(self._order, self.steps, strict=True):
            if entered is not None and left is not None and entered < left:
                rise = f"rises from level {entered} to {left}"
                if any(entered < level <= left for level in storeys):
                    yield f"The line is cut at the opening in {self._name(at)}, where it {rise}."
                else:
                    yield f"The line {rise} in {self._name(at)}."

    def _counted(self) -> Iterator[str]:
        if points := self._from_attacker(self._all(p.NOTE_POINTS)):
            listed = ", ".join(f"{self._name(note.address)} +{note.first}" for note in points)
            yield f"Points of woods, smoke or geysers: {listed}."
        if industry := self._all(p.NOTE_INDUSTRY):
            yield f"Heavy industry, +1 each: {self._names(industry)}."
        if fields := self._all(p.NOTE_FIELD):
            yield f"Planted fields, +1 for every two: {self._names(fields)}."
        if inside := sum(note.first for note in self._all(p.NOTE_INSIDE)):
            yield f"Hexes and levels between the units inside their building: +{inside}."
        for count, limit, what in (
            (sum(note.first for note in points), self._rules.blocking_points, "points"),
            (len(industry), BLOCKING_INDUSTRY, "hexes of heavy industry"),
            (len(fields), BLOCKING_FIELDS, "planted fields"),
            (inside, BLOCKING_INSIDE, "hexes and levels inside one building"),
        ):
            if count >= limit:
                yield f"Blocked by {count} {what}; it takes {limit}."

    def _blocked(self, obstacle: Obstacle) -> Iterator[str]:
        kind, step, level = obstacle
        where = self._name(self._line[step].address)
        if self._rules.intervening == "adjacent" and (floors := self._all(p.NOTE_FLOOR)):
            ceiling = floors[-1].first
            under = self._names([note for note in floors if note.first == ceiling])
            floor = f"floor at level {ceiling} in {under}"
            if kind == "floor":
                yield f"Blocked by the {floor}: no opening lets the line rise."
                return
            yield f"The {floor} keeps the line from rising there."
        if kind == "floor":
            yield f"Blocked by the floor at level {level} in {where}."
        elif kind == "wall":
            yield f"Blocked by a wall at {where}, at level {level}."
        elif kind == "dead zone":
            yield f"Blocked: the lower unit is in the dead zone of {where}, at level {level}."
        else:
            yield f"Blocked by {self._solid(self._line[step])}; the line is at level {level}."

    def _solid(self, note: Note) -> str:
        here, top = self._compiled.voxels.hexes[note.address], note.first
        where = self._name(note.address)
        if top == a.ENDLESS:
            return f"a screen in {where}" if here[a.SCREEN] == top else f"dry land in {where}"
        if top == here[a.GROUND] > here[a.SURFACE]:
            what = "building" if top == here[a.ROOF] else "fuel tank"
        else:
            what = "floor, counted as ground," if top > here[a.GROUND] else "ground"
        return f"the {what} in {where}, which reaches level {top}"
