"""Walls as straight stretches, and how a line meets one."""

import collections
import math
from typing import NamedTuple

from tests.reference import plane
from tests.reference.plane import TOUCH, cross, minus


def _pieces(wall):
    """A wall's path, cut at every whole-number point: (point, step to the next)."""
    for leg in wall.legs():
        (x, y), end = sorted(leg)
        count = math.gcd(*minus(end, (x, y)))
        east, south = (end[0] - x) // count, (end[1] - y) // count
        for i in range(count):
            yield (x + i * east, y + i * south), (east, south)


def _runs(pieces):
    """The longest straight runs that the pieces form."""
    for start, step in pieces:
        if (minus(start, step), step) not in pieces:
            end = start
            while (end, step) in pieces:
                end = end[0] + step[0], end[1] + step[1]
            yield plane.real(start), plane.real(end)


def build(scene):
    """The voxels that each (start, end, thickness) fills, and the runs that end at each level."""
    open_ = {(piece, z) for w in scene.windows for piece in _pieces(w) for z in range(*w.levels)}
    filled, capped = collections.defaultdict(set), collections.defaultdict(set)
    for wall in scene.walls:
        bottom, top = wall.levels
        for piece in _pieces(wall):
            for z in range(bottom, top):
                if (piece, z) not in open_:
                    filled[wall.thickness, z].add(piece)
            if (piece, top - 1) not in open_:
                capped[top].add(piece)
    stretches = collections.defaultdict(set)
    for (thickness, z), pieces in filled.items():
        for start, end in _runs(pieces):
            stretches[start, end, thickness].add(z)
    return stretches, {top: list(_runs(pieces)) for top, pieces in capped.items()}


class Meeting(NamedTuple):
    """A wall that is "crossed", "grazed" or "along" the line, from t = `first` to `last`."""

    how: str
    first: float
    last: float
    voxels: set


def _parallel(p, q, start, end):
    return abs(cross(minus(q, p), minus(end, start))) <= TOUCH


def crossing(p, q, start, end):
    """The t at which the line pq crosses a path, if it does."""
    if _parallel(p, q, start, end):
        return None
    t = cross(minus(start, p), minus(end, start)) / cross(minus(q, p), minus(end, start))
    on_both = (
        -TOUCH <= t <= 1 + TOUCH and plane.nearest(plane.along(p, q, t), start, end)[0] <= TOUCH
    )
    return t if on_both else None


def meet(p, q, stretch, voxels):
    start, end, thickness = stretch
    if (t := crossing(p, q, start, end)) is not None:
        return Meeting("crossed", t, t, voxels)
    gap, t = min(
        plane.nearest(start, p, q),
        plane.nearest(end, p, q),
        (plane.nearest(p, start, end)[0], 0),
        (plane.nearest(q, start, end)[0], 1),
    )
    if gap > thickness / 2 + TOUCH:
        return None
    if _parallel(p, q, start, end):
        first, last = sorted(plane.projection(point, p, q) for point in (start, end))
        first, last = max(first, 0), min(last, 1)
        if last - first > TOUCH:
            return Meeting("along", first, last, voxels)
    return Meeting("grazed", t, t, voxels)


class Barriers(NamedTuple):
    """Where walls act on a walk through one hex. Each set holds the voxels that are closed."""

    on_entry: set
    throughout: set  # before and after every rise
    crossed: list  # (t, voxels)


def barriers(hexes, p, q, meetings):
    """The Barriers of each hex, for the true line pq."""
    found = [Barriers(set(), set(), []) for _ in hexes]
    for how, first, last, voxels in meetings:
        if how == "along":
            for hex, here in zip(hexes, found, strict=True):
                part = plane.part_nearest_to(hex, hexes, p, q)
                if part and part[0] < last - TOUCH and part[1] > first + TOUCH:
                    here.throughout.update(voxels)
            continue
        gaps = [math.dist(plane.along(p, q, first), plane.centre(hex)) for hex in hexes]
        tied = [i for i, gap in enumerate(gaps) if gap <= min(gaps) + TOUCH]
        if len(tied) > 1:
            for i in range(tied[0], tied[-1]):
                found[i + 1].on_entry.update(voxels)
        elif how == "crossed":
            found[tied[0]].crossed.append((first, voxels))
        else:
            found[tied[0]].throughout.update(voxels)
    return found
