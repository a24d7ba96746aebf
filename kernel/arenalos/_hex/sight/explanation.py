"""The tracer's events, put into words."""

from collections.abc import Iterator
from typing import NamedTuple

from arenalos._hex.kernel import arrays as a
from arenalos._hex.kernel import rules as r
from arenalos._hex.kernel.exact import events as e
from arenalos._hex.model import grid
from arenalos._hex.sight.compiled import Compiled
from arenalos._matrix.cell import COVER
from arenalos._rules.hexes import Rules

_APART = {
    e.WATER: "Blocked: one unit is under water and the other is dry.",
    e.PLUME: "Blocked: an eye is in the plume of a geyser.",
    e.STOREYS: "Blocked: the units are in one hex, on different storeys.",
}
_OBSTACLES = {
    e.SOLID: "solid",
    e.WALL: "wall",
    e.FLOOR: "floor",
    e.DEAD_ZONE: "dead zone",
}
_COVER = {
    r.COVER_GROUND: "the ground or building in {}",
    r.COVER_FLOOR: "the floor in {}",
    r.COVER_WALL: "a wall on a side of the target's hex",
    r.COVER_ROOF: "the roof of the target's building",
}


class TraceEvent(NamedTuple):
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


def _sides(events: list[TraceEvent]) -> list[list[TraceEvent]]:
    """The events of each version of the line. A dead zone goes to the one that holds its hex."""
    sides: list[list[TraceEvent]] = []
    for event in events:
        if event.kind == e.SIDE or not sides:
            sides.append([])
        if event.kind == e.DEAD_ZONE:
            hexes = [[each.address for each in side if each.kind == e.HEX] for side in sides]
            return [[*sides[event.address not in hexes[0]], event]]
        sides[-1].append(event)
    return sides or [[]]


class Explanation:
    """What happened on the side of the line that was played."""

    def __init__(
        self,
        compiled: Compiled,
        rules: Rules,
        events: list[TraceEvent],
        cell: int,
        target_is_higher: bool,
    ) -> None:
        self._compiled, self._rules, self._cell = compiled, rules, cell
        self._upward = target_is_higher
        sides = _sides(events)
        results = [
            event.first if target_is_higher else event.second
            for side in sides
            for event in side
            if event.kind == e.RESULT
        ]
        played = results.index(cell) if cell in results else 0
        self._events = sides[played]
        self._side = ("right", "left")[played != target_is_higher] if len(set(results)) > 1 else ""

        self._line = self._all(e.HEX)
        self._order = {event.address: n for n, event in enumerate(self._line)}
        route = {event.address: event for event in self._all(e.ROUTE)}
        points = {event.address: event.first for event in self._all(e.POINTS)}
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
        stops = [event for event in self._events if event.kind in _OBSTACLES]
        self.obstacle = None
        if stops and not cell and not self._all(e.TOO_MANY):
            kind, address, level, _ = stops[-1]
            self.obstacle = Obstacle(_OBSTACLES[kind], self._order[address], level)

    def reasons(self) -> Iterator[str]:
        yield from (_APART[event.kind] for event in self._events if event.kind in _APART)
        if self._side:
            picker = self._rules.divided
            yield f"The line runs along hexsides, and the {picker} picks its {self._side} side."
        if between := self._from_attacker(self._line[1:-1]):
            yield f"Hexes between: {' '.join(self._name(event.address) for event in between)}."
        if self.obstacle is not None:
            yield from self._blocked(self.obstacle)
            return
        yield from self._rises()
        yield from self._counted()
        if self._cell & COVER:
            (causes,) = self._all(e.COVER)
            cause, beside = (causes.first, -2) if self._upward else (causes.second, 1)
            where = self._name(self._line[beside].address)
            yield f"Partial cover from {_COVER[cause].format(where)}."

    def _all(self, kind: int) -> list[TraceEvent]:
        return [event for event in self._events if event.kind == kind]

    def _from_attacker(self, events: list[TraceEvent]) -> list[TraceEvent]:
        return sorted(
            events, key=lambda event: self._order[event.address], reverse=not self._upward
        )

    def _name(self, address: int) -> str:
        column, row = self._compiled.hex_at(address)
        if not 0 <= row < self._compiled.map_size[1]:
            return "(off the map)"
        return grid.hex_label(self._compiled.map_size, column, row)

    def _names(self, events: list[TraceEvent]) -> str:
        return " ".join({self._name(event.address): None for event in self._from_attacker(events)})

    def _rises(self) -> Iterator[str]:
        voxels = self._compiled.voxels
        if self._rules.intervening != "adjacent" or not self._compiled.has_structure:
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
        if points := self._from_attacker(self._all(e.POINTS)):
            listed = ", ".join(f"{self._name(event.address)} +{event.first}" for event in points)
            yield f"Points of woods, smoke or geysers: {listed}."
        if industry := self._all(e.INDUSTRY):
            yield f"Heavy industry, +1 each: {self._names(industry)}."
        if fields := self._all(e.FIELD):
            yield f"Planted fields, +1 for every two: {self._names(fields)}."
        if inside := sum(event.first for event in self._all(e.INSIDE)):
            yield f"Hexes and levels between the units inside their building: +{inside}."
        for count, limit, what in (
            (sum(event.first for event in points), self._rules.blocking_points, "points"),
            (len(industry), r.BLOCKING_INDUSTRY, "hexes of heavy industry"),
            (len(fields), r.BLOCKING_FIELDS, "planted fields"),
            (inside, r.BLOCKING_INSIDE, "hexes and levels inside one building"),
        ):
            if count >= limit:
                yield f"Blocked by {count} {what}; it takes {limit}."

    def _blocked(self, obstacle: Obstacle) -> Iterator[str]:
        kind, step, level = obstacle
        where = self._name(self._line[step].address)
        if self._rules.intervening == "adjacent" and (floors := self._all(e.FLOOR)):
            ceiling = floors[-1].first
            under = self._names([event for event in floors if event.first == ceiling])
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

    def _solid(self, event: TraceEvent) -> str:
        here, top = self._compiled.voxels.hexes[event.address], event.first
        where = self._name(event.address)
        if top == a.ENDLESS:
            return f"a screen in {where}" if here[a.SCREEN] == top else f"dry land in {where}"
        if top == here[a.GROUND] > here[a.SURFACE]:
            what = "building" if top == here[a.ROOF] else "fuel tank"
        else:
            what = "floor, counted as ground," if top > here[a.GROUND] else "ground"
        return f"the {what} in {where}, which reaches level {top}"
