"""Walls as typed, turned into split hexes and stretches. All of it is exact arithmetic.

A path is a chain of straight legs. Each leg lies on a `Line`, and only legs on one line can join or
cut each other. So the work is done a line at a time, on rectangles in its upright plane: patches.
"""

import bisect
import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np

from arenalos._base.arrays import read_only
from arenalos._base.errors import ArenaError
from arenalos._hex.model import grid
from arenalos._hex.model.layout import Plane, Stretch
from arenalos._hex.model.plan import DEFAULT_THICKNESS, Lift, Opening, Point, Site, Size, Wall

Line = tuple[int, int, int]  # (dx, dy, c), in lowest terms: the points with dx*y - dy*x == c
Along = int | Fraction  # a point on a line: its x, or its y if the line runs north-south
Patch = tuple[Along, Along, int, int]  # from, to, bottom, top
Panel = tuple[Patch, tuple[Patch, ...]]  # a straight length of wall, and what is cut out of it


def _leg(a: Point, b: Point) -> tuple[Line, int, int]:
    """The line through two points, and where they lie along it, the lesser first."""
    (x, y), (far_x, far_y) = sorted((a, b))
    steps = math.gcd(far_x - x, far_y - y)
    dx, dy = (far_x - x) // steps, (far_y - y) // steps
    line = dx, dy, dx * y - dy * x
    return (line, x, far_x) if dx else (line, y, far_y)


@functools.lru_cache(4096)
def legs(path: tuple[Point, ...]) -> tuple[tuple[Line, int, int], ...]:
    """The line of each straight leg of a path, with where the leg starts and ends along it."""
    return tuple(_leg(a, b) for a, b in pairwise(path))


class Patches:
    """The straight legs of walls or of openings, to be found by where they lie."""

    def __init__(self, parts: Iterable[Wall | Opening]) -> None:
        self._on: dict[Line, list[Patch]] = {}
        self._longest: dict[Line, int] = {}
        for part in parts:
            for line, start, end in legs(part.path):
                self._on.setdefault(line, []).append((start, end, part.bottom, part.top))
                self._longest[line] = max(self._longest.get(line, 0), end - start)
        for patches in self._on.values():
            patches.sort()

    def along(self, line: Line, start: int, end: int) -> list[Patch]:
        """The patches that share some length with this part of a line, at whatever levels."""
        if not (patches := self._on.get(line)):
            return []
        first = bisect.bisect(patches, (start - self._longest[line],))
        last = bisect.bisect(patches, (end,))
        return [patch for patch in patches[first:last] if start < patch[1]]


def covered(patch: Patch, by: list[Patch]) -> bool:
    """Whether the patches `by`, which are on the same line, together cover all of `patch`."""
    start, end, bottom, top = patch
    for at in {start, *(other[1] for other in by if start < other[1] < end)}:
        bare = _bits(0, top - bottom)
        for first, last, low, high in by:
            if first <= at < last:
                bare &= ~_bits(low - bottom, high - bottom)
        if bare:
            return False
    return True


def _at(line: Line, along: Along) -> tuple[float, float]:
    """The lattice coordinates of a point along a line."""
    dx, dy, c = line
    return (float(along), float((c + dy * along) / dx)) if dx else (float(-c), float(along))


@functools.lru_cache(4096)
def centres(path: tuple[Point, ...]) -> tuple[tuple[int, int, int], ...]:
    """Each hex whose centre the path touches, and how it is split: UNSPLIT if at a slant."""
    found = []
    for (x, y), (far_x, far_y) in pairwise(path):
        steps = math.gcd(far_x - x, far_y - y)
        dx, dy = (far_x - x) // steps, (far_y - y) // steps
        split = grid.UNSPLIT if dx and dy else grid.WEST_EAST if dy else grid.NORTH_SOUTH
        for step in range(steps + 1):
            if spot := grid.hex_centred_at(x + step * dx, y + step * dy):
                found.append((*spot, split))
    return tuple(found)


def splits(size: Size, walls: Iterable[Wall]) -> Plane:
    """How the walls, standing or not, split each hex. A slanted or double split is refused."""
    plane = np.zeros(size, np.int16)
    for number, wall in enumerate(walls, 1):
        for column, row, split in centres(wall.path):
            if not grid.on_map(size, column, row):
                continue
            if split and plane[column, row] in (grid.UNSPLIT, split):
                plane[column, row] = split
                continue
            label = grid.hex_label(size, column, row)
            raise ArenaError(
                f"[[wall]] number {number}: hex {label} is split both north-south and east-west. "
                "Only one wall may split a hex: take the other round its sides"
                if split
                else f"[[wall]] number {number}: it passes the centre of hex {label} at a slant. "
                "A wall through a centre must run north-south or east-west"
            )
    return read_only(plane)


def side_path(site: Site) -> tuple[Point, Point]:
    """The two corners of a hexside."""
    column, row, hour = site
    x, y = grid.centre(column, row)
    before, after = grid.CLOCK[hour - 1], grid.CLOCK[hour % 12 + 1]
    return (x + before[0], y + before[1]), (x + after[0], y + after[1])


