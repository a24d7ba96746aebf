"""The tracer's events, put into words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from arenalos._base.derived import lazy
from arenalos._core.arena import Question
from arenalos._core.matrix.cell import COVER
from arenalos._core.rules.hexes import Rules, Unit
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.layout import levels_at
from arenalos._hex.model.plan import Place
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Voxels, hex_at
from arenalos._hex.sight.kernel.exact import events as kinds
from arenalos._hex.sight.kernel.exact.events import TraceEvent
from arenalos._hex.sight.kernel.rules import (
    BLOCKING_FIELDS,
    BLOCKING_INDUSTRY,
    BLOCKING_INSIDE,
    COVER_FLOOR,
    COVER_GROUND,
    COVER_ROOF,
    COVER_WALL,
)
from arenalos._hex.sight.openings import WallsOnLine, centre

APART = {
    kinds.WATER: "Blocked: one unit is under water and the other is dry.",
    kinds.PLUME: "Blocked: an eye is in the plume of a geyser.",
    kinds.STOREYS: "Blocked: the units are in one hex, on different storeys.",
}
_OBSTACLES = {
    kinds.SOLID: "solid",
    kinds.WALL: "wall",
    kinds.FLOOR: "floor",
    kinds.DEAD_ZONE: "dead zone",
}
COVERS = {
    COVER_GROUND: "the ground or building in {}",
    COVER_FLOOR: "the floor in {}",
    COVER_WALL: "a wall on a side of the target's hex",
    COVER_ROOF: "the roof of the target's building",
}
_ENDED = None, None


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
    at: tuple[float, float] | None = None  # the point of a wall that is met, in hex spacings


def hex_name(size: tuple[int, int], column: int, row: int) -> str:
    """The label of a hex on a line, which may be just off the map."""
    return grid.hex_label(size, column, row) if 0 <= row < size[1] else "(off the map)"


def solid_name(voxels: Voxels, address: int, top: int, where: str) -> str:
    """The name of what is solid up to `top` in the hex called `where`, to follow "Blocked by"."""
    hexes = voxels.hexes
    if top == arrays.ENDLESS:
        return f"{'a screen' if hexes[address, arrays.SCREEN] == top else 'dry land'} in {where}"
    if top == hexes[address, arrays.GROUND] > hexes[address, arrays.SURFACE]:
        what = "building" if top == hexes[address, arrays.ROOF] else "fuel tank"
    else:
        what = "floor, counted as ground," if top > hexes[address, arrays.GROUND] else "ground"
    return f"the {what} in {where}, which reaches level {top}"


class Explanation:
    """What happened on the side of the line that was played.

    `ends` and `eyes` each hold the attacker's and then the target's.
    """

    def __init__(
        self,
        voxels: Voxels,
        query: Question[HexArena, Rules, Unit],
        log: Any,
        cell: int,
        ends: tuple[Place, Place],
        eyes: tuple[int, int],
    ) -> None:
        self._size = layout_of(query.arena).size
        self._voxels, self._arena, self._rules = voxels, query.arena, query.rules
        self._cell, self._ends, self._eyes = cell, ends, eyes
        self._upward = target_is_higher = eyes[1] >= eyes[0]
        self._walks = query.rules.intervening == "adjacent"
        events = list(map(TraceEvent._make, log[1 : log[0, 0] + 1].tolist()))
        start, stop = kinds.played(log, cell, target_is_higher)
        self._events = events[start - 1 : stop - 1]
        shade = [event for event in events[-1:] if event.kind == kinds.DEAD_ZONE]
        self._events += shade
        results = {
            event.first if target_is_higher else event.second
            for event in events
            if event.kind == kinds.RESULT and not shade
        }
        self._side = ("right", "left")[(start > 1) != target_is_higher] if len(results) > 1 else ""

        self._by_kind: dict[int, list[TraceEvent]] = {}
        for event in self._events:
            self._by_kind.setdefault(event.kind, []).append(event)
        self._line = self._all(kinds.HEX)
        self._order = {event.address: n for n, event in enumerate(self._line)}
        route = {event.address: event[2:] for event in self._all(kinds.ROUTE)}
        points = {event.address: event.first for event in self._all(kinds.POINTS)}
        self.steps = tuple(
            Step._make((*hex_at(at, voxels.pitch), half, *route.get(at, _ENDED), points.get(at, 0)))
            for _, at, _, half in self._line
        )
        stops = [event for event in self._events if event.kind in _OBSTACLES]
        self.obstacle = None
        if stops and not cell and not self._all(kinds.TOO_MANY):
            kind, address, level, _ = stops[-1]
            self.obstacle = Obstacle(_OBSTACLES[kind], self._order[address], level)
            if kind == kinds.WALL:
                levels = range(min(eyes), max(eyes) + 1) if self._walks else range(level, level + 1)
                spot, where = hex_at(address, voxels.pitch), self._name(address)
                self._wall = self._walls.blocker(spot, level, levels, where)
                at = self._wall.at
                self.obstacle = self.obstacle._replace(at=(at.real, at.imag))

    def causes(self) -> Iterator[str]:
        """What blocks the line or, if nothing does, what hinders it and gives cover."""
        yield from (APART[event.kind] for event in self._events if event.kind in APART)
        if self._all(kinds.RANGE):
            yield f"Blocked: nothing is seen at a range over {self._rules.sight_range}."
        if self.obstacle is not None:
            yield from self._blocked(self.obstacle)
            return
        yield from self._counted()
        if self._cell & COVER:
            (causes,) = self._all(kinds.COVER)
            cause, beside = (causes.first, -2) if self._upward else (causes.second, 1)
            where = self._name(self._line[beside].address)
            yield f"Partial cover from {COVERS[cause].format(where)}."

    def route(self) -> Iterator[str]:
        """Sentences on the way that the line takes: its cuts and gaps, its side and its hexes."""
        is_built = len(self._voxels.floors) or layout_of(self._arena).walls
        if self.obstacle is None and self._walks and is_built:
            yield from self._cuts_and_gaps()
        if self._side:
            picker = self._rules.divided
            yield f"The line runs along hexsides, and the {picker} picks its {self._side} side."
        if between := self.steps[1:-1][:: 1 if self._upward else -1]:
            names = [hex_name(self._size, step.column, step.row) for step in between]
            yield f"Hexes between: {' '.join(names)}."

    @lazy
    def _walls(self) -> WallsOnLine:
        return WallsOnLine(self._arena, *self._ends[:: 1 if self._upward else -1])

    def _all(self, kind: int) -> list[TraceEvent]:
        return self._by_kind.get(kind, [])

    def _from_attacker(self, events: list[TraceEvent]) -> list[TraceEvent]:
        return sorted(
            events, key=lambda event: self._order[event.address], reverse=not self._upward
        )

    def _name(self, address: int) -> str:
        return hex_name(self._size, *hex_at(address, self._voxels.pitch))

    def _names(self, events: list[TraceEvent]) -> str:
        return " ".join({self._name(event.address): None for event in self._from_attacker(events)})

    def _cuts_and_gaps(self) -> Iterator[str]:
        """Where the line changes storey, and the windows and doors that it goes through."""
        storeys = sorted({level for step in self.steps for level in self._floors(step)})
        gaps, sentences = self._gaps_passed(), []
        for n, (at, step) in enumerate(zip(self._order, self.steps, strict=True)):
            if n not in gaps and step.entered == step.left:
                continue
            where, passed = self._name(at), gaps.get(n, [])
            cuts: dict[str, list[str]] = {}
            for level in storeys:
                if (
                    step.entered is not None
                    and step.left is not None
                    and step.entered < level <= step.left
                ):
                    into = (f"at {gap}" for gap, voxel in passed if voxel >= level)
                    way = self._way_up(step, level) or next(into, "in open air")
                    cuts.setdefault(way, []).append(str(level))
            sentences += [
                f"The line is cut {way} in {where}, where it passes "
                f"level{'s' * (len(levels) > 1)} {' and '.join(levels)}."
                for way, levels in cuts.items()
            ]
            sentences += [
                f"The line goes through {gap} at {where}."
                for gap, _ in passed
                if f"at {gap}" not in cuts
            ]
        yield from sentences[:: 1 if self._upward else -1]

    def _floors(self, step: Step, half: int | None = None) -> list[int]:
        """The levels of the floors that count in a hex, or in one half of it."""
        layout = layout_of(self._arena)
        if self._rules.floors == "ignored" or not grid.on_map(layout.size, *step[:2]):
            return []
        halves = grid.halves(int(layout.split[step[:2]])) if half is None else [half]
        return [z for part in halves for z in levels_at(layout.floors, *step[:2], part)]

    def _way_up(self, step: Step, level: int) -> str:
        """The hole or shaft by which the line passes a level in this hex, if it is one."""
        plan, half = plan_of(self._arena), step.half
        if half and level in self._floors(step, half):  # then it rose in the other half
            half += 1 if half % 2 else -1
        if (*step[:2], half, level) in plan.holes:
            return "at the hole"
        return next(
            (f"at the shaft of lift {x.name}" for x in plan.lifts if step[:2] in x.hexes), ""
        )

    def _gaps_passed(self) -> dict[int, list[tuple[str, int]]]:
        """The gaps in walls that the line goes through, and in which voxel, by step."""
        found: dict[int, list[tuple[str, int]]] = {}
        seen: list[complex] = []
        for at, gap, filled in self._walls.crossings() if self.steps else ():
            distances = [round(abs(centre(step[:2]) - at), 6) for step in self.steps]
            n = distances.index(min(distances))
            step = self.steps[n]
            if step.entered is None or step.left is None:
                continue
            # It rises as soon as it can. At a hexside it has done rising in the first hex.
            floors = self._floors(step, step.half) if distances.count(distances[n]) == 1 else []
            top = min([step.left, *(z - 1 for z in floors if z > step.entered)])
            voxel = max(set(range(step.entered, top + 1)) - filled, default=None)
            is_new = all(abs(at - other) > 0.01 for other in seen)
            if voxel is not None and voxel in gap.voxels and is_new:
                found.setdefault(n, []).append((gap.name, voxel))
                seen.append(at)
        return found

    def _counted(self) -> Iterator[str]:
        """Sentences on the counts that hinder the line, or block it."""
        points = self._from_attacker(self._all(kinds.POINTS))
        industry, fields = self._all(kinds.INDUSTRY), self._all(kinds.FIELD)
        inside = sum(event.first for event in self._all(kinds.INSIDE))
        total, most = sum(event.first for event in points), self._rules.blocking_points
        for count, limit, what in (
            (total, most, "points of woods, smoke or geysers"),
            (len(industry), BLOCKING_INDUSTRY, "hexes of heavy industry"),
            (len(fields), BLOCKING_FIELDS, "planted fields"),
            (inside, BLOCKING_INSIDE, "hexes and levels inside one building"),
        ):
            if count >= limit:
                yield f"Blocked by {count} {what}; it takes {limit}."
        if points:
            listed = ", ".join(f"{self._name(event.address)} +{event.first}" for event in points)
            yield f"Points of woods, smoke or geysers: {listed}."
        if industry:
            yield f"Heavy industry, +1 each: {self._names(industry)}."
        if fields:
            yield f"Planted fields, +1 for every two: {self._names(fields)}."
        if inside:
            yield f"Hexes and levels between the units inside their building: +{inside}."

    def _blocked(self, obstacle: Obstacle) -> Iterator[str]:
        """Sentences on the obstacle that ends the line."""
        kind, step, level, _ = obstacle
        where, overhead = self._name(self._line[step].address), ""
        if self._walks and (floors := self._all(kinds.FLOOR)):
            ceiling = floors[-1].first
            under = self._names([event for event in floors if event.first == ceiling])
            overhead = f"floor at level {ceiling} in {under}"
        if kind == "floor" and overhead:
            yield f"Blocked by the {overhead}: no opening lets the line through."
            return
        if kind == "floor":
            yield f"Blocked by the floor at level {level} in {where}."
        elif kind == "wall":
            yield f"Blocked by {self._wall.words}."
        elif kind == "dead zone":
            yield f"Blocked: the {self._lower} is in the dead zone of {where}, at level {level}."
        else:
            yield f"Blocked by {self._solid(step, level)}."
        enough = kind == "wall" and self._wall.at_any_level
        if overhead:
            also = "also " if enough else ""
            yield f"The {overhead} {also}keeps the line from rising there."
        elif kind == "wall" and not enough and step <= 1 and level < max(self._eyes):
            yield f"The line cannot rise until it is in the hex next to the {self._lower}."

    @property
    def _lower(self) -> str:
        return "attacker" if self._upward else "target"

    def _solid(self, step: int, level: int) -> str:
        """The name of what is solid in a hex of the line, to follow "Blocked by"."""
        _, address, top, _ = self._line[step]
        text = solid_name(self._voxels, address, top, self._name(address))
        if top == arrays.ENDLESS:
            return text
        if top > max(self._eyes):
            return f"{text}, above both eyes"
        if not self._walks:
            return f"{text}; the line is at level {level}"
        return f"{text}: it is next to the {self._lower}, and above its eye" if step == 1 else text
