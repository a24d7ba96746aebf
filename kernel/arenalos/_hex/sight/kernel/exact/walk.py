"""The two-segment rule, as one walk through voxels. docs/hex-sight.md has the same six steps.

A *route* is one way in which the line may run. Hex by hex, the walk keeps the route with the
fewest points into each band of voxels (see `bands.py`), in `Scratch.routes[band, hex]`.
"""

from typing import NamedTuple

from arenalos._hex.model.meeting import TINY
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Ints, Settings, Voxels
from arenalos._hex.sight.kernel.exact.pair import (
    ANY_MET,
    BLOCKED,
    FIRST_HALF,
    FIRST_SLOT,
    FROM_T,
    IN_BOTH,
    LAST_SLOT,
    SECOND_HALF,
    SOLID_TOP,
    WALL,
    Pair,
    Scratch,
    address_at,
    points_at,
)
from arenalos._jit.forward import inline

# Columns of a route: its points on leaving the hex, and the band by which it came in.
POINTS, ENTERED = range(2)
# In place of the points, what ended a route in this hex. For a floor, ENTERED holds its level.
BY_SOLID, BY_WALL, BY_FLOOR = range(BLOCKED + 1, BLOCKED + 4)

_NOWHERE = 2.0  # as a t: past the line's end
_SAME_T = TINY / 100


class Here(NamedTuple):
    """Where the walk is."""

    n: int  # the hex on the line
    address: int
    bands: int  # the count of Scratch.bands
    met: int  # the count of rows in Scratch.met, or 0 if none acts in this hex


@inline
def walk(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, last: int, met: int, bands: int
) -> int:
    """The fewest points of any route from the lower eye to the higher, or BLOCKED or more."""
    routes, here = scratch.routes, _here(pair, scratch, 0, bands, met)

    # 1. The line starts at the lower eye. It never descends, and never passes the higher eye.
    for band in range(bands):
        routes[band, 0, POINTS], routes[band, 0, ENTERED] = BLOCKED if band else 0, band
    _pass_walls(voxels, scratch, here, 0, 0.0)

    while True:
        # 2. It enters the hex next to the lower unit without having risen.
        # 3. From there on it may rise, but not through a floor. Between neighbours it may rise at
        # once. If it passes both halves of the hex next to the lower unit, and the higher unit is
        # further on, it can rise in the first half only as far as the floors of both allow.
        may_rise = here.n > 0 or last <= 1
        far_half_counts = here.n == 1 and last > 1
        _cross_hex(voxels, scratch, here, may_rise, far_half_counts)
        if here.n == last:
            break
        here = _here(pair, scratch, here.n + 1, bands, met)
        if not _go_on(routes, here):
            return BLOCKED

        # 4. It cannot pass a wall at a level that the wall fills, or enter a solid voxel.
        if here.met:
            _pass_walls(voxels, scratch, here, 2 * here.n, 0.0)
        _stop_under(scratch, here, scratch.passed[here.n, SOLID_TOP])

        # 5. In each hex between the units, it collects the points of the voxel that it enters.
        if here.n < last:
            _collect_points(voxels, rules, pair, scratch, here)

    # 6. Of the routes that reach the higher eye, the one with the fewest points counts.
    _pass_walls(voxels, scratch, here, 2 * last + 2, 0.0)
    return routes[bands - 1, last, POINTS]


@inline
def _here(pair: Pair, scratch: Scratch, n: int, bands: int, met: int) -> Here:
    return Here(n, address_at(pair, scratch, n), bands, met * scratch.passed[n, ANY_MET])


@inline
def _cross_hex(
    voxels: Voxels, scratch: Scratch, here: Here, may_rise: bool, far_half_counts: bool
) -> None:
    """Take the routes across a hex. They may rise before and after each wall or change of half.

    A line that runs between two halves may rise in whichever is open, unless `far_half_counts`.
    """
    half, far_half = scratch.passed[here.n, FIRST_HALF], scratch.passed[here.n, SECOND_HALF]
    t, in_both = -1.0, scratch.passed[here.n, IN_BOTH] > 0
    while True:
        if may_rise:
            other_half = far_half if far_half_counts or in_both else half
            _rise(voxels, scratch, here, (half, other_half), in_both and not far_half_counts)
        if not here.met:
            return
        t, changes_half = _next_stretch(scratch, here, t)
        if t == _NOWHERE:
            return
        _pass_walls(voxels, scratch, here, 2 * here.n + 1, t)
        half = far_half if changes_half else half


