"""The targets that a wall may hide from a source, on open ground.

Seen from the source, the lines that meet a wall fill a wedge, which cuts a run of consecutive
targets out of each column of the map:

                          .  x  x       each x is listed, if it has sight so far
    source  .  .  wall |  x  x  x
                          .  .  x
"""

import math
from typing import NamedTuple

from arenalos._hex.model import grid
from arenalos._hex.model.meeting import ROOT_3
from arenalos._hex.sight.kernel import arrays
from arenalos._hex.sight.kernel.arrays import Cells, Floats, Ints, Longs, address_of
from arenalos._hex.sight.kernel.extents import Extent
from arenalos._jit.forward import inline
from arenalos._jit.gather import list_lanes
from arenalos._jit.lanes import WIDTH, lane_bits, load, maximum, minimum, store, to_32_bits, where
from arenalos._jit.shuffle import lane_numbers

_ROW_BITS = 10  # of the fraction of a row, in fixed point
_ROW = 1 << _ROW_BITS
_STEEP = 1024.0  # more rows than any map has. Times any count of columns and _ROW, it fits 32 bits
_SLACK = 0.01  # on the lattice, far above any rounding


class IndexedTargets(NamedTuple):
    """Sorted units, with an index by address."""

    units: Ints
    extent: Extent
    origin: int  # the address of item 0 of `firsts`
    firsts: Ints  # for each address, the first unit that is there or past it
    off_centre: float  # how far a sight point can be from its hex's centre


class WedgeLists(NamedTuple):
    """One thread's room for listing a wedge."""

    edges: Ints  # [north or south, column]: the wedge's first address there, and the one after it
    runs: Longs  # up to 32 targets: the first, and under it a bit for each that has sight
    targets: Ints


class _Wedge(NamedTuple):
    """The lines from a source that may meet a wall, to the east or to the west."""

    nearest: int  # the fewest columns across
    least: int  # of their slopes, in _ROW parts of a row for each column
    most: int


@inline
def _wedge(path: Floats, source: Ints, east: int, margin: float) -> _Wedge:
    """The wedge from a source's hex round a wall, widened by `margin`. `east` is 1 or -1."""
    x, y = grid.centre(source[arrays.COLUMN], source[arrays.ROW])
    wide = path[arrays.REACH] + margin
    start_x, end_x = east * (path[arrays.START_X] - x), east * (path[arrays.END_X] - x)
    start_y, end_y, tall = path[arrays.START_Y] - y, path[arrays.END_Y] - y, wide / ROOT_3
    near = min(start_x, end_x) - wide
    if max(start_x, end_x) + wide < 0:
        return _Wedge(arrays.ANY_RANGE, 0, 0)
    least, most = _STEEP, -_STEEP
    for across, down in ((start_x, start_y), (end_x, end_y)):  # the corners of a box round each
        for scale in (1.5 / max(across - wide, 1e-9), 1.5 / max(across + wide, 1e-9)):
            least, most = min(least, (down - tall) * scale), max(most, (down + tall) * scale)
    if near <= 0:  # it reaches the source's own column: to the north, to the south, or both
        least = -_STEEP if min(start_y, end_y) <= tall else least
        most = _STEEP if max(start_y, end_y) >= -tall else most
    least, most = max(least, -_STEEP) * _ROW, min(most, _STEEP) * _ROW
    return _Wedge(max(math.ceil(near / 6), 0), math.floor(least), math.ceil(most))


@inline
def _find_edges(
    pitch: int,
    source: Ints,
    east: int,
    wedge: _Wedge,
    targets: IndexedTargets,
    reach: int,
    edges: Ints,
) -> int:
    """Fill `edges` for each column in which a wedge may hold targets. Returns how many do."""
    extent, column, (_, least, most) = targets.extent, source[arrays.COLUMN], wedge
    near, far = (extent.west, extent.east) if east > 0 else (extent.east, extent.west)
    start = max(wedge.nearest, east * (near - column), east < 0)
    middle = (2 * source[arrays.ROW] + (column & 1)) * (_ROW // 2)
    north, south = extent.north * _ROW, (extent.south + 1) * _ROW
    if least > 0:  # it leaves by the south edge, or else perhaps by the north
        reach = min(reach, max(south - middle, 0) // least)
    elif most < 0:
        reach = min(reach, max(middle - north, 0) // -most)
    columns, beyond = min(east * (far - column), reach) + 1 - start, int(_STEEP) * _ROW
    for done in range(0, columns, WIDTH):
        across = to_32_bits(lane_numbers()) + (start + done)
        # Only lines due north and due south stay in the source's column.
        up = where(across == 0, -beyond * (least < 0), across * least)
        down = where(across == 0, beyond * (most > 0), across * most)
        there = across * east + column
        level = (there & 1) * -(_ROW // 2) + (middle + _ROW)
        top = address_of(there, 0, pitch) - targets.origin
        for edge, rows in enumerate((level + up - 1, level + down)):
            addresses = top + (minimum(maximum(rows, north), south) >> _ROW_BITS)
            store(edges[edge], done, addresses)
    return columns


@inline
def _with_sight(cells: Cells, first: int, end: int) -> int:
    """A bit for each cell that is not 0, among up to 32 from `first` up to `end`."""
    if len(cells) < WIDTH:
        return (1 << end - first) - 1
    start = min(first, len(cells) - WIDTH)
    return lane_bits(~(load(cells, start) == 0)) >> first - start & (1 << end - first) - 1


@inline
def list_shadow(
    path: Floats,
    pitch: int,
    source: Ints,
    targets: IndexedTargets,
    reach: int,
    ways: int,
    row: Cells,
    lists: WedgeLists,
) -> int:
    """List the targets within `reach` that a wall may hide, and that have sight in `row`.

    It looks to the east and, if `ways` is 2, to the west. Returns the count of `lists.targets`.
    """
    edges, runs, count = lists.edges, lists.runs, 0
    margin = max(targets.off_centre, ROOT_3 * (source[arrays.HALF] > 0)) + _SLACK
    for way in range(ways):
        wedge, listed = _wedge(path, source, 1 - 2 * way, margin), 0
        for n in range(_find_edges(pitch, source, 1 - 2 * way, wedge, targets, reach, edges)):
            first = targets.firsts[edges[0, n]] + 0
            end = max(targets.firsts[edges[1, n]], first)
            while True:
                lanes = _with_sight(row, first, min(end, first + WIDTH))
                runs[listed], listed = first << WIDTH | lanes, listed + (lanes > 0)
                first += WIDTH
                if first >= end:
                    break
        for n in range(listed):
            count = list_lanes(lists.targets, count, runs[n], runs[n] >> WIDTH)
    return count
