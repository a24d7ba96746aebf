"""One pair, with the reasons: the tracer's notes put into words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import pair as p
from arenalos._hex.kernel.arrays import Ints
from arenalos._hex.kernel.tally import BLOCKING_FIELDS, BLOCKING_INDUSTRY, BLOCKING_INSIDE
from arenalos._hex.kernel.trace import settle
from arenalos._hex.model import grid
from arenalos._hex.sight.compiled import Compiled
from arenalos._matrix.cell import COUNT_SHIFT, COVER
from arenalos._matrix.sight import Sight
from arenalos._rules.hexes import Rules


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


@dataclass(frozen=True, kw_only=True, repr=False)
class HexSight(Sight):
    """A sight with its course for pictures: the side played, from the lower eye to the higher."""

    _steps: tuple[Step, ...]
    _obstacle: Obstacle | None
    _eyes: tuple[int, int]  # the attacker's and the target's


def explain(
    compiled: Compiled, rules: Rules, attacker: Ints, target: Ints, own: int, for_cover: int
) -> HexSight:
    """Trace one pair. `own` and `for_cover` are the target's modifiers."""
    eyes = int(attacker[0, a.EYE]), int(target[0, a.EYE])
    scratch = p.new_scratch(compiled.size, len(compiled.voxels.walls), abs(eyes[0] - eyes[1]), True)
    cells, patch = np.full((1, 1), a.DOUBT, np.uint8), np.array([[0, 1, 0, 1]], np.int32)
    settle(compiled.voxels, compiled.settings, attacker, target, patch, False, scratch, cells)
    cell = int(cells[0, 0])
    notes = [Note(*row) for row in scratch.notes[1 : scratch.notes[0, 0] + 1].tolist()]
    story = _Story(compiled, rules, notes, cell, target_is_higher=eyes[1] >= eyes[0])

    reasons = [
        f"The attacker's eye is at level {eyes[0]} and the target's at {eyes[1]}.",
        *story.reasons(),
    ]
    cover, hindrance = bool(cell & COVER), cell >> COUNT_SHIFT
    if cell:
        if points := int(target[0, a.OWN_POINTS]):
            reasons.append(f"Woods or smoke around the target: +{points}.")
        if own > points:
            reasons.append(
                f"The target is wading: +{own - points}, in place of any cover modifier."
            )
    origin, to = (
        grid.position_label(compiled.size, *unit[0, :4].tolist()) for unit in (attacker, target)
    )
    return HexSight(
        attacker=origin,
        target=to,
        rules=rules.name,
        visible=cell > 0,
        cover=cover,
        hindrance=hindrance,
        modifier=hindrance + own + cover * for_cover if cell else 0,
        reasons=tuple(reasons),
        _steps=story.steps,
        _obstacle=story.obstacle,
        _eyes=eyes,
    )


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