@inline
def _go_on(routes: Ints, here: Here) -> bool:
    """Bring each route into this hex, in the voxel where it was. Returns whether any is left."""
    fewest = BLOCKED
    for band in range(here.bands):
        points = min(routes[band, here.n - 1, POINTS], BLOCKED)
        routes[band, here.n, POINTS], routes[band, here.n, ENTERED] = points, band
        fewest = min(fewest, points)
    return fewest < BLOCKED


@inline
def _stop_under(scratch: Scratch, here: Here, top: int) -> None:
    """End the routes that enter this hex under the `top` of what is solid in it."""
    band = 0
    while band < here.bands and scratch.bands[band] < top:
        if scratch.routes[band, here.n, POINTS] < BLOCKED:
            scratch.routes[band, here.n, POINTS] = BY_SOLID
        band += 1


@inline
def _collect_points(
    voxels: Voxels, rules: Settings, pair: Pair, scratch: Scratch, here: Here
) -> None:
    """Add to each route the points of the voxel by which it enters this hex."""
    tallest = max(
        voxels.hexes[here.address, arrays.WOODS], voxels.hexes[here.address, arrays.GEYSER]
    )
    if len(voxels.smoke) and len(arrays.rows_of(voxels, here.address, arrays.FIRST_SMOKE)):
        tallest = arrays.ENDLESS
    for band in range(here.bands):
        if scratch.bands[band] >= tallest:
            break
        if scratch.routes[band, here.n, POINTS] < BLOCKED:
            points = points_at(voxels, rules, pair, scratch, here.n, scratch.bands[band])
            scratch.routes[band, here.n, POINTS] += points


@inline
def _rise(
    voxels: Voxels, scratch: Scratch, here: Here, halves: tuple[int, int], either: bool
) -> None:
    """Let each route take over the bands above it, as far as both `halves` or `either` is open."""
    routes, bands, n = scratch.routes, scratch.bands, here.n
    for band in range(1, here.bands):
        points = routes[band - 1, n, POINTS]
        if points < min(routes[band, n, POINTS], BLOCKED):
            floor = other = arrays.ceiling(voxels, here.address, halves[0], bands[band - 1])
            if halves[1] != halves[0]:
                other = arrays.ceiling(voxels, here.address, halves[1], bands[band - 1])
            floor = max(floor, other) if either else min(floor, other)
            if floor > bands[band]:
                routes[band, n, POINTS] = points
                routes[band, n, ENTERED] = routes[band - 1, n, ENTERED]
            elif routes[band, n, POINTS] >= BLOCKED:
                routes[band, n, POINTS], routes[band, n, ENTERED] = BY_FLOOR, floor


@inline
def _pass_walls(voxels: Voxels, scratch: Scratch, here: Here, slot: int, t: float) -> None:
    """End the routes that the walls acting in `slot` stop: inside a hex, those crossed at `t`.

    Slot 2n is the way into hex n, and slot 2n + 1 its inside: see `walls.py`.
    """
    for row in range(here.met):
        wall = int(scratch.met[row, WALL])
        first, final = scratch.met[row, FIRST_SLOT], scratch.met[row, LAST_SLOT]
        if not first <= slot <= final or wall < 0:
            continue
        if first == final and slot & 1 and abs(scratch.met[row, FROM_T] - t) > _SAME_T:
            continue
        for band in range(here.bands):
            filled = arrays.wall_flags(voxels, wall, scratch.bands[band]) & arrays.FILLED
            if filled and scratch.routes[band, here.n, POINTS] < BLOCKED:
                scratch.routes[band, here.n, POINTS] = BY_WALL


@inline
def _next_stretch(scratch: Scratch, here: Here, after: float) -> tuple[float, bool]:
    """The t at which the next stretch of this hex begins, and whether it is in the other half."""
    t, change = _NOWHERE, -_NOWHERE
    for row in range(here.met):
        start = scratch.met[row, FROM_T]
        if scratch.met[row, FIRST_SLOT] == 2 * here.n + 1 and start > after + _SAME_T:
            t = min(t, start)
            if scratch.met[row, WALL] < 0:
                change = start
    return t, abs(change - t) <= _SAME_T
