"""The walls, windows and doors that one line meets, by the names that a player has for them.

The tracer knows only which voxels are filled. This looks up what fills them, and decides nothing.
Points are complex numbers, in hex spacings east and south.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar

from arenalos._base.derived import derived, lazy
from arenalos._hex.model import grid, walls
from arenalos._hex.model.arena import HexArena, layout_of, plan_of
from arenalos._hex.model.layout import Stretch
from arenalos._hex.model.meeting import MISSED, ray_between, sight_point
from arenalos._hex.model.plan import Hex, Lift, Place, Plan
from arenalos._hex.model.sharing import STRUCTURE
from arenalos._hex.sight.kernel.walls import meet_wall
from arenalos._hex.sight.walls import paths_near, paths_of

_TOUCH = 1e-7
_TO_CORNER = 0.578  # from a hex's centre

Leg = tuple[complex, complex]
_Part = TypeVar("_Part")


class Gap(NamedTuple):
    """A window, a doorway, a breach or a lift's open door."""

    name: str
    corners: Sequence[Sequence[float]]  # of its path, on the lattice
    voxels: range

    @property
    def path(self) -> tuple[Leg, ...]:
        return _legs(self.corners)


class Meeting(NamedTuple):
    """Where the line comes nearest to a wall."""

    along: float  # from 0 at the lower eye to 1 at the higher
    at: complex  # on the wall's path
    clearance: float  # from that path


class Blocker(NamedTuple):
    """The wall that stops a line."""

    words: str
    at: complex
    at_any_level: bool  # whether it would stop the line however that rose


def point(lattice: Sequence[float]) -> complex:
    """A point of the lattice, as a complex number in hex spacings."""
    return complex(lattice[0] * grid.LATTICE_STEP[0], lattice[1] * grid.LATTICE_STEP[1])


def centre(spot: Hex) -> complex:
    """The centre of a hex."""
    return point(grid.centre(*spot))


class _Legs(Generic[_Part]):
    """Straight legs, each with the part that it belongs to and a thickness."""

    def __init__(self, legs: list[tuple[_Part, Sequence[float], Sequence[float], float]]) -> None:
        """A leg is its part, its two ends on the lattice, and its thickness."""
        self._legs = [(part, (point(start), point(end))) for part, start, end, _ in legs]
        self._paths = paths_of((*start, *end, thickness) for _, start, end, thickness in legs)

    def met_by(self, lower: Place, higher: Place) -> list[tuple[_Part, Meeting]]:
        """The part of each leg that the line between two places meets, and where it does."""
        if lower[:3] == higher[:3]:
            return []
        ends = sight_point(*lower[:3]), sight_point(*higher[:3])
        (x, y), (far_x, far_y) = grid.centre(*lower[:2]), grid.centre(*higher[:2])
        ray = ray_between(far_x - x, far_y - y, lower[2], higher[2])
        start, end = map(point, ends)
        paths: Any = self._paths.data
        found = []
        for n in paths_near(self._paths, *ends).tolist():
            how, t, _ = meet_wall(paths, n, x, y, ray)
            if how != MISSED:
                (part, leg), on_line = self._legs[n], start + t * (end - start)
                at = _nearest(leg, on_line)
                found.append((part, Meeting(t, at, abs(at - on_line))))
        return found


