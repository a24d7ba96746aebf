"""Plane geometry. A hex is (column, row) from 0; x grows east and y south.

Which hexes lie on a line is decided exactly, on whole-number points. Lengths need real ones.
"""

import functools
import math
from fractions import Fraction
from typing import NamedTuple

TOUCH = 1e-9
X_UNIT, Y_UNIT = math.sqrt(3) / 12, 1 / 4
TOWARD_HALF = {"": (0, 0), "w": (-1, 0), "e": (1, 0), "n": (0, -1), "s": (0, 1)}


def whole_point(hex, hour=None):
    """A hex's centre, or an hour on its border, in units of X_UNIT and Y_UNIT."""
    column, row = hex
    x, y = column * math.sqrt(3) / 2, row + column % 2 / 2
    if hour is not None:
        radius = 1 / math.sqrt(3) if hour % 2 else 1 / 2
        x += radius * math.sin(hour * math.pi / 6)
        y -= radius * math.cos(hour * math.pi / 6)
    return round(x / X_UNIT), round(y / Y_UNIT)


def real(point):
    return point[0] * X_UNIT, point[1] * Y_UNIT


@functools.cache
def centre(hex):
    return real(whole_point(hex))


def sight_point(hex, half):
    (x, y), (east, south) = centre(hex), TOWARD_HALF[half]
    return x + east / 4, y + south / 4


@functools.cache
def corners(hex):
    return [whole_point(hex, hour) for hour in (1, 3, 5, 7, 9, 11)]


def minus(p, q):
    return p[0] - q[0], p[1] - q[1]


def cross(u, v):
    """Positive if `v` points to the right of `u`."""
    return u[0] * v[1] - u[1] * v[0]


def dot(u, v):
    return u[0] * v[0] + u[1] * v[1]


def along(p, q, t):
    return p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1])


def projection(point, p, q):
    """The t at which the endless line through p and q is nearest to `point`."""
    return dot(minus(point, p), minus(q, p)) / dot(minus(q, p), minus(q, p))


def nearest(point, p, q):
    """The distance from `point` to the segment pq, and the t at which it is least."""
    t = min(1, max(0, projection(point, p, q)))
    return math.dist(point, along(p, q, t)), t


def sides(polygon):
    return zip(polygon, polygon[1:] + polygon[:1], strict=True)


def hex_range(a, b):
    def cube(column, row):
        z = row - column // 2
        return column, z, -column - z

    return max(abs(i - j) for i, j in zip(cube(*a), cube(*b), strict=True))


def hexes_round(p, q):
    """Every hex that might touch the segment between two real points."""
    west, east = sorted(round(x / (math.sqrt(3) / 2)) for x in (p[0], q[0]))
    north, south = sorted(round(y) for y in (p[1], q[1]))
    box = [(c, r) for c in range(west - 1, east + 2) for r in range(north - 2, south + 2)]
    return [hex for hex in box if nearest(centre(hex), p, q)[0] < 0.6]


class Step(NamedTuple):
    """A hex, and the closed interval of the centre line that is in it."""

    hex: tuple
    enters: Fraction
    leaves: Fraction


def versions(a, b):
    """The steps from hex `a` to hex `b`, both included: one list, or two for a divided line."""
    columns, rows = a[0] - a[0] % 2, a[1]
    found = _versions((a[0] - columns, 0), (b[0] - columns, b[1] - rows))
    return [
        [Step((c + columns, r + rows), enters, leaves) for (c, r), enters, leaves in version]
        for version in found
    ]


@functools.cache
def _versions(a, b):
    if a == b:
        return [[Step(a, Fraction(0), Fraction(1))]]
    p, q = whole_point(a), whole_point(b)
    touched = [
        Step(hex, *part) for hex in hexes_round(real(p), real(q)) if (part := _part(hex, p, q))
    ]
    touched.sort(key=lambda step: (step.enters, step.leaves))
    intervals = [(step.enters, step.leaves) for step in touched]
    if len(set(intervals)) == len(intervals):
        return [touched]
    side = {step.hex: cross(minus(q, p), minus(whole_point(step.hex), p)) for step in touched}
    return [[step for step in touched if sign * side[step.hex] >= 0] for sign in (-1, 1)]


def _part(hex, p, q):
    enters, leaves = Fraction(0), Fraction(1)
    for start, end in sides(corners(hex)):
        inside = cross(minus(end, start), minus(p, start))
        gain = cross(minus(end, start), minus(q, p))
        if gain > 0:
            enters = max(enters, Fraction(-inside, gain))
        elif gain < 0:
            leaves = min(leaves, Fraction(-inside, gain))
        elif inside < 0:
            return None
    return (enters, leaves) if enters <= leaves else None


def clip(p, q, limits):
    """The interval of t in which the segment pq is within every (point, inward normal) limit."""
    enters, leaves = 0, 1
    for point, normal in limits:
        inside = dot(minus(p, point), normal) / math.hypot(*normal)
        gain = dot(minus(q, p), normal) / math.hypot(*normal)
        if gain > TOUCH:
            enters = max(enters, -inside / gain)
        elif gain < -TOUCH:
            leaves = min(leaves, -inside / gain)
        elif inside < -TOUCH:
            return None
    return (enters, leaves) if enters <= leaves + TOUCH else None


def part_nearest_to(hex, others, p, q):
    """The interval of the segment pq that is no nearer to another's centre than to this hex's."""
    mine = centre(hex)
    rivals = [centre(other) for other in others if other != hex]
    return clip(p, q, [(along(mine, rival, 1 / 2), minus(mine, rival)) for rival in rivals])


def neighbours(hex):
    """Clockwise from north."""
    around = [(hex[0] + c, hex[1] + r) for c in (-1, 0, 1) for r in (-1, 0, 1)]
    return [
        next(
            other
            for other in around
            if whole_point(other, (hour + 6) % 12) == whole_point(hex, hour)
        )
        for hour in range(0, 12, 2)
    ]


def on_border(point, hex):
    outline = [real(corner) for corner in corners(hex)]
    return any(nearest(point, *side)[0] <= TOUCH for side in sides(outline))


def halves_passed(hex, halves, p, q):
    """The halves of a split hex that the true line pq passes, in order, and the t between them."""
    first, second = halves
    axis = TOWARD_HALF[second]
    closest = nearest(centre(hex), p, q)[1]
    part = part_nearest_to(hex, neighbours(hex), p, q) or (closest, closest)
    offsets = [dot(minus(along(p, q, t), centre(hex)), axis) for t in part]
    found = [second if offset > 0 else first for offset in offsets if abs(offset) > TOUCH]
    if len(set(found)) == 1:
        return found[:1], None
    gain = dot(minus(q, p), axis)
    if abs(gain) > TOUCH:
        change = dot(minus(centre(hex), p), axis) / gain
        return ([first, second] if gain > 0 else [second, first]), change
    return [first, second], None  # along the dividing line, it is in both at once