class _Story:
    """The notes of the side of the line that was played."""

    def __init__(
        self, compiled: Compiled, rules: Rules, notes: list[Note], cell: int, target_is_higher: bool
    ) -> None:
        self.compiled, self.rules, self.cell, self.higher = compiled, rules, cell, target_is_higher
        starts = [n for n, note in enumerate(notes) if note.kind == p.NOTE_SIDE]
        results = [
            note.first if target_is_higher else note.second
            for note in notes
            if note.kind == p.NOTE_RESULT
        ]
        self.sides = len(starts)
        side = results.index(cell) if cell in results else 0
        self.side = ("left", "right")[side if target_is_higher else 1 - side]
        self.sides_differ = len(set(results)) > 1
        shaded = [note for note in notes if note.kind == p.NOTE_DEAD_ZONE]
        if (
            shaded
            and self.sides == 2
            and shaded[0].address not in (note.address for note in notes[: starts[1]])
        ):
            side = 1
        self.notes = notes[starts[side] : [*starts, None][side + 1]] + shaded if starts else notes

        self.line = self._all(p.NOTE_HEX)
        self.order = {note.address: n for n, note in enumerate(self.line)}
        route = {note.address: (note.first, note.second) for note in self._all(p.NOTE_ROUTE)}
        points = {note.address: note.first for note in self._all(p.NOTE_POINTS)}
        self.steps = tuple(
            Step(*compiled.hex_at(at), half, *route.get(at, (None, None)), points.get(at, 0))
            for _, at, _, half in self.line
        )
        self.stops = [note for note in self.notes if note.kind in _OBSTACLES]
        self.obstacle = None
        if not cell and self.stops and not self._counts_block():
            stop = self.stops[-1]
            level = stop.second if stop.kind == p.NOTE_WALL else stop.first
            self.obstacle = Obstacle(_OBSTACLES[stop.kind], self.order[stop.address], level)

    def _all(self, kind: int) -> list[Note]:
        return [note for note in self.notes if note.kind == kind]

    def _counts_block(self) -> bool:
        return bool(self._all(p.NOTE_TOO_MANY))

    def _name(self, address: int, half: int = grid.WHOLE) -> str:
        column, row = self.compiled.hex_at(address)
        if not 0 <= row < self.compiled.size[1]:
            return "(off the map)"
        return grid.hex_label(self.compiled.size, column, row, half)

    def _names(self, notes: list[Note]) -> str:
        notes = sorted(notes, key=lambda note: self.order[note.address], reverse=not self.higher)
        return " ".join(self._name(note.address) for note in notes)

    def reasons(self) -> Iterator[str]:
        yield from (_APART[note.kind] for note in self.notes if note.kind in _APART)
        if self.sides == 2 and self.sides_differ:
            yield f"The line runs along hexsides, and the {self.rules.divided} picks its {self.side} side."
        if len(self.line) > 2:
            between = self.line[1:-1] if self.higher else self.line[-2:0:-1]
            yield f"Hexes between: {' '.join(self._name(note.address, note.second) for note in between)}."
        if self.obstacle is not None:
            yield from self._blocked()
            return
        yield from self._rises()
        yield from self._counted()
        for note in self._all(p.NOTE_COVER):
            if self.cell & COVER and note.first == self.higher:
                yield (
                    "Partial cover from "
                    + {
                        p.COVER_GROUND: f"the ground or building in {self._name(note.address)}.",
                        p.COVER_FLOOR: f"the floor in {self._name(note.address)}.",
                        p.COVER_WALL: "a wall on a side of the target's hex.",
                        p.COVER_ROOF: "the roof of the target's building.",
                    }[note.second]
                )

    def _rises(self) -> Iterator[str]:
        voxels = self.compiled.voxels
        if self.rules.intervening != "adjacent" or not len(voxels.floors) + len(voxels.walls):
            return
        first_floor = voxels.links[:, a.FIRST_FLOOR]
        storeys = {
            level
            for _, at, _, _ in self.line
            for level in voxels.floors[first_floor[at] : first_floor[at + 1], a.LEVEL].tolist()
        }
        for note, (*_, entered, left, _) in zip(self.line, self.steps, strict=True):
            if entered is not None and left is not None and entered < left:
                where, rise = self._name(note.address), f"rises from level {entered} to {left}"
                if any(entered < level <= left for level in storeys):
                    yield f"The line is cut at the opening in {where}, where it {rise}."
                else:
                    yield f"The line {rise} in {where}."

    def _counted(self) -> Iterator[str]:
        points = sorted(
            self._all(p.NOTE_POINTS),
            key=lambda note: self.order[note.address],
            reverse=not self.higher,
        )
        if points:
            listed = ", ".join(f"{self._name(note.address)} +{note.first}" for note in points)
            yield f"Points of woods, smoke or geysers: {listed}."
        if industry := self._all(p.NOTE_INDUSTRY):
            yield f"Heavy industry, +1 each: {self._names(industry)}."
        if fields := self._all(p.NOTE_FIELD):
            yield f"Planted fields, +1 for every two: {self._names(fields)}."
        inside = sum(note.first for note in self._all(p.NOTE_INSIDE))
        if inside:
            yield f"Hexes and levels between the units inside their building: +{inside}."
        if self._counts_block():
            counts = (
                (sum(note.first for note in points), self.rules.blocking_points, "points"),
                (len(industry), BLOCKING_INDUSTRY, "hexes of heavy industry"),
                (len(fields), BLOCKING_FIELDS, "planted fields"),
                (inside, BLOCKING_INSIDE, "hexes and levels inside one building"),
            )
            for count, limit, what in counts:
                if count >= limit:
                    yield f"Blocked by {count} {what}; it takes {limit}."

    def _blocked(self) -> Iterator[str]:
        final = self.stops[-1]
        floors = [note for note in self.stops if note.kind == p.NOTE_FLOOR]
        if self.rules.intervening == "adjacent" and floors:
            level = floors[-1].first
            under = self._names(
                list({note.address: note for note in floors if note.first == level}.values())
            )
            if final.kind == p.NOTE_FLOOR:
                yield f"Blocked by the floor at level {level} in {under}: no opening lets the line rise."
                return
            yield f"The floor at level {level} keeps the line from rising in {under}."
        where = self._name(final.address)
        if final.kind == p.NOTE_FLOOR:
            yield f"Blocked by the floor at level {final.first} in {where}."
        elif final.kind == p.NOTE_WALL:
            yield f"Blocked by a wall at {where}, at level {final.second}."
        elif final.kind == p.NOTE_DEAD_ZONE:
            yield f"Blocked: the lower unit is in the dead zone of {where}, which reaches level {final.first}."
        else:
            yield f"Blocked by {self._solid(final.address)}, where the line is at level {final.first}."

    def _solid(self, address: int) -> str:
        hexes, where = self.compiled.voxels.hexes[address], self._name(address)
        top = self.line[self.order[address]].first
        if top == a.ENDLESS:
            return f"a screen in {where}" if hexes[a.SCREEN] == top else f"dry land in {where}"
        if top == hexes[a.GROUND] > hexes[a.SURFACE]:
            what = "building" if top == hexes[a.ROOF] else "fuel tank"
        else:
            what = "floor, counted as ground," if top > hexes[a.GROUND] else "ground"
        return f"the {what} in {where}, which reaches level {top}"
