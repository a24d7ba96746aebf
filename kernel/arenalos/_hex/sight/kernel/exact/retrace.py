"""The events of a walk, read afterwards from the routes that it left."""

from arenalos._hex.sight.kernel.arrays import Ints
from arenalos._hex.sight.kernel.exact import events
from arenalos._hex.sight.kernel.exact.pair import BLOCKED, Pair, Scratch, address_at
from arenalos._hex.sight.kernel.exact.walk import BY_FLOOR, BY_SOLID, BY_WALL, ENTERED, POINTS
from arenalos._jit.forward import helper


@helper
def _highest(routes: Ints, bands: int, n: int, least: int, most: int) -> int:
    """The highest band that leaves hex `n` with from `least` to `most` points, or -1."""
    band = bands - 1
    while band >= 0 and not least <= routes[band, n, POINTS] <= most:
        band -= 1
    return band


@helper
def retrace(pair: Pair, scratch: Scratch, last: int, bands: int, log: events.Log) -> None:
    """Record what held down the highest route in each hex, and the route that went furthest."""
    routes, voxels = scratch.routes, scratch.bands
    reached = band = -1
    for n in range(last + 1):
        address, leaving = address_at(pair, scratch, n), _highest(routes, bands, n, 0, BLOCKED - 1)
        under = _highest(routes, bands, n, BY_FLOOR, BY_FLOOR)
        if under > leaving:
            events.record(log, events.FLOOR, address, routes[under, n, ENTERED], 0)
        ended = _highest(routes, bands, n, BY_SOLID, BY_WALL)
        if ended > leaving:
            kind = events.SOLID if routes[ended, n, POINTS] == BY_SOLID else events.WALL
            events.record(log, kind, address, voxels[ended], 0)
        if leaving < 0:
            break
        reached, band = n, leaving
    for n in range(reached, -1, -1):
        address, entered = address_at(pair, scratch, n), routes[band, n, ENTERED]
        events.record(log, events.ROUTE, address, voxels[entered], voxels[band])
        points = routes[band, n, POINTS] - routes[entered, n - 1, POINTS] if n else 0
        if points:
            events.record(log, events.POINTS, address, points, voxels[entered])
        band = entered