class WallsOnLine:
    """The walls and their gaps along the line between two places."""

    def __init__(self, arena: HexArena, lower: Place, higher: Place) -> None:
        self._lifts = plan_of(arena).lifts
        (self._standing, gaps), self._ends = _parts(arena), (lower, higher)
        self._gaps = gaps.met_by(lower, higher)

    @lazy
    def _met(self) -> list[tuple[Stretch, Meeting]]:
        return self._standing.met_by(*self._ends)

    def blocker(self, spot: Hex, voxel: int, voxels: range, where: str) -> Blocker:
        """The wall that stops the line in this hex and voxel.

        `voxels` are all those that the line could have been in, and `where` is the hex's name.
        """

        def remoteness(met: tuple[Stretch, Meeting]) -> tuple[float, ...]:
            points = _nearest(_leg(met[0]), centre(spot)), met[1].at
            return *(max(abs(at - centre(spot)), _TO_CORNER) for at in points), met[1].along

        wall, meeting = min((met for met in self._met if voxel in met[0].voxels), key=remoteness)
        filled = self._filled(meeting.at)
        words = self._words(wall, meeting.at, voxel, voxels, where)
        return Blocker(words, meeting.at, filled.issuperset(voxels))

    def _words(self, wall: Stretch, at: complex, voxel: int, voxels: range, where: str) -> str:
        """The name of what stops the line at a point of a wall, to follow "Blocked by"."""
        filled = self._filled(at)
        gaps = [gap for gap, _ in self._gaps if any(_is_on(leg, at) for leg in gap.path)]
        gaps = [gap for gap in gaps if set(gap.voxels).intersection(voxels)]
        touching = "the line touches the wall there, and a touch blocks"
        for gap in gaps:
            is_end = min(abs(at - gap.path[0][0]), abs(at - gap.path[-1][1])) < _TOUCH
            if is_end and filled.issuperset(set(gap.voxels).intersection(voxels)):
                return f"the edge of {gap.name} at {where}: {touching}"
        for lift in self._lifts:
            if lift.stops[0] <= voxel < lift.top and (part := _part_of_shaft(lift, at)):
                car = f": its car is at level {lift.car}" if part == "closed door" else ""
                return f"the {part} of lift {lift.name} at {where}{car}"
        for gap in gaps:
            if voxel not in gap.voxels:
                way = "under" if voxel < gap.voxels.start else "over"
                return f"the wall {way} {gap.name} at {where}"
        text = f"a wall at {where}"
        if not filled.issuperset(voxels):
            bottom = next(z for z in range(voxel, min(filled) - 1, -1) if z - 1 not in filled)
            top = next(z for z in range(voxel, max(filled) + 2) if z not in filled)
            text += f", which stands from level {bottom} to {top}"
        if all(met.clearance > _TOUCH for each, met in self._met if voxel in each.voxels):
            text += f": the line grazes its thickness of {wall.thickness:g}, and a touch blocks"
        return text

    def crossings(self) -> list[tuple[complex, Gap, set[int]]]:
        """Each gap whose path the line crosses, in order, with the voxels filled at that point."""
        found = sorted(self._gaps, key=lambda each: each[1].along)
        return [(met.at, gap, self._filled(met.at)) for gap, met in found if met.clearance < _TOUCH]

    def _filled(self, at: complex) -> set[int]:
        """The voxels that the walls met fill at a point."""
        return {
            voxel
            for wall, meeting in self._met
            if abs(meeting.at - at) <= 2 * wall.thickness or _is_on(_leg(wall), at)
            for voxel in wall.voxels
        }


@derived(STRUCTURE)
def _parts(arena: HexArena) -> tuple[_Legs[Stretch], _Legs[Gap]]:
    """The legs of an arena's standing walls, and those of the gaps in them."""
    standing = layout_of(arena).walls
    thickest = max((wall.thickness for wall in standing), default=0)
    return (
        _Legs([(wall, wall.start, wall.end, wall.thickness) for wall in standing]),
        _Legs(
            [
                (gap, *leg, thickest)
                for gap in _gaps(plan_of(arena))
                for leg in pairwise(gap.corners)
            ]
        ),
    )


def _gaps(plan: Plan) -> Iterator[Gap]:
    for wall in plan.walls:
        for site, bottom in wall.destroyed:
            for line, *ends in walls.segments(wall.path, site):
                path = [walls._at(line, end) for end in ends]
                yield Gap("the breach", path, range(*wall.storey_at(bottom)))
    for name, openings in (("the window", plan.windows), ("the doorway", plan.doors)):
        yield from (Gap(name, o.path, range(o.bottom, o.top)) for o in openings)
    for lift in plan.lifts:
        lintel = next(level for level in (*lift.stops, lift.top) if level > lift.car)
        name = f"the open door of lift {lift.name}"
        for side in lift.doors:
            yield Gap(name, walls.side_path(side), range(lift.car, lintel))


def _part_of_shaft(lift: Lift, at: complex) -> str:
    """What is at this point of a lift's shaft, if it is on it."""
    if all(abs(centre(spot) - at) > _TO_CORNER for spot in lift.hexes):
        return ""
    sides = [s for s in walls.shaft_sides(lift) if _is_on(_legs(walls.side_path(s))[0], at)]
    if not sides:
        return ""
    return "closed door" if all(side in lift.doors for side in sides) else "shaft"


def _leg(wall: Stretch) -> Leg:
    return point(wall.start), point(wall.end)


def _legs(path: Sequence[Sequence[float]]) -> tuple[Leg, ...]:
    return tuple(pairwise(map(point, path)))


def _nearest(leg: Leg, to: complex) -> complex:
    """The point of `leg` that is nearest to another."""
    step = leg[1] - leg[0]
    return leg[0] + min(max(((to - leg[0]) / step).real, 0.0), 1.0) * step if step else leg[0]


def _is_on(leg: Leg, at: complex) -> bool:
    return abs(_nearest(leg, at) - at) < _TOUCH
