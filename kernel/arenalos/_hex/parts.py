"""What a rule of one's own is made from: the hexes on lines, and an arena's heights and voxels.

A hex is known by its *number*, `column * rows + row`, counting both from 0. Every array by hex has
one more item at its end, for no hex at all, so the -1 that pads a line can index it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arenalos._base import memory
from arenalos._base.errors import ArenaError
from arenalos._core.query import checked_rules, checked_unit
from arenalos._core.rules.hexes import MAX_HEIGHT, Rules, Unit
from arenalos._hex.game import HEXES
from arenalos._hex.model import grid
from arenalos._hex.model.arena import HexArena, layout_of, positions_of
from arenalos._hex.sight.compiled import Compiled, compiled_for
from arenalos._hex.sight.kernel import arrays, line

if TYPE_CHECKING:
    from arenalos._core.positions import HexSelection


class Heights(NamedTuple):
    """How high things reach, as levels. What a hex lacks reaches -30,000.

    A top is above an eye if it is greater. The first three arrays are by position, and the rest by
    hex.

    Attributes:
        hex: The number of the position's hex.
        feet: The level that the unit stands on.
        eye: The voxel that it looks from.
        surface: The level of the ground, or of the water on it.
        ground: The top of the ground with its building or fuel tank.
        woods: The top of the woods.
        woods_points: The points under that top.
        geyser: The top of an erupting geyser's plume.
        industry: The top of heavy industry.
        fields: The top of a planted field.
        screen: 30,000 where there is a screen.
    """

    hex: NDArray[np.int32]
    feet: NDArray[np.int32]
    eye: NDArray[np.int32]
    surface: NDArray[np.int16]
    ground: NDArray[np.int16]
    woods: NDArray[np.int16]
    woods_points: NDArray[np.int16]
    geyser: NDArray[np.int16]
    industry: NDArray[np.int16]
    fields: NDArray[np.int16]
    screen: NDArray[np.int16]


class Voxels(NamedTuple):
    """An arena level by level. Item `n` of an axis of levels is level `lowest + n`.

    Half 0 is west or north, and half 1 east or south. In a hex that is not split they are equal.

    Attributes:
        lowest: The level of the lowest bed or ground. The levels end above the highest eye.
        solid: [hex, level]: whether ground, a building or a fuel tank fills the voxel.
        water: [hex, level]: whether water does.
        points: [hex, half, level]: the points of woods, smoke and geysers in an open voxel.
        floors: [hex, half, level]: whether a floor that the rules count lies under the voxel.
        walls: [wall, end, x or y]: each straight stretch of wall, as in `arena.coordinates`.
        wall_levels: [wall, level]: whether the stretch fills the voxel.
    """

    lowest: int
    solid: NDArray[np.bool_]
    water: NDArray[np.bool_]
    points: NDArray[np.uint8]
    floors: NDArray[np.bool_]
    walls: NDArray[np.float64]
    wall_levels: NDArray[np.bool_]


def hexes_between(
    arena: HexArena, origins: HexSelection | None = None, targets: HexSelection | None = None
) -> NDArray[np.int32]:
    """The numbers of the hexes between positions, as [origin, target, side, step].

    A hex's number is `column * rows + row`, from 0. Steps run from the origin, and leave out the
    two ends. A hex off the map is -1, and so is each step past a line's last. The two sides differ
    only for a line along hexsides. `origins` and `targets` are as the `rows` and `columns` of
    `los_matrix`.

    >>> import arenalos
    >>> ridge = arenalos.from_arrays([[0, 0, 3, 0, 0]])
    >>> between = hexes_between(ridge, ["0101"], ["0103", "0105"])
    >>> between[0, :, 0].tolist()
    [[1, -1, -1], [1, 2, 3]]
    >>> heights_of(ridge).ground[between].max(axis=(2, 3)).tolist()
    [[0, 3]]
    """
    columns, rows = _checked("hexes_between", arena).size
    x, y = grid.centre(*positions_of(arena, "origins", origins).places.T[:2])
    far_x, far_y = grid.centre(*positions_of(arena, "targets", targets).places.T[:2])
    size = 2 * len(x) * len(far_x) * line.longest_line(columns, rows) * np.dtype(np.int32).itemsize
    memory.require(size, "listing the hexes of these lines", "Ask for fewer origins at a time")

    offsets = (far_x - x[:, None]) + 1j * (far_y - y[:, None])
    distinct, which = np.unique(offsets, return_inverse=True)
    steps, is_step = _draw(distinct, line.longest_line(columns, rows))
    found = np.empty((*offsets.shape, *is_step.shape[1:]), np.int32)
    for n, own in enumerate(which.reshape(offsets.shape)):
        column, row = (steps[0, own] + x[n]) // 6, (steps[1, own] + y[n]) // 4
        on_map = is_step[own] & (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        found[n] = np.where(on_map, column * rows + row, -1)
    return found


def _draw(offsets: NDArray[Any], longest: int) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """The centres between the ends of some lines, as [x or y, line, side, step], and their mask."""
    drawn = np.empty((longest, line.LINE_COLUMNS), np.int32)
    steps = np.zeros((2, len(offsets), 2, longest), np.int32)
    counts = np.zeros((len(offsets), 2), np.int32)
    view: Any = drawn.data
    for n, offset in enumerate(offsets.tolist()):
        x, y = int(offset.real), int(offset.imag)
        for side in range(2):
            if not side or line.is_divided(x, y):
                count = max(line.draw_line(x, y, side, 0, view) - 1, 0)
            steps[:, n, side, :count] = drawn[1 : count + 1, [line.X, line.Y]].T
            counts[n, side] = count
    most = counts.max(initial=1)
    return steps[..., :most], np.arange(most) < counts[..., None]


def heights_of(
    arena: HexArena, unit: Unit | None = None, *, rules: str | Rules | None = None
) -> Heights:
    """The tops of an arena's terrain, and the eye of a `unit` at each position: by default a Mech.

    Arrays by hex are indexed as `hexes_between` numbers them. Their last item is for its -1.

    >>> import arenalos
    >>> heights = heights_of(arenalos.from_arrays([[0, 3]], woods=[[1, 0]]))
    >>> heights.eye.tolist(), heights.ground.tolist(), heights.woods.tolist()
    ([1, 4], [0, 3, -30000], [2, -30000, -30000])
    """
    layout = layout_of(_checked("heights_of", arena))
    compiled = compiled_for(arena, checked_rules(HEXES, arena, rules))
    units = compiled.stand(layout.positions, checked_unit(HEXES, "the unit", unit)).table
    hexes = compiled.voxels.hexes[_addresses(arena, compiled)]
    tops = {name: hexes[:, getattr(arrays, name.upper())] for name in Heights._fields[3:]}
    number = units[:, arrays.COLUMN] * np.int32(arena.size[1]) + units[:, arrays.ROW]
    return Heights(number, units[:, arrays.FEET].copy(), units[:, arrays.EYE].copy(), **tops)


def voxels_of(arena: HexArena, *, rules: str | Rules | None = None) -> Voxels:
    """What fills each voxel of an arena under some rules, as the kernels find it.

    Arrays by hex are indexed as `hexes_between` numbers them. Their last item is for its -1.

    >>> import arenalos
    >>> voxels = voxels_of(arenalos.from_arrays([[0, 1]], woods=[[2, 0]]))
    >>> voxels.solid[1, :3].tolist(), voxels.points[0, 0, :3].tolist()
    ([True, False, False], [2, 2, 0])
    """
    layout = layout_of(_checked("voxels_of", arena))
    compiled = compiled_for(arena, checked_rules(HEXES, arena, rules))
    own, addresses, rows = compiled.voxels, _addresses(arena, compiled), arena.size[1]
    hexes = own.hexes[addresses]
    ground, bed = hexes[:, arrays.GROUND, None], hexes[:, arrays.BED, None]
    solid_top = np.minimum(ground, bed)
    lowest = int((layout.terrain.level - layout.terrain.depth).min())
    levels = np.arange(lowest, max(ground.max(), layout.positions[:, 3].max()) + MAX_HEIGHT)
    size = 8 * len(hexes) * len(levels)
    memory.require(size, "this arena's voxels", "Use heights_of, or a part of the arena")

    solid = levels < solid_top
    water = ~solid & (levels < hexes[:, arrays.SURFACE, None])
    thick = (levels < hexes[:, arrays.WOODS, None]) * hexes[:, arrays.WOODS_POINTS, None]
    thick += (levels < hexes[:, arrays.GEYSER, None]) * np.int16(arrays.PLUME_POINTS)
    points = np.repeat(thick.astype(np.uint8)[:, None], 2, axis=1)
    for column, row, half in layout.smoke[: len(own.smoke), :3].tolist():
        number = column * rows + row
        points[number, _halves(half)] = [
            arrays.voxel_points(own, compiled.settings, addresses[number], half, level)
            for level in levels
        ]
    points *= ~(solid | water)[:, None]
    floors = np.zeros(points.shape, np.bool_)
    for column, row, half, level in own.floors.tolist():
        floors[column * rows + row, _halves(half)] |= levels == level

    ends = own.walls[:, : arrays.REACH].reshape(-1, 2, 2) * grid.LATTICE_STEP
    filled = [np.isin(levels, wall.voxels) for wall in layout.walls]
    wall_levels = np.array(filled, np.bool_).reshape(-1, len(levels))
    return Voxels(lowest, solid, water, points, floors, ends, wall_levels)


def _halves(half: int) -> slice:
    """The items of an axis of halves that a part of a hex covers."""
    return slice((half + 1) % 2, (half + 1) % 2 + 1) if half else slice(None)


def _addresses(arena: HexArena, compiled: Compiled) -> NDArray[np.intp]:
    """The address of each hex by its number, and then address 0, which is off the map."""
    hexes: Any = np.indices(arena.size).reshape(2, -1)
    column, row = hexes
    return np.append(arrays.address_of(column, row, compiled.voxels.pitch), 0)


def _checked(function: str, arena: object) -> HexArena:
    if not isinstance(arena, HexArena):
        raise ArenaError(f"{function} needs a hex arena, not {arena!r:.80}")
    return arena