def beyond(site: Site) -> tuple[int, int]:
    """The hex across a side. It may be off the map."""
    return grid.neighbour(site[0], site[1], site[2] % 12 // 2 + 1)


def canonical(size: Size, site: Site) -> Site:
    """One name for a side, whichever of its two hexes it was named from."""
    if not site[2] or not grid.on_map(size, *beyond(site)):
        return site
    return min(site, (*beyond(site), (site[2] + 5) % 12 + 1))


def segments(path: tuple[Point, ...], site: Site) -> Iterator[tuple[Line, Along, Along]]:
    """The parts of a path that lie along a hexside, or that cross the inside of a hex."""
    x, y = grid.centre(site[0], site[1])
    side = _leg(*side_path(site)) if site[2] else None
    for line, start, end in legs(path):
        dx, dy, c = line
        span: tuple[Along, Along] | None = None
        if side:
            span = side[1:] if side[0] == line else None
        # The line cuts the hex if it is nearer the centre than some corner is, measured across it.
        elif abs(off := c - dx * y + dy * x) < max(4 * abs(dy), 2 * dx + 2 * abs(dy)):
            span = _chord(dx, dy, off, x if dx else y)
        if span and max(start, span[0]) < min(end, span[1]):
            yield line, max(start, span[0]), min(end, span[1])


@functools.lru_cache(4096)
def _chord(dx: int, dy: int, off: int, middle: int) -> tuple[Along, Along]:
    """Where along it a line that cuts a hex enters and leaves that hex.

    `off` is the line's `c` with the hex's centre as the origin, and `middle` is the centre's own
    coordinate along the line.
    """
    if not dx:
        half = min(2, 4 - abs(off))
        return middle - half, middle + half
    # The hex is |y| <= 2, |y + x| <= 4 and |y - x| <= 4, and on the line dx*y == off + dy*x.
    spans = [
        sorted(Fraction(edge * dx - off, slope) for edge in (-reach, reach))
        for slope, reach in ((dy, 2), (dy + dx, 4), (dy - dx, 4))
        if slope
    ]
    return middle + max(span[0] for span in spans), middle + min(span[1] for span in spans)


def shaft_sides(lift: Lift) -> list[Site]:
    """The hexsides round a lift."""
    sides = [(*spot, hour) for spot in lift.hexes for hour in range(2, 13, 2)]
    inside = set(lift.hexes)
    return [side for side in sides if beyond(side) not in inside]


def stretches(
    walls: Iterable[Wall], openings: Iterable[Opening], lifts: Iterable[Lift], ajar: bool = False
) -> tuple[Stretch, ...]:
    """What stands of the walls and the lift shafts. If `ajar`, lifts are open at every stop."""
    cuts = Patches(openings)
    panels: defaultdict[tuple[Line, float], list[Panel]] = defaultdict(list)
    for wall in walls:
        breaches = [
            (line, (start, end, *wall.storey_at(bottom)))
            for site, bottom in wall.destroyed
            for line, start, end in segments(wall.path, site)
        ]
        for line, start, end in legs(wall.path):
            gaps = (*cuts.along(line, start, end), *(gap for on, gap in breaches if on == line))
            panels[line, wall.thickness].append(((start, end, wall.bottom, wall.top), gaps))
    for lift in lifts:
        lintel = next(level for level in (*lift.stops, lift.top) if level > lift.car)
        doorway = (lift.stops[0], lift.top) if ajar else (lift.car, lintel)
        for side in shaft_sides(lift):
            ((line, start, end),) = legs(side_path(side))
            gaps = ((start, end, *doorway),) if side in lift.doors else ()
            panels[line, DEFAULT_THICKNESS].append(((start, end, lift.stops[0], lift.top), gaps))
    return tuple(run for key in sorted(panels) for run in _runs(*key, tuple(panels[key])))


@functools.lru_cache(4096)  # An event changes one line and leaves the rest.
def _runs(line: Line, thickness: float, panels: tuple[Panel, ...]) -> tuple[Stretch, ...]:
    """The longest runs of each voxel and each top along one line.

    The line is cut at every end of a panel or a gap. Each interval gets one integer, with a bit for
    each voxel that is filled and each top. A sweep along the line then ends a run where bits clear.
    """
    base = min(whole[2] for whole, _ in panels)
    height = max(whole[3] for whole, _ in panels) - base
    marks = sorted({at for whole, gaps in panels for patch in (whole, *gaps) for at in patch[:2]})
    number = {mark: index for index, mark in enumerate(marks)}
    filled = [0] * len(marks)  # From each mark to the next: voxels, then tops from bit `height`.
    for (start, end, bottom, top), gaps in panels:
        own = dict.fromkeys(range(number[start], number[end]), _bits(bottom - base, top - base))
        for gap in gaps:
            for index in range(number[max(gap[0], start)], number[min(gap[1], end)]):
                own[index] &= ~_bits(gap[2] - base, gap[3] - base)
        for index, bits in own.items():
            filled[index] |= bits | (bits & 1 << top - base - 1) << height
    runs = []
    begun: dict[Along, int] = {}
    for mark, (before, after) in zip(marks, pairwise([0, *filled]), strict=True):
        for first, bits in begun.items():
            if ended := bits & ~after:
                voxels = tuple(base + z for z in range(height) if ended >> z & 1)
                tops = tuple(base + z + 1 for z in range(height) if ended >> height + z & 1)
                runs.append(Stretch(_at(line, first), _at(line, mark), thickness, voxels, tops))
        begun = {first: bits & after for first, bits in begun.items() if bits & after}
        begun[mark] = after & ~before
    return tuple(runs)


def _bits(bottom: int, top: int) -> int:
    """A mask with the bits from `bottom` up to `top` set, leaving out any below 0."""
    return (1 << max(top, 0)) - (1 << max(bottom, 0))
